"""Turns labelled tables into the problem that classification, multilabel and clustering score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from earmark.arrays import Rows
from earmark.audio.clips import Input
from earmark.data import cells, checks, roles
from earmark.data.checks import Findings
from earmark.data.tables import Label, Table, concatenate
from earmark.task_types.embedding.digests import aspect
from earmark.task_types.embedding.parts import Row, RowInput
from earmark.task_types.embedding.task import EmbeddingTask


@dataclass(frozen=True)
class Labelled:
    """The sequences are indexed by row."""

    labels: Sequence[Label] | Sequence[tuple[Label, ...]]
    """Classes are numbered in the sorted order of these."""
    test: Rows = field(metadata=aspect("splits"))
    train: Rows | None = field(default=None, metadata=aspect("splits"))
    """Without training rows, a probe is cross-validated on `test`."""
    folds: Sequence[Label] | None = field(default=None, metadata=aspect("splits"))
    groups: Sequence[Label] | None = field(default=None, metadata=aspect("splits"))
    class_names: Mapping[Label, str] = field(default_factory=dict, compare=False)
    """How to show labels that are numbers."""

    def class_sizes(self, rows: Rows) -> Counter[Label]:
        return Counter(name for row in rows.tolist() for name in self.classes(row))

    def classes(self, row: int) -> list[Label]:
        labels = self.labels[row]
        return [self.class_names.get(it, it) for it in (labels if isinstance(labels, tuple) else (labels,))]


def labelled(
    task: EmbeddingTask, test: Table, train: Table | None, findings: Findings
) -> tuple[list[Input], Labelled]:
    """The training rows come first."""
    tables = [test] if train is None or train is test else [train, test]
    table = concatenate(tables) if len(tables) > 1 else test
    rows = np.arange(len(table))
    with findings.stage():
        with findings.gathering():
            audio = task.clips(table)
        with findings.gathering():
            found = task.labels(table, findings)
        with findings.gathering():
            groups = _values(task, table, "group", findings)
        with findings.gathering():
            folds = _values(task, table, "fold", findings) if task.PROBED and train is None else None
    if task.cross_validates:  # The task's own number comes before a column that is merely there.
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
        class_names=task.class_names(table),
    )
    origins = (Row(each, at) for each in tables for at in range(len(each)))
    return [RowInput(clip.name, clip, row=row) for clip, row in zip(audio, origins, strict=True)], problem


def _values(task: EmbeddingTask, table: Table, role: str, findings: Findings) -> list[Label] | None:
    column = roles.optional(task.columns, table, role)
    if column is None:
        return None
    written = cells.unified([value.casefold() for value in cells.filled(table, column)])
    checks.numerals(f"{role}s", written, findings)
    meaning = cells.typed(written)
    return [meaning[value] for value in written]
