"""The steps that choose rows."""

import sys
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from earmark.audio.clips import Clip
from earmark.audio.segments import by_recording
from earmark.data.cells import canonical
from earmark.data.steps.base import StepContext, TableStep
from earmark.data.steps.cells import as_text, class_names, clips, items, keys_of, spellings
from earmark.data.tables import Splits, Table, positions
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.base import Names

_UNDECODABLE = -1


class Filter(TableStep):
    """Keep the rows that pass every test given."""

    column: str
    in_: Names | None = Field(None, alias="in")
    not_in: Names | None = None
    not_empty: bool = False
    min_samples: PositiveInt | None = None
    """For audio: drop clips with fewer samples, or with samples that are not finite."""
    undecodable: Literal["error", "drop"] = "error"

    @property
    def decodes(self) -> bool:
        return self.min_samples is not None or self.undecodable == "drop"

    @model_validator(mode="after")
    def _has_a_test(self) -> Self:
        if self.in_ is None and self.not_in is None and not self.not_empty and not self.decodes:
            raise ValueError("give `in`, `not_in`, `not_empty`, `min_samples` or `undecodable: drop`.")
        return self

    def apply(self, table: Table) -> Table:
        wanted, unwanted = ({*texts, *map(canonical, texts)} for texts in (self.in_ or (), self.not_in or ()))
        names = class_names(table, self.column)
        undecodable: list[str] = []

        def passes(cell: Any) -> bool:
            texts = {text for item in items(cell) for text in spellings(item, names)}
            texts |= {text.strip() for text in texts}
            if (self.in_ is not None and not texts & wanted) or texts & unwanted:
                return False
            if self.not_empty and all(text.strip() in ("", "NaN") for text in texts):
                return False
            if not self.decodes:
                return True
            length = cell.recall("samples", _count_samples) if cell else 0
            if length == _UNDECODABLE and self.undecodable == "error":
                undecodable.append(cell.name)
            return length >= (self.min_samples or 1)

        cells = clips(table, self.column) if self.decodes else table[self.column]
        rows = sorted(range(len(cells)), key=lambda row: by_recording(cells[row]) if self.decodes else "")
        kept = table.take(sorted(row for row in rows if passes(cells[row])))
        if shown := some(undecodable, MAX_NAMED):
            raise EarmarkError(f"Cannot decode {shown}. Add `undecodable: drop` to leave such clips out.")
        if len(table) and not len(kept):
            found = some(map(repr, dict.fromkeys(map(as_text, cells))))
            raise EarmarkError(f"No row is left. The column {self.column!r} holds {found}.")
        return kept


def _count_samples(clip: Clip) -> int:
    from earmark.audio import decoding, waveforms

    try:
        return sum(len(window.samples) for window in waveforms.windows(clip, None, 60))
    except decoding.CancellingError:  # Such a clip decodes. It is reported when it is to be encoded.
        return sys.maxsize
    except (decoding.EmptyError, decoding.NonFiniteError):
        return 0
    except decoding.UndecodableError:
        return _UNDECODABLE


class Subsample(TableStep):
    """Cut a table to `n` rows, keeping the share of each label."""

    label: str
    n: PositiveInt
    seed: int = Field(42, ge=0, lt=2**32)

    def apply_to_splits(self, splits: Splits, context: StepContext) -> Splits:
        if context.task.conventions == "mteb":
            self._require_split(splits)
            splits = _renumber_labels(self.label, splits)
        return super().apply_to_splits(splits, context)

    def apply(self, table: Table) -> Table:
        from earmark.data.stratify import iterative_subsample, stratified_subsample

        labels = table[self.label]
        if len(labels) <= self.n:
            return table
        if any(isinstance(label, list | tuple) for label in labels):
            return table.take(iterative_subsample([items(it or []) for it in labels], self.n, self.seed))
        keys = keys_of(labels)
        classes = positions(keys)
        if lone := [label for label, members in classes.items() if len(members) == 1]:
            raise EarmarkError(f"Each label needs two rows, and {some(lone)} has one. `filter` it out first.")
        if min(self.n, len(labels) - self.n) < len(classes):
            raise EarmarkError(
                f"With {len(classes)} labels and {len(labels)} rows, `n` must be from {len(classes)} to "
                f"{len(labels) - len(classes)}, or at least {len(labels)}."
            )
        is_numbered = class_names(table, self.label)
        return table.take(stratified_subsample(labels if is_numbered else keys, self.n, self.seed))


def _renumber_labels(column: str, splits: Splits) -> Splits:
    """Number integer labels in their order as text, 10 before 2, as mteb does before it subsamples."""
    tables = {split: table for split, table in splits.items() if isinstance(table, Table)}
    labels = [label for table in tables.values() for label in table[column]]
    is_numbered = any(class_names(table, column) for table in tables.values())
    if is_numbered or not all(type(label) is int for label in labels):
        return splits
    names = sorted(set(map(str, labels)))
    numbers = {int(name): number for number, name in enumerate(names)}
    return splits | {
        split: Table(
            {**table.columns, column: [numbers[label] for label in table[column]]},
            {**table.class_names, column: names},
        )
        for split, table in tables.items()
    }
