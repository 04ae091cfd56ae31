"""Adds the columns of a second table to the rows that have the same key."""

from earmark.audio.folders import is_audio, loose_path, without_suffix
from earmark.data import cells
from earmark.data.checks import Findings
from earmark.data.tables import Table, positions
from earmark.errors import EarmarkError, some
from earmark.specs.task import Join


def joined(table: Table, other: Table, join: Join, findings: Findings) -> Table:
    """A row with several partners is repeated for each. One with none gets empty cells."""
    name, key = join.path.name, join.key or join.on
    try:
        own, theirs = _keys(table, join.on), _keys(other, key)
    except EarmarkError as error:
        raise EarmarkError(
            f"data.join: {error} `on` names the key, and `key` its column in {name}."
        ) from None
    if any(map(is_audio, own + theirs)):  # Paths match as they do on disk, and an id matches its file.
        own, theirs = ([without_suffix(loose_path(it)) for it in keys] for keys in (own, theirs))
    bare = {it: it.lstrip("0") or "0" for it in {*own, *theirs} if it.isdecimal()}
    # A file's name has 07 where a table has 7. They differ only if one side has both.
    if all(len({bare.get(it, it) for it in keys}) == len(set(keys)) for keys in (own, theirs)):
        spelled = {bare.get(it, it): it for it in own}
        theirs = [spelled.get(bare.get(it, it), it) for it in theirs]
    partners = positions(theirs)
    partners.pop("", None)
    if partners.keys().isdisjoint(own):
        raise EarmarkError(
            f"data.join: no {join.on!r}, such as {own[0]!r}, is a {key!r} of {name}, such as {theirs[0]!r}."
        )
    if both := [it for it, rows in positions(own).items() if len(rows) > 1 < len(partners.get(it, ()))]:
        raise EarmarkError(
            f"data.join: both tables have several rows for {some(map(repr, both))}, as at "
            f"{some(map(other.place, partners[both[0]]))}. Join on a column that is unique in one of them."
        )
    findings.note(
        f"Keys that {name} does not have", map(repr, dict.fromkeys(it for it in own if it not in partners))
    )
    pairs = [(row, partner) for row, it in enumerate(own) for partner in partners.get(it, [-1])]
    table = table.take(row for row, _ in pairs)
    columns, class_names = dict(table.columns), dict(table.class_names)
    for column in other.names:
        if column != other.find(key):
            values = [*other.columns[column], None]  # The last is for the rows with no partner.
            new = f"{join.path.stem}_{column}" if column in table else column
            findings.note(f"Columns of {name} renamed, as the first table has them too", {new} - {column})
            columns[new] = [values[partner] for _, partner in pairs]
            class_names |= {new: other.class_names[column]} if column in other.class_names else {}
    return Table(columns, class_names)


def _keys(table: Table, column: str) -> list[str]:
    return [cells.canonical(value.strip()) for value in cells.single(table, column)]
