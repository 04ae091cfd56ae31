"""Downloads from the Hugging Face Hub, with progress in bytes and a check for disk space.

Progress is read from the files as they grow, since `datasets` and transformers 4 take no callback.
"""

import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from earmark.errors import EarmarkError, WriteError
from earmark.hub.folders import RepositoryType, hub_folder

T = TypeVar("T")
Display = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]
"""Opens a progress display with this title. It yields a function that takes the bytes done and the total."""

POLL_SECONDS = 0.5
SPACE_MARGIN = 1.1

displays: list[Display] = []
"""The last of these shows the downloads. Without one, nothing is measured."""


class RemoteFile(NamedTuple):
    size: int
    blob: str
    """The file's name in the cache of huggingface_hub."""


def fetch(kind: RepositoryType, name: str, revision: str | None, call: Callable[[], T]) -> T:
    """Run `call`, which downloads from this repository into the Hub's cache, and show its progress.

    It runs again after a rate limit, and the Hub's errors become messages.
    """
    from earmark.hub.errors import patiently

    with showing(name, in_hub_cache(kind, name, cache(lambda: remote_files(kind, name, revision)))):
        return patiently(kind, name, revision, call)


def remote_files(kind: RepositoryType, name: str, revision: str | None) -> dict[str, RemoteFile]:
    from huggingface_hub import HfApi

    info = HfApi().repo_info(name, repo_type=kind, revision=revision, files_metadata=True, timeout=120)
    return {
        file.rfilename: RemoteFile(file.size or 0, file.lfs.sha256 if file.lfs else file.blob_id or "")
        for file in getattr(info, "siblings", None) or ()
    }


def in_hub_cache(
    kind: RepositoryType,
    name: str,
    files: Callable[[], dict[str, RemoteFile]],
    wanted: list[str] | None = None,
) -> Callable[[], tuple[int, int]]:
    """Return a function that gives the bytes downloaded into the Hub's cache, and the total to expect.

    It counts the `wanted` files, or else each file that starts to arrive, with its other shards.
    """
    blobs = hub_folder(kind, name) / "blobs"
    before = _sizes(blobs)

    def measure() -> tuple[int, int]:
        grown = {file: size for file, size in _sizes(blobs).items() if size != before.get(file)}
        if not grown:
            return 0, 0
        arrived = {file.partition(".")[0]: size for file, size in grown.items()}
        known = files()
        series = {_series(path) for path, file in known.items() if file.blob in arrived}
        paths = wanted or [path for path in known if _series(path) in series]
        due = {known[path] for path in paths if path in known and known[path].blob not in before}
        return sum(arrived.get(file.blob, 0) for file in due), sum(file.size for file in due)

    return measure


def _series(path: str) -> str:
    return re.sub(r"\d+-of-\d+", "", path)


def _sizes(folder: Path) -> dict[str, int]:
    sizes = {}
    for file in folder.rglob("*"):
        with suppress(OSError):  # A file is renamed when it is whole.
            if file.is_file():
                sizes[file.name] = file.stat().st_size
    return sizes


def bytes_in(folder: Path) -> int:
    return sum(_sizes(folder).values())


@contextmanager
def showing(what: str, measure: Callable[[], tuple[int, int]]) -> Iterator[None]:
    """Show the bytes done and their total, as `measure` gives them, while the block runs."""
    if not displays:
        yield
        return
    finished = threading.Event()

    def watch(update: Callable[[int, int], None]) -> None:
        while not finished.wait(POLL_SECONDS):
            try:
                done, total = measure()
            except FileNotFoundError:  # A folder went while it was being listed.
                continue
            except Exception:  # The download itself reports a Hub that fails.
                return
            if total and not finished.is_set():
                update(min(done, total), total)

    with displays[-1](what) as update:
        watcher = threading.Thread(target=watch, args=(update,), name="earmark-download", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join(POLL_SECONDS)


def require_space(what: str, size: int, folder: Path, fix: str) -> None:
    """Refuse a download that would leave the disk of `folder` full."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    free = shutil.disk_usage(existing).free
    if free < size * SPACE_MARGIN:
        raise WriteError(
            f"{what} needs {in_units(size * SPACE_MARGIN)} in {folder}, where {in_units(free)} is free. "
            f"Make room, or {fix}."
        )


@contextmanager
def temporary(name: str, commit: str, path: str, scratch: Path) -> Iterator[Path]:
    """Download a dataset's file into `scratch` and delete it after the block, unless it is cached already."""
    from huggingface_hub import errors, hf_hub_download

    from earmark.hub.errors import patiently

    def download() -> str:
        try:
            return hf_hub_download(name, path, repo_type="dataset", revision=commit, local_dir=scratch)
        except errors.EntryNotFoundError as error:
            if isinstance(error, errors.LocalEntryNotFoundError):  # The connection broke.
                raise
            raise EarmarkError(f"{name} has no file {path!r}. Check the task's `data:`.") from None

    try:
        yield cached(name, commit, path) or Path(patiently("dataset", name, commit, download))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def cached(name: str, commit: str, path: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    held = try_to_load_from_cache(name, path, repo_type="dataset", revision=commit)
    return Path(held) if isinstance(held, str) else None


def in_units(size: float) -> str:
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size / 1e3:.0f} kB"
