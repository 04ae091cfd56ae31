"""Reads the cells of a table alike, whether they came as text from a spreadsheet or typed from JSON."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from earmark.audio.clips import Clip
from earmark.audio.folders import composed
from earmark.data.tables import Label, Table
from earmark.errors import MAX_NAMED, EarmarkError, some

TRUTHS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "same", "target", "tgt"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "different", "nontarget", "non-target", "imp"), False),
}


def verbatim(cell: Any) -> str:
    """Return a cell as text: "" for None or NaN, and "3" for 3.0, which is how data frames store them."""
    if isinstance(cell, Clip):
        return cell.name
    if cell is None or cell != cell:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def text(cell: Any) -> str:
    """Return a cell as `verbatim` does, in Unicode's composed form."""
    return composed(cell if isinstance(cell, str) else verbatim(cell))


def canonical(value: str) -> str:
    """Return one spelling for `3` and `3.0`, and for the two ways in which Unicode writes "é"."""
    if "." in value and value.isascii():
        return re.sub(r"\A(\s*-?[0-9]+)\.0*(\s*)\Z", r"\1\2", value)
    return composed(value)


def unified(values: Sequence[str]) -> list[str]:
    """Return the values in their canonical spelling if any is spelled in two ways, or else unchanged."""
    spelled = unified_forms(values)
    return [spelled[value] for value in values]


def unified_forms(values: Iterable[str]) -> dict[str, str]:
    """Map each distinct value to the spelling that `unified` gives it."""
    spelled = {value: canonical(value) for value in set(values)}
    mixed = len(set(spelled.values())) < len(spelled)
    return spelled if mixed else {value: value for value in spelled}


def filled(table: Table, column: str) -> list[str]:
    """Return a column as trimmed text. Raise if any row is empty or holds a list."""
    values = [value.strip() for value in single(table, column)]
    refuse_gaps(table, column, (row for row, value in enumerate(values) if not value))
    return values


def single(table: Table, column: str) -> list[str]:
    """Return a column as text. Raise if any row holds a list."""
    cells = table[column]
    if any(isinstance(cell, list | dict) for cell in cells):
        raise EarmarkError(f"{column!r} holds several values a row. For labels, use `type: multilabel`.")
    return list(map(text, cells))


def refuse_gaps(table: Table, column: str, rows: Iterable[int]) -> None:
    if places := some(map(table.place, rows), MAX_NAMED):
        raise EarmarkError(
            f"{column!r} is empty in some rows: {places}. Fill them in, or leave them out with "
            f"`steps: [filter: {{column: {column}, not_empty: true}}]`."
        )


def typed(values: Iterable[str]) -> dict[str, Label]:
    """Map each value to an integer if all are whole numbers, so that 10 sorts after 9, or else to itself."""
    distinct = set(values)
    numbers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value) for value in distinct)
    return {value: int(value) if numbers else value for value in distinct}


def truths(table: Table, column: str) -> list[bool]:
    """Return whether each pair matches. Some datasets store the answer as a list of one, such as `[1]`."""
    alone = [cell[0] if isinstance(cell, list) and len(cell) == 1 else cell for cell in table[column]]
    written = filled(table.with_column(table.find(column) or column, [*map(text, alone)]), column)
    values = [value.casefold().removeprefix("[").removesuffix("]") for value in written]
    unknown = (f"{written[row]!r} ({table.place(row)})" for row, it in enumerate(values) if it not in TRUTHS)
    if odd := some(unknown, MAX_NAMED):
        raise EarmarkError(
            f"{column!r} must say whether a pair matches, as 1 or 0, or yes or no. It has {odd}."
        )
    return [TRUTHS[value] for value in values]
