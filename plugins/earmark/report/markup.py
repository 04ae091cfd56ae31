"""Writes tables as Markdown, LaTeX and CSV, escaped so that every cell stays plain text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from earmark.errors import printable
from earmark.report.text import Row, figure_columns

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


def markdown_text(text: str) -> str:
    # An underscore inside a word starts nothing. Escaping `@`, `://` and `www.` stops automatic links.
    special = r"[\\`*\[\]<>|$~&#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\."
    return re.sub(special, r"\\\g<0>", printable(text))


def markdown_table(header: Row, rows: Sequence[Row]) -> str:
    rule = ["--:" if is_figure else "---" for is_figure in figure_columns(header, rows)]
    top, *cells = ([markdown_text(cell) for cell in row] for row in (header, *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (top, rule, *cells))


def latex_text(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def latex_table(header: Row, rows: Sequence[Row]) -> str:
    """Write a `tabular` that needs no LaTeX package."""
    alignment = "".join("r" if is_figure else "l" for is_figure in figure_columns(header, rows))
    top, *lines = (" & ".join(map(latex_text, row)) + r" \\" for row in (header, *rows))
    rule = r"\hline"
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", rule, top, rule, *lines, rule, r"\end{tabular}"])


def csv_table(header: Row, rows: Iterable[Sequence[str | float | None]]) -> str:
    """Numbers stay numbers. Text that a spreadsheet would run as a formula gets an apostrophe."""

    def inert(cell: str | float | None) -> str | float | None:
        if not isinstance(cell, str):
            return cell
        return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in (header, *rows))
    return text.getvalue()
