"""Fetches a dataset from the Hub into Arrow files on disk, one split at a time."""

import glob
import json
import re
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import datasets
import huggingface_hub
from filelock import FileLock

from earmark.data.hub import conversion
from earmark.data.hub.clips import remembered
from earmark.errors import EarmarkError, some, suggest
from earmark.files import digest_json, write_atomically
from earmark.hub import downloads, revisions
from earmark.hub.errors import ask_commit, current_commit, explained, patiently
from earmark.hub.folders import converted_folder, datasets_cache

T = TypeVar("T")

_ONE_AT_A_TIME = threading.RLock()  # The settings that `_quiet` changes are global.


class Repository:
    """One commit of a dataset. Its configs, splits and files are kept on disk, so a rerun works offline."""

    def __init__(self, name: str, revision: str | None) -> None:
        self.name = name
        self._revision = revision
        self._builders: dict[str | None, datasets.DatasetBuilder] = {}
        self._reached = False
        with explained("dataset", name, revision):
            huggingface_hub.utils.validate_repo_id(name)  # type: ignore[attr-defined]

    @cached_property
    def commit(self) -> str:
        ref = converted_folder(self.name) / "refs" / digest_json(self._revision)
        last_seen = ref.read_text() if ref.exists() else None
        commit = revisions.resolve("dataset", self.name, self._revision, lambda: last_seen)
        if commit not in (self._revision, last_seen):
            write_atomically(ref, commit)
        return commit

    @property
    def folder(self) -> Path:
        return converted_folder(self.name) / self.commit

    @cached_property
    def configs(self) -> list[str]:
        ask = partial(datasets.get_dataset_config_names, **self._source)
        return remembered(self.folder / "configs.json", lambda: list(self._online(ask)))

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
        """Read the audio of a row that holds a path instead of bytes."""
        if member := re.fullmatch(r"zip://(.+)::(.+)", path):
            with zipfile.ZipFile(self._file(member[2])) as archive:
                return archive.read(member[1])
        return self._file(path).read_bytes()

    def _file(self, path: str) -> Path:
        inside = re.sub(rf"^hf://datasets/{re.escape(self.name)}(@[^/]+)?/", "", path)
        if Path(path).is_absolute():  # As `datasets` lists a repository of audio files.
            caches = (datasets_cache(), Path(huggingface_hub.constants.HF_HUB_CACHE))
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
        """The arguments that name this commit to `datasets`.

        A bare name could be taken for a local folder. With a cache on disk, `datasets` would fall back on
        any revision that it finds there, and make a lock whose path is too long for Windows.
        """
        return {
            "path": f"hf://datasets/{self.name}",
            "revision": self.commit,
            "cache_dir": "memory://earmark",
        }

    def _folder_of(self, config: str | None) -> Path:
        return self.folder / (f"config-{config}" if config else "config")

    def _loaded_by_datasets(self, config: str | None) -> Path | None:
        """Return the folder in which `load_dataset`, and so mteb, has stored this config at this commit."""
        owner = self.name.partition("/")[0]
        pattern = f"{owner}___*/{glob.escape(config or 'default')}/*/{self.commit}/dataset_info.json"
        return next((info.parent for info in datasets_cache().glob(pattern)), None)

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
            known = self.configs
            fault = f"has no config {config!r}.{suggest(config, known)}" if config else "needs a `config:`."
            raise EarmarkError(f"{self.name} {fault} Its configs are: {some(known, 20)}.")

    @cached_property
    def _files(self) -> dict[str, downloads.RemoteFile]:
        return self._online(partial(downloads.remote_files, "dataset", self.name, self.commit))

    def _fetch(self, config: str | None, split: str, folder: Path) -> None:
        builder = self._builder(config)
        paths = [url.rpartition(f"@{self.commit}/")[2] for url in builder.config.data_files[split]]
        sizes = {path: self._files[path].size if path in self._files else 0 for path in paths}
        plain = builder.name == "parquet" and not (builder.config.columns or builder.config.filters)
        if plain and len(sizes) == len(paths) and all(sizes.values()):
            self._online(partial(self._convert_parquet, builder.info, sizes, folder))
            return
        due = [path for path in sizes if not downloads.cached(self.name, self.commit, path)]
        copies = 1 if builder.name == "audiofolder" else 2  # Its Arrow files hold only the files' names.
        needed = copies * sum(sizes[path] for path in due)
        downloads.require_space(
            f"The split {split!r} of {self.name}", needed, folder, conversion.MOVE_THE_CACHE
        )
        measure = downloads.in_hub_cache("dataset", self.name, lambda: self._files, due)
        with downloads.showing(self.name, measure):
            self._online(partial(self._convert_other, config, split, folder))

    def _convert_parquet(self, info: datasets.DatasetInfo, sizes: dict[str, int], folder: Path) -> None:
        scratch = converted_folder(self.name).with_name("tmp") / digest_json(str(folder))[:12]
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(scratch.with_suffix(".lock")):
            if not (folder / "dataset_info.json").exists():  # Another worker may have been first.
                conversion.from_parquet(self.name, self.commit, sizes, info, folder, scratch)
                write_atomically(folder / "dataset_info.json", "{}")

    def _convert_other(self, config: str | None, split: str, folder: Path) -> None:
        builder = self._builder(config)
        del self._builders[config]  # The conversion changes it, so a retry or another split needs a new one.
        conversion.with_builder(builder, split, folder, converted_folder(self.name).with_name("downloads"))

    def _online(self, call: Callable[[], T]) -> T:
        """Run a call that uses the Hub. It is retried after a rate limit, and its errors become messages."""

        def attempt() -> T:
            try:
                return call()
            except FileNotFoundError:  # `datasets` takes a listing that was refused for an empty one.
                ask_commit("dataset", self.name, self.commit)
                raise

        if not self._reached:  # One quick request first, since `datasets` retries for minutes.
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


@contextmanager
def _quiet() -> Iterator[None]:
    """Switch off the log of `datasets`, and the progress bars of both libraries. earmark shows its own."""
    with ExitStack() as stack:
        stack.callback(datasets.logging.set_verbosity, datasets.logging.get_verbosity())
        datasets.logging.set_verbosity(datasets.logging.CRITICAL)
        for library in (datasets.utils, huggingface_hub.utils):
            if not library.are_progress_bars_disabled():
                stack.callback(library.enable_progress_bars)
                library.disable_progress_bars()
        yield
