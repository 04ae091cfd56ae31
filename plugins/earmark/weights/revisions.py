"""Resolves each checkpoint to one commit or one content, so that a cache key describes what is loaded."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from earmark.errors import EarmarkError, UnreachableError, WriteError
from earmark.files import digest_tree, visible_files, write_atomically
from earmark.hub import downloads
from earmark.specs.model import Checkpoint

T = TypeVar("T")


class Weights:
    """A model's checkpoints, as they were when this object was made."""

    def __init__(self, checkpoints: Sequence[Checkpoint]) -> None:
        self.resolved = {checkpoint: resolve(checkpoint) for checkpoint in checkpoints}
        self._order = checkpoints
        self._states = {path: _file_states(path) for path, _ in checkpoints if isinstance(path, Path)}

    @cached_property
    def digests(self) -> list[str]:
        """A digest of each local checkpoint's content, and the name and commit of each on the Hub."""
        return [
            digest_tree(location) if isinstance(location, Path) else f"{location}@{commit}"
            for location, commit in map(self.resolved.__getitem__, self._order)
        ]

    def check_files(self) -> None:
        """Fail if a local checkpoint has changed. Even loaded weights can be a memory map of their file."""
        for path, state in self._states.items():
            if _file_states(path) != state:
                raise EarmarkError(
                    f"{path} changed during the run. Run again when it is written, or score a copy."
                )

    def after_loading(self) -> None:
        """Check the local files, and record each branch's commit in the Hub's cache, for offline runs."""
        self.check_files()
        for (name, revision), (_, commit) in self.resolved.items():
            if commit and commit != revision:
                with suppress(WriteError):  # The cache may be read-only.
                    write_atomically(_branch_file(str(name), revision), commit)


def _file_states(path: Path) -> list[tuple[Path, int, int, int]] | None:
    """The sizes and dates of a checkpoint's files. Any write changes them."""
    with suppress(FileNotFoundError):
        files = {file: file.stat() for file in (visible_files(path) if path.is_dir() else [path])}
        return [(file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in files.items()]
    return None


def resolve(checkpoint: Checkpoint) -> Checkpoint:
    """Replace a branch or a tag by its commit. Offline, that is the commit of the last download."""
    name, revision = checkpoint
    if isinstance(name, Path) or re.fullmatch(r"[0-9a-f]{40}", revision or ""):
        return checkpoint

    from earmark.hub.errors import current_commit

    try:
        return Checkpoint(name, current_commit("model", name, revision))
    except UnreachableError:
        with suppress(OSError):
            return Checkpoint(name, _branch_file(name, revision).read_text("utf-8").strip())
        raise


def _branch_file(name: str, revision: str | None) -> Path:
    return downloads.hub_folder("model", name) / "refs" / (revision or "main")


def snapshot(name: str, commit: str | None) -> Path:
    """The folder in the Hub's cache with the files of a commit. Some of them may not be downloaded yet."""
    return (downloads.hub_folder("model", name) / "snapshots" / str(commit)).resolve(strict=True)


def download(name: str, commit: str | None, online: Callable[[], T], offline: Callable[[Path], T]) -> T:
    """Run `online`, which downloads files. If the Hub is out of reach, try `offline` on the snapshot."""
    from earmark.hub.errors import current_commit

    try:
        current_commit("model", name, commit)  # This fails at once, where a download retries for minutes.
    except UnreachableError:
        with suppress(OSError):
            return offline(snapshot(name, commit))
        raise
    return downloads.fetch("model", name, commit, online)
