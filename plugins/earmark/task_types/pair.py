"""Pair classification: whether pairs that belong together are the more similar ones."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Values, Vectors
from earmark.errors import EarmarkError
from earmark.task_types.embedding.protocol import Paired, Plan, Role, Rules, Scores
from earmark.task_types.embedding.similarity import dots, squared_lengths, unit

BLOCK = 128
"""Pairs compared at once: few enough for their vectors to stay in the processor's cache."""


def plan(problem: Paired, rules: Rules) -> Plan:
    same = problem.same
    if same.all() or not same.any():
        raise EarmarkError(
            f"{same.sum()} of the {len(same)} pairs belong together, but a score needs pairs that do and "
            "pairs that do not. Check the label column."
        )
    rows, places = np.unique(np.concatenate([problem.first, problem.second]), return_inverse=True)
    first, second = np.split(places, 2)

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        clips = vectors["test"]
        blocks = [
            _compare(clips[first[start : start + BLOCK]], clips[second[start : start + BLOCK]], rules)
            for start in range(0, len(same), BLOCK)
        ]
        curves = {name: _Curve(np.concatenate([block[name] for block in blocks]), same) for name in blocks[0]}
        metrics: dict[str, float] = {}
        for name, curve in curves.items():
            for measure, value in curve.metrics().items():
                metrics[f"{name}_{measure}"] = value
                metrics[f"max_{measure}"] = max(value, metrics.get(f"max_{measure}", 0.0))
        curves["max"] = max(curves.values(), key=lambda curve: curve.ap)
        values = curves[rules.metric.removesuffix("_ap")].shares()
        return Scores(
            rules.metric, metrics, problem.first, np.where(same, "same", "different").tolist(), values
        )

    return Plan({"test": rows}, score)


def _compare(first: Vectors, second: Vectors, rules: Rules) -> dict[str, Vectors]:
    """Five scores for each pair, higher when its clips are more alike."""
    directions = unit(first), unit(second)
    cosine, dot, difference = dots(*directions), dots(first, second), first - second
    return {
        "similarity": cosine if rules.similarity == "cosine" else dot,
        # mteb's form puts a zero vector at 0.5 from any other.
        "cosine": 1 - squared_lengths(directions[0] - directions[1]) / 2 if rules.like_mteb else cosine,
        "dot": dot,
        "euclidean": -np.sqrt(squared_lengths(difference)),
        "manhattan": -np.abs(difference).sum(axis=1),
    }


class _Curve:
    """What is accepted at each threshold, from the strictest down. Tied pairs pass together."""

    def __init__(self, scores: Vectors, same: NDArray[np.bool_]) -> None:
        self.same = same
        _, self.step, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        self.gained = np.bincount(self.step, weights=same)
        self.accepted, self.right = sizes.cumsum(), self.gained.cumsum()
        self.precision = self.right / self.accepted
        self.ap = float((self.gained * self.precision).sum() / same.sum())

    def metrics(self) -> dict[str, float]:
        positives = self.right[-1]
        recall = self.right / positives
        f1 = 2 * self.precision * recall / np.where(self.right > 0, self.precision + recall, 1)
        best = f1.argmax()
        lead = max((2 * self.right - self.accepted).max(), 0)
        return {
            "ap": self.ap,
            "accuracy": float(1 - (positives - lead) / len(self.same)),
            "f1": float(f1[best]),
            "precision": float(self.precision[best]),
            "recall": float(recall[best]),
        }

    def shares(self) -> Values:
        """The AP plus each pair's influence: as a match itself, and on the precision of those below it."""

        def from_here_down(terms: Values) -> Values:
            return terms[::-1].cumsum()[::-1][self.step]

        weight = self.gained / self.accepted
        as_match = self.precision[self.step] - self.ap + from_here_down(weight)
        influence = self.same * as_match - from_here_down(weight * self.precision)
        return np.asarray(self.ap + influence / self.same.mean())
