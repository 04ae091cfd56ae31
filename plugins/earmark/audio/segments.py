"""Clips that are a stretch of a longer recording. Importing this module does not import the decoder."""

from collections.abc import Callable
from typing import BinaryIO

from earmark.audio.clips import Clip
from earmark.errors import EarmarkError, UnreachableError
from earmark.files import digest_json

DECIMALS = 9
"""Times are rounded to this many, so that 0.1 + 0.2 is the same time as 0.3."""


class Segment(Clip):
    """The samples of `recording` from `start` to `end`, in seconds. Without an `end`, all the rest."""

    has_stored_digest = True

    def __init__(self, recording: Clip, start: float, end: float | None) -> None:
        self._recording = recording
        self.start = round(float(start), DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.
        self.end = None if end is None else round(float(end), DECIMALS)
        self.stretch = self.start, self.end
        until = "end" if self.end is None else f"{self.end:.15g} s"
        self.name = f"{recording.name} [{self.start:.15g} to {until}]"
        self.via_rate, self.channel, self.strict = recording.via_rate, recording.channel, recording.strict
        self.missing = recording.missing

    @property
    def recording(self) -> Clip:
        return self._recording

    def open(self) -> BinaryIO:
        """Open the whole recording. `recordings.opened` gives the samples of the stretch."""
        return self._recording.open()

    def _digest(self, seconds: float | None) -> str:
        return digest_json([self._recording.digest(), self.start, self.end])


def seconds(clip: Clip) -> float:
    """Return a recording's length without decoding it. In a lossy file, it may include some padding."""
    from earmark.audio import recordings

    found = clip.recall("seconds", _or_message(recordings.length))
    if isinstance(found, str):
        raise EarmarkError(found)
    return found


def _or_message(measure: Callable[[Clip], float]) -> Callable[[Clip], float | str]:
    """Return errors as text, since Hub data is measured for all rows at once and one must not stop that."""

    def measured(clip: Clip) -> float | str:
        try:
            return measure(clip)
        except UnreachableError:
            raise
        except EarmarkError as error:
            return str(error)

    return measured
