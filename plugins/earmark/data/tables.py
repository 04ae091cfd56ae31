"""What passes from reading, through the loading steps, to building the problems."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from earmark.errors import EarmarkError, some, suggest

Label = int | str

DEFAULT = "default"
"""The name of a task's only subset."""
LINE = "#line"
"""A hidden column of local tables: where each row stands in its file."""


def loosely(name: str) -> str:
    """What "File Name" and "file_name" have in common."""
    return "_".join(unicodedata.normalize("NFKC", name).casefold().replace("-", " ").split())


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
        return [name for name in self.columns if name != LINE]

    def find(self, *names: str) -> str | None:
        """The column that has the first of these names, whatever its letter case or spaces."""
        loose = {loosely(column): column for column in self.columns}
        found = (name if name in self.columns else loose.get(loosely(name)) for name in names)
        return next(filter(None, found), None)

    def __contains__(self, column: str) -> bool:
        return self.find(column) is not None

    def __getitem__(self, column: str) -> list[Any]:
        found = self.find(column)
        if found is None:
            known = self.names
            raise EarmarkError(
                f"There is no column {column!r}.{suggest(column, known)} The columns are: {some(known, 20)}."
            )
        return self.columns[found]

    def place(self, row: int) -> str:
        """How messages point at a row."""
        return str(self.columns[LINE][row]) if LINE in self.columns else f"row {row + 1}"

    def take(self, rows: Iterable[int]) -> "Table":
        """These rows, in this order."""
        rows = list(rows)
        taken = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        return replace(self, columns=taken)

    def grouped(self, keys: Iterable[str]) -> dict[str, "Table"]:
        """The rows of each key, given one key for each row."""
        rows: dict[str, list[int]] = {}
        for row, key in enumerate(keys):
            rows.setdefault(key, []).append(row)
        return {key: self.take(members) for key, members in rows.items()}

    def with_column(self, column: str, cells: list[Any]) -> "Table":
        """Add a column, or replace one along with its class names."""
        names = {name: classes for name, classes in self.class_names.items() if name != column}
        return Table({**self.columns, column: cells}, names)


def concatenate(tables: Sequence[Table]) -> Table:
    """One table after another. A column that one of them lacks is empty there."""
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
    A text is embedded as it stands here: titles and instructions are already joined to it.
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
