"""Reads local data into one table a split, from manifests or from a folder for each class."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

from earmark.audio.clips import BytesClip, Clip, FileClip
from earmark.audio.folders import Locator, all_files, composed, is_audio, is_hidden
from earmark.data import cells, roles
from earmark.data.checks import Findings
from earmark.data.lists import lists
from earmark.data.local import manifests
from earmark.data.tables import DEFAULT, LINE, Subsets, Table, concatenate
from earmark.errors import MAX_NAMED, EarmarkError, some, suggest
from earmark.specs.task import EmbeddingSpec

UNSPLIT = "test"
"""The name of the only split of data that has none."""


def read(task: EmbeddingSpec, findings: Findings) -> Subsets:
    path = task.data.path
    assert path is not None
    if not path.exists():
        hint = suggest(path.name, (entry.name for entry in path.parent.glob("*")))
        raise EarmarkError(f"data.path: {path} does not exist.{hint} Paths start at the YAML file's folder.")
    tables = []
    found = find_manifests(path)
    with findings.stage():
        for name, file, split in found:
            with findings.gathering():
                table = manifests.read(file, name, roles.names(task.columns, "audio"))
                table = _with_clips(task, table, file, name, findings)
                tables.append(table.with_column("split", [split] * len(table)) if split else table)
    if any(split for _, _, split in found):
        findings.note("Manifests passed over for not being named after a split", _unread(path, found))
    table = concatenate(tables) if tables else class_folders(path, findings)
    return {DEFAULT: {**table.grouped(_splits(task, table))}}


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


def class_folders(folder: Path, findings: Findings) -> Table:
    """Build a table from files that are laid out as `dog/1.wav` or `train/dog/1.wav`."""
    every = all_files(folder)
    files = [*filter(is_audio, every)]
    if not files:
        others = some(file.name for file in manifests_in(folder))
        hint = f" To use a manifest ({others}), name it under `data.path`." if others else ""
        raise EarmarkError(f"{folder} holds no audio files and no metadata.csv.{hint}")
    names = list(map(composed, files))
    depth = 1 if _folder_splits(names) else 0
    if not depth and {"train", "test"} <= {roles.split_name(name.split("/")[0]) for name in names}:
        raise EarmarkError(f"{folder} has audio outside its train and test folders. Move it in, or away.")
    if loose := some((name for name in names if name.count("/") <= depth), MAX_NAMED):
        raise EarmarkError(
            f"Some clips in {folder} have no label: {loose}. Put each in a folder named for its class, "
            "or name a manifest with the columns file_name and label under `data.path`."
        )
    passed = [name for name in every if name.count("/") > depth and not is_audio(name)]
    suffixes = some(sorted({Path(name).suffix.lower() or "no suffix" for name in passed}))
    findings.drop(f"Files in class folders passed over as not audio ({suffixes})", len(passed))
    clips = [FileClip(folder / file, name) for file, name in zip(files, names, strict=True)]
    return Table({"audio": clips, "label": [name.split("/")[depth] for name in names], LINE: names})


def _folder_splits(names: list[str]) -> list[str] | None:
    """Return each clip's split, if every clip is in a folder that is named for a split."""
    if all(name.partition("/")[0].casefold() in roles.SPLITS for name in names):
        return [roles.split_name(name.partition("/")[0]) for name in names]
    return None


def _splits(task: EmbeddingSpec, table: Table) -> list[str]:
    column = roles.optional(task.columns, table, "split")
    # Folds that the task asks for come before splits that merely happen to be there.
    if task.has_fold_column and not (task.columns.split or task.splits):
        return [UNSPLIT] * len(table)
    if column:
        return list(map(roles.split_name, cells.filled(table, column)))
    for column in _audio_columns(task, table):
        if splits := _folder_splits([clip.name if clip else "" for clip in table[column]]):
            return splits
    return [UNSPLIT] * len(table)


def _with_clips(task: EmbeddingSpec, table: Table, file: Path, name: str, findings: Findings) -> Table:
    locator = Locator(task.data.audio_folder or file.parent, name.removesuffix(file.name))
    embedded: dict[bytes, Clip] = {}
    by_name: dict[str, Clip] = {}

    def clip(cell: Any, place: str) -> Clip | None:
        if isinstance(cell, dict):  # As `datasets` stores audio.
            content, written = cell.get("bytes"), cells.text(cell.get("path"))
        else:
            content, written = (cell, "") if isinstance(cell, bytes) else (None, cells.text(cell).strip())
        if content is None:
            return (by_name.get(written) or locator.clip(written, place)) if written else None
        if content not in embedded:
            embedded[content] = BytesClip(content, PureWindowsPath(written).name or place)
        by_name[written] = embedded[content]
        return embedded[content]

    for column in _audio_columns(task, table):
        table = table.with_column(column, list(map(clip, table[column], table[LINE])))
    for role, separator in task.clip_list_roles.items():
        column = roles.required(task.columns, table, role)
        listed = zip(lists(table, column, separator), table[LINE], strict=True)
        table = table.with_column(
            column, [row and [clip(cell, place) for cell in row] for row, place in listed]
        )
    if missing := locator.describe_missing():
        findings.errors.append(missing)
    return table


def _audio_columns(task: EmbeddingSpec, table: Table) -> list[str]:
    """Return the columns whose cells name clips: those with an audio role, and those that a step needs."""
    names: list[str | None] = [name for step in task.steps for name in step.audio_columns()]
    if not any(step.makes_collection for step in task.steps):
        names.insert(0, roles.required(task.columns, table, "audio"))
    names += [roles.optional(task.columns, table, role) for role in task.clip_roles]
    return [*dict.fromkeys(column for name in names if name and (column := table.find(name)))]
