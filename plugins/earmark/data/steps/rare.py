"""The step that leaves out rare classes."""

from collections import Counter
from typing import Any

from pydantic import PositiveInt

from earmark.data import roles
from earmark.data.cells import canonical
from earmark.data.lists import lists
from earmark.data.steps.base import LoadingStep, StepContext
from earmark.data.steps.cells import as_text, items, write
from earmark.data.tables import Splits, Table
from earmark.errors import EarmarkError, some


class DropRare(LoadingStep):
    """Leave out, in every split, the classes with too few rows. A list of labels loses only the rare ones."""

    min_rows: PositiveInt
    column: str | None = None
    """By default, the label."""
    split: str | None = None
    """Count the rows of this split alone."""

    def apply_to_splits(self, splits: Splits, context: StepContext) -> Splits:
        tables = {split: table for split, table in splits.items() if isinstance(table, Table)}
        if len(tables) < len(splits):
            raise EarmarkError("It needs a single table. Put this step before `pairs`.")
        if self.split is not None and self.split not in tables:
            raise EarmarkError(f"There is no split {self.split!r}. The splits are: {some(tables)}.")
        read = {split: self._read(table, context) for split, table in tables.items()}
        counted = (
            cell for split, (_, cells) in read.items() if self.split in (None, split) for cell in cells
        )
        counts = Counter(key for cell in counted for key in set(map(_key, items(cell))) if key)
        if (most := max(counts.values(), default=0)) < self.min_rows:
            raise EarmarkError(f"No class has {self.min_rows:,} rows. The largest has {most:,}.")
        changed: Splits = {}
        for split, (column, cells) in read.items():
            kept = {}
            for row, cell in enumerate(cells):  # Rows without a label stay, for the task's own checks.
                common = [it for it in items(cell) if not _key(it) or counts[_key(it)] >= self.min_rows]
                if common or not items(cell):
                    kept[row] = common if isinstance(cell, list) else cell
            context.drop(len(cells) - len(kept))
            table = tables[split].take(kept)
            changed[split] = Table(write(table, column, [*kept.values()]).columns, table.class_names)
        return changed

    def _read(self, table: Table, context: StepContext) -> tuple[str, list[Any]]:
        task = context.task
        label = roles.optional(task.columns, table, "label")
        column = self.column or roles.required(task.columns, table, "label")
        # A type with a `separator` and no `candidates` reads several labels from one cell.
        has_lists = hasattr(task, "separator") and not hasattr(task.columns, "candidates")
        if has_lists and table.find(column) == label:
            return column, lists(table, column, getattr(task, "separator", None))
        return column, table[column]


def _key(cell: Any) -> str:
    return canonical(as_text(cell).strip())
