"""What a protocol is given and what it returns.

A protocol sees inputs only as row numbers. It is planned first, which names the rows that it needs,
and then scores their vectors.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from earmark.arrays import Rows, Values, Vectors
from earmark.specs.model import Similarity

SEED = 42

Role = Literal["train", "test", "query", "document"]
Settings = TypeVar("Settings", covariant=True)


@dataclass(frozen=True)
class Rules(Generic[Settings]):
    """How a problem is to be scored."""

    settings: Settings
    """The task's `protocol:`."""
    metric: str
    like_mteb: bool
    similarity: Similarity


@dataclass(frozen=True)
class Scores:
    metric: str
    metrics: dict[str, float]
    """The main metric and the secondary ones. Undefined ones are left out."""
    rows: Rows
    """The row of each scored unit: a clip, a query, or a pair's first clip."""
    groups: Sequence[str]
    """The class of each unit, or "" where there is none."""
    values: Values
    """One number for each unit. Their mean is the main score, and their spread gives its interval.

    The mean can differ by mteb's rounding, and by its equal weighting of unequal folds.
    """
    predictions: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Columns with a value for each unit: `label`, `predicted`, and any others."""
    repeats: tuple[float, ...] = ()
    """The main score of each random draw, when all draws score the same units."""
    folds: tuple[float, ...] = ()
    """The mean of `values` in each fold, if cross-validated. With `within`, that is not its own score."""
    fold_names: tuple[str, ...] = ()
    """The name of each of `folds`."""
    blocks: Sequence[tuple[Hashable, ...]] = ()
    """For each unit, the one or two sources, such as speakers, whose luck it shares with other units.

    By default, that is its value in the `group` column, or else the recording that it is a stretch of.
    """
    within: Callable[[Rows], Values | None] | None = None
    """For a metric that is not a plain mean over units: the `values` of the units at these positions if
    only they were scored, or None where the metric is undefined. Slices are scored with it."""
    curve: Mapping[str, "Scores"] = field(default_factory=dict)
    """The scores for each number of training examples, when the task lists several."""
    lowest: float = 0.0
    """The least that the main metric can be, such as -1 for a correlation."""

    @property
    def score(self) -> float:
        return self.metrics[self.metric]


@dataclass(frozen=True)
class Plan:
    needs: Mapping[Role, Rows]
    score: Callable[[Mapping[Role, Vectors]], Scores]
    """Takes one vector for each of `needs`, in the same order."""
