"""The two base classes of loading steps. Register a subclass in the entry-point group `earmark.steps`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

from earmark.data.tables import Collection, Splits, Subsets, Table
from earmark.errors import EarmarkError, some, suggest
from earmark.specs.steps import StepSpec
from earmark.specs.task import EmbeddingSpec


class StepContext(NamedTuple):
    task: EmbeddingSpec
    drop: Callable[[int], None]
    """Reports to the user that the step left out this many rows."""


class LoadingStep(StepSpec):
    """A step that acts on whole splits or subsets. Override one of the two methods."""

    def apply_to_subsets(self, subsets: Subsets, context: StepContext) -> Subsets:
        return {name: self.apply_to_splits(splits, context) for name, splits in subsets.items()}

    def apply_to_splits(self, splits: Splits, context: StepContext) -> Splits:
        raise NotImplementedError


class TableStep(LoadingStep):
    """A step that turns one table into another. Override `apply`, or `apply_to_table` to see the task."""

    split: str | None = None
    """Act on this split alone."""
    table: Literal["queries", "corpus"] | None = None
    """The side to act on, once a task has two."""

    def apply(self, table: Table) -> Table:
        raise NotImplementedError

    def apply_to_table(self, table: Table, context: StepContext) -> Table:
        changed = self.apply(table)
        if not isinstance(changed, Table) or len(set(map(len, changed.columns.values()))) > 1:
            raise EarmarkError("`apply` must return a Table whose columns are equally long.")
        context.drop(len(table) - len(changed))
        return changed

    def apply_to_splits(self, splits: Splits, context: StepContext) -> Splits:
        self._require_split(splits)
        return {
            split: self._apply_to_side(data, context) if self.split in (None, split) else data
            for split, data in splits.items()
        }

    def _require_split(self, splits: Splits) -> None:
        if self.split is not None and self.split not in splits:
            raise EarmarkError(
                f"There is no split {self.split!r} among those that the task uses: {some(splits)}."
                f"{suggest(self.split, splits)}"
            )

    def _apply_to_side(self, data: Table | Collection, context: StepContext) -> Table | Collection:
        if isinstance(data, Table):
            if self.table is not None:
                raise EarmarkError("There is only one table at this point. Remove `table:`.")
            return self.apply_to_table(data, context)
        if self.table is None:
            raise EarmarkError("There are two tables at this point. Add `table: queries` or `table: corpus`.")
        if self.table == "corpus":
            return replace(data, corpus=self.apply_to_table(data.corpus, context))
        queries = self.apply_to_table(data.queries, context)
        gone = set(data.queries.columns.get("id", ())) - set(queries.columns.get("id", ()))
        judgements = {query: grades for query, grades in data.judgements.items() if query not in gone}
        return replace(data, queries=queries, judgements=judgements)
