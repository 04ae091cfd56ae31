"""From a task's YAML to its checked problems. No model is needed for any of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from earmark.audio.clips import Clip, Input
from earmark.data import cells, checks, roles, steps
from earmark.data.checks import Findings
from earmark.data.local import reader as local
from earmark.data.tables import Collection, Splits, Subsets, Table, concatenate
from earmark.errors import EarmarkError, some, suggest
from earmark.specs.task import EmbeddingSpec
from earmark.task_types.embedding.protocol import Part, Problem
from earmark.task_types.labelled.problem import labelled, paired
from earmark.task_types.search.problem import search


@dataclass(frozen=True)
class TaskData:
    parts: list[Part]
    only: tuple[str, ...]
    """The subsets that are here, or nothing when all of the task's are."""
    notes: list[str]
    """Findings that do not stop the task, and counts of what was left out."""
    hours: float | None


def load(task: EmbeddingSpec, only: Sequence[str] = ()) -> TaskData:
    findings = Findings(strict=task.conventions == "sound")
    with findings.gathering():
        try:
            data = _load(task, only, findings)
        except PermissionError as error:
            raise EarmarkError(f"Cannot read {error.filename}: {error.strerror}.") from error
    findings.refuse()
    return data


def _load(task: EmbeddingSpec, only: Sequence[str], findings: Findings) -> TaskData:
    if task.subsets:
        _refuse_unknown("subset", only, [*task.subsets])
    if task.data.hub:
        from earmark.data.hub import reader as hub  # Imports `datasets`.

        subsets = hub.read(task, only)
    else:
        subsets = local.read(task, findings)
    if task.data.channel or task.as_published:
        for clip in _clips(subsets):
            clip.channel, clip.strict = task.data.channel, not task.as_published
    subsets = _by_subset_column(task, steps.apply(task, subsets, findings), findings)
    every = [*task.subsets] or [*subsets]
    _refuse_unknown("subset", only or every, [*subsets])
    chosen = [subset for subset in every if not only or subset in only]
    for subset in subsets.keys() - every:
        findings.drop("Rows left out for not being in `subsets`", sum(map(_size, subsets[subset].values())))
    parts = [part for subset in chosen for part in _parts(task, subset, subsets[subset], findings)]
    whole = chosen == every
    return TaskData(
        parts=parts,
        only=() if whole else tuple(chosen),
        notes=findings.summary(),
        hours=task.size.hours if whole else None,
    )


def _clips(subsets: Subsets) -> Iterator[Clip]:
    for splits in subsets.values():
        for data in splits.values():
            for table in (data,) if isinstance(data, Table) else (data.queries, data.corpus):
                for column in table.columns.values():
                    values = (it for cell in column for it in (cell if isinstance(cell, list) else (cell,)))
                    yield from (value for value in values if isinstance(value, Clip))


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


def _parts(task: EmbeddingSpec, subset: str, splits: Splits, findings: Findings) -> Iterator[Part]:
    def spelled(name: str) -> str:
        return name if name in splits or task.data.hub else roles.split_name(name)

    train_split = spelled(task.train_split)
    if "train_split" in task.model_fields_set and not task.protocol.folds:
        _refuse_unknown("split", [train_split], [*splits])
    if task.splits:
        _refuse_unknown("split", [*map(spelled, task.splits)], [*splits])
        scored = {split: splits[split] for split in map(spelled, task.splits)}
    else:
        scored = _usual_split(task, splits, train_split)
    learns = task.type in ("classification", "multilabel") and not task.protocol.folds
    if scored.keys() <= splits.keys():  # Otherwise all the splits were joined.
        for split in sorted(splits.keys() - scored.keys() - ({train_split} if learns else set())):
            findings.drop(f"Rows left out for being in the split {split!r}", _size(splits[split]))
    for split, data in scored.items():
        if not _size(data):
            findings.errors.append(f"No rows are left in the split {split!r} of the subset {subset!r}.")
            continue
        train = None if task.protocol.folds else splits.get(train_split)
        # mteb scores a few Hub tasks on their own training rows. Anywhere else, they are cross-validated.
        if train is data and not task.as_published:
            train = None
        if (limit := task.protocol.max_test_rows) and _size(data) > limit:
            findings.notes.append(
                f"`max_test_rows` keeps about {limit:,} of the {_size(data):,} rows to score."
            )
        with findings.gathering():
            yield Part(subset, split, *_problem(task, data, train, findings))


def _usual_split(task: EmbeddingSpec, splits: Splits, train_split: str) -> Splits:
    if len(splits) == 1:
        return splits
    if odd := some(repr(name) for name in splits if name not in roles.SPLITS and name != train_split):
        raise EarmarkError(
            f"Some splits are not train, validation or test: {odd}. Correct them, or name those to score "
            "under `splits:`."
        )
    probed = task.type in ("classification", "multilabel")
    for name in ("test", "validation") if probed else ("test",):
        if name in splits:
            return {name: splits[name]}
    tables = [table for table in splits.values() if isinstance(table, Table)]
    if len(tables) < len(splits):
        raise EarmarkError(f"Name the splits to score under `splits:`. They are: {some(splits)}.")
    return {"all": concatenate(tables)}


def _problem(
    task: EmbeddingSpec, data: Table | Collection, train: Table | Collection | None, findings: Findings
) -> tuple[list[Input], Problem]:
    if task.type in ("retrieval", "reranking", "zeroshot"):
        return search(task, data, findings)
    if isinstance(data, Collection) or isinstance(train, Collection):
        raise EarmarkError(f"A {task.type} task needs one table, and this data has queries and a corpus.")
    if task.type == "pair":
        return paired(task, data, findings)
    return labelled(task, data, None if task.type == "clustering" else train, findings)
