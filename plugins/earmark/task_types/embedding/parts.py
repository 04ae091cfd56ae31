"""An embedding task's data once it is loaded: a problem and its inputs for each subset and split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from earmark.audio.clips import Clip, FileClip, Input
from earmark.data import cells
from earmark.data.checks import Findings
from earmark.data.tables import LINE, Table
from earmark.results.predictions import Columns
from earmark.task_types.contract import TaskData


class Row(NamedTuple):
    table: Table
    number: int


@dataclass(frozen=True, slots=True)
class RowInput(Input):
    """An input that knows its row of the data, whose columns then appear in the predictions."""

    row: Row | None = None


def row_of(source: Input) -> Row | None:
    return source.row if isinstance(source, RowInput) else None


class Unit(NamedTuple):
    """One thing that is scored: a clip, a query or a pair."""

    name: str
    inputs: Sequence[Input]
    row: Row | None


@dataclass(frozen=True)
class Part:
    """One scored split of one subset. The problem's rows index `inputs`."""

    subset: str
    split: str
    inputs: Sequence[Input]
    problem: Any
    train: Table | None = None


@dataclass
class Parts(TaskData):
    parts: list[Part]
    findings: Findings
    only: tuple[str, ...] = ()

    @property
    def notes(self) -> list[str]:
        return self.findings.summary()

    def __len__(self) -> int:
        return sum(len(part.inputs) for part in self.parts)

    def files(self) -> Iterator[Path]:
        clips = (source.audio for part in self.parts for source in part.inputs if source.audio)
        whole = dict.fromkeys(clip.recording or clip for clip in clips)
        return (clip.path for clip in whole if isinstance(clip, FileClip))

    def each_input(self, train_split: str) -> Iterator[tuple[Input, str, str]]:
        """Yields each input with its subset and split. Training rows that several parts share come once."""
        listed: set[int] = set()
        for part in self.parts:
            for source in part.inputs:
                if (row := row_of(source)) is None or row.table is not part.train:
                    yield source, part.subset, part.split
                elif id(part.train) not in listed:
                    yield source, part.subset, train_split
            listed.add(id(part.train))


def columns_of(rows: Sequence[Row | None]) -> Columns:
    """The data's own columns for these rows, with clips and numbered classes by name."""
    positions: dict[int, tuple[Table, list[tuple[int, int]]]] = {}
    for position, row in enumerate(rows):
        if row is not None:
            positions.setdefault(id(row.table), (row.table, []))[1].append((position, row.number))
    columns: dict[str, list[Any]] = {}
    for table, taken in positions.values():
        for name in (name for name in table.columns if name != LINE):
            column, written = columns.setdefault(name, [None] * len(rows)), table.columns[name]
            classes = dict(enumerate(table.class_names.get(name, ())))
            for position, number in taken:
                column[position] = _shown(written[number], classes)
    return {**columns}


def column_of(rows: Sequence[Row | None], name: str) -> Sequence[Any]:
    """One of `columns_of`, found whatever its letter case."""
    tables = {id(row.table): row.table for row in rows if row}
    narrow = {
        key: Table({name: table[name]}, {name: table.class_names.get(table.find(name) or name, [])})
        for key, table in tables.items()
    }
    return columns_of([row and Row(narrow[id(row.table)], row.number) for row in rows]).get(
        name, [None] * len(rows)
    )


def spelled(cell: object) -> str:
    """One spelling for a group or a label, whatever its letter case, and for `3` and `3.0`."""
    return cells.canonical(cells.text(cell).strip().casefold())


def _shown(cell: Any, classes: dict[int, str]) -> Any:
    if isinstance(cell, list):
        return [_shown(item, classes) for item in cell]
    if isinstance(cell, Clip):
        return cell.name
    return classes.get(cell, cell) if isinstance(cell, int) else cell
