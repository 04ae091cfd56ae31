"""Decodes, batches and encodes inputs, with each stage running ahead of the next."""

import logging
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from earmark.arrays import Vectors
from earmark.audio import waveforms
from earmark.audio.clips import Input
from earmark.audio.damage import DamagedClipsError, damage, find_damaged
from earmark.encoders.cache.store import Entry
from earmark.encoders.contract import Adapter, Batch, Prompt
from earmark.encoders.pipeline.batching import Budget, Piece, batches, by_length, cost
from earmark.encoders.pipeline.fast_path import FastPathError
from earmark.encoders.pipeline.process import computing_on, seed_everything
from earmark.encoders.pipeline.threads import map_ahead
from earmark.errors import EarmarkError, UnreachableError, some
from earmark.specs.model import EncoderSpec

MAX_THREADS = 8  # More would only wait for Python's global lock.
DECODED_TOGETHER = 4
RESAMPLING_MARGIN = 0.05  # Seconds past a cut that the resampler's filter can reach.
CHECKING = "A clip cannot be scored, so encoding has stopped. Checking the other clips."

Job = tuple[bytes, Input]

_log = logging.getLogger(__name__)


class Encoded(NamedTuple):
    entry: Entry
    audio_seconds: float


class Pipeline:
    def __init__(self, adapter: Adapter, spec: EncoderSpec, device: str, *, is_fast: bool) -> None:
        self.adapter, self.is_fast = adapter, is_fast
        seconds = min(filter(None, [spec.max_seconds, adapter.max_seconds]), default=None)
        spec = self.spec = spec.model_copy(
            update={"sample_rate": adapter.sample_rate or spec.sample_rate, "max_seconds": seconds}
        )
        self.device = device
        self.on_gpu = device.startswith("cuda")
        self.resamples_in_batches = self.on_gpu and adapter.resamples_on_device
        self.budget = Budget(adapter.batch_seconds, grows=self.on_gpu)
        self.max_samples = None if spec.max_seconds is None else round(spec.max_seconds * spec.sample_rate)

    def run(self, jobs: Iterable[Job], prompt: Prompt) -> Generator[Encoded]:
        cores = torch.get_num_threads()
        threads = min(cores, MAX_THREADS)

        def embed(batch: list[Piece]) -> Iterator[tuple[Piece, Vectors]]:
            return zip(batch, self._embed(batch, prompt), strict=True)

        with ExitStack() as stack:
            stack.enter_context(computing_on(self.device))
            pieces: Iterable[Piece] = stack.enter_context(closing(self._decode(jobs, threads)))
            if self.adapter.batching != "single" and self.spec.long_audio != "windows":
                pieces = by_length(pieces, self.adapter, self.budget)
            calls = batches(pieces, self.adapter, self.budget)
            done: Iterator[Iterator[tuple[Piece, Vectors]]] = map(embed, calls)
            if self.adapter.thread_safe and self.device == "cpu" and threads > 1:
                done = map_ahead(
                    embed, calls, threads=threads, ahead=2 * threads, cores_each=cores // threads
                )
                stack.callback(done.close)
            if self.spec.long_audio == "windows":
                yield from _pool_windows(chain.from_iterable(done))
            else:
                for piece, vector in chain.from_iterable(done):
                    entry = Entry(piece.key, vector, bool(piece.audio and piece.audio.cut))
                    yield Encoded(entry, piece.seconds)

    def _decode(self, jobs: Iterable[Job], threads: int) -> Generator[Piece]:
        """Decode on several threads. After a clip fails, the rest are only checked, to name all that fail."""
        rest = iter(jobs)
        if self.spec.long_audio == "windows":
            yield from self._windows(rest)
            return
        groups = iter(lambda: list(islice(rest, DECODED_TOGETHER)), [])
        ahead = threads * (8 if self.on_gpu else 2)
        failed = threading.Event()
        decode = partial(self._pieces, failed=failed)
        with closing(map_ahead(decode, groups, threads=threads, ahead=ahead)) as decoded:
            outcomes = chain.from_iterable(decoded)
            for outcome in outcomes:
                if isinstance(outcome, str):
                    failed.set()
                    _log.warning(CHECKING)
                    raise DamagedClipsError([outcome, *(it for it in outcomes if isinstance(it, str))])
                yield outcome

    def _windows(self, jobs: Iterator[Job]) -> Iterator[Piece]:
        for key, source in jobs:
            if source.audio is None:
                yield Piece(key, source, None)
                continue
            try:
                windows = waveforms.windows(source.audio, self.spec.sample_rate, self.spec.max_seconds or 30)
                yield from (Piece(key, source, window) for window in windows)
            except UnreachableError:
                raise
            except EarmarkError as error:
                _log.warning(CHECKING)
                others = find_damaged((other.audio for _, other in jobs if other.audio), None)
                raise DamagedClipsError([str(error), *others]) from None

    def _pieces(self, jobs: list[Job], failed: threading.Event) -> list[Piece | str]:
        """Decode each job to a piece, or to a message if it fails. After `failed`, return messages only."""
        if failed.is_set():
            clips = (source.audio for _, source in jobs if source.audio)
            return [message for clip in clips if (message := damage(clip, self.spec.max_seconds))]
        outcomes: list[Piece | str] = []
        for key, source in jobs:
            try:
                outcomes.append(Piece(key, source, self._audio(source)))
            except UnreachableError:
                raise
            except EarmarkError as error:
                outcomes.append(str(error))
        return outcomes

    def _audio(self, source: Input) -> waveforms.Audio | None:
        limit = self.spec.max_seconds
        if source.audio is None:
            return None
        if source.audio.effect or not self.resamples_in_batches:
            return waveforms.load(source.audio, self.spec.sample_rate, limit)
        audio = waveforms.load(source.audio, None, limit and limit + RESAMPLING_MARGIN)
        return replace(audio, cut=limit is not None and len(audio.samples) > limit * audio.rate)

    def _embed(self, pieces: list[Piece], prompt: Prompt) -> Vectors:
        total = sum(cost(piece, self.adapter) for piece in pieces)
        started = time.monotonic()
        try:
            vectors = self._call(pieces, prompt)
        except torch.OutOfMemoryError:
            if len(pieces) == 1:
                raise EarmarkError(
                    f"{self.device} ran out of memory on {pieces[0].source.name} alone. Lower `max_seconds` "
                    f"in {self.spec.file.name}, or use --earmark-precision bfloat16."
                ) from None
        else:
            self.budget.went_well(total, time.monotonic() - started, self._memory_left())
            return vectors
        # Retry outside the handler, whose traceback holds the tensors of the failed call.
        self.budget.overflowed(total)
        half = len(pieces) // 2
        return np.concatenate([self._embed(pieces[:half], prompt), self._embed(pieces[half:], prompt)])

    def _call(self, pieces: list[Piece], prompt: Prompt) -> Vectors:
        names = [piece.source.name for piece in pieces]
        audios = [piece.audio for piece in pieces if piece.audio]
        texts = [piece.source.text for piece in pieces if piece.source.text is not None]
        if not self.adapter.thread_safe:
            seed_everything(self.device)  # So that a model which crops at random gives one vector a clip.
        try:
            with torch.inference_mode():
                output = self.adapter.embed(Batch(self._to_device(audios) or None, texts or None, prompt))
        except Exception as error:
            if self.is_fast and not isinstance(error, torch.OutOfMemoryError | EarmarkError):
                raise FastPathError(f"raised {error!r}") from error
            error.add_note(f"{self.spec.name} was encoding {some(names)}.")
            raise
        if output.ndim != 2 or len(output) != len(pieces) or output.shape[1] == 0:
            raise EarmarkError(
                f"{self.spec.name} returned shape {tuple(output.shape)} for {some(names)}. "
                f"Expected ({len(pieces)}, width): one vector for each input, pooled over time."
            )
        if output.is_complex():
            raise EarmarkError(f"{self.spec.name} returned complex numbers. Take their magnitude.")
        vectors = output.detach().to("cpu", torch.float32, copy=True).numpy()
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            broken = some(name for name, good in zip(names, finite, strict=True) if not good)
            raise EarmarkError(f"{self.spec.name} gave a vector with NaN or infinity for {broken}.")
        return vectors

    def _to_device(self, audios: list[waveforms.Audio]) -> list[Tensor]:
        """Move clips to the device at the model's rate. Neighbours at one rate are moved together."""
        target = self.spec.sample_rate
        clips: list[Tensor] = []
        for rate, group in groupby(audios, lambda audio: audio.rate):
            arrays = [audio.samples for audio in group]
            joined = torch.from_numpy(np.concatenate(arrays))
            joined = joined.pin_memory() if self.on_gpu else joined
            joined = joined.to(self.device, non_blocking=self.on_gpu)
            rows = list(joined.split([len(array) for array in arrays]))
            if rate != target:  # The resampler pads with zeros itself, so more of them change nothing.
                padded = waveforms.resample(pad_sequence(rows, batch_first=True), rate, target)
                rows = [new[: -(-len(old) * target // rate)] for old, new in zip(rows, padded, strict=True)]
            clips += [row[: self.max_samples] for row in rows]
        shortest = self.spec.min_samples
        return [torch.nn.functional.pad(c, (0, shortest - len(c))) if len(c) < shortest else c for c in clips]

    def _memory_left(self) -> float:
        if not self.on_gpu:
            return 0.0
        free, _ = torch.cuda.mem_get_info(self.device)
        working = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
        return free / max(free + working, 1)


def _pool_windows(done: Iterable[tuple[Piece, Vectors]]) -> Iterator[Encoded]:
    """Average the vectors of each input's windows, weighted by their duration."""
    for key, windows in groupby(done, lambda pair: pair[0].key):
        vectors, seconds = zip(*((vector, piece.seconds) for piece, vector in windows), strict=True)
        pooled = vectors[0] if len(vectors) == 1 else np.average(vectors, axis=0, weights=seconds)
        yield Encoded(Entry(key, pooled.astype(np.float32), False), sum(seconds))
