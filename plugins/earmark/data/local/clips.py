"""Turns the cells that name audio, or hold it, into clips."""

import os
from pathlib import Path, PureWindowsPath
from typing import Any

from earmark.audio.clips import BytesClip, Clip
from earmark.audio.folders import Locator
from earmark.data import cells, roles
from earmark.data.checks import Findings
from earmark.data.lists import lists
from earmark.data.local.sources import Source, by_split
from earmark.data.tables import LINE, SOURCE, Table
from earmark.errors import EarmarkError, some
from earmark.specs.task import EmbeddingSpec


class _Locators:
    """Keeps one locator for each folder, so that a file is one clip wherever it is listed."""

    def __init__(self, task: EmbeddingSpec, found: list[Source]) -> None:
        self._folders = by_split(task.data.audio_folder)
        self._top = Path(os.path.commonpath([*self._folders.values()] or [it.root for it in found]))
        self.made: dict[tuple[Path, str | None], Locator] = {}

    def get(self, source: Source, split: str) -> Locator:
        folders, root = self._folders, source.root
        if folders:
            key = next((it for it in (source.split, split, None) if it in folders), "")
            if key not in folders:
                raise EarmarkError(
                    f"data.audio_folder: there is none for the split {source.split or split!r}. "
                    f"There is one for: {some(folders)}."
                )
            root = folders[key]
        if (root, source.prefix) not in self.made:
            below = os.path.relpath(root, self._top).replace(os.sep, "/")
            prefix = source.prefix if source.prefix and len(folders) < 2 else f"{below}/".removeprefix("./")
            self.made[root, source.prefix] = Locator(root, prefix)
        return self.made[root, source.prefix]


def with_clips(task: EmbeddingSpec, table: Table, sources: list[Source], findings: Findings) -> Table:
    locators = _Locators(task, sources)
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

    columns = audio_columns(task, table)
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


def audio_columns(task: EmbeddingSpec, table: Table) -> list[str]:
    """Return the columns whose cells name clips: those with an audio role, and those that a step needs."""
    names: list[str | None] = [name for step in task.steps for name in step.audio_columns()]
    if not any(step.makes_collection for step in task.steps):
        names.insert(0, roles.required(task.columns, table, "audio"))
    names += [roles.optional(task.columns, table, role) for role in task.clip_roles]
    return [*dict.fromkeys(column for name in names if name and (column := table.find(name)))]
