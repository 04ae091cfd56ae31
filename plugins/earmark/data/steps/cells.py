"""How steps see cells. They compare them as text, so that a CSV's "1" is a Parquet file's 1."""

from collections.abc import Iterable
from typing import Any

from earmark.audio.clips import Clip
from earmark.data.cells import canonical, unified
from earmark.data.tables import Table
from earmark.errors import EarmarkError


def as_text(cell: Any) -> str:
    match cell:
        case None:
            return ""
        case Clip():
            return cell.name
        case bool():
            return str(cell).lower()
        case float() if cell != cell:  # A data frame's gap.
            return ""
        case float() if cell.is_integer():
            return str(int(cell))
    return str(cell)


def class_names(table: Table, column: str) -> list[str]:
    return table.class_names.get(table.find(column) or column, [])


def write(table: Table, column: str, cells: list[Any]) -> Table:
    """Set a column, in place of any whose name differs only in case."""
    return table.with_column(table.find(column) or column, cells)


def spellings(cell: Any, names: list[str]) -> list[str]:
    """The texts that stand for a cell in a task's file: itself and, for a class number, its name."""
    text = as_text(cell)
    if isinstance(cell, int) and 0 <= cell < len(names):
        return [text, names[cell], canonical(names[cell])]
    if text.lower() in ("true", "false"):  # Each program writes these in its own case.
        return [text.lower(), text.title(), text.upper()]
    return [text, canonical(text)]


def items(cell: Any) -> list[Any]:
    return list(cell) if isinstance(cell, list | tuple) else [cell]


def groups(keys: Iterable[str]) -> dict[str, list[int]]:
    """The rows of each key, in order of first appearance."""
    rows: dict[str, list[int]] = {}
    for row, key in enumerate(keys):
        rows.setdefault(key, []).append(row)
    return rows


def groups_of(cells: Iterable[Any]) -> dict[str, list[int]]:
    """The rows of each value, however it is spelled."""
    return groups(unified([*map(as_text, cells)]))


def clips(table: Table, column: str) -> list[Clip | None]:
    if not all(cell is None or isinstance(cell, Clip) for cell in table[column]):
        raise EarmarkError(f"The column {column!r} does not hold audio.")
    return table[column]
