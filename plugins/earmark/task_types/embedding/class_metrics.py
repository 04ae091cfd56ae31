"""Metrics of predicted classes, from counts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Rows, Values, Vectors

ClassMatrix = NDArray[np.bool_] | Values
"""A table with a row for each clip and a column for each class."""
NAMES = ("accuracy", "f1", "precision", "recall")


@dataclass(frozen=True)
class Measured:
    metrics: dict[str, float]
    values: Values
    """Each unit's share in the main metric."""
    within: Callable[[Rows], Values | None] | None = None
    """As in `Scores`."""


@dataclass(frozen=True)
class Choices:
    """The class that each clip gets, or the classes that tie for it and share it evenly.

    Each distinct choice is stored once, so memory does not grow with clips times classes.
    """

    of_clip: Rows
    """The number of each clip's choice."""
    sizes: Rows
    """How many classes each choice has."""
    members: Rows
    """The classes of one choice after another."""

    @classmethod
    def of(cls, blocks: Iterable[Vectors | ClassMatrix]) -> Self:
        """Chooses the classes with the highest score, in blocks of clips that have a column a class."""
        numbers: dict[bytes, int] = {}
        of_clip = []
        for scores in blocks:
            chosen = scores.argmax(axis=1)
            top = scores == np.take_along_axis(scores, chosen[:, None], axis=1)
            for row in np.flatnonzero(np.count_nonzero(top, axis=1) > 1):
                tie = np.flatnonzero(top[row]).tobytes()
                chosen[row] = scores.shape[1] + numbers.setdefault(tie, len(numbers))
            of_clip.append(chosen)
        single, ties = np.arange(top.shape[1]), [np.frombuffer(tie, np.intp) for tie in numbers]
        sizes = np.array([1] * len(single) + [*map(len, ties)])
        return cls(np.concatenate(of_clip), sizes, np.concatenate([single, *ties]))

    def take(self, clips: Rows) -> Self:
        return replace(self, of_clip=self.of_clip[clips])

    def first(self) -> Rows:
        """Each clip's class, or the first of those that tie."""
        return np.asarray(self.members[(self.sizes.cumsum() - self.sizes)[self.of_clip]])

    def measure(self, truth: Rows, metric: str) -> Measured:
        """Accuracy, and F1, precision and recall over the classes that are true or chosen of some clip."""
        count = max(self.members.max(), truth.max()) + 1
        owners = np.repeat(np.arange(len(self.sizes)), self.sizes)
        hits = np.isin(self.of_clip * count + truth, owners * count + self.members) / self.sizes[self.of_clip]
        shares = np.bincount(self.of_clip, minlength=len(self.sizes)) / self.sizes
        right, actual = np.bincount(truth, hits, count), np.bincount(truth, minlength=count)
        chosen = np.bincount(self.members, shares[owners], count)
        seen = actual + chosen > 0
        metrics, values = {"accuracy": float(right.sum() / len(truth))}, hits
        # Each is a class's hits over a mix of how often it is true and how often it is chosen.
        for name, mix in {"f1": 0.5, "precision": 0.0, "recall": 1.0}.items():
            totals = mix * actual + (1 - mix) * chosen
            by_class = ratio(right, totals)
            metrics[name] = float(by_class[seen].mean())
            metrics[f"{name}_weighted"] = float(by_class @ actual / len(truth))
            if name == metric:
                cost = ratio(by_class, totals)
                of_choice = (np.bincount(owners, cost[self.members]) / self.sizes)[self.of_clip]
                influence = ratio(hits, totals[truth]) - mix * cost[truth] - (1 - mix) * of_choice
                values = metrics[name] + len(truth) / seen.sum() * influence

        def within(at: Rows) -> Values:
            return self.take(at).measure(truth[at], metric).values

        return Measured(metrics, values, None if metric == "accuracy" else within)


def best(scores: Vectors | NDArray[np.int64]) -> Values:
    """Each row's prediction, shared evenly among the classes that tie for it."""
    top = scores == scores.max(axis=1, keepdims=True)
    return np.asarray(top / top.sum(axis=1, keepdims=True))


def one_hot(classes: Rows, count: int) -> NDArray[np.bool_]:
    return np.asarray(classes[:, None] == np.arange(count))


def measure(truth: NDArray[np.bool_], predicted: ClassMatrix, metric: str) -> Measured:
    """`Choices.measure` for tables that `one_hot` and `best` made."""
    return Choices.of([predicted]).measure(truth.argmax(axis=1), metric)


def ratio(top: Values, bottom: Values) -> Values:
    """With 0 where it is undefined."""
    return np.asarray(top / np.where(bottom > 0, bottom, 1))


def macro_shares(top: ClassMatrix, bottom: ClassMatrix) -> Values:
    """Each row's share in the mean over columns of sum(top) / sum(bottom): that mean plus its influence."""
    rows, columns = top.shape
    totals = bottom.sum(axis=0)
    ratios = ratio(top.sum(axis=0), totals)
    return np.asarray(ratios.mean() + rows / columns * ratio(top - ratios * bottom, totals).sum(axis=1))
