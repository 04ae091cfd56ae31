"""Turns labelled tables into the problem that classification, multilabel and clustering score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from earmark.arrays import Rows
from earmark.audio.clips import Clip, Input
from earmark.data import cells, checks, roles
from earmark.data.checks import Findings
from earmark.data.tables import Label, Table, concatenate
from earmark.task_types.embedding.digests import aspect
from earmark.task_types.embedding.parts import Row, RowInput
from earmark.task_types.embedding.task import EmbeddingTask
from earmark.task_types.labelled import content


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
    clips: Sequence[Clip] = field(default=(), compare=False)
    """Their content decides draws and folds. Without them, the rows' numbers do."""

    @cached_property
    def keys(self) -> content.Keys:
        """A random number for each row, which follows from its clip and not from its place."""
        if not self.clips:
            return content.hashed(range(len(self.labels)))
        return content.keys(self.clips, self.labels, set(() if self.train is None else self.train.tolist()))

    @cached_property
    def recordings(self) -> list[str] | None:
        """What identifies the recording of each row, if any row is a stretch of one."""
        if not any(clip.recording for clip in self.clips):
            return None
        return [content.identity(clip.recording or clip, None) for clip in self.clips]

    def shuffled(self, rows: Rows, draw: int = 0) -> Rows:
        """Puts rows in a random order, another for each `draw`. Two clips keep theirs among any others."""
        return rows[np.argsort(content.mixed(self.keys[rows], draw), kind="stable")]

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
        clips=audio,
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
