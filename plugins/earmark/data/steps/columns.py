"""The steps that write a column."""

import copy
import re
import unicodedata
from typing import Any

from earmark.audio.clips import Clip
from earmark.data.cells import canonical
from earmark.data.steps.cells import as_text, class_names, clips, groups_of, items, spellings, write
from earmark.data.tables import Table
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.steps import AddKey, Map, Rename, Resample, SplitText

_NUMBER = re.compile(r"-?\d+(\.\d*)?")
# The forms of alef, yeh, teh marbuta and kaf that writers mix, and the tatweel, which only stretches a word.
_ARABIC_VARIANTS = str.maketrans(
    "\u0622\u0623\u0625\u0671\u0649\u06cc\u0629\u06a9",
    "\u0627\u0627\u0627\u0627\u064a\u064a\u0647\u0643",
    "\u0640",
)


def look_up(step: Map, table: Table) -> Table:
    fold = str.casefold if step.ignore_case else str
    values = {fold(spell(key)): value for spell in (canonical, str) for key, value in step.values.items()}
    names = class_names(table, step.column)
    unknown: dict[str, None] = {}
    kept: dict[int, Any] = {}
    for row, cell in enumerate(table[step.column]):
        found = []
        for item in items(cell):
            keys = [key for key in map(fold, spellings(item, names)) if key in values]
            if keys:
                found.append(values[keys[0]])
            else:
                unknown[repr(as_text(item))] = None
        if isinstance(cell, list | tuple):
            kept[row] = found
        elif found:
            kept[row] = found[0]
    if unknown and (step.unknown == "error" or not kept):
        fix = "Add to `values`, or set `unknown: drop`." if kept else "None of that is in `values`."
        raise EarmarkError(f"The column {step.column!r} holds {some(unknown, MAX_NAMED)}. {fix}")
    return write(table.take(kept), step.to or step.column, list(kept.values()))


def rename(step: Rename, table: Table) -> Table:
    old = str(step.column)
    if step.if_present and old not in table:
        return table
    cells, names = table[old], class_names(table, old)
    gone = (table.find(old), table.find(step.to))
    columns = {name: other for name, other in table.columns.items() if name not in gone}
    classes = {name: other for name, other in table.class_names.items() if name not in gone}
    return Table(columns | {step.to: cells}, classes | ({step.to: names} if names else {}))


def split_text(step: SplitText, table: Table) -> Table:
    if any(isinstance(cell, list | tuple) for cell in table[step.column]):
        raise EarmarkError(f"The column {step.column!r} holds lists already.")
    pieces = [[] if cell is None else as_text(cell).split(step.separator) for cell in table[step.column]]
    if step.into == "list":
        return write(table, step.column, pieces)
    table = table.take(row for row, parts in enumerate(pieces) for _ in parts)
    if step.position:
        table = write(table, step.position, [index for parts in pieces for index in range(len(parts))])
    return write(table, step.column, [piece for parts in pieces for piece in parts])


def add_key(step: AddKey, table: Table) -> Table:
    if step.within is None:
        return write(table, step.to, [_fold(as_text(cell)) for cell in table[str(step.fold_text)]])
    source = table[str(step.rank_by or step.first_of)]
    numeric = all(isinstance(cell, int | float) or _NUMBER.fullmatch(str(cell)) for cell in source)
    keys: list[Any] = [None] * len(table)
    for members in groups_of(table[step.within]).values():
        if step.rank_by:
            members.sort(key=lambda row: float(source[row]) if numeric else as_text(source[row]))
        for rank, row in enumerate(members):
            keys[row] = rank if step.rank_by else source[members[0]]
    return write(table, step.to, keys)


def _fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().translate(_ARABIC_VARIANTS)
    return " ".join("".join(map(_fold_character, text)).split())


def _fold_character(character: str) -> str:
    name = unicodedata.name(character, "")
    if unicodedata.category(character)[0] in "PS" or ("ARABIC" in name and unicodedata.combining(character)):
        return ""
    # A Latin letter decomposes into its base, then its accents.
    return unicodedata.normalize("NFD", character)[0] if name.startswith("LATIN") else character


def resample(step: Resample, table: Table, *, shared: bool) -> Table:
    """With `shared`, the rows and the lists of candidates that held one clip still hold one."""
    copies: dict[Clip, Clip] = {}

    def resampled(clip: Clip) -> Clip:
        if not shared or clip not in copies:
            copies[clip] = copy.copy(clip)
            copies[clip].via_rate = step.rate
        return copies[clip]

    table = write(table, step.column, [clip and resampled(clip) for clip in clips(table, step.column)])
    for name, cells in table.columns.items():
        if any(isinstance(cell, list) and cell and isinstance(cell[0], Clip) for cell in cells):
            table = write(table, name, [cell and [it and resampled(it) for it in cell] for cell in cells])
    return table
