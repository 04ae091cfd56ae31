"""Clips that stay in memory-mapped Arrow files, with their digests and lengths cached beside them."""

import copy
import io
import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from earmark.audio.clips import Clip
from earmark.audio.samples import wav_bytes
from earmark.errors import EarmarkError
from earmark.files import digest_bytes, write_atomically

T = TypeVar("T")


def remembered(file: Path, compute: Callable[[], T]) -> T:
    """Return `compute()`, cached in a JSON file. If the file is damaged or read-only, compute it again."""
    with suppress(OSError, ValueError):
        known: T = json.loads(file.read_bytes())
        return known
    value = compute()
    with suppress(EarmarkError):
        write_atomically(file, json.dumps(value), durable=False)
    return value


def array_as_wav(samples: ArrayLike, rate: int) -> bytes:
    """Return a float WAV file of samples as `datasets` stores them, with one row for each channel."""
    return wav_bytes(np.asarray(samples, np.float32).T, rate)


class AudioColumn:
    """An audio column of one Arrow file. `recall` measures all its rows at once, and caches the values."""

    def __init__(self, cells: Any, notes: Path, read_file: Callable[[str], bytes]) -> None:
        self._cells = cells
        self._notes = notes
        self._read_file = read_file
        self._facts: dict[str, list[Any]] = {}
        self._lock = threading.RLock()

    def content(self, row: int) -> bytes:
        cell = self._cells[row]
        if not isinstance(cell, Mapping):  # A plain binary column.
            return bytes(cell.as_py() or b"")
        if "array" in cell:
            return array_as_wav(cell["array"].as_py(), cell["sampling_rate"].as_py())
        content: bytes | None = cell["bytes"].as_py()
        if content is None and "path" in cell and (path := cell["path"].as_py()):
            return self._read_file(path)
        return content or b""

    def recall(self, fact: str, measure: Callable[[int], T]) -> list[T]:
        with self._lock:
            if fact not in self._facts:
                rows = range(len(self._cells))
                self._facts[fact] = remembered(
                    self._notes.with_suffix(f".{fact}.json"),
                    lambda: [measure(row) if self._cells[row].is_valid else None for row in rows],
                )
        return self._facts[fact]


class ArrowClip(Clip):
    has_stored_digest = True

    def __init__(self, column: AudioColumn, row: int, name: str, via_rate: int | None) -> None:
        self._column = column
        self._row = row
        self.name = name
        self.via_rate = via_rate

    def open(self) -> BinaryIO:
        return io.BytesIO(self._column.content(self._row))

    def recall(self, fact: str, measure: Callable[[Clip], T]) -> T:
        def of_row(row: int) -> T:
            other = copy.copy(self)
            other._row, other._digests = row, ()
            return measure(other)

        settings = f"{self.via_rate}-strict" if self.strict else self.via_rate
        name = f"{fact}-{settings}-{self.channel}" if self.channel else f"{fact}-{settings}"
        return self._column.recall(name, of_row)[self._row]

    def _digest(self, seconds: float | None) -> str:
        column = self._column
        return column.recall("digest", lambda row: digest_bytes(column.content(row)))[self._row]
