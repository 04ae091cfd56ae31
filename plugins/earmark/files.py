"""Content digests, and writes that are whole or absent."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR
from typing import Any

import platformdirs
import xxhash

from earmark.errors import EarmarkError, WriteError


def default_cache() -> Path:
    return Path(os.environ.get("EARMARK_CACHE") or platformdirs.user_cache_path("earmark"))


def digest_bytes(content: bytes | memoryview) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def digest_json(value: Any) -> str:
    return digest_bytes(json.dumps(value, sort_keys=True).encode())


def write_atomically(path: Path, content: bytes | str, *, durable: bool = True) -> None:
    """Replace `path` in one step. Caches, which check what they read, can do without `durable`."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        with suppress(OSError):
            scratch.unlink()
        raise WriteError(f"Cannot write {path}: {error.strerror}.") from error


def digest_tree(path: Path) -> str:
    if not path.exists():
        raise EarmarkError(f"{path} does not exist.")
    if path.is_file():
        return digest_file(path)
    return digest_json(
        [(file.relative_to(path).as_posix(), digest_file(file)) for file in visible_files(path)]
    )


def visible_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_dir():
            yield from visible_files(path)
        elif path.is_file():
            yield path


def file_states(paths: Iterable[Path]) -> int:
    """Hashes the sizes and dates of some files, and of those in some folders. Any write changes them."""
    return hash(tuple(map(_state, paths)))


def _state(path: Path) -> object:
    with suppress(OSError):
        if S_ISDIR((status := path.stat()).st_mode):
            return file_states(visible_files(path))
        return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return path
