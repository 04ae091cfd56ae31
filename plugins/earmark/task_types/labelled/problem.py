"""Tables as the problems of classification, multilabel, clustering and pairs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from earmark.audio.clips import Clip, Input
from earmark.data import cells, checks, roles
from earmark.data.checks import Findings
from earmark.data.lists import lists
from earmark.data.tables import Label, Table, concatenate
from earmark.errors import EarmarkError
from earmark.specs.task import EmbeddingSpec
from earmark.task_types.embedding.protocol import Labelled, Paired
from earmark.task_types.labelled.splits import USUAL_FOLDS


def clips(task: EmbeddingSpec, table: Table, role: str = "audio") -> list[Clip]:
    column = roles.required(task.columns, table, role)
    cells.refuse_gaps(
        table, column, (row for row, cell in enumerate(table[column]) if not isinstance(cell, Clip))
    )
    return table[column]


def labels(task: EmbeddingSpec, table: Table, findings: Findings) -> tuple[list[Any], dict[Label, str]]:
    """A label for each row, or a tuple of them for multilabel, and the names of those that are numbers."""
    column = roles.required(task.columns, table, "label")
    values = table[column]
    if task.as_published:
        cells.refuse_gaps(table, column, (row for row, cell in enumerate(values) if cell is None))
        found = list(map(tuple, values)) if task.type == "multilabel" else values
    elif task.type == "multilabel":
        found = _label_sets(task, table, column, findings)
    else:
        written = cells.unified(cells.single(table, column))
        checks.spellings((label for label in written if label.strip()), findings)
        cells.refuse_gaps(table, column, (row for row, label in enumerate(written) if not label.strip()))
        meaning = cells.typed(map(str.strip, written))
        found = [meaning[label.strip()] for label in written]
        if column in table.class_names:  # `datasets` marks an unlabelled row with -1.
            cells.refuse_gaps(table, column, (row for row, label in enumerate(found) if label == -1))
    return found, dict(enumerate(table.class_names.get(column, ())))


def _label_sets(task: EmbeddingSpec, table: Table, column: str, findings: Findings) -> list[Any]:
    listed = lists(table, column, task.separator)
    rows = [[*filter(None, (cells.text(label).strip() for label in row or ()))] for row in listed]
    spelled = cells.unified_forms(label for row in rows for label in row)
    meaning = cells.typed(spelled.values())
    checks.spellings(meaning, findings)
    cells.refuse_gaps(table, column, (row for row, cell in enumerate(listed) if cell is None))
    if set(meaning) == {"0", "1"} and min(map(len, rows)) > 2:
        raise EarmarkError(f"{column!r} holds a 0 or a 1 for every class. List each row's classes instead.")
    return [tuple(dict.fromkeys(meaning[spelled[label]] for label in row)) for row in rows]


def labelled(
    task: EmbeddingSpec, test: Table, train: Table | None, findings: Findings
) -> tuple[list[Input], Labelled]:
    table = test if train is None or train is test else concatenate([train, test])
    rows = np.arange(len(table))
    probed = task.type != "clustering"
    with findings.stage():
        with findings.gathering():
            audio = clips(task, table)
        with findings.gathering():
            found, class_names = labels(task, table, findings)
        with findings.gathering():
            groups = _values(task, table, "group", findings)
        with findings.gathering():
            folds = _values(task, table, "fold", findings) if probed and train is None else None
    if folds and task.protocol.folds:  # The task's own number comes before a column that is merely there.
        folds = None
    if task.conventions == "mteb":
        given = [role for role, values in (("fold", folds), ("group", groups)) if values]
        findings.note("mteb's conventions ignore these columns", given)
        folds = groups = None
    problem = Labelled(
        labels=found,
        test=rows[len(table) - len(test) :],
        train=None if train is None else rows[: len(train)],
        folds=folds,
        groups=groups,
        class_names=class_names,
    )
    _check_classes(task, problem, findings)
    if probed and not task.as_published:
        _check_leaks(problem, audio, findings)
    return [Input(clip.name, clip) for clip in audio], problem


def _values(task: EmbeddingSpec, table: Table, role: str, findings: Findings) -> list[Label] | None:
    column = roles.optional(task.columns, table, role)
    if column is None:
        return None
    written = cells.unified([value.casefold() for value in cells.filled(table, column)])
    checks.numerals(f"{role}s", written, findings)
    meaning = cells.typed(written)
    return [meaning[value] for value in written]


def _check_classes(task: EmbeddingSpec, problem: Labelled, findings: Findings) -> None:
    names = problem.class_names
    classes = [row if isinstance(row, tuple) else (row,) for row in problem.labels]

    def count(rows: Sequence[int]) -> Counter[Label]:
        return Counter(names.get(label, label) for row in rows for label in classes[row])

    scored = count(problem.test.tolist())
    if task.type == "clustering":
        checks.class_sizes(scored, 2, "clips", findings)
    elif problem.train is not None:
        trained = count(problem.train.tolist())
        checks.class_sizes(
            Counter({label: trained[label] for label in scored | trained}), 2, "training clips", findings
        )
        wanted = task.protocol.examples_per_class
        few = (f"{label!r} has {number}" for label, number in trained.items() if number < wanted)
        findings.note(f"Some classes have fewer than {wanted} training clips", few)
    elif sides := problem.folds or problem.groups:
        met = dict.fromkeys((label, side) for row, side in zip(classes, sides, strict=True) for label in row)
        spread = Counter(names.get(label, label) for label, _ in met)
        checks.class_sizes(spread, 2, "folds" if problem.folds else "groups", findings)
    else:
        checks.class_sizes(scored, task.protocol.folds or USUAL_FOLDS, "clips", findings)


def _check_leaks(problem: Labelled, audio: list[Clip], findings: Findings) -> None:
    sides: Sequence[Label]
    if problem.train is not None:
        sides, where = [row < len(problem.train) for row in range(len(audio))], "in both train and test"
    elif problem.folds:
        sides, where = problem.folds, "in more than one fold"
    else:
        sides, where = problem.groups or range(len(audio)), "there twice, and could fall in different folds"
    checks.leaks(audio, sides, where, findings)


def paired(task: EmbeddingSpec, table: Table, findings: Findings) -> tuple[list[Input], Paired]:
    with findings.stage():
        with findings.gathering():
            first = clips(task, table)
        with findings.gathering():
            second = clips(task, table, "audio2")
        with findings.gathering():
            same = cells.truths(table, roles.required(task.columns, table, "label"))
    rows = {clip: row for row, clip in enumerate(dict.fromkeys(first + second))}
    problem = Paired(
        first=np.array([rows[clip] for clip in first], np.intp),
        second=np.array([rows[clip] for clip in second], np.intp),
        same=np.array(same),
    )
    return [Input(clip.name, clip) for clip in rows], problem
