"""Encoded audio to blocks of mono float32 samples, at the rate that it was stored at."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import av
import numpy as np
import xxhash
from av.container import InputContainer
from packaging.version import Version

from earmark.data.clips import Clip, Samples
from earmark.errors import EarmarkError

MIN_RATE, MAX_RATE = 100, 768_000
MARGIN_SECONDS = 0.25
"""Decoded past a cut, so that the resampler sees there what it would see in the whole clip."""
BLOCK = 2**15

# Containers that hold their own audio. Playlists and scripts, which name other files or URLs, are not here.
FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,eac3,flac,flv,ircam,matroska,mov,mp3,mpc,mpc8,mpeg,mpegts,"
    "nistsphere,ogg,shn,sox,tta,voc,w64,wav,wv"
)
_OPTIONS = {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
# Before version 19, PyAV refuses a file with a tag that is not UTF-8 unless it is told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if Version(av.__version__).major < 19 else {}


class UndecodableError(EarmarkError):
    pass


class EmptyError(EarmarkError):
    pass


class NonFiniteError(EarmarkError):
    pass


class _Nameless:
    """A file without its name, so that content alone decides how FFmpeg reads it."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell, self._seek = file.read, file.tell, file.seek

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._seek(offset, whence)
        except (OSError, ValueError):  # Demuxers try positions before the start, and expect a refusal.
            return -1


class Source:
    """The first audio stream of an open clip."""

    def __init__(self, name: str, container: InputContainer) -> None:
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            raise UndecodableError(f"{name} holds no audio in a known codec. Convert it to WAV or FLAC.")
        self._name = name
        self._container = container
        self._stream = container.streams.audio[0]
        self._stream.codec_context.thread_count = 1
        self.rate: int = self._stream.codec_context.sample_rate
        if not MIN_RATE <= self.rate <= MAX_RATE:
            raise UndecodableError(
                f"{name} states a rate of {self.rate:,} Hz. The limits are {MIN_RATE} and {MAX_RATE:,} Hz."
            )
        self.compressed = not self._stream.codec_context.name.startswith("pcm_")

    @property
    def stated_seconds(self) -> float:
        """The length in the header. Zero if there is none, or FFmpeg may have guessed it."""
        if self._container.format.name in ("mp3", "aac"):
            return 0
        return (self._container.duration or 0) / av.time_base

    def blocks(self, seconds: float | None) -> Iterator[Samples]:
        """All the samples, or the first `seconds` and a margin."""
        wanted = math.inf if seconds is None else math.ceil((seconds + MARGIN_SECONDS) * self.rate)
        done = 0
        for frame in self._gathered():
            block = to_mono(frame)[: int(min(frame.samples, wanted - done))]
            if not np.isfinite(block).all():
                raise NonFiniteError(f"{self._name} holds samples that are NaN or infinite. Export it again.")
            yield block
            done += len(block)
            if done >= wanted:
                return
        if not done:
            raise EmptyError(f"{self._name} is empty: it holds no samples. Replace or remove it.")

    def _gathered(self) -> Iterator[av.AudioFrame]:
        """Codecs give frames of a few milliseconds, which are slow to convert one by one."""
        fifo = av.AudioFifo()
        for frame in self._frames():
            frame.pts = None
            try:
                fifo.write(frame)
            except ValueError:
                raise self._changes() from None
            if fifo.samples >= BLOCK and (block := fifo.read()):
                yield block
        if block := fifo.read():
            yield block

    def _frames(self) -> Iterator[av.AudioFrame]:
        for packet in self._container.demux(self._stream):
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                if self._container.format.name != "mp3":  # Sound MP3 files have tags between their frames.
                    raise
                continue
            for frame in frames:
                if frame.sample_rate != self.rate:
                    raise self._changes()
                yield frame

    def _changes(self) -> UndecodableError:
        return UndecodableError(f"{self._name} changes rate or channels midway. Convert it to WAV or FLAC.")


def to_mono(frame: av.AudioFrame) -> Samples:
    stored = frame.to_ndarray()
    samples: Samples = stored.astype(np.float32, copy=False)
    if stored.dtype.kind == "u":
        samples -= 128
    if stored.dtype.kind != "f":
        samples *= 2.0 ** (1 - 8 * stored.itemsize)
    channels = samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T
    mono: Samples = channels[0] if len(channels) == 1 else np.ascontiguousarray(channels).mean(axis=0)
    return mono


@contextmanager
def opened(clip: Clip) -> Iterator[Source]:
    try:
        with clip.open() as file:
            if not file.read(1):
                raise EmptyError(f"{clip.name} is empty: it has no bytes. Replace or remove it.")
            file.seek(0)
            with av.open(_Nameless(file), "r", container_options=_OPTIONS, **_ANY_TAGS) as media:
                yield Source(clip.name, media)
    except av.FFmpegError as error:
        raise UndecodableError(
            f"Cannot decode {clip.name}: it is damaged, or it is not an audio file ({error.strerror}). "
            "Replace or remove it."
        ) from error
    except OSError as error:
        raise EarmarkError(f"Cannot read {clip.name}: {error.strerror}.") from error


def digest_start(clip: Clip, seconds: float) -> str:
    """A digest of the samples that a cut at `seconds` depends on."""
    with opened(clip) as source:
        digest = xxhash.xxh3_128(str(source.rate).encode())
        for block in source.blocks(seconds):
            digest.update(block.tobytes())
    return digest.hexdigest()
