"""Reads local data into one table a split: finds the clips, and adds the columns that keys give."""

import os
from pathlib import Path, PureWindowsPath
from typing import Any

from earmark.audio.clips import BytesClip, Clip
from earmark.audio.folders import Locator
from earmark.data import cells, derived, roles, templates
from earmark.data.checks import Findings
from earmark.data.lists import lists
from earmark.data.local import held_out, manifests, sources
from earmark.data.local.joins import joined
from earmark.data.local.sources import Source
from earmark.data.local.sources import find_manifests as find_manifests
from earmark.data.local.sources import manifests_in as manifests_in
from earmark.data.tables import DEFAULT, LINE, SOURCE, Subsets, Table, concatenate
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.task import EmbeddingSpec, Join

UNSPLIT = "test"
"""The name of the only split of data that has none."""


def read(task: EmbeddingSpec, findings: Findings) -> Subsets:
    found = sources.read(task, findings)
    table = concatenate([it.table.with_column(SOURCE, [it] * len(it.table)) for it in found])
    # A join may bring the column that names the audio, or need one that the audio's name gives.
    later = list(task.data.join)
    while later and later[0].on in table:
        table = _join(task, table, later.pop(0), findings)
    clip_roles = ["audio", *task.clip_roles, *task.clip_list_roles]
    table = derived.columns(task.columns, table, findings, clip_roles)
    table = _with_clips(task, table, _Locators(task, found), findings)
    if task.data.pattern:
        table = _with_pattern(task, table, templates.Pattern(task.data.pattern), findings)
    for join in later:
        table = _join(task, table, join, findings)
    others = [role for role in type(task.columns).model_fields if role not in clip_roles]
    table = derived.columns(task.columns, table, findings, others)
    splits = _splits(task, table, findings)
    if "split" not in table and any(it.split for it in found):
        table = table.with_column("split", [*splits])
    columns = {name: column for name, column in table.columns.items() if name != SOURCE}
    tables = Table(columns, table.class_names).grouped(splits)
    findings.drop("Rows left out for being in none of the `held_out` lists", len(tables.pop("", ())))
    return {DEFAULT: {**tables}}


def _join(task: EmbeddingSpec, table: Table, join: Join, findings: Findings) -> Table:
    other = manifests.read(
        join.path, join.path.name, [join.key or join.on], join.header, sources.text_columns(task)
    )
    return joined(table, other, join, findings)


def _with_pattern(task: EmbeddingSpec, table: Table, pattern: templates.Pattern, findings: Findings) -> Table:
    if taken := some(repr(name) for name in pattern.names if name in table):
        raise EarmarkError(f"data.pattern: the data has a column {taken} already. Choose another name.")
    column = _audio_columns(task, table)[0]
    cells.refuse_gaps(table, column, (row for row, clip in enumerate(table[column]) if clip is None))
    names = [clip.name for clip in table[column]]
    values = {name: pattern.match(name) for name in dict.fromkeys(names)}
    kept = {row: found for row, name in enumerate(names) if (found := values[name])}
    if odd := [name for name, found in values.items() if not found]:
        if not kept or not all(source.is_listing for source in table[SOURCE]):
            raise EarmarkError(
                f"data.pattern: {pattern.text!r} does not fit {some(odd, MAX_NAMED if kept else 5)}."
            )
        findings.drop(f"Clips passed over for not fitting `pattern` ({some(odd, 3)})", len(odd))
    table = table.take(kept)
    for at, name in enumerate(pattern.names):
        table = table.with_column(name, [found[at] for found in kept.values()])
    return table


def _splits(task: EmbeddingSpec, table: Table, findings: Findings) -> list[str]:
    """Return each row's split, or "" to leave it out."""
    own: list[str | None] = [source.split for source in table[SOURCE]]
    if task.data.held_out:
        listed = held_out.listed(task, table, _audio_columns(task, table)[0], findings)
        rest = "" if "train" in map(roles.split_name, task.data.held_out) else "train"
        return [listed.get(row) or split or rest for row, split in enumerate(own)]
    column = roles.optional(task.columns, table, "split")
    is_stated = isinstance(task.data.path, dict)
    # Folds that the task asks for come before splits that merely happen to be there.
    if task.has_fold_column and not (task.columns.split or task.splits or is_stated):
        return [UNSPLIT] * len(table)
    if all(own):
        # A file's split comes first, but a development set's own column may set its training rows apart.
        divides = task.columns.split or not (is_stated or "train" in own)
        written = cells.single(table, column) if column and divides else [""] * len(table)
        return [
            roles.split_name(cell.strip())
            if cell.strip() and (task.columns.split or it != "test")
            else str(it)
            for cell, it in zip(written, own, strict=True)
        ]
    if column:
        return list(map(roles.split_name, cells.filled(table, column)))
    for column in _audio_columns(task, table):
        if splits := sources.folder_splits([clip.name if clip else "" for clip in table[column]]):
            return splits
    return [UNSPLIT] * len(table)


class _Locators:
    """Keeps one locator for each folder, so that a file is one clip wherever it is listed."""

    def __init__(self, task: EmbeddingSpec, found: list[Source]) -> None:
        self._folders = sources.by_split(task.data.audio_folder)
        self._top = Path(os.path.commonpath([*self._folders.values()] or [it.root for it in found]))
        self.made: dict[tuple[Path, str | None], Locator] = {}

    def get(self, source: Source, split: str) -> Locator:
        folders, root = self._folders, source.root
        if folders:
            key = next((it for it in (source.split, split, None) if it in folders), "")
            if key not in folders:
                raise EarmarkError(
                    f"data.audio_folder: there is none for the split {source.split or split or UNSPLIT!r}. "
                    f"There is one for: {some(folders)}."
                )
            root = folders[key]
        if (root, source.prefix) not in self.made:
            below = os.path.relpath(root, self._top).replace(os.sep, "/")
            prefix = source.prefix if source.prefix and len(folders) < 2 else f"{below}/".removeprefix("./")
            self.made[root, source.prefix] = Locator(root, prefix)
        return self.made[root, source.prefix]


def _with_clips(task: EmbeddingSpec, table: Table, locators: _Locators, findings: Findings) -> Table:
    embedded: dict[tuple[int, bytes], Clip] = {}
    by_name: dict[tuple[int, str], Clip] = {}
    column = (
        table.find(*roles.names(task.columns, "split")) if isinstance(task.data.audio_folder, dict) else None
    )
    splits = (
        [roles.split_name(it.strip()) for it in cells.single(table, column)] if column else [""] * len(table)
    )
    origins, places = table[SOURCE], table[LINE]

    def clip(cell: Any, row: int) -> Clip | None:
        source = origins[row]
        if isinstance(cell, Clip):
            return cell
        if isinstance(cell, dict):  # As `datasets` stores audio.
            content, written = cell.get("bytes"), cells.text(cell.get("path"))
        else:
            content, written = (cell, "") if isinstance(cell, bytes) else (None, cells.text(cell).strip())
        if content is None:
            known = by_name.get((id(source), written))
            return (
                (known or locators.get(source, splits[row]).clip(written, places[row])) if written else None
            )
        if (id(source), content) not in embedded:
            embedded[id(source), content] = BytesClip(content, PureWindowsPath(written).name or places[row])
        by_name[id(source), written] = embedded[id(source), content]
        return embedded[id(source), content]

    columns = _audio_columns(task, table)
    for column in columns:
        table = table.with_column(column, [clip(cell, row) for row, cell in enumerate(table[column])])
    for role, separator in task.clip_list_roles.items():
        column = roles.required(task.columns, table, role)
        named = enumerate(lists(table, column, separator))
        table = table.with_column(column, [it and [clip(cell, row) for cell in it] for row, it in named])
        if task.data.missing_audio == "drop":
            raise EarmarkError(f"data.missing_audio: rows cannot be dropped from among `{role}`.")
    missing = [*filter(None, (locator.describe_missing() for locator in locators.made.values()))]
    if missing and task.data.missing_audio == "drop":
        rows = enumerate(zip(*(table[column] for column in columns), strict=True))
        if kept := [row for row, clips in rows if not any(it and it.missing for it in clips)]:
            findings.drop("Rows left out for their missing audio", len(table) - len(kept))
            return table.take(kept)
    findings.errors += missing
    return table


def _audio_columns(task: EmbeddingSpec, table: Table) -> list[str]:
    """Return the columns whose cells name clips: those with an audio role, and those that a step needs."""
    names: list[str | None] = [name for step in task.steps for name in step.audio_columns()]
    if not any(step.makes_collection for step in task.steps):
        names.insert(0, roles.required(task.columns, table, "audio"))
    names += [roles.optional(task.columns, table, role) for role in task.clip_roles]
    return [*dict.fromkeys(column for name in names if name and (column := table.find(name)))]
