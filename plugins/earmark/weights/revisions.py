"""Resolves each checkpoint to one commit or one content, so that a cache key describes what is loaded."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from earmark.errors import EarmarkError, UnreachableError, WriteError
from earmark.files import digest_tree, file_states, write_atomically
from earmark.hub import downloads, revisions
from earmark.hub.folders import hub_folder
from earmark.specs.model import Checkpoint

T = TypeVar("T")


class Weights:
    """A model's checkpoints, as they were when this object was made."""

    def __init__(self, checkpoints: Sequence[Checkpoint]) -> None:
        self.resolved = {checkpoint: resolve(checkpoint) for checkpoint in checkpoints}
        self._states = {path: file_states([path]) for path, _ in checkpoints if isinstance(path, Path)}

    @cached_property
    def digests(self) -> list[str]:
        """A digest of each local checkpoint's content, and the name and commit of each on the Hub."""
        return [
            digest_tree(location) if isinstance(location, Path) else f"{location}@{commit}"
            for location, commit in self.resolved.values()
        ]

    def check_files(self) -> None:
        """Fail if a local checkpoint has changed. Even loaded weights can be a memory map of their file."""
        for path, state in self._states.items():
            if file_states([path]) != state:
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


def resolve(checkpoint: Checkpoint) -> Checkpoint:
    """Replace a branch or a tag by its commit. Offline, that is the commit of the last download."""
    name, revision = checkpoint
    if isinstance(name, Path):
        return checkpoint

    def last_seen() -> str | None:
        with suppress(OSError):
            return _branch_file(name, revision).read_text("utf-8").strip()
        return None

    return Checkpoint(name, revisions.resolve("model", name, revision, last_seen))


def _branch_file(name: str, revision: str | None) -> Path:
    return hub_folder("model", name) / "refs" / (revision or "main")


def snapshot(name: str, commit: str | None) -> Path:
    """The folder in the Hub's cache with the files of a commit. Some of them may not be downloaded yet."""
    return (hub_folder("model", name) / "snapshots" / str(commit)).resolve(strict=True)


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
