"""Parses cells with several values: lists as Python, NumPy and JSON print them, or text with a separator."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from earmark.data import cells
from earmark.data.tables import Table
from earmark.errors import MAX_NAMED, EarmarkError, some

SEPARATORS = ";|,"

_VALUE = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[-+]?\d++\.?+\d*+(?:[eE][-+]?\d++)?+|True|False|None"""
_ITEM = re.compile(rf"(?:[\w.]++\()?+({_VALUE})\)?")  # Bare, or as in `np.int64(3)`.
_PRINTED = re.compile(
    r"(?:[\w.]++\((?=[\[{]))?"  # As in `array([0, 1], dtype=int32)`.
    rf"[\[({{](?P<items>\s*+(?:(?:[\w.]++\((?:{_VALUE})\)|{_VALUE})(?:[\s,;|]++|(?=[\])}}])))*+)[\])}}]"
    r"(?:,\s*dtype=[^()]*+)?\)?"
)
_BRACKETED = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")


def lists(table: Table, column: str, separator: str | None) -> list[Sequence[Any] | None]:
    """Parse a column with several values a row. An empty cell gives None, and `[]` an empty list."""
    values = [printed(cell) if isinstance(cell, str) else cell for cell in table[column]]
    written = {row: cell.strip() for row, cell in enumerate(values) if isinstance(cell, str) and cell.strip()}

    def refuse(fault: str, rows: list[int], fix: str) -> None:
        if cases := some((f"{table[column][row]!r} ({table.place(row)})" for row in rows), MAX_NAMED):
            raise EarmarkError(f"{column!r} {fault}: {cases}. {fix}")

    bracketed = _without_brackets(written, separator)
    written |= bracketed
    if separator is None:
        joined = "".join(written.values())
        separator, *others = [mark for mark in SEPARATORS if mark in joined] or [";"]
        if others:
            raise EarmarkError(
                f"{column!r} holds both {separator!r} and {others[0]!r}. Say which one stands between "
                f'its values, as in `separator: "{separator}"`.'
            )
        if separator not in joined:
            refuse(
                "may hold one value or several in these rows",
                [r for r, cell in written.items() if " " in cell and (r in bracketed or _is_numbers(cell))],
                'Say what stands between its values, as in `separator: " "`.',
            )
    for row, cell in enumerate(values):
        if not isinstance(cell, list):
            text = cells.text(written.get(row, cell))
            values[row] = [*filter(None, map(str.strip, text.split(separator)))] or None
    refuse(
        "cannot be read as a list in these rows",
        [row for row, cell in written.items() if _is_misread(cell, values[row] or [])],
        "Write each as ['a', 'b'], or put a `separator:` between the values that none of them holds.",
    )
    return values


def printed(cell: str) -> Any:
    """Parse a printed list, such as `[1, 2]` or `array([1, 2])`. Return any other cell unchanged."""
    text = cell.strip()
    if text == "set()":
        return []
    found = _PRINTED.fullmatch(text)
    if not found or (text.startswith("(") and _ITEM.fullmatch(found["items"])):  # `(3)` is no tuple.
        return cell
    return [_value(item[1]) for item in _ITEM.finditer(found["items"])]


def _value(text: str) -> Any:
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(text)
    return text  # Such as 007.


def _without_brackets(written: dict[int, str], separator: str | None) -> dict[int, str]:
    """Strip the brackets of lists like `[dog, cat]`. If no cell has several values, `[noise]` is a label."""
    inner = {row: found[1] for row, cell in written.items() if (found := _BRACKETED.fullmatch(cell))}
    marks = [separator] if separator else [*SEPARATORS, " "]
    several = any(mark in cell for cell in inner.values() for mark in marks)
    return inner if several and len(inner) == len(written) else {}


def _is_numbers(cell: str) -> bool:
    return all(map(str.isdecimal, cell.split()))


def _is_misread(cell: str, pieces: Sequence[str]) -> bool:
    """Whether the separator fell inside brackets, or the cell is a list that was printed only in part."""
    if cell.startswith("[") and not _is_balanced(cell):
        return True
    if "..." in pieces and _is_numbers(cell.replace("...", "").replace(",", " ")):
        return True
    return not all(map(_is_balanced, pieces)) and _is_balanced(cell)


def _is_balanced(text: str) -> bool:
    return all(text.count(opening) == text.count(closing) for opening, closing in ("[]", "()", "{}"))
