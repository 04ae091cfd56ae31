"""What the cells of a table mean, whether they came as text from a spreadsheet or typed from JSON."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from earmark.audio.folders import composed
from earmark.data.tables import Label, Table
from earmark.errors import MAX_NAMED, EarmarkError, some

TRUTHS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "same"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "different"), False),
}


def text(cell: Any) -> str:
    """Empty for a missing value. Data frames turn whole numbers into floats, and gaps into NaN."""
    if isinstance(cell, str):
        return composed(cell)
    if cell is None or cell != cell:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def canonical(value: str) -> str:
    """One spelling for `3` and `3.0`, and for the two ways in which Unicode writes "é"."""
    return (
        re.sub(r"\A(\s*-?[0-9]+)\.0*(\s*)\Z", r"\1\2", value)
        if "." in value and value.isascii()
        else composed(value)
    )


def unified(values: Sequence[str]) -> list[str]:
    """The values in their canonical spelling if any is spelled in two ways, and else as they are."""
    spelled = unified_forms(values)
    return [spelled[value] for value in values]


def unified_forms(values: Iterable[str]) -> dict[str, str]:
    """Each distinct value, with the spelling that `unified` gives it."""
    spelled = {value: canonical(value) for value in set(values)}
    mixed = len(set(spelled.values())) < len(spelled)
    return spelled if mixed else {value: value for value in spelled}


def filled(table: Table, column: str) -> list[str]:
    """A column in which each row needs one value."""
    values = [value.strip() for value in single(table, column)]
    refuse_gaps(table, column, (row for row, value in enumerate(values) if not value))
    return values


def single(table: Table, column: str) -> list[str]:
    """The text of a column that may not hold lists."""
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
    """Whole numbers as such if all the values are, so that 10 sorts after 9 in any kind of file."""
    distinct = set(values)
    numbers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value) for value in distinct)
    return {value: int(value) if numbers else value for value in distinct}


def truths(table: Table, column: str) -> list[bool]:
    """Whether each pair matches. Some datasets store the answer as a list of one, such as `[1]`."""
    alone = [cell[0] if isinstance(cell, list) and len(cell) == 1 else cell for cell in table[column]]
    written = filled(table.with_column(table.find(column) or column, [*map(text, alone)]), column)
    values = [value.casefold().removeprefix("[").removesuffix("]") for value in written]
    unknown = (f"{written[row]!r} ({table.place(row)})" for row, it in enumerate(values) if it not in TRUTHS)
    if odd := some(unknown, MAX_NAMED):
        raise EarmarkError(
            f"{column!r} must say whether a pair matches, as 1 or 0, or yes or no. It has {odd}."
        )
    return [TRUTHS[value] for value in values]
