"""The keys and checks of the types that fit a probe."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

from pydantic import Field, PositiveInt, model_validator

from earmark.audio.clips import Input
from earmark.data import checks
from earmark.data.checks import Findings
from earmark.data.tables import Label, Table
from earmark.specs.faults import fault
from earmark.specs.task import Columns, Settings
from earmark.task_types.embedding.task import EmbeddingTask
from earmark.task_types.labelled.problem import Labelled, labelled

USUAL_FOLDS = 5
DIVIDE_RECORDINGS = (
    "divide them yourself with a `fold` or `split` column. Otherwise each recording stays in one fold."
)


class ProbeColumns(Columns):
    fold: str | None = None


class FoldSettings(Settings):
    folds: int | None = Field(None, ge=2)
    """Cross-validate the scored split. Without a training split, 5 folds are the default."""


class ProbeSettings(FoldSettings):
    examples_per_class: PositiveInt = 8
    """How many training clips of each class a probe is given."""
    repeats: int = Field(10, ge=1, le=1000)
    """How many draws of training clips are averaged."""


class FoldedTask(EmbeddingTask):
    """A type that learns from a training split, or else from the other folds."""

    PROBED = True

    columns: ProbeColumns = ProbeColumns()
    protocol: FoldSettings = FoldSettings()

    @property
    def cross_validates(self) -> bool:
        return self.protocol.folds is not None

    @property
    def has_fold_column(self) -> bool:
        return self.columns.fold is not None

    @model_validator(mode="after")
    def _one_source_of_folds(self) -> Self:
        if self.data.path and self.columns.fold and self.protocol.folds and self.conventions != "mteb":
            raise fault("the column under `columns.fold` already sets the folds.", "protocol", "folds")
        return self

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Labelled]:
        inputs, problem = labelled(self, table, train, findings)
        if not self.as_published:
            _check_leaks(problem, inputs, findings)
        return inputs, problem


class ProbeTask(FoldedTask):
    """A type whose probe learns from some clips of each class."""

    protocol: ProbeSettings = ProbeSettings()

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Labelled]:
        inputs, problem = super().problem(table, train, findings)
        _check_classes(problem, self.protocol, findings)
        return inputs, problem


def _check_classes(problem: Labelled, settings: ProbeSettings, findings: Findings) -> None:
    scored = problem.class_sizes(problem.test)
    if problem.train is not None:
        trained, wanted = problem.class_sizes(problem.train), settings.examples_per_class
        sizes = Counter({label: trained[label] for label in scored | trained})
        checks.class_sizes(sizes, 2, "training clips", findings)
        few = (f"{label!r} has {number}" for label, number in trained.items() if number < wanted)
        findings.note(f"Some classes have fewer than {wanted} training clips", few)
    elif sides := problem.folds or problem.groups:
        met = dict.fromkeys((name, side) for row, side in enumerate(sides) for name in problem.classes(row))
        spread = Counter(name for name, _ in met)
        checks.class_sizes(spread, 2, "folds" if problem.folds else "groups", findings)
    else:
        checks.class_sizes(scored, settings.folds or USUAL_FOLDS, "clips", findings)


def _check_leaks(problem: Labelled, inputs: list[Input], findings: Findings) -> None:
    audio = [source.audio for source in inputs if source.audio]
    sides: Sequence[Label]
    if problem.train is not None:
        sides, where = [row < len(problem.train) for row in range(len(audio))], "in both train and test"
    elif problem.folds:
        sides, where = problem.folds, "in more than one fold"
    else:
        sides, where = problem.groups or range(len(audio)), "there twice, and could fall in different folds"
    checks.leaks(audio, sides, where, findings)
