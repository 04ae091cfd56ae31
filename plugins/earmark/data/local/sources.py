"""Finds out what `data.path` names, and reads it into tables whose cells are still as they were written."""

import os
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from earmark.audio.clips import FileClip
from earmark.audio.folders import all_files, composed, is_audio, is_hidden
from earmark.data import roles
from earmark.data.checks import Findings
from earmark.data.local import kaldi, label_files, manifests
from earmark.data.tables import LINE, Table
from earmark.errors import MAX_NAMED, EarmarkError, some, suggest
from earmark.specs.task import EmbeddingSpec

NO_CLASS = "_background_noise_"
"""Speech Commands keeps noise for augmentation in this folder, among those of its classes."""


@dataclass(frozen=True)
class Source:
    table: Table
    root: Path
    """Where the table's paths start, unless the task has an `audio_folder`."""
    split: str | None = None
    prefix: str | None = None
    """What the names of its clips start with. By default, what tells `root` from other sources' roots."""
    is_listing: bool = False
    """Whether the rows are the files of a folder, and not those that someone listed."""


def read(task: EmbeddingSpec, findings: Findings) -> list[Source]:
    sources = []
    with findings.stage():
        for split, path in by_split(task.data.path).items():
            with findings.gathering():
                found = _read(task, path, split, findings)
                sources += [replace(it, split=split, prefix=None) for it in found] if split else found
    return sources


def by_split(paths: Path | dict[str, Path] | None) -> dict[str | None, Path]:
    """Return each split's path under its usual name, or the one path of all splits under None."""
    if not isinstance(paths, dict):
        return {None: paths} if paths else {}
    named: dict[str | None, Path] = {roles.split_name(split): path for split, path in paths.items()}
    if len(named) < len(paths):
        raise EarmarkError(f"Two of these are names for the same split: {some(paths)}.")
    return named


def _read(task: EmbeddingSpec, path: Path, split: str | None, findings: Findings) -> list[Source]:
    if path.name == kaldi.INDEX and path.is_file() and not task.data.header:
        path = path.parent
    if not path.is_dir():
        base, files = (path.parent, [path]) if path.exists() else _glob(path)
        if all(is_audio(file.name) for file in files) and not path.exists():
            return [
                _listing(task, base, [file.relative_to(base).as_posix() for file in files], split, findings)
            ]
        if not (task.data.header or task.columns.audio) and any(map(label_files.kind, files)):
            return [_labels(task, [it for it in files if not is_audio(it.name)], base, split, findings)]
        return _manifests(task, [(it.relative_to(base).as_posix(), it, None) for it in files], findings)
    if found := find_manifests(path):
        if any(split for _, _, split in found):
            findings.note("Manifests passed over for not being named after a split", _unread(path, found))
        pairs = zip(_manifests(task, found, findings), found, strict=True)
        return [replace(it, prefix=name.removesuffix(file.name)) for it, (name, file, _) in pairs]
    if folders := _kaldi_folders(path):
        others = {it.parent for it in path.glob(f"*/{kaldi.INDEX}")} - {folder for _, folder in folders}
        if folders[0][0]:
            findings.note(
                "Kaldi folders passed over for not being named after a split",
                sorted(it.name for it in others),
            )
        tables = ((kaldi.read(folder, findings), folder, split) for split, folder in folders)
        return [Source(table, kaldi.root(folder, table), split) for table, folder, split in tables]
    if task.data.header:
        raise EarmarkError(f"data.header: {path} is a folder. Name the list, or a glob such as *.txt in it.")
    every = all_files(path)
    clips = [*filter(is_audio, every)]
    depth = 2 if folder_splits(clips) else 1
    classes = {tuple(name.split("/")[:-1][:depth]) for name in clips} - {()}
    texts = [path / name for name in every if name.lower().endswith(label_files.SUFFIXES)]
    if (len(classes) < 2 or task.data.audio_folder) and any(map(label_files.kind, texts)):
        return [_labels(task, texts, path, split, findings)]
    return [_listing(task, path, every, split, findings)]


def _kaldi_folders(folder: Path) -> list[tuple[str | None, Path]]:
    """Return this folder if it is Kaldi's, or else those in it that are and have the name of a split."""
    if (folder / kaldi.INDEX).is_file():
        return [(None, folder)]
    inner = (it for it in _entries(folder) if it.name.casefold() in roles.SPLITS)
    return [(roles.split_name(it.name), it) for it in inner if (it / kaldi.INDEX).is_file()]


def _glob(path: Path) -> tuple[Path, list[Path]]:
    """Return the folder at which a glob's wildcards start, and the files that it matches."""
    base = next(folder for folder in path.parents if folder.is_dir())
    pattern = path.relative_to(base).as_posix()
    if not re.search(r"[*?\[]", pattern):
        hint = suggest(path.name, (entry.name for entry in path.parent.glob("*")))
        raise EarmarkError(f"data.path: {path} does not exist.{hint} Paths start at the YAML file's folder.")
    if re.search(r"[^/]\*\*|\*\*[^/]", pattern):
        raise EarmarkError(f"data.path: ** must stand alone between slashes, as in **/*.txt, not {pattern}.")
    files = _matches(base, pattern.split("/"))
    if not files:
        raise EarmarkError(f"data.path: no file matches {path}. Paths start at the YAML file's folder.")
    return base, sorted(files, key=lambda file: composed(file.as_posix()))


def _matches(path: Path, parts: list[str]) -> set[Path]:
    """Return the files that a glob matches. Unlike `Path.glob`, ignore letter case and follow links."""
    if not parts:
        return {path} if path.is_file() else set()
    if not path.is_dir():
        return set()
    first, *rest = parts
    if first == "**":
        folders = {Path(name).parent for name in all_files(path)}
        inner, rest = {path / it for name in folders for it in (name, *name.parents)}, rest or ["*"]
    else:
        wanted = composed(first).casefold()
        inner = {it for it in _entries(path) if fnmatchcase(composed(it.name).casefold(), wanted)}
    return {file for it in inner for file in _matches(it, rest)}


def _manifests(
    task: EmbeddingSpec, found: list[tuple[str, Path, str | None]], findings: Findings
) -> list[Source]:
    known = [*roles.sources(task.columns, "audio"), *(join.on for join in task.data.join)]
    known += [it for role, _ in task.columns for it in task.columns.given(role) if it.startswith("#")]
    sources = []
    with findings.stage():
        for name, file, split in found:
            with findings.gathering():
                table = manifests.read(file, name, known, task.data.header, text_columns(task))
                sources.append(Source(table, file.parent, split))
    return sources


def text_columns(task: EmbeddingSpec) -> list[str]:
    return [*roles.USUAL["text"], *task.columns.given("text")]


def _labels(
    task: EmbeddingSpec, files: list[Path], base: Path, split: str | None, findings: Findings
) -> Source:
    folders = by_split(task.data.audio_folder)
    folder = folders.get(split) or folders.get(None)
    table = label_files.read(files, base, folder, findings, cut=task.CUTS_SEGMENTS)
    return Source(table, Path(os.path.commonpath({Path(file).parent for file in set(table["audio"])})))


def _listing(
    task: EmbeddingSpec, folder: Path, every: list[str], split: str | None, findings: Findings
) -> Source:
    """List a folder's audio. Unless keys give columns, it is laid out as `dog/1.wav` or `train/dog/1.wav`."""
    noise = {name for name in every if NO_CLASS in name.split("/")[:-1]}
    findings.drop(f"Clips in {NO_CLASS} passed over, as it is no class", sum(map(is_audio, noise)))
    every = [name for name in every if name not in noise]
    files = [*filter(is_audio, every)]
    if not files:
        others = some(file.name for file in manifests_in(folder))
        hint = f" To use a manifest ({others}), name it under `data.path`." if others else ""
        if texts := some(name for name in every if name.lower().endswith(label_files.SUFFIXES)):
            hint += f" A label file has a start, an end and a label between tabs, unlike {texts}."
        raise EarmarkError(f"{folder} holds no audio files and no metadata.csv.{hint}")
    names = list(map(composed, files))
    prefix = f"{split}/" if split else ""
    clips = [FileClip(folder / file, prefix + name) for file, name in zip(files, names, strict=True)]
    table = Table({"audio": clips, LINE: [clip.name for clip in clips]})
    if task.data.pattern or task.data.join:
        return Source(table, folder, is_listing=True)
    depth = 1 if folder_splits(names) else 0
    if not depth and {"train", "test"} <= {roles.split_name(name.split("/")[0]) for name in names}:
        raise EarmarkError(f"{folder} has audio outside its train and test folders. Move it in, or away.")
    if loose := some((name for name in names if name.count("/") <= depth), MAX_NAMED):
        raise EarmarkError(
            f"Some clips in {folder} have no label: {loose}. Put each in a folder named for its class, take "
            'it from the name with `pattern: "{label}_*.wav"`, or name a manifest under `data.path`.'
        )
    passed = [name for name in every if name.count("/") > depth and not is_audio(name)]
    suffixes = some(sorted({Path(name).suffix.lower() or "no suffix" for name in passed}))
    findings.drop(f"Files in class folders passed over as not audio ({suffixes})", len(passed))
    return Source(
        table.with_column("label", [name.split("/")[depth] for name in names]), folder, is_listing=True
    )


def folder_splits(names: list[str]) -> list[str] | None:
    """Return each clip's split, if every clip is in a folder that is named for a split."""
    if all(name.partition("/")[0].casefold() in roles.SPLITS for name in names):
        return [roles.split_name(name.partition("/")[0]) for name in names]
    return None


def find_manifests(path: Path) -> list[tuple[str, Path, str | None]]:
    """Return the name and file of each manifest at `path`, with the split that its name or folder gives."""
    if not path.is_dir():
        return [(path.name, path, None)]
    if own := _metadata(path):
        return [(own.name, own, None)]
    inner = [
        (f"{folder.name}/{file.name}", file, roles.split_name(folder.name))
        for folder in _entries(path)
        if folder.name.casefold() in roles.SPLITS and folder.is_dir() and (file := _metadata(folder))
    ]
    if inner:
        described = {file.parent for _, file, _ in inner}
        for folder in _entries(path):
            if folder.name.casefold() in roles.SPLITS and folder not in described:
                raise EarmarkError(f"{folder} has no metadata file, although {inner[0][0]} is there.")
        return [*inner]
    return [  # train.csv, or test-00000-of-00002.parquet.
        (file.name, file, roles.split_name(word))
        for file in manifests_in(path)
        if (word := re.split(r"[-_. ]", file.name.casefold())[0]) in roles.SPLITS
    ]


def _unread(folder: Path, found: list[tuple[str, Path, str | None]]) -> list[str]:
    read = {file for _, file, _ in found}
    inner = [file for entry in _entries(folder) if entry.is_dir() and (file := _metadata(entry))]
    return [file.relative_to(folder).as_posix() for file in manifests_in(folder) + inner if file not in read]


def manifests_in(folder: Path) -> list[Path]:
    return [file for file in _entries(folder) if file.suffix.lower() in manifests.SUFFIXES]


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not is_hidden(entry.name))


def _metadata(folder: Path) -> Path | None:
    found = [file for file in manifests_in(folder) if file.stem.casefold() == "metadata"]
    if len(found) > 1:
        raise EarmarkError(f"{folder} has {some(file.name for file in found)}. Name one under `data.path`.")
    return found[0] if found else None
