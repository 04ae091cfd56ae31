"""A model behind its caches. Nothing is loaded until a vector is missing."""

import gc
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from earmark.data.clips import Input
from earmark.encoders.cache import Entry, Reads, VectorCache
from earmark.encoders.claims import claiming
from earmark.encoders.identity import identity
from earmark.encoders.prompt import Prompt
from earmark.errors import EarmarkError
from earmark.files import digest_json
from earmark.garbage import seldom_collected
from earmark.protocols.contract import Vectors
from earmark.specs.model import EncoderSpec
from earmark.specs.own import OwnCode

if TYPE_CHECKING:
    from earmark.encoders.contract import Adapter
    from earmark.encoders.pipeline import Pipeline

WAIT_SECONDS = 0.2

Progress = Callable[[int, int], None]


@dataclass
class Usage:
    """What some calls of `embed` took. Inputs count once, however often they were asked for."""

    inputs: set[bytes] = field(default_factory=set)
    cut: set[bytes] = field(default_factory=set)
    encoded: int = 0
    encode_seconds: float = 0.0
    audio_seconds: float = 0.0


class Encoder:
    def __init__(
        self,
        spec: EncoderSpec,
        cache: Path | None = None,
        device: str = "cpu",
        precision: str | None = None,
        model: object = None,
    ) -> None:
        """`model` is a ready object with `embed_audio`. Nothing identifies it, so it gets no cache."""
        self.spec = spec
        self.device = device
        self.precision = precision or spec.precision
        self._folder = cache
        self._model = model

    def embed(
        self,
        inputs: Sequence[Input],
        prompt: Prompt | None = None,
        usage: Usage | None = None,
        progress: Progress = lambda done, total: None,
    ) -> Vectors:
        """One row for each of `inputs`."""
        prompt = prompt if prompt and self.spec.takes_prompts else Prompt()
        usage = usage or Usage()
        keys = [self._key(source, prompt) for source in inputs]
        table = _Table(self.spec.name, keys, inputs, usage)
        cache = self._vectors
        while table.missing:
            if cache is None:
                self._encode(list(table.missing), table, prompt, progress)
                break
            cache.refresh()
            for entry in cache.get(list(table.missing)):
                table.put(entry)
            if table.missing:
                _ = self.pipeline  # Claim nothing while the model loads.
                before = usage.encoded
                with claiming(cache, list(table.missing)) as claimed:
                    try:
                        self._encode(claimed, table, prompt, progress)
                    finally:
                        cache.flush()
                if usage.encoded == before:  # Other processes have the rest in hand.
                    time.sleep(WAIT_SECONDS)
        return table.vectors

    def _encode(self, keys: Iterable[bytes], table: "_Table", prompt: Prompt, progress: Progress) -> None:
        jobs = ((key, table.missing[key]) for key in keys)
        total, usage = len(table.missing), table.usage
        with closing(self.pipeline.run(jobs, prompt)) as encoded:
            started = time.perf_counter()
            for done, (entry, seconds) in enumerate(encoded, 1):
                table.put(entry)
                if self._vectors is not None:
                    self._vectors.add(entry)
                usage.encoded += 1
                usage.audio_seconds += seconds
                progress(done, total)
            usage.encode_seconds += time.perf_counter() - started

    @property
    def seconds_read(self) -> float | None:
        """How much of a clip can reach its vector."""
        return None if self.spec.long_audio == "windows" else self.spec.max_seconds

    def _key(self, source: Input, prompt: Prompt) -> bytes:
        clip = source.audio and source.audio.digest(self.seconds_read)
        return bytes.fromhex(digest_json([clip, source.text, astuple(prompt)]))

    @cached_property
    @seldom_collected()  # While the libraries are imported.
    def adapter(self) -> "Adapter":
        import torch

        from earmark.encoders.contract import Runtime
        from earmark.encoders.own.adapter import OwnAdapter
        from earmark.encoders.pipeline import seed_everything

        runtime = Runtime(torch.device(self.device), getattr(torch, self.precision))
        if runtime.device.type == "cuda":
            torch.cuda.set_device(runtime.device.index or 0)
        if self._model is not None:
            return OwnAdapter(self._model, self.spec, runtime)
        seed_everything(runtime.device)
        module = import_module(f"earmark.encoders.adapters.{self.spec.adapter.replace('-', '_')}")
        adapter: Adapter = module.build(self.spec, runtime)
        return adapter

    @cached_property
    def pipeline(self) -> "Pipeline":
        import torch

        from earmark.encoders.pipeline import Pipeline

        return Pipeline(self.adapter, self.spec, torch.device(self.device))

    @cached_property
    def _vectors(self) -> VectorCache | None:
        if self._folder is None or self._model is not None:
            return None
        own_code, reads = None, Reads()
        if isinstance(self.spec, OwnCode):  # Only running it shows what a user's code depends on.
            from earmark.encoders.own.adapter import TracedAdapter

            assert isinstance(self.adapter, TracedAdapter)
            own_code, reads = self.adapter.fingerprint, self.adapter.watch
        space = identity(self.spec, self.precision, own_code)
        return VectorCache(self._folder / "vectors" / space, self.spec.name, reads)

    def close(self, *, make_room: bool = False) -> None:
        """Let go of the model, even if a traceback still refers to this object."""
        loaded = vars(self)
        if "adapter" in loaded:
            self.adapter.close()
            for name in ("adapter", "pipeline", "_vectors"):
                loaded.pop(name, None)
            if make_room:
                gc.collect()
                sys.modules["torch"].cuda.empty_cache()


class _Table:
    """The vectors of one call, filled in as they arrive."""

    def __init__(self, model: str, keys: list[bytes], inputs: Sequence[Input], usage: Usage) -> None:
        self.model = model
        self.usage = usage
        self.missing = dict(zip(keys, inputs, strict=True))
        self.vectors: Vectors = np.empty((len(keys), 0), np.float32)
        self._rows: dict[bytes, list[int]] = {}
        for row, key in enumerate(keys):
            self._rows.setdefault(key, []).append(row)
        usage.inputs.update(keys)

    def put(self, entry: Entry) -> None:
        source = self.missing.pop(entry.key)
        rows, width = self.vectors.shape
        if not width:
            self.vectors = np.empty((rows, len(entry.vector)), np.float32)
        elif len(entry.vector) != width:
            raise EarmarkError(
                f"{self.model} gave {len(entry.vector)} numbers for {source.name} and {width} for other "
                "inputs. Pool over time, so that all vectors have one width."
            )
        self.vectors[self._rows[entry.key]] = entry.vector
        if entry.cut:
            self.usage.cut.add(entry.key)
