"""The steps that write a column."""

import copy
import re
import unicodedata
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from earmark.audio.clips import Clip
from earmark.data.cells import canonical
from earmark.data.steps.base import StepContext, TableStep
from earmark.data.steps.cells import as_text, class_names, clips, items, keys_of, spellings, write
from earmark.data.tables import Splits, Table, positions
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.base import Value

_NUMBER = re.compile(r"-?\d+(\.\d*)?")
# The forms of alef, yeh, teh marbuta and kaf that writers mix, and the tatweel, which only stretches a word.
_ARABIC_VARIANTS = str.maketrans(
    "\u0622\u0623\u0625\u0671\u0649\u06cc\u0629\u06a9",
    "\u0627\u0627\u0627\u0627\u064a\u064a\u0647\u0643",
    "\u0640",
)


class Map(TableStep):
    """Replace each value, or each item of a list, by its entry in `values`."""

    column: str
    to: str | None = None
    """The column to write. By default, `column` itself."""
    values: dict[str, Value]
    ignore_case: bool = False
    unknown: Literal["error", "drop"] = "error"

    def apply(self, table: Table) -> Table:
        fold = str.casefold if self.ignore_case else str
        values = {fold(spell(key)): value for spell in (canonical, str) for key, value in self.values.items()}
        names = class_names(table, self.column)
        unknown: dict[str, None] = {}
        kept: dict[int, Any] = {}
        for row, cell in enumerate(table[self.column]):
            found = []
            for item in items(cell):
                if keys := [key for key in map(fold, spellings(item, names)) if key in values]:
                    found.append(values[keys[0]])
                else:
                    unknown[repr(as_text(item))] = None
            if isinstance(cell, list | tuple):
                kept[row] = found
            elif found:
                kept[row] = found[0]
        if unknown and (self.unknown == "error" or not kept):
            fix = "Add to `values`, or set `unknown: drop`." if kept else "None of that is in `values`."
            raise EarmarkError(f"The column {self.column!r} holds {some(unknown, MAX_NAMED)}. {fix}")
        return write(table.take(kept), self.to or self.column, list(kept.values()))


class Rename(TableStep):
    """Rename `column`, or else `split`, replacing any other of the new name."""

    column: str | None = None
    to: str
    if_present: bool = False

    @model_validator(mode="after")
    def _has_a_subject(self) -> Self:
        if self.column is None and self.split is None:
            raise ValueError("give the `column` or the `split` to rename.")
        return self

    def renamed_splits(self) -> dict[str, str]:
        return {str(self.split): self.to} if self.column is None else {}

    def apply_to_splits(self, splits: Splits, context: StepContext) -> Splits:
        if self.if_present and self.split not in (None, *splits):
            return splits
        if self.column is not None:
            return super().apply_to_splits(splits, context)
        self._require_split(splits)
        others = {split: data for split, data in splits.items() if split != self.split}
        if isinstance(replaced := others.get(self.to), Table):
            context.drop(len(replaced))
        return others | {self.to: splits[str(self.split)]}

    def apply(self, table: Table) -> Table:
        old = str(self.column)
        if self.if_present and old not in table:
            return table
        cells, names = table[old], class_names(table, old)
        gone = (table.find(old), table.find(self.to))
        columns = {name: other for name, other in table.columns.items() if name not in gone}
        classes = {name: other for name, other in table.class_names.items() if name not in gone}
        return Table(columns | {self.to: cells}, classes | ({self.to: names} if names else {}))


class SplitText(TableStep):
    """Cut a text at each `separator`. Nothing is trimmed, and empty pieces stay."""

    column: str
    separator: str = Field(min_length=1)
    into: Literal["list", "rows"] = "list"
    position: str | None = None
    """With `into: rows`, a new column for each piece's index."""

    def apply_to_table(self, table: Table, context: StepContext) -> Table:
        if any(isinstance(cell, list | tuple) for cell in table[self.column]):
            raise EarmarkError(f"The column {self.column!r} holds lists already.")
        pieces = [[] if cell is None else as_text(cell).split(self.separator) for cell in table[self.column]]
        if self.into == "list":
            return write(table, self.column, pieces)
        context.drop(pieces.count([]))
        table = table.take(row for row, parts in enumerate(pieces) for _ in parts)
        if self.position:
            table = write(table, self.position, [index for parts in pieces for index in range(len(parts))])
        return write(table, self.column, [piece for parts in pieces for piece in parts])


class AddKey(TableStep):
    """Compute a column."""

    to: str
    rank_by: str | None = None
    """Number the rows of each group from 0, in the order of this column. Audio sorts by file name."""
    first_of: str | None = None
    """Take this column's value from the first row of each group."""
    within: str | None = None
    """The column whose values form the groups."""
    fold_text: str | None = None
    """This column without case, punctuation, Latin accents and Arabic spelling variants."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        forms = [self.rank_by, self.first_of, self.fold_text]
        if forms.count(None) != 2 or (self.within is None) == (self.fold_text is None):
            raise ValueError("give `rank_by` with `within`, `first_of` with `within`, or `fold_text` alone.")
        return self

    def apply(self, table: Table) -> Table:
        if self.within is None:
            return write(table, self.to, [_fold(as_text(cell)) for cell in table[str(self.fold_text)]])
        source = table[str(self.rank_by or self.first_of)]
        numeric = all(isinstance(cell, int | float) or _NUMBER.fullmatch(str(cell)) for cell in source)
        keys: list[Any] = [None] * len(table)
        for members in positions(keys_of(table[self.within])).values():
            if self.rank_by:
                members.sort(key=lambda row: float(source[row]) if numeric else as_text(source[row]))
            for rank, row in enumerate(members):
                keys[row] = rank if self.rank_by else source[members[0]]
        return write(table, self.to, keys)


def _fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().translate(_ARABIC_VARIANTS)
    return " ".join("".join(map(_fold_character, text)).split())


def _fold_character(character: str) -> str:
    name = unicodedata.name(character, "")
    if unicodedata.category(character)[0] in "PS" or ("ARABIC" in name and unicodedata.combining(character)):
        return ""
    # A Latin letter decomposes into its base, then its accents.
    return unicodedata.normalize("NFD", character)[0] if name.startswith("LATIN") else character


class Resample(TableStep):
    """Pass audio through `rate` on its way to the model's own."""

    column: str = "audio"
    rate: PositiveInt

    def audio_columns(self) -> list[str]:
        return [self.column]

    def apply_to_table(self, table: Table, context: StepContext) -> Table:
        copies: dict[Clip, Clip] = {}

        def resampled(clip: Clip) -> Clip:
            if not context.task.shares_resampled_clips or clip not in copies:
                copies[clip] = copy.copy(clip)
                copies[clip].via_rate = self.rate
            return copies[clip]

        table = write(table, self.column, [clip and resampled(clip) for clip in clips(table, self.column)])
        for name, cells in table.columns.items():  # Lists of candidates hold the same clips.
            if any(isinstance(cell, list) and cell and isinstance(cell[0], Clip) for cell in cells):
                table = write(table, name, [cell and [it and resampled(it) for it in cell] for cell in cells])
        return table
