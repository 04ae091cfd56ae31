"""Tables as text. Whatever a cell holds, it stays text: this is the one place that escapes."""

import csv
import io
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from earmark.errors import printable

Row = Sequence[str]

MISSING = "-"
NARROWEST = 14
"""Columns of names are never squeezed below this."""

_FIGURE = re.compile(r"([-+±<]?[\d.,]+(e[-+]?\d+)?|to|[-/%\[\] ]|(?<=\d)[kMBx])*+")
_LATEX = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    **{mark: "{" + mark + "}" for mark in "[]*"},  # At the start of a row, `\\` would take them.
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def percent(score: float | None) -> str:
    return MISSING if score is None else f"{100 * score:.1f}"


def span(interval: tuple[float, float] | None) -> str:
    return MISSING if interval is None else f"{percent(interval[0])} to {percent(interval[1])}"


def signed(difference: float | None) -> str:
    return MISSING if difference is None else f"{round(100 * difference, 1) + 0.0:+.1f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def compact(number: float | None) -> str:
    """Three digits at most, as in 39M."""
    if number is None:
        return MISSING
    for unit, size in (("B", 1e9), ("M", 1e6), ("k", 1e3)):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{unit}"
    return f"{number:.3g}"


def terminal_width() -> int:
    """A pipe or a file gets room for every name, unless COLUMNS says otherwise."""
    return shutil.get_terminal_size(fallback=(200, 24)).columns


def paragraph(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), max(width, 40), break_on_hyphens=False, break_long_words=False)


def terminal_table(header: Row, rows: Iterable[Row], width: int, *, shorten: bool = True) -> list[str]:
    """Aligned lines. Names are shortened to fit, but never so that one could be taken for another.

    Without `shorten`, only the first column gives way, and a name too long for it gets a line of its own.
    """
    table = [[printable(cell) for cell in row] for row in (header, *rows)]
    columns = list(zip(*table, strict=True))
    figures = _figure_columns(header, table[1:])
    widths = [max(map(cell_len, column)) for column in columns]
    gap = 2 if sum(widths) + 2 * (len(widths) - 1) <= width else 1
    # Figures stay whole, but a long name above short ones can give way.
    fixed = [
        is_figure and max(map(len, it[1:]), default=0) > NARROWEST
        for is_figure, it in zip(figures, columns, strict=True)
    ]
    for _ in range(sum(widths) + gap * (len(widths) - 1) - width):
        widest = max(range(len(widths) if shorten else 1), key=lambda at: 0 if fixed[at] else widths[at])
        if fixed[widest] or widths[widest] <= NARROWEST:
            break
        widths[widest] -= 1

    shortened = [
        _shorten(set(column), room) if shorten else {} for column, room in zip(columns, widths, strict=True)
    ]
    table.insert(1, ["-" * room for room in widths])
    lines = []
    for row in table:
        line, end = "", 0
        for cell, room, short, is_figure in zip(row, widths, shortened, figures, strict=True):
            cell = short.get(cell, cell)
            padding = " " * (room - cell_len(cell))
            line += padding + cell if is_figure else cell + padding
            end += room
            if cell_len(cell) > room:  # The row goes on below a name that had to stay whole.
                lines.append(line)
                line = " " * end
            line, end = line + " " * gap, end + gap
        if line.strip():
            lines.append(line.rstrip())
    lines[1] = lines[1][:width]
    return lines


def _shorten(names: set[str], room: int) -> dict[str, str]:
    """For each name that is too long, its two ends, if some pair of ends fits no other name."""
    short = {}
    for name in names:
        if cell_len(name) <= room:
            continue
        keep = (room - 1) // (1 if cell_len(name) == len(name) else 2)
        for cut in sorted(range(1, keep), key=lambda cut: abs(cut - 0.6 * keep)):
            head, tail = name[:cut], name[len(name) - (keep - cut) :]
            if sum(other.startswith(head) and other.endswith(tail) for other in names) == 1:
                short[name] = f"{head}…{tail}"
                break
    return short


def _figure_columns(header: Row, rows: Sequence[Row]) -> list[bool]:
    return [all(_FIGURE.fullmatch(row[index]) for row in rows) for index in range(len(header))]


def markdown_text(text: str) -> str:
    # An underscore inside a word starts nothing. Escaping `@`, `://` and `www.` stops automatic links.
    special = r"[\\`*\[\]<>|$~&#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\."
    return re.sub(special, r"\\\g<0>", printable(text))


def markdown_table(header: Row, rows: Iterable[Row]) -> str:
    body = list(rows)
    rule = ["--:" if is_figure else "---" for is_figure in _figure_columns(header, body)]
    top, *cells = ([markdown_text(cell) for cell in row] for row in (header, *body))
    return "\n".join(f"| {' | '.join(row)} |" for row in (top, rule, *cells))


def latex_text(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def latex_table(header: Row, rows: Iterable[Row]) -> str:
    """A `tabular` that needs no package."""
    body = list(rows)
    layout = "".join("r" if is_figure else "l" for is_figure in _figure_columns(header, body))
    top, *lines = (" & ".join(map(latex_text, row)) + r" \\" for row in (header, *body))
    rule = r"\hline"
    return "\n".join([rf"\begin{{tabular}}{{{layout}}}", rule, top, rule, *lines, rule, r"\end{tabular}"])


def csv_table(header: Row, rows: Iterable[Sequence[str | float | None]]) -> str:
    """Numbers stay numbers. Text that a spreadsheet would run as a formula gets an apostrophe."""

    def inert(cell: str | float | None) -> str | float | None:
        if not isinstance(cell, str):
            return cell
        return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in (header, *rows))
    return text.getvalue()
