"""Reads a task's tables, and chooses the subsets and splits to score. No model is needed for any of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from earmark.audio.clips import Clip
from earmark.data import cells, checks, derived, roles, segments, steps
from earmark.data.checks import Findings
from earmark.data.tables import Collection, Splits, Subsets, Table, all_tables, concatenate
from earmark.errors import EarmarkError, some, suggest
from earmark.specs.task import EmbeddingSpec


@contextmanager
def naming_unreadable_files() -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise EarmarkError(f"Cannot read {error.filename}: {error.strerror}.") from error


def read(task: EmbeddingSpec, only: Sequence[str], findings: Findings) -> tuple[Subsets, tuple[str, ...]]:
    """Returns the subsets to score, and their names if they are not all of the task's."""
    if task.subsets:
        _refuse_unknown("subset", only, [*task.subsets])
    if task.data.hub:
        from earmark.data.hub import reader as hub  # Imports `datasets`.

        subsets = {
            subset: {
                split: derived.columns(task.columns, data, findings) if isinstance(data, Table) else data
                for split, data in splits.items()
            }
            for subset, splits in hub.read(task, only).items()
        }
    else:
        from earmark.data.local import reader as local

        subsets = local.read(task, findings)
    if task.data.channel or task.as_published:
        for clip in _clips(subsets):
            clip.channel, clip.strict = task.data.channel, not task.as_published
    subsets = segments.cut(task, subsets, findings, lambda data: steps.apply(task, data, findings))
    subsets = _by_subset_column(task, subsets, findings)
    every = [*task.subsets] or [*subsets]
    _refuse_unknown("subset", only or every, [*subsets])
    chosen = [subset for subset in every if not only or subset in only]
    for subset in subsets.keys() - every:
        findings.drop("Rows left out for not being in `subsets`", sum(map(_size, subsets[subset].values())))
    return {subset: subsets[subset] for subset in chosen}, () if chosen == every else tuple(chosen)


def _clips(subsets: Subsets) -> Iterator[Clip]:
    for table in all_tables(subsets):
        for column in table.columns.values():
            values = (it for cell in column for it in (cell if isinstance(cell, list) else (cell,)))
            present = (value for value in values if value is not None)
            yield from takewhile(lambda value: isinstance(value, Clip), present)


def _size(data: Table | Collection) -> int:
    return len(data.queries if isinstance(data, Collection) else data)


def _refuse_unknown(kind: str, wanted: Sequence[str], known: Sequence[str]) -> None:
    for name in wanted:
        if name not in known:
            raise EarmarkError(
                f"There is no {kind} {name!r}.{suggest(name, known)} The {kind}s are: {some(known, 20)}."
            )


def _by_subset_column(task: EmbeddingSpec, subsets: Subsets, findings: Findings) -> Subsets:
    if not task.columns.subset:
        return subsets
    splits, *others = subsets.values()
    tables = {split: table for split, table in splits.items() if isinstance(table, Table)}
    if others or not tables:
        raise EarmarkError("columns.subset: it divides one table. Use a `partition` step instead.")
    names = {
        split: cells.filled(table, roles.required(task.columns, table, "subset"))
        for split, table in tables.items()
    }
    spelled = cells.unified_forms(set().union(*names.values()))
    checks.numerals("subsets", spelled.values(), findings)
    divided = {
        split: table.grouped(spelled[name] for name in names[split]) for split, table in tables.items()
    }
    # A subset with no rows in a split still has that split, or it would be scored on another.
    return {
        subset: {split: divided[split].get(subset) or table.take([]) for split, table in tables.items()}
        for subset in sorted(set().union(*divided.values()))
    }


def scored_splits(
    task: EmbeddingSpec, subset: str, splits: Splits, findings: Findings
) -> Iterator[tuple[str, Table | Collection, Table | None]]:
    """Yields the name of each split to score, its data, and the table to learn from if there is one."""

    def spelled(name: str) -> str:
        return name if name in splits or task.data.hub else roles.split_name(name)

    train_split = spelled(task.train_split)
    if "train_split" in task.model_fields_set and not task.cross_validates:
        _refuse_unknown("split", [train_split], [*splits])
    if task.splits:
        _refuse_unknown("split", [*map(spelled, task.splits)], [*splits])
        scored = {split: splits[split] for split in map(spelled, task.splits)}
    else:
        scored = _usual_split(task, splits, train_split)
    if _learns_from_development(task, splits, scored):
        train_split = "validation"
        findings.notes.append("There is no train split, so the probe learns from the development split.")
    if scored.keys() <= splits.keys():  # Otherwise all the splits were joined.
        for split in sorted(splits.keys() - scored.keys() - ({train_split} if task.learns else set())):
            findings.drop(f"Rows left out for being in the split {split!r}", _size(splits[split]))
    for split, data in scored.items():
        if not _size(data):
            findings.errors.append(f"No rows are left in the split {split!r} of the subset {subset!r}.")
            continue
        train = splits.get(train_split) if task.learns else None
        # mteb scores a few Hub tasks on their own training rows. Anywhere else, they are cross-validated.
        if train is data and not task.as_published:
            train = None
        yield split, data, train if isinstance(train, Table) else None


def _learns_from_development(task: EmbeddingSpec, splits: Splits, scored: Splits) -> bool:
    """Whether the data is only a development and an evaluation set, and the task does not say otherwise."""
    test = scored.get("test")
    return (
        splits.keys() == {"validation", "test"}
        and scored.keys() == {"test"}
        and isinstance(test, Table)
        and task.learns
        and "train_split" not in task.model_fields_set
        and not (task.data.hub or task.conventions == "mteb" or roles.optional(task.columns, test, "fold"))
    )


def _usual_split(task: EmbeddingSpec, splits: Splits, train_split: str) -> Splits:
    if len(splits) == 1:
        return splits
    if odd := some(repr(name) for name in splits if name not in roles.SPLITS and name != train_split):
        raise EarmarkError(
            f"Some splits are not train, validation or test: {odd}. Correct them, or name those to score "
            "under `splits:`."
        )
    for name in ("test", "validation") if task.PROBED else ("test",):
        if name in splits:
            return {name: splits[name]}
    tables = [table for table in splits.values() if isinstance(table, Table)]
    if len(tables) < len(splits):
        raise EarmarkError(f"Name the splits to score under `splits:`. They are: {some(splits)}.")
    return {"all": concatenate(tables)}
