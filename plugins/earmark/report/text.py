"""Formats figures, paragraphs and tables for the terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence

from earmark.errors import printable

Row = Sequence[str]

MISSING = "-"
NARROWEST = 10
"""A column is never squeezed to less than this width."""

_FIGURE = re.compile(r"([-+±<]?[\d.,]+(e[-+]?\d+)?|to|[-/%\[\] ]|(?<=\d)[kMBx])*+")


def percent(score: float | None) -> str:
    return MISSING if score is None else f"{100 * score:z.1f}"


def span(interval: tuple[float, float] | None) -> str:
    return MISSING if interval is None else f"{percent(interval[0])} to {percent(interval[1])}"


def signed(difference: float | None) -> str:
    return MISSING if difference is None else f"{100 * difference:+z.1f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def compact(number: float | None) -> str:
    """Round to three digits with a suffix, as in 39M."""
    if number is None:
        return MISSING
    for unit, size in (("B", 1e9), ("M", 1e6), ("k", 1e3)):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{unit}"
    return f"{number:.3g}"


def terminal_width() -> int:
    """The width of the terminal, or COLUMNS. A pipe or a file gets 200, so that names stay on one line."""
    return shutil.get_terminal_size(fallback=(200, 24)).columns


def paragraph(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), max(width, 40), break_on_hyphens=False, break_long_words=False)


def figure_columns(header: Row, rows: Sequence[Row]) -> list[bool]:
    """For each column, whether it holds only figures."""
    return [all(_FIGURE.fullmatch(row[index]) for row in rows) for index in range(len(header))]


def terminal_table(header: Row, rows: Iterable[Row], width: int) -> list[str]:
    """Lay out a table in `width`, unless its figures need more. No two names are shortened alike."""
    from earmark.report.rich_table import lay_out

    table = [[printable(cell) for cell in row] for row in (header, *rows)]
    return lay_out(list(zip(*table, strict=True)), figure_columns(header, table[1:]), width, NARROWEST)
