"""A dataset on the Hub as Arrow files on disk, fetched one split at a time."""

import json
import re
import threading
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import datasets
import huggingface_hub
from datasets.naming import camelcase_to_snakecase
from filelock import FileLock

from earmark.data.hub import parquet as hub_parquet
from earmark.data.hub.clips import remembered, wav_bytes
from earmark.errors import EarmarkError, UnreachableError, some, suggest
from earmark.files import digest_json, write_atomically
from earmark.hub import downloads
from earmark.hub.errors import ask_commit, current_commit, explained, patiently

T = TypeVar("T")

_ONE_AT_A_TIME = threading.RLock()  # What `_quiet` changes belongs to the whole process.


class Repository:
    """One commit of a dataset. Whatever it has answered once, it answers again without the network."""

    def __init__(self, name: str, revision: str | None) -> None:
        self.name = name
        self._revision = revision
        self._builders: dict[str | None, datasets.DatasetBuilder] = {}
        self._reached = False
        self._cache = Path(datasets.config.HF_DATASETS_CACHE)
        with explained("dataset", name, revision):
            huggingface_hub.utils.validate_repo_id(name)  # type: ignore[attr-defined]
        self._home = self._cache / "earmark" / name.replace("/", "--")

    @cached_property
    def commit(self) -> str:
        if self._revision and re.fullmatch(r"[0-9a-f]{40}", self._revision):
            return self._revision
        last_seen = self._home / "refs" / digest_json(self._revision)
        try:
            commit = current_commit("dataset", self.name, self._revision)
        except UnreachableError:
            if not last_seen.exists():
                raise
            return last_seen.read_text()
        write_atomically(last_seen, commit)
        self._reached = True
        return commit

    @property
    def folder(self) -> Path:
        return self._home / self.commit

    @cached_property
    def configs(self) -> list[str]:
        def ask() -> list[str]:
            return list(self._online(lambda: datasets.get_dataset_config_names(**self._source)))

        return remembered(self.folder / "configs.json", ask)

    def splits(self, config: str | None) -> list[str]:
        if loaded := self._loaded_by_datasets(config):
            return list(json.loads((loaded / "dataset_info.json").read_bytes())["splits"])
        return remembered(
            self._folder_of(config) / "splits.json",
            lambda: list(map(str, self._builder(config).config.data_files)),
        )

    def arrow_files(self, config: str | None, split: str) -> list[Path]:
        folder = self._loaded_by_datasets(config) or self._folder_of(config) / split
        if not (folder / "dataset_info.json").exists():
            self._fetch(config, split, folder)
        shard = re.compile(rf".*-{re.escape(split)}(-\d+-of-\d+)?")
        return sorted(file for file in folder.glob("*.arrow") if shard.fullmatch(file.stem))

    def read_audio(self, path: str) -> bytes:
        """The file that a row names in place of holding its bytes."""
        if member := re.fullmatch(r"zip://(.+)::(.+)", path):
            with zipfile.ZipFile(self._file(member[2])) as archive:
                return archive.read(member[1])
        return self._file(path).read_bytes()

    def _file(self, path: str) -> Path:
        inside = re.sub(rf"^hf://datasets/{re.escape(self.name)}(@[^/]+)?/", "", path)
        if Path(path).is_absolute():  # As `datasets` lists a repository of audio files.
            caches = (self._cache, Path(huggingface_hub.constants.HF_HUB_CACHE))
            if any(Path(path).resolve().is_relative_to(cache.resolve()) for cache in caches):
                return Path(path)
        elif "://" not in inside and ".." not in Path(inside).parts:
            return self._download(inside)
        raise EarmarkError(f"{self.name} does not hold its audio: a row points outside it, to {path!r}.")

    def _download(self, path: str) -> Path:
        download = partial(
            huggingface_hub.hf_hub_download, self.name, path, repo_type="dataset", revision=self.commit
        )
        with suppress(huggingface_hub.errors.LocalEntryNotFoundError):
            return Path(download(local_files_only=True))
        return Path(self._online(download))

    @property
    def _source(self) -> dict[str, str]:
        """A bare name could be taken for a local folder. Given a cache on disk, `datasets` would answer a
        failure with whichever revision it finds there, and make a lock whose path is too long for Windows."""
        return {
            "path": f"hf://datasets/{self.name}",
            "revision": self.commit,
            "cache_dir": "memory://earmark",
        }

    def _folder_of(self, config: str | None) -> Path:
        return self.folder / (f"config-{config}" if config else "config")

    def _loaded_by_datasets(self, config: str | None) -> Path | None:
        """Where `load_dataset`, and so mteb, has already put all of this config at this commit."""
        owner, _, name = self.name.rpartition("/")
        parent = self._cache / f"{owner}___{camelcase_to_snakecase(name)}" / (config or "default")
        return next((info.parent for info in parent.glob(f"*/{self.commit}/dataset_info.json")), None)

    def _builder(self, config: str | None) -> datasets.DatasetBuilder:
        def build() -> datasets.DatasetBuilder:
            try:
                return datasets.load_dataset_builder(name=config, **self._source)
            except ValueError:
                self.require(config)
                raise

        if config not in self._builders:
            self._builders[config] = self._online(build)
        return self._builders[config]

    def require(self, config: str | None) -> None:
        if config not in self.configs:
            fault = (
                f"has no config {config!r}.{suggest(config, self.configs)}"
                if config
                else "needs a `config:`."
            )
            raise EarmarkError(f"{self.name} {fault} Its configs are: {some(self.configs, 20)}.")

    @cached_property
    def _files(self) -> dict[str, downloads.RemoteFile]:
        return self._online(partial(downloads.remote_files, "dataset", self.name, self.commit))

    def _fetch(self, config: str | None, split: str, folder: Path) -> None:
        builder = self._builder(config)
        paths = [url.rpartition(f"@{self.commit}/")[2] for url in builder.config.data_files[split]]
        sizes = {path: self._files[path].size if path in self._files else 0 for path in paths}
        plain = builder.name == "parquet" and not (builder.config.columns or builder.config.filters)
        if plain and len(sizes) == len(paths) and all(sizes.values()):
            self._online(partial(self._convert, builder, sizes, folder))
            return
        due = [path for path in sizes if not downloads.cached(self.name, self.commit, path)]
        copies = 1 if builder.name == "audiofolder" else 2  # Its Arrow files hold only the files' names.
        needed = copies * sum(sizes[path] for path in due)
        downloads.require_space(
            f"The split {split!r} of {self.name}", needed, folder, hub_parquet.MOVE_THE_CACHE
        )
        with downloads.showing(
            self.name, downloads.in_hub_cache("dataset", self.name, lambda: self._files, due)
        ):
            self._online(partial(self._prepare, config, split, folder))

    def _convert(self, builder: datasets.DatasetBuilder, sizes: dict[str, int], folder: Path) -> None:
        scratch = self._cache / "earmark" / "tmp" / digest_json(str(folder))[:12]
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(scratch.with_suffix(".lock")),
            patch.object(datasets.Audio, "encode_example", _encode_audio),
        ):
            if not (folder / "dataset_info.json").exists():  # Another worker may have been first.
                hub_parquet.convert(self.name, self.commit, sizes, builder.info.copy(), folder, scratch)
                write_atomically(folder / "dataset_info.json", "{}")

    def _prepare(self, config: str | None, split: str, folder: Path) -> None:
        """`load_dataset(split=...)` would download every split, so the builder is left only this one."""
        builder = self._builder(config)
        del self._builders[config]  # It is spent after this.
        files = builder.config.data_files
        builder.config.data_files = type(files)({split: files[split]})
        stated = builder.info.splits or {}
        builder.info.splits = datasets.SplitDict({split: stated[split]}) if split in stated else None
        builder.info.size_in_bytes = None  # That of all splits, which would be held against the free space.
        builder.dataset_name = "data"  # It is part of each file's name, and Windows limits their length.
        settings = datasets.DownloadConfig(cache_dir=self._cache / "earmark" / "downloads", use_etag=False)
        with patch.object(datasets.Audio, "encode_example", _encode_audio):
            builder.download_and_prepare(str(folder), download_config=settings)

    def _online(self, call: Callable[[], T]) -> T:
        def attempt() -> T:
            try:
                return call()
            except FileNotFoundError:  # `datasets` takes a listing that was refused for an empty one.
                ask_commit("dataset", self.name, self.commit)
                raise

        if not self._reached:
            current_commit("dataset", self.name, self.commit)
            self._reached = True
        try:
            with _ONE_AT_A_TIME, _quiet():
                return patiently("dataset", self.name, self._revision, attempt)
        except EarmarkError:
            raise
        except Exception as error:
            cause = f"{error}: {error.__cause__}" if error.__cause__ else error
            raise EarmarkError(f"Cannot load {self.name} from the Hub: {cause}") from error


def _encode_audio(_: datasets.Audio, cell: str | dict[str, Any]) -> dict[str, Any]:
    """Stands in for the method of `datasets`, which imports torchcodec even to store a file's name."""
    if isinstance(cell, str):
        return {"bytes": None, "path": cell}
    content = wav_bytes(cell["array"], cell["sampling_rate"]) if "array" in cell else cell.get("bytes")
    return {"bytes": content, "path": cell.get("path")}


@contextmanager
def _quiet() -> Iterator[None]:
    """No progress bars or warnings from the two libraries. The Hub's client still logs its waits."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.callback(datasets.logging.set_verbosity, datasets.logging.get_verbosity())
        datasets.logging.set_verbosity(datasets.logging.CRITICAL)
        for library in (datasets.utils, huggingface_hub.utils):
            if not library.are_progress_bars_disabled():
                stack.callback(library.enable_progress_bars)
                library.disable_progress_bars()
        yield
