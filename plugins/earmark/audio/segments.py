"""Clips that are a stretch of a longer recording. Importing this module does not import the decoder."""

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
        if recording.recording:
            raise ValueError(f"{recording.name} is a segment already.")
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

    def measure(each: Clip) -> float | None:
        try:
            return recordings.length(each)
        except UnreachableError:
            raise
        except EarmarkError:  # Hub data is measured for all rows at once, and another row must not stop that.
            return None

    return clip.recall("seconds", measure) or recordings.length(clip)


def by_recording(clip: Clip | None) -> str:
    """A sort key that brings the segments of each recording together, so that it is decoded only once."""
    return clip.recording.name if clip and clip.recording else ""
