"""References to audio that stays encoded until someone needs its samples."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeVar

from earmark.audio.samples import Samples as Samples
from earmark.errors import EarmarkError
from earmark.files import digest_bytes, digest_file, digest_json

T = TypeVar("T")

LARGE_BYTES = 16 * 2**20
"""Above this size, a file is digested by its decoded start, which is faster than hashing all its bytes."""


class Clip:
    """Encoded audio, wherever it is stored."""

    name: str
    """The name that messages use. It is never an absolute path."""
    via_rate: int | None = None
    """A rate to pass through on the way to the model's, set by the `resample` step."""
    channel: int | None = None
    """The channel to decode, counted from 1. Without it, the channels are averaged."""
    strict: bool = True
    """If false, a truncated file or channels that cancel only give a warning, as published scores need."""
    missing: bool = False
    """True if a manifest names a file that does not exist. The other checks then go on without it."""
    has_stored_digest: bool = False
    """True if `digest` is kept on disk, and so costs less than reading any part of the audio."""
    effect: Callable[[Samples, int, int], Samples] | None = None
    """Applies a condition, given the decoded samples, their rate and the index of their window."""
    stretch: tuple[float, float | None] = (0.0, None)
    """Where the clip starts and ends in its `recording`, in seconds."""
    _digests: tuple[tuple[float | None, str], ...] = ()

    @property
    def recording(self) -> "Clip | None":
        """The whole recording, if this clip is a stretch of one."""
        return None

    def open(self) -> BinaryIO:
        raise NotImplementedError

    def size(self) -> int:
        """Return the size in bytes."""
        with self.open() as file:
            return file.seek(0, os.SEEK_END)

    def middle(self, count: int) -> bytes:
        """Return bytes from the middle of the file, since clips often start and end in silence."""
        with self.open() as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - count) // 2)
            return file.read(count)

    def digest(self, seconds: float | None = None) -> str:
        """Return a digest that changes with the first `seconds` of audio, and not with the name or path."""
        digest = dict(self._digests).get(seconds)
        if digest is None:
            try:
                digest = self._digest(seconds)
            except OSError as error:
                raise EarmarkError(f"Cannot read {self.name}: {error.strerror}.") from error
            self._digests += ((seconds, digest),)
        if self.channel:
            digest = digest_json([digest, "channel", self.channel])
        return digest_json([digest, self.via_rate]) if self.via_rate else digest

    def recall(self, fact: str, measure: Callable[["Clip"], T]) -> T:
        """Return `measure(self)`. A subclass may keep the value on disk, under the name `fact`."""
        return measure(self)

    def _digest(self, seconds: float | None) -> str:
        with self.open() as file:
            return digest_bytes(file.read())


class BytesClip(Clip):
    def __init__(self, content: bytes, name: str) -> None:
        self.content = content
        self.name = name

    def open(self) -> BinaryIO:
        return io.BytesIO(self.content)


class FileClip(Clip):
    def __init__(self, path: Path | str, name: str) -> None:
        self._path = path  # Making a Path for every row would double the time that a manifest takes.
        self.name = name

    @property
    def path(self) -> Path:
        return Path(self._path)

    def open(self) -> BinaryIO:
        return io.FileIO(self._path)

    def size(self) -> int:
        return os.stat(self._path).st_size  # noqa: PTH116

    def _digest(self, seconds: float | None) -> str:
        if seconds is None or self.size() <= LARGE_BYTES:
            return digest_file(self.path)
        from earmark.audio.decoding import digest_start

        try:
            return digest_start(self, seconds)
        except EarmarkError:  # The clip is reported later, together with all others that cannot be decoded.
            return digest_file(self.path)


@dataclass(frozen=True, slots=True)
class Input:
    """One thing to embed: a clip, a text, or both together."""

    name: str
    audio: Clip | None = None
    text: str | None = None
