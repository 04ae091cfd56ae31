"""Downloads pinned questions from the web, and their audio from an archive on the Hub, once each."""

import hashlib
import shutil
import tarfile
import tempfile
import zlib
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from filelock import FileLock

from earmark.audio.clips import Clip
from earmark.errors import EarmarkError, UnreachableError, WriteError
from earmark.files import digest_json, write_atomically
from earmark.hub import downloads
from earmark.hub.folders import RepositoryType
from earmark.task_types.reasoning.rows import MAX_BYTES

MAX_UNPACKED_BYTES = 50 << 30
MAX_MEMBERS = 1_000_000


def download(url: str, sha256: str, cache: Path, advice: str) -> Path:
    """Return the cached copy of `url`, downloading it if need be. `advice` ends any error message."""
    file = cache / "reasoning" / "questions" / sha256 / PurePosixPath(url).name
    if file.exists() and hashlib.sha256(file.read_bytes()).hexdigest() == sha256:
        return file
    import httpx2

    content = bytearray()
    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=15) as response:
            for chunk in response.raise_for_status().iter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    raise EarmarkError(f"{url} is over the limit of {MAX_BYTES >> 20} MB.")
    except httpx2.HTTPError as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise UnreachableError(f"Cannot download {url} ({cause}). {advice}") from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise EarmarkError(f"{url} does not have the pinned sha256, so it was not used. {advice}")
    write_atomically(file, bytes(content))
    return file


class Archive:
    """A tar file of audio in a Hub dataset, at a fixed commit."""

    def __init__(self, dataset: str, commit: str, name: str, cache: Path) -> None:
        self.dataset, self.commit, self.name = dataset, commit, name
        self.digest = digest_json([dataset, commit, name])
        self._folder = cache / "reasoning" / "audio" / self.digest

    def folder(self) -> Path:
        """Return the folder of the unpacked archive, which exists only once it is complete."""
        if not self._folder.exists():
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder.with_suffix(".lock")):
                if not self._folder.exists():
                    self._fetch()
        return self._folder

    def _fetch(self) -> None:
        """Download and unpack the archive, and keep only the unpacked files."""
        from earmark.hub.errors import current_commit, patiently

        if held := downloads.cached(self.dataset, self.commit, self.name):
            self._require_space(held.stat().st_size)
            unpack(held, self._folder)
            return
        source: tuple[RepositoryType, str, str] = ("dataset", self.dataset, self.commit)
        current_commit(*source)  # This fails quickly if the Hub is unreachable.
        files = patiently(*source, lambda: downloads.remote_files(*source))
        size = files[self.name].size if self.name in files else 0
        self._require_space(2 * size)
        scratch = self._folder.parent.with_name("tmp") / self.digest[:8]
        with ExitStack() as cleanup:
            with downloads.showing(self.name, lambda: (downloads.bytes_in(scratch), size)):
                file = cleanup.enter_context(
                    downloads.temporary(self.dataset, self.commit, self.name, scratch)
                )
            unpack(file, self._folder)

    def _require_space(self, size: int) -> None:
        downloads.require_space(self.name, size, self._folder.parent, "set EARMARK_CACHE to a larger disk")


class ArchiveClip(Clip):
    """A clip in an archive. Its digest comes from the commit, so finding cached replies needs no download."""

    strict = False

    def __init__(self, archive: Archive, name: str) -> None:
        self.archive = archive
        self.name = str(PurePosixPath(name))

    def open(self) -> BinaryIO:
        if not _stays_inside(self.name) or not (path := self.archive.folder() / self.name).is_file():
            raise EarmarkError(f"{self.archive.name} of {self.archive.dataset} has no {self.name!r}.")
        return path.open("rb")

    def _digest(self, seconds: float | None) -> str:
        return digest_json([self.archive.digest, self.name])


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a tar file into `folder`. Links, and paths that lead outside it, are refused."""
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, tarfile.open(archive, "r|*") as tar:
            root, size = Path(scratch, "audio"), 0
            root.mkdir()
            for number, member in enumerate(tar):
                if not (_stays_inside(member.name) and (member.isfile() or member.isdir())):
                    raise EarmarkError(
                        f"{archive.name} is unsafe: {member.name!r} is a link or leads outside."
                    )
                if (size := size + member.size) > MAX_UNPACKED_BYTES or number >= MAX_MEMBERS:
                    limits = f"{MAX_UNPACKED_BYTES >> 30} GB or {MAX_MEMBERS:,} files"
                    raise EarmarkError(f"{archive.name} unpacks to more than the limit of {limits}.")
                if source := tar.extractfile(member):
                    target = root / member.name
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(source, file)
            root.rename(folder)
    except OSError as error:
        raise WriteError(f"Cannot unpack {archive.name} into {folder.parent}: {error.strerror}.") from error
    except (EOFError, tarfile.TarError, zlib.error) as error:
        raise EarmarkError(f"Cannot unpack {archive}: {error}.") from None


def _stays_inside(name: str) -> bool:
    path = Path(name)
    return not path.anchor and ".." not in path.parts
