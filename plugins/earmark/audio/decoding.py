"""Decodes audio to blocks of mono float32 samples, at its stored rate."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, BinaryIO, Protocol

import av
import numpy as np
import xxhash
from av.container import InputContainer
from packaging.version import Version

from earmark.audio.completeness import Completeness
from earmark.audio.samples import Samples
from earmark.errors import EarmarkError

MIN_RATE, MAX_RATE = 100, 768_000
MARGIN_SECONDS = 0.25
"""How much is decoded past a cut, so that resampling gives the same samples as for the whole clip."""
PADDING_SECONDS = 0.3
"""The most that a codec adds around the audio. A header that is further off was only an estimate."""
BLOCK = 2**15
FLAC_LEAD = 2**17
"""Two of FLAC's longest frames. FFmpeg cannot seek into a file's last frames, but can read on to them."""
CANCELLED = 0.05
"""Channels cancel out when their mean has less than this share of the power that unrelated ones give."""
QUIET = 1e-7
"""The power, -70 dB of full scale, below which it does not matter what cancels."""
STRIDE = 17
"""Powers are estimated from one sample in this many."""

# Containers that hold their own audio. Playlists and scripts, which name other files or URLs, are not here.
FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,eac3,flac,flv,ircam,matroska,mov,mp3,mpc,mpc8,mpeg,mpegts,"
    "nistsphere,ogg,shn,sox,tta,voc,w64,wav,wv"
)
_SEEKABLE = frozenset({"aiff", "au", "caf", "flac", "nistsphere", "w64", "wav"})
_OPTIONS = {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
# Before version 19, PyAV refuses a file with a tag that is not UTF-8 unless it is told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if Version(av.__version__).major < 19 else {}

_log = logging.getLogger(__name__)


class UndecodableError(EarmarkError):
    pass


class CancellingError(EarmarkError):
    """The channels are in opposite phase, so their mean is silent."""


class EmptyError(EarmarkError):
    pass


class NonFiniteError(EarmarkError):
    pass


class Encoded(Protocol):
    """The part of a `Clip` that decoding needs."""

    name: str
    channel: int | None
    strict: bool

    def open(self) -> BinaryIO: ...


class _Nameless:
    """Hides a file's name, so that FFmpeg detects the format from the content alone."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell, self._seek = file.read, file.tell, file.seek

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._seek(offset, whence)
        except (OSError, ValueError):  # Demuxers try positions before the start, and expect a refusal.
            return -1


class Source:
    """The first audio stream of an open clip."""

    def __init__(self, clip: Encoded, file: BinaryIO, container: InputContainer) -> None:
        self._clip = clip
        self._name = name = clip.name
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            raise UndecodableError(f"{name} holds no audio in a known codec. Convert it to WAV or FLAC.")
        self._container = container
        self._stream = container.streams.audio[0]
        self._stream.codec_context.thread_count = 1
        self.rate: int = self._stream.codec_context.sample_rate
        if not MIN_RATE <= self.rate <= MAX_RATE:
            raise UndecodableError(
                f"{name} states a rate of {self.rate:,} Hz. The limits are {MIN_RATE} and {MAX_RATE:,} Hz."
            )
        self._completeness = Completeness(file, container)
        self._decoded = self._measured = 0
        self._channel_power = self._mono_power = 0.0

    @property
    def stated_seconds(self) -> float:
        """The duration in the header, or zero if there is none or FFmpeg may have estimated it."""
        if self._container.format.name in ("mp3", "aac"):
            return 0
        return (self._container.duration or 0) / av.time_base

    def length(self) -> float:
        """Return the duration without decoding, or zero if there is none. This may use up the source."""
        stream, unit = self._stream, self._stream.time_base or 0
        stated = float((stream.duration or 0) * unit) or (self._container.duration or 0) / av.time_base
        if self.stated_seconds:
            return stated
        counted = float(sum(packet.duration or 0 for packet in self._container.demux(stream)) * unit)
        return stated if 0 <= counted - stated < PADDING_SECONDS else counted

    @property
    def seeks_exactly(self) -> bool:
        """Whether decoding can start at any sample, and give what decoding from the beginning gives."""
        kind, codec = self._container.format.name, self._stream.codec_context.name
        is_plain = kind in _SEEKABLE and (codec.startswith("pcm_") or kind == "flac")
        return is_plain and self._stream.time_base == Fraction(1, self.rate) and not self._stream.start_time

    def between(self, first: int, stop: float) -> Iterator[Samples]:
        """Yield the samples from `first` up to `stop`, or to the end. The source must seek exactly."""
        if first >= (self._stream.duration or math.inf):
            return
        if self._container.format.name != "flac":
            self._container.seek(first, stream=self._stream)
        elif first > FLAC_LEAD:
            try:
                self._container.seek(first, stream=self._stream)
            except av.FFmpegError:
                self._container.seek(first - FLAC_LEAD, stream=self._stream)
        yield from self._checked(self._from_sample(first), stop - first)
        self._refuse_cancelling()

    def _from_sample(self, first: int) -> Iterator[Samples]:
        expected = None
        for frame in self._frames():
            at = frame.pts
            if at is None or (at > first if expected is None else at != expected):
                raise UndecodableError(
                    f"{self._name} is damaged: audio is missing at {(expected or first) / self.rate:.1f} s. "
                    "Replace or remove it."
                )
            expected = at + frame.samples
            if expected > first:
                yield _channels(frame)[:, max(0, first - at) :]

    def _checked(self, pieces: Iterator[Samples], wanted: float) -> Iterator[Samples]:
        """Mix pieces with a row for each channel to mono, until there are `wanted` samples."""
        for channels in pieces:
            block = self._mono(channels[:, : int(min(channels.shape[1], wanted))])
            if not np.isfinite(block).all():
                raise NonFiniteError(f"{self._name} holds samples that are NaN or infinite. Export it again.")
            yield block
            if (wanted := wanted - len(block)) <= 0:
                break

    def blocks(self, seconds: float | None) -> Iterator[Samples]:
        """Yield all the samples, or the first `seconds` and a margin. Raise if the clip is damaged."""
        wanted = math.inf if seconds is None else math.ceil((seconds + MARGIN_SECONDS) * self.rate)
        done = 0
        for block in self._checked(map(_channels, self._joined_frames()), wanted):
            yield block
            done += len(block)
        if not done:
            raise EmptyError(f"{self._name} is empty: it holds no samples. Replace or remove it.")
        if loss := self._completeness.loss(self._decoded / self.rate, ended=done < wanted):
            self._refuse(UndecodableError, f"is damaged: {loss}", "Replace or remove it.")
        self._refuse_cancelling()

    def _refuse_cancelling(self) -> None:
        if (
            self._channel_power > QUIET * self._measured
            and self._mono_power < CANCELLED * self._channel_power
        ):
            self._refuse(
                CancellingError,
                "has channels in opposite phase, which average to silence",
                "Choose one with `channel: 1` under `data:`, or export the clip as mono.",
            )

    def _refuse(self, error: type[EarmarkError], fault: str, fix: str) -> None:
        if self._clip.strict:
            raise error(f"{self._name} {fault}. {fix}")
        _log.warning("%s %s. It is used as it is, as in the published benchmark.", self._name, fault)

    def _mono(self, channels: Samples) -> Samples:
        count, chosen = len(channels), self._clip.channel
        if count == 1 or chosen:
            if chosen and 1 < count < chosen:
                raise EarmarkError(f"{self._name} has only {count} channels. Lower `channel: {chosen}`.")
            return np.ascontiguousarray(channels[chosen - 1 if chosen and count > 1 else 0])
        channels = np.ascontiguousarray(channels)
        mono: Samples = channels.mean(axis=0)
        separate, mixed = channels[:, ::STRIDE], mono[::STRIDE]
        self._channel_power += float(np.einsum("ij,ij->", separate, separate)) / count**2
        self._mono_power += float(np.einsum("i,i->", mixed, mixed))
        self._measured += len(mixed)
        return mono

    def _joined_frames(self) -> Iterator[av.AudioFrame]:
        """Join the codec's frames into blocks. Frames of a few milliseconds are slow to convert singly."""
        fifo = av.AudioFifo()
        for frame in self._frames():
            frame.pts = None
            self._decoded += frame.samples
            try:
                fifo.write(frame)
            except ValueError:
                raise self._format_change() from None
            if fifo.samples >= BLOCK and (block := fifo.read()):
                yield block
        if block := fifo.read():
            yield block

    def _frames(self) -> Iterator[av.AudioFrame]:
        for packet in self._container.demux(self._stream):
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                if self._container.format.name != "mp3":  # Whole MP3 files have tags between their frames.
                    raise
                self._completeness.saw(packet, decoded=False)
                continue
            self._completeness.saw(packet, decoded=True)
            for frame in frames:
                if frame.sample_rate != self.rate:
                    raise self._format_change()
                yield frame

    def _format_change(self) -> UndecodableError:
        return UndecodableError(f"{self._name} changes rate or channels midway. Convert it to WAV or FLAC.")


def _channels(frame: av.AudioFrame) -> Samples:
    """Return the samples scaled to -1 to 1, with a row for each channel."""
    stored = frame.to_ndarray()
    samples: Samples = stored.astype(np.float32, copy=False)
    if stored.dtype.kind == "u":
        samples -= 128
    if stored.dtype.kind != "f":
        samples *= 2.0 ** (1 - 8 * stored.itemsize)
    return samples if frame.format.is_planar else samples.reshape(frame.samples, -1).T


@contextmanager
def opened(clip: Encoded, *, quickly: bool = False) -> Iterator[Source]:
    """Open a whole file. `quickly` skips the search for another codec, such as DTS, hidden in a WAV file."""
    options = _OPTIONS | {"max_probe_packets": "1"} if quickly else _OPTIONS
    try:
        with clip.open() as file:
            if not file.read(1):
                raise EmptyError(f"{clip.name} is empty: it has no bytes. Replace or remove it.")
            file.seek(0)
            with av.open(_Nameless(file), "r", container_options=options, **_ANY_TAGS) as media:
                yield Source(clip, file, media)
    except av.FFmpegError as error:
        raise UndecodableError(
            f"Cannot decode {clip.name}: it is damaged, or it is not an audio file ({error.strerror}). "
            "Replace or remove it."
        ) from error
    except OSError as error:
        raise EarmarkError(f"Cannot read {clip.name}: {error.strerror}.") from error


def digest_start(clip: Encoded, seconds: float) -> str:
    """Digest the samples of the first `seconds`, with the margin that resampling reads."""
    with opened(clip) as source:
        digest = xxhash.xxh3_128(str(source.rate).encode())
        for block in source.blocks(seconds):
            digest.update(block.tobytes())
    return digest.hexdigest()
