"""Runs a task's loading steps, on tables from the Hub and from disk alike."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from earmark.data.cells import unified
from earmark.data.checks import Findings
from earmark.data.steps import columns, rows
from earmark.data.steps.cells import as_text
from earmark.data.steps.pairs import pair_up
from earmark.data.tables import DEFAULT, Collection, Splits, Subsets, Table
from earmark.errors import EarmarkError, UnreachableError, some, suggest
from earmark.specs.steps import Pairs, Partition, Rename, Step, TableStep
from earmark.specs.task import EmbeddingSpec

_TABLE_STEPS: dict[str, Callable[[Any, Table], Table]] = {
    "filter": rows.keep,
    "map": columns.look_up,
    "subsample": rows.subsample,
    "rename": columns.rename,
    "split_text": columns.split_text,
    "add_key": columns.add_key,
}


def apply(task: EmbeddingSpec, subsets: Subsets, findings: Findings) -> Subsets:
    for number, step in enumerate(task.steps, 1):
        drop = partial(findings.drop, f"Rows left out by step {number} ({step.name})")
        try:
            if isinstance(step.settings, Partition):
                subsets = _partition(step.settings, subsets)
            else:
                subsets = {name: _apply(task, step, splits, drop) for name, splits in subsets.items()}
        except UnreachableError:
            raise
        except EarmarkError as error:
            raise EarmarkError(f"Step {number} ({step.name}) of {task.name}: {error}") from error
    return subsets


def _apply(task: EmbeddingSpec, step: Step, splits: Splits, drop: Callable[[int], None]) -> Splits:
    settings = step.settings
    if isinstance(settings, Pairs):
        return {
            split: pair_up(settings, data, drop, exact=task.as_published) for split, data in splits.items()
        }
    assert isinstance(settings, TableStep)
    if settings.split is not None and settings.split not in splits:
        if isinstance(settings, Rename) and settings.if_present:
            return splits
        raise EarmarkError(
            f"There is no split {settings.split!r} among those that the task uses: {some(splits)}."
            f"{suggest(settings.split, splits)}"
        )
    if isinstance(settings, Rename) and settings.column is None:
        others = {split: data for split, data in splits.items() if split != settings.split}
        if isinstance(replaced := others.get(settings.to), Table):
            drop(len(replaced))
        return others | {settings.to: splits[str(settings.split)]}
    if step.subsample and task.conventions == "mteb":
        splits = rows.number_labels(step.subsample.label, splits)

    def change(table: Table) -> Table:
        if step.resample:
            return columns.resample(step.resample, table, shared=task.shares_resampled_clips)
        changed = _TABLE_STEPS[step.name](settings, table)
        if step.split_text and step.split_text.into == "rows":
            drop(table[step.split_text.column].count(None))
        else:
            drop(len(table) - len(changed))
        return changed

    return {
        split: _change(data, settings.table, change) if settings.split in (None, split) else data
        for split, data in splits.items()
    }


def _change(
    data: Table | Collection, side: str | None, change: Callable[[Table], Table]
) -> Table | Collection:
    if isinstance(data, Table):
        if side is not None:
            raise EarmarkError("There is only one table at this point. Remove `table:`.")
        return change(data)
    if side is None:
        raise EarmarkError("There are two tables at this point. Add `table: queries` or `table: corpus`.")
    if side == "corpus":
        return replace(data, corpus=change(data.corpus))
    queries = change(data.queries)
    gone = set(data.queries.columns.get("id", ())) - set(queries.columns.get("id", ()))
    judgements = {query: grades for query, grades in data.judgements.items() if query not in gone}
    return replace(data, queries=queries, judgements=judgements)


def _partition(step: Partition, subsets: Subsets) -> Subsets:
    if list(subsets) != [DEFAULT]:
        raise EarmarkError("The task has subsets already.")
    parts: Subsets = {}
    for split, table in subsets[DEFAULT].items():
        if isinstance(table, Collection):
            raise EarmarkError("Only a single table can be partitioned. Put this step before `pairs`.")
        for name, part in table.grouped(unified([*map(as_text, table[step.column])])).items():
            parts.setdefault(name, {})[split] = part
    if "" in parts:
        raise EarmarkError(
            f"Some rows have no {step.column!r}. Fill them in, or `filter` them with `not_empty`."
        )
    return parts
