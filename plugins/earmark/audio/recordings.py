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
from copy import copy
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from earmark.audio import decoding
from earmark.audio.clips import Clip, Samples
from earmark.audio.decoding import BLOCK, MARGIN_SECONDS, EmptyError, UndecodableError
from earmark.errors import EarmarkError, WriteError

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
    kept = _keep((recording.digest(), clip.channel, clip.strict))
    if (recording.channel, recording.strict) != (clip.channel, clip.strict):
        recording = copy(recording)
        recording.channel, recording.strict = clip.channel, clip.strict
    kept.prepare(recording)
    if kept.size:
        yield _Stretch(clip, kept.rate, kept.between)
    else:
        with decoding.opened(recording, quickly=True) as source:
            yield _Stretch(clip, source.rate, source.between)


def length(recording: Clip) -> float:
    """Return a recording's length in seconds. It is decoded only if nothing else tells."""
    with decoding.opened(recording, quickly=True) as source:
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


class _Recording:
    """Holds a recording's samples if it cannot seek, in a file that has no name and goes with this object."""

    def __init__(self) -> None:
        self.size = self.rate = 0
        self._errors: dict[str, tuple[type[EarmarkError], str]] = {}  # By name, since copies share this.
        self._lock = threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=_folder())  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def prepare(self, recording: Clip) -> None:
        """Find the rate, and decode the recording unless it can seek. Only the first call does any work."""
        with self._lock:
            if recording.name in self._errors:
                kind, message = self._errors[recording.name]
                raise kind(message)
            try:
                self.rate = self.rate or self._decode(recording)
            except EarmarkError as error:
                self._errors[recording.name] = type(error), str(error)
                self.size = self._file.seek(0)
                self._file.truncate()
                raise

    def _decode(self, recording: Clip) -> int:
        self.size = self._file.seek(0)
        with decoding.opened(recording) as source:
            for block in () if source.seeks_exactly else source.blocks(None):
                try:
                    self.size += self._file.write(block.data)
                except OSError as error:
                    raise WriteError(
                        f"Cannot keep the decoded samples of {recording.name} in {_folder()}: "
                        f"{error.strerror}. Set TMPDIR to a folder on a larger disk."
                    ) from error
        return source.rate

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


_kept: dict[object, _Recording] = {}
"""The recordings that were used last, oldest first."""
_keeping = threading.Lock()


def _keep(key: object) -> _Recording:
    with _keeping:
        if known := _kept.pop(key, None):
            _kept[key] = known
            return known
        while len(_kept) >= KEPT_RECORDINGS or (
            len(_kept) > 1 and sum(each.size for each in _kept.values()) > KEPT_BYTES
        ):
            del _kept[next(iter(_kept))]
        return _kept.setdefault(key, _Recording())
