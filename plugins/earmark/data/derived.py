"""Makes one column for each role that a task gives as a template or as several columns."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from earmark.data import cells, roles, templates
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.task import Columns

BETWEEN = "..."
_FLAGS = {
    **dict.fromkeys(("1", "true", "yes", "x"), True),
    **dict.fromkeys(("0", "false", "no", ""), False),
}


def columns(given: Columns, table: Table, findings: Findings, only: Iterable[str] | None = None) -> Table:
    """Derive the columns of these roles, or of all. Each is named after its role."""
    for role in type(given).model_fields if only is None else only:
        if roles.is_derived(given, role) and not table.find(*roles.names(given, role)[:-1]):
            try:
                table = _derive(table, role, _spelled_out(given.given(role), table), findings)
            except EarmarkError as error:
                raise EarmarkError(f"columns.{role}: {error}") from None
    return table


def _spelled_out(names: list[str], table: Table) -> list[str]:
    """Replace each `...` by the columns that lie between its neighbours."""
    every, found = table.names, []
    for at, name in enumerate(names):
        if name != BETWEEN:
            found.append(name)
            continue
        ends = [table.find(it) for it in (names[at - 1], names[at + 1])] if 0 < at < len(names) - 1 else []
        first, last = [every.index(it) if it else -1 for it in ends] or [-1, -1]
        if not 0 <= first < last:
            raise EarmarkError(f"{BETWEEN} goes between a column and a later one, of: {some(every, 20)}.")
        found += every[first + 1 : last]
    return found


def _derive(table: Table, role: str, names: list[str], findings: Findings) -> Table:
    values = {
        name: templates.fill(name, table) if templates.fields(name) and name not in table else table[name]
        for name in names
    }
    column = table.find(role) or role
    rows = list(zip(*values.values(), strict=True))
    if len(names) == 1:
        return table.with_column(column, values[names[0]])
    if role == "label":
        return table.with_column(column, _labels(table, names, values, findings))
    filled = [[cell for cell in row if not _is_empty(cell)] for row in rows]
    if role == "candidates":
        return table.with_column(column, [row or None for row in filled])
    # A row with nothing in any of the columns stays, to be reported as empty.
    findings.drop(
        f"Empty cells passed over in {some(names)}", sum(len(names) - len(row) for row in filled if row)
    )
    filled = [row or [None] for row in filled]
    table = table.take(at for at, row in enumerate(filled) for _ in row)
    return table.with_column(column, [cell for row in filled for cell in row])


def _is_empty(cell: Any) -> bool:
    return not isinstance(cell, bytes | dict) and not cells.verbatim(cell).strip()


def _labels(
    table: Table, names: list[str], values: dict[str, list[Any]], findings: Findings
) -> list[list[str]]:
    """List each row's labels, from columns that hold a label's name or say whether their own applies."""
    texts = {name: _named(table, name, column) for name, column in values.items()}
    flags = {it: _FLAGS.get(cells.canonical(it).casefold()) for it in set().union(*texts.values())}
    rows = list(zip(*texts.values(), strict=True))
    counts = Counter(flags[cell] for row in rows for cell in row if cell)
    if not counts[None]:
        gaps = (table.place(at) for at, row in enumerate(rows) if counts[False] and "" in row)
        findings.note("In these rows, an empty cell among the labels counts as 0", gaps)
        return [[name for name, cell in zip(names, row, strict=True) if flags[cell]] for row in rows]
    if 2 * counts[None] < counts.total():
        odd = (
            f"{cell!r} under {name!r} ({table.place(at)})"
            for at, row in enumerate(rows)
            for name, cell in zip(names, row, strict=True)
            if flags[cell] is None
        )
        raise EarmarkError(f"Most cells hold 0 or 1, but there is also {some(odd, MAX_NAMED)}.")
    # Numbers can be the names of classes, but not fractions, or one that a row has twice.
    if all(map(_is_number, filter(None, flags))) and (
        any("." in cells.canonical(it) for it in flags)
        or any(len(own := [*filter(None, row)]) > len(set(own)) for row in rows)
    ):
        raise EarmarkError("The columns hold counts or ratings. Each must hold 0 or 1, or a label's name.")
    return [[*filter(None, row)] for row in rows]


def _named(table: Table, name: str, column: list[Any]) -> list[str]:
    classes = dict(enumerate(table.class_names.get(table.find(name) or name, ())))
    written = cells.single(Table({name: column}), name)
    return [classes.get(cell, text).strip() for cell, text in zip(column, written, strict=True)]


def _is_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal()
