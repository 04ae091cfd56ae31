"""The keys and checks of the types that fit a probe."""

from collections import Counter
from collections.abc import Sequence
from math import inf
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, ValidationError, field_validator, model_validator
from pydantic_core.core_schema import ValidatorFunctionWrapHandler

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

Count = PositiveInt | Literal["all"]


class ProbeColumns(Columns):
    fold: str | None = None


class FoldSettings(Settings):
    folds: int | None = Field(None, ge=2)
    """Cross-validate the scored split. Without a training split, 5 folds are the default."""


class ProbeSettings(FoldSettings):
    probe: Literal["linear", "knn", "mlp"] | None = Field(None, exclude_if=lambda probe: probe is None)
    """What learns from the vectors. By default, `linear`."""
    examples_per_class: Count | Annotated[tuple[Count, ...], Field(min_length=1)] = 8
    """How many training clips of each class a probe is given, or `all`. A list scores their mean."""
    repeats: int = Field(10, ge=1, le=1000)
    """How many draws of training clips are averaged."""

    @property
    def counts(self) -> tuple[Count, ...]:
        given = self.examples_per_class
        return given if isinstance(given, tuple) else (given,)

    @field_validator("examples_per_class", mode="wrap")
    @classmethod
    def _in_order(cls, written: Any, read: ValidatorFunctionWrapHandler) -> Any:
        """Gives one form to lists that mean the same, so that their results are comparable."""
        try:
            given = read(written)
        except ValidationError:
            raise ValueError("must be a number from 1 up, `all`, or a list such as [1, 8, all].") from None
        if not isinstance(given, tuple):
            return given
        counts = sorted(set(given), key=lambda count: inf if count == "all" else count)
        return tuple(counts) if len(counts) > 1 else counts[0]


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

    def settings(self) -> dict[str, Any]:
        """Names the default probe here. A default in `protocol` would be read into older results too."""
        return ({} if self.conventions == "mteb" else {"probe": "linear"}) | super().settings()

    @model_validator(mode="after")
    def _known_to_mteb(self) -> Self:
        if self.conventions == "mteb":
            fix = "Change this, or remove `conventions: mteb`."
            if self.protocol.probe:
                raise fault(f"mteb has no choice of probe. {fix}", "protocol", "probe")
            if not isinstance(self.protocol.examples_per_class, int):
                raise fault(f"mteb takes one number here. {fix}", "protocol", "examples_per_class")
        return self

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Labelled]:
        inputs, problem = super().problem(table, train, findings)
        _check_classes(problem, self.protocol, findings)
        return inputs, problem


def _check_classes(problem: Labelled, settings: ProbeSettings, findings: Findings) -> None:
    scored = problem.class_sizes(problem.test)
    if problem.train is not None:
        trained = problem.class_sizes(problem.train)
        wanted = max((count for count in settings.counts if count != "all"), default=1)
        least = 1 if 1 in settings.counts or set(trained.values()) == {1} else 2
        sizes = Counter({label: trained[label] for label in scored | trained})
        checks.class_sizes(sizes, least, "training clips", findings)
        few = (f"{label!r} has {number}" for label, number in trained.items() if number < wanted)
        findings.note(f"Some classes have fewer than {wanted} training clips", few)
    elif sides := problem.folds or problem.groups:
        checks.class_sizes(_spread(problem, sides), 2, "folds" if problem.folds else "groups", findings)
    elif findings.strict and problem.recordings:
        findings.fault(
            "Some classes are in only one recording, where each needs 2",
            (repr(label) for label, count in _spread(problem, problem.recordings).items() if count < 2),
            f"Add recordings, or {DIVIDE_RECORDINGS}",
        )
    else:
        checks.class_sizes(scored, settings.folds or USUAL_FOLDS, "clips", findings)


def _spread(problem: Labelled, sides: Sequence[Label]) -> Counter[Label]:
    """On how many sides, such as folds, each class has clips."""
    met = dict.fromkeys((name, side) for row, side in enumerate(sides) for name in problem.classes(row))
    return Counter(name for name, _ in met)


def _check_leaks(problem: Labelled, inputs: list[Input], findings: Findings) -> None:
    audio = [source.audio for source in inputs if source.audio]
    sides: Sequence[Label]
    if problem.train is not None:
        sides, where = [row < len(problem.train) for row in range(len(audio))], "in both train and test"
    elif problem.folds:
        sides, where = problem.folds, "in more than one fold"
    else:
        sides = problem.groups or problem.recordings or range(len(audio))
        where = "there twice, and could fall in different folds"
    checks.leaks(audio, sides, where, findings)
