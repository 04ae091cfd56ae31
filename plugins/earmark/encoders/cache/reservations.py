"""Lets processes that miss the same vectors split the work, instead of each doing all of it.

A process lists the keys that it is encoding in a file, and holds a lock for as long as it lives.
Such a reservation only saves time: if it is ignored, a vector is computed twice.
"""

import os
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from earmark.encoders.cache.store import VectorCache, split_keys
from earmark.errors import WriteError
from earmark.files import write_atomically

HEARTBEAT_SECONDS = 1
SUSPENDED_SECONDS = 10
"""A reservation whose date is older than this is that of a suspended process, and is ignored."""
STUCK_SECONDS = 600
"""A process that takes no new keys for this long stops renewing its reservation."""
TURNS = 32


@contextmanager
def reserving(cache: VectorCache, keys: Sequence[bytes]) -> Iterator[Iterator[bytes]]:
    """Yield, a few at a time, those of `keys` that nobody has stored or is encoding."""
    folder = cache.folder / "reservations"
    mine = folder / f"{uuid.uuid4().hex}.keys"
    alive = FileLock(mine.with_suffix(".lock"))
    finished, last_turn = threading.Event(), time.monotonic()

    def renew() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            if time.monotonic() - last_turn < STUCK_SECONDS:
                with suppress(OSError):
                    os.utime(mine)

    def take() -> Iterator[bytes]:
        nonlocal last_turn
        held: list[bytes] = []
        size = min(max(len(keys) // TURNS, 8), 512)
        for start in range(0, len(keys), size):
            with _turn(folder):
                taken = _taken(folder, mine)
                cache.refresh()  # Second, because a process stores its vectors before it releases their keys.
                fresh = [key for key in keys[start : start + size] if key not in taken and key not in cache]
                held = [key for key in held if key not in cache] + fresh
                write_atomically(mine, b"".join(held), durable=False)
            last_turn = time.monotonic()
            yield from fresh

    try:
        folder.mkdir(parents=True, exist_ok=True)
        alive.acquire()
    except OSError as error:
        raise WriteError(f"Cannot write to the cache at {cache.folder}: {error.strerror}.") from error
    threading.Thread(target=renew, daemon=True).start()
    try:
        yield take()
    finally:
        finished.set()
        alive.release()
        _remove(mine)


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / "turn")
    with suppress(Timeout):
        lock.acquire(timeout=0.5, poll_interval=0.005)
    try:
        yield
    finally:
        lock.release()


def _taken(folder: Path, mine: Path) -> set[bytes]:
    taken: set[bytes] = set()
    for reservation in set(folder.glob("*.keys")) - {mine}:
        with suppress(FileNotFoundError):
            if not _alive(reservation):
                _remove(reservation)
            elif time.time() - reservation.stat().st_mtime < SUSPENDED_SECONDS:
                taken.update(split_keys(reservation.read_bytes()))
    return taken


def _alive(reservation: Path) -> bool:
    try:
        with FileLock(reservation.with_suffix(".lock"), blocking=False):
            return False
    except Timeout:
        return True


def _remove(reservation: Path) -> None:
    with suppress(OSError):
        reservation.unlink(missing_ok=True)
        reservation.with_suffix(".lock").unlink(missing_ok=True)
