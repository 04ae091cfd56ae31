"""Metrics of predicted classes, from counts.

Truth and predicted are tables with a row for each clip and a column for each class.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Rows, Values, Vectors

ClassMatrix = NDArray[np.bool_] | Values
NAMES = ("accuracy", "f1", "precision", "recall")


@dataclass(frozen=True)
class Measured:
    metrics: dict[str, float]
    values: Values
    """Each unit's share in the main metric."""


def best(scores: Vectors | NDArray[np.int64]) -> Values:
    """Each row's prediction, shared evenly among the classes that tie for it."""
    top = scores == scores.max(axis=1, keepdims=True)
    return np.asarray(top / top.sum(axis=1, keepdims=True))


def one_hot(classes: Rows, count: int) -> NDArray[np.bool_]:
    return np.asarray(classes[:, None] == np.arange(count))


def measure(truth: NDArray[np.bool_], predicted: ClassMatrix, metric: str) -> Measured:
    """Accuracy, and F1, precision and recall over the classes that are true or chosen of some clip."""
    hits = truth * predicted
    right, actual, chosen = hits.sum(axis=0), truth.sum(axis=0), predicted.sum(axis=0)
    seen = actual + chosen > 0
    metrics = {"accuracy": float(right.sum() / len(truth))}
    values = hits.sum(axis=1, dtype=np.float64)
    # Each is a class's hits over a mix of how often it is true and how often it is chosen.
    for name, mix in {"f1": 0.5, "precision": 0.0, "recall": 1.0}.items():
        by_class = ratio(right, mix * actual + (1 - mix) * chosen)
        metrics[name] = float(by_class[seen].mean())
        metrics[f"{name}_weighted"] = float(by_class @ actual / len(truth))
        if name == metric:
            values = macro_shares(hits[:, seen], (mix * truth + (1 - mix) * predicted)[:, seen])
    return Measured(metrics, values)


def ratio(top: Values, bottom: Values) -> Values:
    """With 0 where it is undefined."""
    return np.asarray(top / np.where(bottom > 0, bottom, 1))


def macro_shares(top: ClassMatrix, bottom: ClassMatrix) -> Values:
    """Each row's share in the mean over columns of sum(top) / sum(bottom): that mean plus its influence."""
    rows, columns = top.shape
    totals = bottom.sum(axis=0)
    ratios = ratio(top.sum(axis=0), totals)
    return np.asarray(ratios.mean() + rows / columns * ratio(top - ratios * bottom, totals).sum(axis=1))
