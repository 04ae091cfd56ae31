"""Gives a model's vectors through the cache. The model is loaded only when a vector is missing."""

import gc
import logging
import sys
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from earmark.arrays import Vectors
from earmark.audio.clips import Input
from earmark.audio.segments import by_recording
from earmark.encoders.adapters.own.specs import OwnCode
from earmark.encoders.cache import spot_check
from earmark.encoders.cache.folders import Caching
from earmark.encoders.cache.identity import earmark_source, identity
from earmark.encoders.cache.reservations import reserving
from earmark.encoders.cache.store import Entry, VectorCache
from earmark.encoders.pipeline.process import computing_on, seed_everything
from earmark.encoders.prompt import Prompt
from earmark.errors import EarmarkError
from earmark.files import digest_json
from earmark.garbage import seldom_collected
from earmark.specs.model import EncoderSpec
from earmark.weights.revisions import Weights

if TYPE_CHECKING:
    from torch import Tensor

    from earmark.encoders.contract import Adapter, Batch
    from earmark.encoders.pipeline.stages import Encoded, Job, Pipeline

WAIT_SECONDS = 0.2
QUIET_WAITS = 15

Progress = Callable[[int, int], None]

log = logging.getLogger(__name__)


@dataclass
class Usage:
    """Counts the work of some calls of `embed`. An input counts once, however often it is asked for."""

    inputs: set[bytes] = field(default_factory=set)
    cut: set[bytes] = field(default_factory=set)
    reused: set[bytes] = field(default_factory=set)
    """The inputs whose vectors came from another run."""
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
        """`model` is a ready object with `embed_audio`. Its vectors are kept in memory, until `close`."""
        self.spec = spec
        self.device = device
        self.precision = precision or spec.precision
        self._caching = caching if model is None else None
        self._model = model
        self._remembered: dict[bytes, Entry] = {}
        self._may_be_fast = spec.fast_path

    def embed(
        self,
        inputs: Sequence[Input],
        prompt: Prompt | None = None,
        usage: Usage | None = None,
        progress: Progress = lambda done, total: None,
    ) -> Vectors:
        """Return one row for each of `inputs`, from the cache where it has them."""
        prompt = prompt if prompt and self.spec.takes_prompts else Prompt()
        usage = usage or Usage()
        keys = [self._key(source, prompt) for source in inputs]
        table = _Table(self.spec.name, keys, inputs, usage)
        for key in table.missing.keys() & self._remembered.keys():
            table.put(self._remembered[key])
        cache, waits = self._vectors, 0
        while table.missing:
            if cache is None:
                self._encode(list(table.missing), table, prompt, progress)
                continue
            cache.refresh()
            for entry in cache.get(list(table.missing)):
                table.put(entry)
                if cache.earlier(entry.key):
                    usage.reused.add(entry.key)
            if table.missing:
                _ = self.pipeline  # Reserve nothing while the model loads.
                before = usage.encoded
                with reserving(cache, list(table.missing)) as reserved:
                    try:
                        self._encode(reserved, table, prompt, progress)
                    finally:
                        cache.flush()
                if usage.encoded == before:  # Other processes are encoding the rest.
                    if (waits := waits + 1) == QUIET_WAITS:
                        log.warning("Waiting for another process that encodes clips with %s.", self.spec.name)
                    time.sleep(WAIT_SECONDS)
        return table.vectors

    def embed_audio(self, clips: "Sequence[Tensor]") -> "Tensor":
        """Embed mono waveforms that are at the model's rate, without the cache."""
        from earmark.encoders.contract import Batch

        return self._call([Batch(clips=[clip.to(self.device)]) for clip in clips])

    def embed_text(self, texts: Sequence[str]) -> "Tensor":
        """Embed texts, without the cache."""
        from earmark.encoders.contract import Batch

        return self._call([Batch(texts=[text]) for text in texts])

    def _call(self, batches: "list[Batch]") -> "Tensor":
        import torch

        adapter = self.adapter
        # Users test their encoders through these calls, so what is random must stay so.
        with computing_on(self.device, restores_generators=False), torch.inference_mode():
            return torch.cat([adapter.embed(batch) for batch in batches])

    def spot_check(self, requests: Iterable[tuple[Sequence[Input], Prompt]]) -> None:
        """Encode a few cached inputs again, and discard the cached vectors if any differs.

        Only code from outside earmark is checked, because it can read things that no digest covers.
        """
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
            fresh = [entry.vector for entry, _ in self._run([(key, source)], prompts[key])]
            # The stored vector is gone if another worker has found a difference.
            if key not in stored or not (fresh and spot_check.agree(stored[key], fresh[0])):
                message = "%s no longer gives the cached vector of %s, so its cached vectors are discarded."
                log.warning(message, self.spec.name, source.name)
                cache.discard_earlier()
                return

    def _encode(self, keys: Iterable[bytes], table: "_Table", prompt: Prompt, progress: Progress) -> None:
        jobs = ((key, table.missing[key]) for key in keys)
        total, usage = len(table.missing), table.usage
        _ = self.pipeline  # Loading the model is not part of the time that encoding takes.
        with closing(self._run(jobs, prompt)) as encoded:
            started = time.perf_counter()
            for done, (entry, seconds) in enumerate(encoded, 1):
                table.put(entry)
                if self._vectors is not None:
                    self._vectors.add(entry, seconds)
                elif self._model is not None:
                    self._remembered[entry.key] = entry
                usage.encoded += 1
                usage.audio_seconds += seconds
                progress(done, total)
            usage.encode_seconds += time.perf_counter() - started

    def _run(self, jobs: "Iterable[Job]", prompt: Prompt) -> "Generator[Encoded]":
        """Run the pipeline. If the fast path fails, stop early: the next call loads the stock model."""
        from earmark.encoders.pipeline.fast_path import FastPathError

        try:
            yield from self.pipeline.run(jobs, prompt)
        except FastPathError as fault:
            self._give_up_fast_path(str(fault))

    @property
    def seconds_read(self) -> float | None:
        """How many seconds at the start of a clip can affect its vector, or None for all of it."""
        return None if self.spec.long_audio == "windows" else self.spec.max_seconds

    def _key(self, source: Input, prompt: Prompt) -> bytes:
        clip = source.audio and source.audio.digest(self.seconds_read)
        return bytes.fromhex(digest_json([clip, source.text, astuple(prompt)]))

    @cached_property
    @seldom_collected()  # While the libraries are imported.
    def _built(self) -> "Adapter":
        """The model as its spec builds it."""
        import torch

        from earmark.encoders.adapters.own.borrowed import BorrowedAdapter
        from earmark.encoders.contract import Adapter, Runtime

        runtime = Runtime(torch.device(self.device), getattr(torch, self.precision))
        if self._model is not None:
            return BorrowedAdapter(self._model, self.spec, runtime)
        with computing_on(self.device):
            seed_everything(self.device)
            adapter = self.spec.pinned(self._weights.resolved).build(runtime)
        if not isinstance(adapter, Adapter):
            raise EarmarkError(
                f"{self.spec.file}: {type(self.spec).__name__}.build returned a {type(adapter).__name__}. "
                "Return an `earmark.encoders.contract.Adapter`."
            )
        self._weights.after_loading()
        return adapter

    @cached_property
    @seldom_collected()
    def adapter(self) -> "Adapter":
        """The loaded model, on its fast path if it has one that gives the stock model's vectors."""
        from earmark.encoders.pipeline.fast_path import FastPathError, speed_up

        if self._built.has_fast_path and self._may_be_fast:
            try:
                with computing_on(self.device):
                    speed_up(self._built, self.spec, self.device, self.precision, self._folder)
            except FastPathError as fault:
                self._give_up_fast_path(str(fault))
            except BaseException:
                self._unload()  # It may be half rebuilt.
                raise
        return self._built

    def _give_up_fast_path(self, fault: str) -> None:
        """Unload the model, which the fast path has taken apart. It is loaded again as the stock model."""
        log.warning("The fast path of %s %s, so the stock model runs instead.", self.spec.name, fault)
        self._may_be_fast = False
        self._unload()

    def _unload(self) -> None:
        self._built.close()
        for name in ("_built", "adapter", "pipeline"):
            vars(self).pop(name, None)

    @cached_property
    def pipeline(self) -> "Pipeline":
        from earmark.encoders.pipeline.stages import Pipeline

        is_fast = self.adapter.has_fast_path and self._may_be_fast
        return Pipeline(self.adapter, self.spec, self.device, is_fast=is_fast)

    @cached_property
    def _weights(self) -> Weights:
        return Weights(self.spec.checkpoints)

    @property
    def _runs_own_code(self) -> bool:
        """Whether the vectors come from a user's or a third party's code, which can read anything."""
        is_local = any(isinstance(location, Path) for location, _ in self.spec.checkpoints)
        return self._needs_fingerprint or (is_local and getattr(self.spec, "trust_remote_code", False))

    @property
    def _needs_fingerprint(self) -> bool:
        return isinstance(self.spec, OwnCode) or self.spec.is_third_party

    @cached_property
    def _folder(self) -> Path | None:
        """The model's folder in the cache."""
        caching, spec = self._caching, self.spec
        if caching is None:
            return None
        content = list(self._weights.digests)
        if not spec.cache or (caching.exact_only and self._runs_own_code):
            return caching.temporary / identity(spec, self.precision, self.device, [*content, repr(spec)])
        content.append(earmark_source(caching.folder / "source"))
        if self._runs_own_code:  # Two such models can differ in nothing that a digest sees.
            content.append(spec.name)
        if self._needs_fingerprint:
            from earmark.encoders.adapters.own.fingerprint import fingerprint

            content.append(fingerprint(spec, self._built))
        return caching.lasting / identity(spec, self.precision, self.device, content)

    @cached_property
    def _vectors(self) -> VectorCache | None:
        if self._caching is None or self._folder is None:
            return None
        return VectorCache(self._folder, self.spec.name, self._caching.run_id, self._weights.check_files)

    def close(self, *, make_room: bool = False) -> None:
        """Release the model, even if a traceback still refers to this object."""
        self._remembered.clear()
        if "_built" in vars(self):
            self._unload()
            for name in ("_folder", "_vectors"):
                vars(self).pop(name, None)
            if make_room:
                gc.collect()
                sys.modules["torch"].cuda.empty_cache()


class _Table:
    """Collects the vectors of one call of `embed` as they arrive."""

    def __init__(self, model: str, keys: list[bytes], inputs: Sequence[Input], usage: Usage) -> None:
        self.model = model
        self.usage = usage
        self.missing = dict(
            sorted(zip(keys, inputs, strict=True), key=lambda job: by_recording(job[1].audio))
        )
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
