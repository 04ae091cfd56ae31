"""The tables that readers produce, loading steps change and task types consume."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from earmark.errors import EarmarkError, some, suggest

K = TypeVar("K")
Label = int | str

DEFAULT = "default"
"""The name of a task's only subset."""
LINE = "#line"
"""A hidden column of local tables, which holds each row's file and line."""
SOURCE = "#source"
"""A hidden column that says where each row is from, for as long as local data is being read."""


def loosely(name: str) -> str:
    """Normalise a column's name, so that "File Name" equals "file_name"."""
    return "_".join(unicodedata.normalize("NFKC", name).casefold().replace("-", " ").split())


def positions(keys: Iterable[K]) -> dict[K, list[int]]:
    """Return the positions at which each key occurs, with the keys in order of first appearance."""
    found: dict[K, list[int]] = {}
    for position, key in enumerate(keys):
        found.setdefault(key, []).append(position)
    return found


@dataclass(frozen=True)
class Table:
    """Equally long columns of plain values: a `Clip`, text, a number, a list of those, or None."""

    columns: Mapping[str, list[Any]]
    class_names: Mapping[str, list[str]] = field(default_factory=dict)
    """For each column of class numbers, the names that they stand for."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def names(self) -> list[str]:
        return [name for name in self.columns if name not in (LINE, SOURCE)]

    def find(self, *names: str) -> str | None:
        """Return the column that matches the first of these names, ignoring letter case and spaces."""
        loose = {loosely(column): column for column in self.columns}
        found = (name if name in self.columns else loose.get(loosely(name)) for name in names)
        return next(filter(None, found), None)

    def __contains__(self, column: str) -> bool:
        return self.find(column) is not None

    def __getitem__(self, column: str) -> list[Any]:
        return self.columns[self.name_of(column)]

    def name_of(self, column: str) -> str:
        """Return a column's name as the table spells it. Raise if there is no such column."""
        found = self.find(column)
        if found is None:
            known = self.names
            raise EarmarkError(
                f"There is no column {column!r}.{suggest(column, known)} The columns are: {some(known, 20)}."
            )
        return found

    def place(self, row: int) -> str:
        """Return a row's location, for messages."""
        return str(self.columns[LINE][row]) if LINE in self.columns else f"row {row + 1}"

    def take(self, rows: Iterable[int]) -> "Table":
        """Return a table of these rows, in this order."""
        rows = list(rows)
        taken = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        return replace(self, columns=taken)

    def grouped(self, keys: Iterable[str]) -> dict[str, "Table"]:
        """Return a table for each distinct key, given one key for each row."""
        return {key: self.take(rows) for key, rows in positions(keys).items()}

    def with_column(self, column: str, cells: list[Any]) -> "Table":
        """Add a column, or replace one along with its class names."""
        names = {name: classes for name, classes in self.class_names.items() if name != column}
        return Table({**self.columns, column: cells}, names)


def from_records(records: Sequence[Mapping[str, Any]]) -> Table:
    """Make a table of one mapping a row. A key that a row lacks is empty there."""
    names = dict.fromkeys(name for record in records for name in record)
    return Table({name: [record.get(name) for record in records] for name in names})


def concatenate(tables: Sequence[Table]) -> Table:
    """Join the tables' rows. A column that one of them lacks is empty in its rows."""
    columns: dict[str, list[Any]] = {}
    for name in {loosely(name): name for table in tables for name in table.columns}.values():
        columns[name] = []
        for table in tables:
            columns[name] += table[name] if name in table else [None] * len(table)
    return Table(columns, tables[0].class_names)


@dataclass(frozen=True)
class Collection:
    """One split of a retrieval, reranking or zero-shot task.

    `queries` and `corpus` have an `id` column of text, which may repeat, and `audio`, `text` or both.
    Any other columns only describe the rows. A text is embedded as it stands here: titles and
    instructions are already joined to it.
    """

    queries: Table
    corpus: Table
    judgements: Mapping[str, Mapping[str, int]]
    """Query id to document id to grade. Queries that are not here are dropped when the problem is built."""
    candidates: Mapping[str, list[str]] | None = None
    """Query id to the only documents that it ranks."""


Splits = dict[str, Table | Collection]
"""One subset, by split: those to score, and the training split if there is one."""
Subsets = dict[str, Splits]
"""A whole task, by subset, in the order of scoring."""


def all_tables(subsets: Subsets) -> Iterator[Table]:
    """Yield the table of each split, or its queries and its corpus."""
    for splits in subsets.values():
        for data in splits.values():
            yield from (data,) if isinstance(data, Table) else (data.queries, data.corpus)
