"""References to audio that stays encoded until someone needs its samples."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.files import digest_bytes, digest_file, digest_json

Samples = NDArray[np.float32]

LARGE_BYTES = 16 * 2**20
"""Hashing more than this costs more than decoding the half minute that a model hears."""


class Clip:
    """Encoded audio, wherever it is stored."""

    name: str
    """What messages call it. Never an absolute path."""
    via_rate: int | None = None
    """A rate to pass through on the way to the model's, set by the `resample` step."""
    channel: int | None = None
    """The one channel to hear, counted from 1. Without it, the channels are averaged."""
    strict: bool = True
    """False in a published benchmark, whose scores include clips that are cut short or cancel out."""
    missing: bool = False
    """Set for a file that a manifest names in vain, so that the other checks can go on without it."""
    effect: Callable[[Samples, int, int], Samples] | None = None
    """A condition: takes the samples that a model would hear, their rate and the number of their window."""
    _digests: tuple[tuple[float | None, str], ...] = ()

    def open(self) -> BinaryIO:
        raise NotImplementedError

    def size(self) -> int:
        """In bytes."""
        with self.open() as file:
            return file.seek(0, os.SEEK_END)

    def digest(self, seconds: float | None = None) -> str:
        """Changes whenever the first `seconds` of audio do, and never with the name or the place."""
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
        except EarmarkError:  # The clip is named later, together with all others that cannot be decoded.
            return digest_file(self.path)


@dataclass(frozen=True, slots=True)
class Input:
    """One thing to embed: a clip, a text, or both together."""

    name: str
    audio: Clip | None = None
    text: str | None = None
