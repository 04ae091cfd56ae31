"""A model behind its cache. Nothing is loaded until a vector is missing."""

import gc
import logging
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

from earmark.arrays import Vectors
from earmark.audio.clips import Input
from earmark.encoders.adapters.own.specs import OwnCode
from earmark.encoders.cache import spot_check
from earmark.encoders.cache.folders import Caching
from earmark.encoders.cache.identity import Weights, identity
from earmark.encoders.cache.reservations import claiming
from earmark.encoders.cache.store import Entry, VectorCache
from earmark.encoders.prompt import Prompt
from earmark.errors import EarmarkError
from earmark.files import digest_json
from earmark.garbage import seldom_collected
from earmark.specs.model import EncoderSpec

if TYPE_CHECKING:
    from torch import Tensor

    from earmark.encoders.contract import Adapter, Batch
    from earmark.encoders.pipeline.stages import Pipeline

WAIT_SECONDS = 0.2
QUIET_WAITS = 15

Progress = Callable[[int, int], None]

log = logging.getLogger(__name__)


@dataclass
class Usage:
    """What some calls of `embed` took. Inputs count once, however often they were asked for."""

    inputs: set[bytes] = field(default_factory=set)
    cut: set[bytes] = field(default_factory=set)
    reused: set[bytes] = field(default_factory=set)
    """Those whose vectors came from another run."""
    encoded: int = 0
    encode_seconds: float = 0.0
    audio_seconds: float = 0.0


class Encoder:
    def __init__(
        self,
        spec: EncoderSpec,
        caching: Caching | None = None,
        device: str = "cpu",
        precision: str | None = None,
        model: object = None,
    ) -> None:
        """`model` is a ready object with `embed_audio`. Nothing identifies it, so it gets no cache."""
        self.spec = spec
        self.device = device
        self.precision = precision or spec.precision
        self._caching = caching if model is None else None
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
        cache, waits = self._vectors, 0
        while table.missing:
            if cache is None:
                self._encode(list(table.missing), table, prompt, progress)
                break
            cache.refresh()
            for entry in cache.get(list(table.missing)):
                table.put(entry)
                if cache.earlier(entry.key):
                    usage.reused.add(entry.key)
            if table.missing:
                _ = self.pipeline  # Claim nothing while the model loads.
                before = usage.encoded
                with claiming(cache, list(table.missing)) as claimed:
                    try:
                        self._encode(claimed, table, prompt, progress)
                    finally:
                        cache.flush()
                if usage.encoded == before:  # Other processes have the rest in hand.
                    if (waits := waits + 1) == QUIET_WAITS:
                        log.warning("Waiting for another process that encodes clips with %s.", self.spec.name)
                    time.sleep(WAIT_SECONDS)
        return table.vectors

    def embed_audio(self, clips: "Sequence[Tensor]") -> "Tensor":
        """The vectors of mono waveforms at the model's rate, past the cache."""
        from earmark.encoders.contract import Batch

        return self._call([Batch(clips=[clip.to(self.device)]) for clip in clips])

    def embed_text(self, texts: Sequence[str]) -> "Tensor":
        """The vectors of texts, past the cache."""
        from earmark.encoders.contract import Batch

        return self._call([Batch(texts=[text]) for text in texts])

    def _call(self, batches: "list[Batch]") -> "Tensor":
        import torch

        adapter = self.adapter
        with torch.inference_mode():
            return torch.cat([adapter.embed(batch) for batch in batches])

    def spot_check(self, requests: Iterable[tuple[Sequence[Input], Prompt]]) -> None:
        """Encode a few cached inputs of a user's code again. If any differs, discard the model's vectors."""
        if not self._runs_own_code or (cache := self._vectors) is None:
            return
        cache.refresh()
        cached, prompts = {}, {}
        for inputs, prompt in requests:
            prompt = prompt if self.spec.takes_prompts else Prompt()
            for source in inputs:
                if place := cache.earlier(key := self._key(source, prompt)):
                    cached[key], prompts[key] = (source, place), prompt
        chosen = spot_check.choose(cached)
        stored = {entry.key: entry.vector for entry in cache.get(chosen)}
        for key in chosen:
            source = cached[key][0]
            [(fresh, _)] = self.pipeline.run([(key, source)], prompts[key])
            # It is gone if another worker has found a difference.
            if key not in stored or not spot_check.agree(stored[key], fresh.vector):
                message = "%s no longer gives the cached vector of %s, so its cached vectors are discarded."
                log.warning(message, self.spec.name, source.name)
                cache.discard_earlier()
                return

    def _encode(self, keys: Iterable[bytes], table: "_Table", prompt: Prompt, progress: Progress) -> None:
        jobs = ((key, table.missing[key]) for key in keys)
        total, usage = len(table.missing), table.usage
        with closing(self.pipeline.run(jobs, prompt)) as encoded:
            started = time.perf_counter()
            for done, (entry, seconds) in enumerate(encoded, 1):
                table.put(entry)
                if self._vectors is not None:
                    self._vectors.add(entry, seconds)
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

        from earmark.encoders.adapters.own.adapter import OwnAdapter
        from earmark.encoders.contract import Runtime
        from earmark.encoders.pipeline.stages import seed_everything

        runtime = Runtime(torch.device(self.device), getattr(torch, self.precision))
        if runtime.device.type == "cuda":
            torch.cuda.set_device(runtime.device.index or 0)
        if self._model is not None:
            return OwnAdapter(self._model, self.spec, runtime)
        weights = self._weights if self._caching else None
        seed_everything(runtime.device)
        module = import_module(f"earmark.encoders.adapters.{self.spec.adapter.replace('-', '_')}")
        adapter: Adapter = module.build(self.spec, runtime)
        if weights:
            weights.check_loaded()
        return adapter

    @cached_property
    def pipeline(self) -> "Pipeline":
        import torch

        from earmark.encoders.pipeline.stages import Pipeline

        return Pipeline(self.adapter, self.spec, torch.device(self.device))

    @cached_property
    def _weights(self) -> Weights:
        return Weights(self.spec.checkpoints)

    @property
    def _runs_own_code(self) -> bool:
        """Whether vectors come from a user's code, which can read things that no digest covers."""
        is_local = any(isinstance(location, Path) for location, _ in self.spec.checkpoints)
        return isinstance(self.spec, OwnCode) or (is_local and getattr(self.spec, "trust_remote_code", False))

    @cached_property
    def _vectors(self) -> VectorCache | None:
        caching, spec = self._caching, self.spec
        if caching is None:
            return None
        content = self._weights.digests
        if not spec.cache or (caching.exact_only and self._runs_own_code):
            folder = caching.temporary / digest_json([repr(spec), self.precision, content])
        else:
            if isinstance(spec, OwnCode):
                from earmark.encoders.adapters.own.adapter import ImportedAdapter

                assert isinstance(self.adapter, ImportedAdapter)
                content = [self.adapter.fingerprint()]
            if self._runs_own_code:  # Two models can differ in nothing that a digest sees.
                content = [*content, spec.name]
            folder = caching.lasting / identity(spec, self.precision, content)
        return VectorCache(folder, spec.name, caching.run_id, self._weights.check_files)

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
