"""Finds out whether a file has lost part of its audio. FFmpeg decodes what is left without complaint."""

import os
import re
import struct
from typing import Any, BinaryIO, NamedTuple

import av
from av.container import InputContainer

PLACEHOLDER_BYTES = 0x7F00_0000
"""A stated size above this is a placeholder, left by a program that wrote to a pipe and could not seek."""
MAX_MP3_FRAME = 2881
MAX_OGG_PAGE = 65_307

# Containers whose header counts the samples, and those whose header only says when they end.
_COUNTED = frozenset({"aiff", "ape", "au", "flac", "nistsphere", "tta", "wv"})
_TIMED = frozenset({"matroska", "mov"})
_ID3_TAG = re.compile(rb"ID3[\2-\4]\0.([\0-\x7f]{4})", re.DOTALL)
_APE_TAG = re.compile(rb"APETAGEX.{4}(.{4}).{7}[\0\x40\x80\xc0]", re.DOTALL)  # Its footer, not its header.


class _Chunks(NamedTuple):
    start: int
    header: struct.Struct
    alignment: int
    own_size: int = 0
    """How much of a chunk's header its size includes."""


_CHUNKS = {
    b"RIFF": _Chunks(12, struct.Struct("<4sI"), 2),
    b"RIFX": _Chunks(12, struct.Struct(">4sI"), 2),
    b"riff": _Chunks(40, struct.Struct("<4s12xQ"), 8, 24),
    b"caff": _Chunks(8, struct.Struct(">4sQ"), 1),
}


class Completeness:
    """Compares what was decoded from a file with what the file says that it holds."""

    def __init__(self, file: BinaryIO, container: InputContainer) -> None:
        self._file = file
        self._container = container
        self._stream = container.streams.audio[0]
        self._format = container.format.name.partition(",")[0]
        self._first: av.Packet[Any] | None = None
        self._last: av.Packet[Any] | None = None
        self._bytes = self._junk = 0

    def saw(self, packet: "av.Packet[Any]", *, decoded: bool) -> None:
        if not (size := packet.size):
            return
        if self._first is None:
            self._first = packet
        self._last = packet
        if self._format == "mp3":  # Its parser hands over whatever lies between two frames.
            self._bytes += size
            if size > MAX_MP3_FRAME or not decoded:
                self._junk += size

    def loss(self, seconds: float, *, ended: bool) -> str | None:
        """Describe what is missing after `seconds` were decoded. Unless it `ended`, check only that part."""
        if self._format == "mp3":
            return self._mp3_loss(seconds, ended)
        if self._format in ("flac", "ogg") and _falls_short(seconds, self._reached, 0.1, 0.25):
            return f"only {seconds:.3g} s of its first {self._reached:.3g} s can be decoded"
        if not ended:
            return None
        if self._format == "ogg":
            # A recording of a broadcast starts late, and some codecs count its length from time zero.
            # In a file whose first pages were overwritten, much comes before the first packet.
            is_near_start = self._start < _size(self._file) / 10
            late = max(0, self._container.start_time or 0) / av.time_base if is_near_start else 0
            if _falls_short(seconds, self._stated - late, 0.1, 0.25):
                return self._shorter(seconds)
            return None if _ends_with_a_page(self._file) else "it breaks off before its end"
        if self._format in ("caf", "w64", "wav") and (sizes := _data_sizes(self._file)):
            held, stated = sizes
            if stated < PLACEHOLDER_BYTES and _falls_short(held, stated, 0.01, 64):
                return f"it holds {held:,} of the {stated:,} bytes of audio that its header states"
        # A compressed AIFF file counts packets or samples, depending on its writer.
        is_compressed_aiff = self._format == "aiff" and not self._stream.codec_context.name.startswith("pcm")
        if self._format in _COUNTED and not is_compressed_aiff:
            placeholder = self._stated * (self._stream.codec_context.bit_rate or 0) / 8 >= PLACEHOLDER_BYTES
            if not placeholder and _falls_short(seconds, self._stated, 0.01, 0.005):
                return self._shorter(seconds)
        if self._format in _TIMED and _falls_short(self._reached, self._stated, 0.1, 0.1):
            return self._shorter(seconds)
        return None

    def _mp3_loss(self, seconds: float, ended: bool) -> str | None:
        if ended and not _falls_short(seconds, self._stated, 0.05, 0.1):
            return None
        padding = ended and self._last is not None and self._junk == self._last.size  # Some programs add it.
        allowed = self._bytes / (4 if padding else 10)
        if self._junk > allowed:
            self._file.seek(self._start)
            if (junk := self._junk - _tag_bytes(self._file.read(-1 if ended else self._bytes))) > allowed:
                return f"{junk / self._bytes:.0%} of what was read is not audio"
        # A length that FFmpeg guessed from the bit rate always fits the file. Only a stated one can fail to.
        stated_bytes = self._stated * (self._container.bit_rate or 0) / 8
        in_frames = self._stated * (self._stream.codec_context.bit_rate or 0) / 8
        if ended and _falls_short(_size(self._file), max(stated_bytes, self._start + in_frames), 0.05, 0):
            return self._shorter(seconds)
        return None

    def _shorter(self, seconds: float) -> str:
        return f"it holds {seconds:.3g} of the {self._stated:.3g} s that its header states"

    @property
    def _start(self) -> int:
        """How many bytes come before the first packet."""
        return (self._first.pos or 0) if self._first is not None else 0

    @property
    def _stated(self) -> float:
        if self._stream.duration and self._stream.time_base:
            return float(self._stream.duration * self._stream.time_base)
        alone = len(self._container.streams) == 1  # A video may be longer than its audio.
        start = max(0, self._container.start_time or 0)
        return ((self._container.duration or 0) - start) / av.time_base if alone else 0

    @property
    def _reached(self) -> float:
        """The seconds from the first packet to the last, by their timestamps."""
        first, last, unit = self._first, self._last, self._stream.time_base
        if first is None or last is None or first.pts is None or last.pts is None or not unit:
            return 0
        end = last.pts + ((last.duration or 0) if self._format in _TIMED else 0)
        return float((end - first.pts) * unit)


def _falls_short(found: float, stated: float, share: float, slack: float) -> bool:
    """Compare with a tolerance, since codecs pad and some programs count the header as audio."""
    return found < stated * (1 - share) - slack


def _tag_bytes(content: bytes) -> int:
    """Return the size of the tags among or after an MP3 file's frames, which cover art can make large."""
    id3 = (sum(byte << 7 * at for at, byte in enumerate(size[::-1])) for size in _ID3_TAG.findall(content))
    return sum(id3) + sum(int.from_bytes(size, "little") for size in _APE_TAG.findall(content))


def _size(file: BinaryIO) -> int:
    return file.seek(0, os.SEEK_END)


def _data_sizes(file: BinaryIO) -> tuple[int, int] | None:
    """Return the bytes of audio that a WAV, W64 or CAF file holds, and those that it states."""
    size = _size(file)
    file.seek(0)
    head = file.read(36)
    is_rf64 = head[12:16] == b"ds64"
    layout = _CHUNKS.get(b"RIFF" if is_rf64 else head[:4])
    if layout is None:
        return None
    position = layout.start
    while position + layout.header.size <= size:
        file.seek(position)
        name, length = layout.header.unpack(file.read(layout.header.size))
        position += layout.header.size
        length = max(0, length - layout.own_size)
        if name == b"data":
            return size - position, int.from_bytes(head[28:], "little") if is_rf64 else length
        position += length + -length % layout.alignment
    return None


def _ends_with_a_page(file: BinaryIO) -> bool:
    """Whether an Ogg file's last page is whole. A recorded broadcast has no page that marks its end."""
    file.seek(max(0, _size(file) - MAX_OGG_PAGE))
    _, found, page = file.read().rpartition(b"OggS\0")
    if not found or len(page) < 22:
        return False
    marks_the_end, segments = page[0] & 4, page[21]
    length = 22 + segments + sum(page[22 : 22 + segments])
    return length == len(page) or (length < len(page) and bool(marks_the_end))
