"""The step that divides a table into subsets."""

from earmark.data.steps.base import LoadingStep, StepContext
from earmark.data.steps.cells import keys_of
from earmark.data.tables import DEFAULT, Collection, Subsets
from earmark.errors import EarmarkError


class Partition(LoadingStep):
    """Make one subset for each value of `column`."""

    column: str

    makes_subsets = True

    def apply_to_subsets(self, subsets: Subsets, context: StepContext) -> Subsets:
        if list(subsets) != [DEFAULT]:
            raise EarmarkError("The task has subsets already.")
        parts: Subsets = {}
        for split, table in subsets[DEFAULT].items():
            if isinstance(table, Collection):
                raise EarmarkError("Only a single table can be partitioned. Put this step before `pairs`.")
            for name, part in table.grouped(keys_of(table[self.column])).items():
                parts.setdefault(name, {})[split] = part
        if "" in parts:
            raise EarmarkError(
                f"Some rows have no {self.column!r}. Fill them in, or `filter` them with `not_empty`."
            )
        return parts
