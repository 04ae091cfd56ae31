"""Stores the vectors of one model on disk, shared between tasks, runs and hosts.

Vectors are stored in segments: NumPy archives that are written once, under a random name, and never
changed. Nothing needs a lock to be read or written, so a network filesystem is as safe as a local one.
"""

import errno
import io
import json
import os
import time
import uuid
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.arrays import Vectors
from earmark.errors import EarmarkError
from earmark.files import write_atomically

KEY_BYTES = 16
FLUSH_SECONDS = 10
FLUSH_ROWS = 4096
ABOUT = "about.json"

_DAMAGE = (ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile)


class Entry(NamedTuple):
    key: bytes
    vector: Vectors
    cut: bool


class Place(NamedTuple):
    """Where a vector is stored, and how long its audio was."""

    segment: str
    row: int
    seconds: float

    @property
    def run_id(self) -> str:
        return self.segment.partition("-")[0]


def split_keys(joined: bytes) -> list[bytes]:
    return [joined[start : start + KEY_BYTES] for start in range(0, len(joined), KEY_BYTES)]


class VectorCache:
    def __init__(self, folder: Path, model: str, run_id: str, before_write: Callable[[], None]) -> None:
        """`before_write` raises an error if the vectors no longer belong in `folder`."""
        self.folder = folder
        self.run_id = run_id
        self._before_write = before_write
        self._index: dict[bytes, Place] = {}
        self._seen: set[str] = set()
        self._pending: list[tuple[Entry, float]] = []
        self._flushed_at = time.monotonic()
        # Its date tells `earmark cache prune` when these vectors were last used.
        write_atomically(folder / ABOUT, json.dumps({"model": model}), durable=False)

    def __contains__(self, key: bytes) -> bool:
        return key in self._index

    def earlier(self, key: bytes) -> Place | None:
        """Find where a vector is, if another run stored it."""
        place = self._index.get(key)
        return place if place and place.run_id != self.run_id else None

    def refresh(self) -> None:
        """Index the segments that this process or any other has written since the last call."""
        with suppress(FileNotFoundError):
            for name in sorted(set(os.listdir(self.folder)) - self._seen):  # noqa: PTH208
                if name.endswith(".npz") and (arrays := self._open(name, "keys", "seconds")):
                    keys, seconds = split_keys(arrays[0].tobytes()), arrays[1].tolist()
                    for row, key in enumerate(keys):
                        self._index.setdefault(key, Place(name, row, seconds[row]))
                self._seen.add(name)

    def get(self, keys: Iterable[bytes]) -> Iterator[Entry]:
        """Yield the entries of those `keys` that are stored and intact."""
        segments: dict[str, list[tuple[bytes, int]]] = {}
        for key in keys:
            if place := self._index.get(key):
                segments.setdefault(place.segment, []).append((key, place.row))
        for name, wanted in segments.items():
            if arrays := self._open(name, "vectors", "cut"):
                vectors, cut = arrays
                yield from (Entry(key, vectors[row], bool(cut[row])) for key, row in wanted)
            else:
                self._index = {key: place for key, place in self._index.items() if place.segment != name}

    def add(self, entry: Entry, seconds: float) -> None:
        if not self._pending:
            self._flushed_at = time.monotonic()
        self._pending.append((entry, seconds))
        if len(self._pending) >= FLUSH_ROWS or time.monotonic() - self._flushed_at > FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        pending, self._pending = self._pending, []
        if not pending:
            return
        self._before_write()
        entries, seconds = zip(*pending, strict=True)
        keys, vectors, cut = zip(*entries, strict=True)
        archive = io.BytesIO()
        np.savez(
            archive,
            keys=np.frombuffer(b"".join(keys), np.uint8),
            seconds=np.array(seconds, np.float32),
            vectors=np.stack(vectors),
            cut=np.array(cut),
        )
        name = f"{self.run_id}-{uuid.uuid4().hex[:16]}.npz"
        write_atomically(self.folder / name, archive.getvalue(), durable=False)

    def discard_earlier(self) -> None:
        """Delete the vectors of all other runs. Those that cannot be deleted are not read again."""
        others = {name for name in self._seen if name.endswith(".npz") and not name.startswith(self.run_id)}
        for name in others:
            with suppress(OSError):
                (self.folder / name).unlink()
        self._index, self._seen = {}, others

    def _open(self, name: str, *members: str) -> list[np.ndarray] | None:
        """Read members whole, so that their checksums are tested, and delete a segment that fails."""
        file = self.folder / name
        try:
            with zipfile.ZipFile(file) as archive:
                return [np.load(io.BytesIO(archive.read(f"{member}.npy"))) for member in members]
        except FileNotFoundError:
            return None
        except (OSError, *_DAMAGE) as error:
            # A damaged offset makes a seek fail. Any other error of the system says nothing about the file.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise EarmarkError(f"Cannot read {file}: {error.strerror}.") from error
            with suppress(OSError):
                file.unlink()
            return None
