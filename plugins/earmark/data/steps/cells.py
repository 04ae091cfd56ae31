"""Helpers that steps share. Steps compare cells as text, so that a CSV's "1" equals a Parquet file's 1."""

from collections.abc import Iterable
from typing import Any

from earmark.audio.clips import Clip
from earmark.data.cells import canonical, unified, verbatim
from earmark.data.tables import Table
from earmark.errors import EarmarkError


def as_text(cell: Any) -> str:
    """Return a cell's text, with `true` and `false` in lower case as in YAML."""
    return str(cell).lower() if isinstance(cell, bool) else verbatim(cell)


def keys_of(cells: Iterable[Any]) -> list[str]:
    """Return each cell's text, with one spelling for each value, to group rows by."""
    return unified([*map(as_text, cells)])


def class_names(table: Table, column: str) -> list[str]:
    return table.class_names.get(table.find(column) or column, [])


def write(table: Table, column: str, cells: list[Any]) -> Table:
    """Set a column, in place of any whose name differs only in case."""
    return table.with_column(table.find(column) or column, cells)


def spellings(cell: Any, names: list[str]) -> list[str]:
    """Return the texts that match a cell in YAML: its own and, for a class number, the class name."""
    text = as_text(cell)
    if isinstance(cell, int) and 0 <= cell < len(names):
        return [text, names[cell], canonical(names[cell])]
    if text.lower() in ("true", "false"):  # Each program writes these in its own case.
        return [text.lower(), text.title(), text.upper()]
    return [text, canonical(text)]


def items(cell: Any) -> list[Any]:
    return list(cell) if isinstance(cell, list | tuple) else [cell]


def clips(table: Table, column: str) -> list[Clip | None]:
    if not all(cell is None or isinstance(cell, Clip) for cell in table[column]):
        raise EarmarkError(f"The column {column!r} does not hold audio.")
    return table[column]
