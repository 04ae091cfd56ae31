"""Decodes the stretch that a segment stands for.

WAV, FLAC and the like are read from the exact sample. A lossy decoder's output depends on where it started,
so any other recording is decoded once, from its beginning, into a temporary file that all its segments read.
"""

import math
import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from earmark.audio import decoding
from earmark.audio.clips import Clip, Samples
from earmark.audio.decoding import BLOCK, MARGIN_SECONDS, EmptyError, UndecodableError
from earmark.errors import EarmarkError, UnreachableError, WriteError

OVERHANG_SECONDS = 0.5
"""How far a stretch may reach past the last sample. Times are checked more closely when a task loads."""
KEPT_RECORDINGS, KEPT_BYTES = 32, 4 * 2**30
"""Decoded recordings are kept up to these limits. The latest two are kept whatever their size."""
IN_MEMORY_BYTES = 2 * 2**20
SAMPLE_BYTES = 4


class Source(Protocol):
    """An open clip, whether it is a whole file or a stretch of one."""

    @property
    def rate(self) -> int: ...

    @property
    def stated_seconds(self) -> float: ...

    def blocks(self, seconds: float | None) -> Iterator[Samples]: ...


@contextmanager
def opened(clip: Clip) -> Iterator[Source]:
    """Open a clip for decoding. A segment gives the same blocks as a file of its samples alone."""
    if (recording := clip.recording) is None:
        with decoding.opened(clip) as source:
            yield source
        return
    key = recording.digest(), recording.name, recording.strict
    if (decoded := _kept.find(key)) is None:
        with decoding.opened(recording) as source:
            if source.seeks_exactly:
                yield _Stretch(clip, source.rate, source.between)
                return
        decoded = _kept.add(key)
    yield _Stretch(clip, decoded.fill(recording), decoded.between)


def length(recording: Clip) -> float:
    """Return a recording's length in seconds. It is decoded only if nothing else tells."""
    with decoding.opened(recording) as source:
        if found := source.length():
            return found
    with decoding.opened(recording) as source:
        return sum(map(len, source.blocks(None))) / source.rate


@dataclass(frozen=True)
class _Stretch:
    clip: Clip
    rate: int
    between: Callable[[int, float], Iterator[Samples]]

    @property
    def stated_seconds(self) -> float:
        start, end = self.clip.stretch
        return 0 if end is None else end - start

    def blocks(self, seconds: float | None) -> Iterator[Samples]:
        start, end = self.clip.stretch
        first = reached = round(start * self.rate)
        stop = math.inf if end is None else round(end * self.rate)
        if stop <= first:
            raise EmptyError(f"{self.clip.name} is shorter than one sample. Correct its times.")
        limit = math.inf if seconds is None else first + math.ceil((seconds + MARGIN_SECONDS) * self.rate)
        for block in self.between(first, min(stop, limit)):
            reached += len(block)
            yield block
        falls_short = reached < limit and end is not None and reached < stop - OVERHANG_SECONDS * self.rate
        if reached == first or falls_short:
            raise UndecodableError(
                f"{self.clip.name} lies outside the audio that its file holds. "
                "Correct its times, or replace the file if it was cut short."
            )


class _Decoded:
    """All the samples of one recording, in a file that has no name and goes with this object."""

    def __init__(self) -> None:
        self.size = self._rate = 0
        self._error: EarmarkError | None = None
        self._lock = threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=_folder())  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def fill(self, recording: Clip) -> int:
        """Decode the recording unless that has been done, and return its rate."""
        with self._lock:
            if not (self._rate or self._error):
                try:
                    self._decode(recording)
                except (UnreachableError, WriteError):  # These may pass.
                    raise
                except EarmarkError as error:
                    self._error = type(error)(str(error))
        if self._error:
            raise type(self._error)(str(self._error))
        return self._rate

    def _decode(self, recording: Clip) -> None:
        self._file.seek(0)
        self.size = 0
        with decoding.opened(recording) as source:
            for block in source.blocks(None):
                try:
                    self.size += self._file.write(block.data)
                except OSError as error:
                    raise WriteError(
                        f"Cannot keep the decoded samples of {recording.name} in {_folder()}: "
                        f"{error.strerror}. Set TMPDIR to a folder on a larger disk."
                    ) from error
        self._rate = source.rate

    def between(self, first: int, stop: float) -> Iterator[Samples]:
        stop = int(min(stop, self.size // SAMPLE_BYTES))
        for at in range(first, stop, BLOCK):
            block = np.empty(min(BLOCK, stop - at), np.float32)
            with self._lock:
                self._file.seek(at * SAMPLE_BYTES)
                self._file.readinto(block.data)
            yield block


def _folder() -> str:
    """Return where decoded recordings go. On many systems /tmp is held in memory, and /var/tmp is not."""
    is_usable = not os.environ.get("TMPDIR") and os.access("/var/tmp", os.W_OK)
    return "/var/tmp" if is_usable else tempfile.gettempdir()


class _Kept:
    """The recordings that were used last, oldest first."""

    def __init__(self) -> None:
        self._recordings: dict[object, _Decoded] = {}
        self._lock = threading.Lock()

    def find(self, key: object) -> _Decoded | None:
        with self._lock:
            if found := self._recordings.pop(key, None):
                self._recordings[key] = found
            return found

    def add(self, key: object) -> _Decoded:
        with self._lock:
            kept = self._recordings
            if key not in kept:
                kept[key] = _Decoded()
            while len(kept) > KEPT_RECORDINGS or (
                len(kept) > 2 and sum(each.size for each in kept.values()) > KEPT_BYTES
            ):
                del kept[next(iter(kept))]
            return kept[key]


_kept = _Kept()
