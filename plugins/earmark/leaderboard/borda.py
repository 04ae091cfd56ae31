"""The Borda count, by the rule of mteb's leaderboard.

Every pytest run ends with it, so it does without SciPy's `rankdata`, which is slow to import.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Generic, TypeVar

M = TypeVar("M", bound=Hashable)

DECIMALS = 12
"""Scores that differ only in the order in which they were summed are a tie."""


@dataclass(frozen=True)
class Standing(Generic[M]):
    """A model's row. A mean is None when the model lacks any task that it covers."""

    model: M
    rank: int | None
    """None for a model with no score at all."""
    points: float
    scored: int
    mean: float | None
    type_means: dict[str, float | None]

    @property
    def mean_of_types(self) -> float | None:
        return _mean(self.type_means.values())


def task_points(scores: Mapping[M, float], entrants: int) -> dict[M, float]:
    """Each model's points for one task: `entrants` minus its place. Equal scores average their places."""
    keys = {model: -round(score, DECIMALS) for model, score in scores.items()}
    order = sorted(keys.values())
    return {
        model: entrants - (bisect_left(order, key) + 1 + bisect_right(order, key)) / 2
        for model, key in keys.items()
    }


def places(totals: Iterable[float]) -> list[int]:
    """The rank of each total. Equal totals share the best place: 7, 7, 9."""
    keys = [-total for total in totals]
    order = sorted(keys)
    return [bisect_left(order, key) + 1 for key in keys]


def rank(
    scores: Mapping[str, Mapping[M, float]], types: Mapping[str, str], models: Iterable[M] = ()
) -> list[Standing[M]]:
    """Rank on the tasks in `types`, from scores by task and model. A missing task earns nothing.

    `models` with no score come last, and change nobody's points.
    """
    columns = {task: scores.get(task, {}) for task in types}
    totals = {model: 0.0 for column in columns.values() for model in column}
    for column in columns.values():
        for model, points in task_points(column, len(totals)).items():
            totals[model] += points
    ranks = dict(zip(totals, places(totals.values()), strict=True))

    def standing(model: M) -> Standing[M]:
        own = {task: column.get(model) for task, column in columns.items()}
        return Standing(
            model,
            rank=ranks.get(model),
            points=totals.get(model, 0.0),
            scored=sum(score is not None for score in own.values()),
            mean=_mean(own.values()),
            type_means={
                name: _mean(own[task] for task in types if types[task] == name)
                for name in dict.fromkeys(types.values())
            },
        )

    standings = map(standing, {*totals, *models})
    return sorted(standings, key=lambda row: (row.rank is None, row.rank, str(row.model)))


def _mean(scores: Iterable[float | None]) -> float | None:
    wanted = list(scores)
    known = [score for score in wanted if score is not None]
    return fmean(known) if known and len(known) == len(wanted) else None
