"""Gives a model's vectors through the cache. The model is loaded only when a vector is missing."""

import gc
import logging
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.arrays import Vectors
from earmark.audio.clips import Input
from earmark.audio.segments import by_recording
from earmark.encoders.cache import spot_check
from earmark.encoders.cache.folders import Caching
from earmark.encoders.cache.identity import model_folder, runs_own_code
from earmark.encoders.cache.reservations import reserving
from earmark.encoders.cache.store import Entry, VectorCache
from earmark.encoders.lazy import LazyModel
from earmark.encoders.prompt import Prompt
from earmark.errors import EarmarkError
from earmark.files import digest_json
from earmark.specs.model import EncoderSpec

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


class Encoder(LazyModel):
    def __init__(
        self,
        spec: EncoderSpec,
        caching: Caching | None = None,
        device: str = "cpu",
        precision: str | None = None,
        model: object = None,
    ) -> None:
        """`model` is a ready object with `embed_audio`. Its vectors are kept in memory, until `close`."""
        super().__init__(spec, device, precision or spec.precision, model)
        self._caching = caching if model is None else None
        self._remembered: dict[bytes, Entry] = {}

    def embed(
        self,
        inputs: Sequence[Input],
        prompt: Prompt | None = None,
        usage: Usage | None = None,
        progress: Progress = lambda done, total: None,
    ) -> Vectors:
        """Return one row for each of `inputs`, from the cache where it has them."""
        prompt, usage = self._prompt(prompt), usage or Usage()
        table = _Table(self.spec.name, [self._key(source, prompt) for source in inputs], inputs, usage)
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

    def spot_check(self, requests: Iterable[tuple[Sequence[Input], Prompt]]) -> None:
        """Encode a few cached inputs again, and discard the cached vectors if any differs.

        Only code from outside earmark is checked, because it can read things that no digest covers.
        """
        if not runs_own_code(self.spec) or (cache := self._vectors) is None:
            return
        sources, prompts = {}, {}
        for inputs, prompt in requests:
            prompt = self._prompt(prompt)
            for source in inputs:
                key = self._key(source, prompt)
                sources[key], prompts[key] = source, prompt

        def encode(key: bytes) -> list[Vectors]:
            return [entry.vector for entry, _ in self._run([(key, sources[key])], prompts[key])]

        if changed := spot_check.find_changed(cache, sources, encode):
            message = "%s no longer gives the cached vector of %s, so its cached vectors are discarded."
            log.warning(message, self.spec.name, changed.name)
            cache.discard_earlier()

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

    @property
    def seconds_read(self) -> float | None:
        """How many seconds at the start of a clip can affect its vector, or None for all of it."""
        return None if self.spec.long_audio == "windows" else self.spec.max_seconds

    def _prompt(self, prompt: Prompt | None) -> Prompt:
        """Drop a prompt that the model ignores, so that all tasks share its vectors."""
        return prompt if prompt and self.spec.takes_prompts else Prompt()

    def _key(self, source: Input, prompt: Prompt) -> bytes:
        clip = source.audio and source.audio.digest(self.seconds_read)
        return bytes.fromhex(digest_json([clip, source.text, astuple(prompt)]))

    @cached_property
    def _vectors(self) -> VectorCache | None:
        if (caching := self._caching) is None:
            return None
        spec, weights = self.spec, self._weights
        folder = model_folder(caching, spec, self.precision, self.device, weights, lambda: self._built)
        return VectorCache(folder, spec.name, caching.run_id, weights.check_files)

    def _verdict_folder(self) -> Path | None:
        return self._vectors.folder if self._vectors else None

    def close(self, *, make_room: bool = False) -> None:
        """Release the model, even if a traceback still refers to this object."""
        self._remembered.clear()
        if "_built" in vars(self):
            self._unload()
            vars(self).pop("_vectors", None)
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
