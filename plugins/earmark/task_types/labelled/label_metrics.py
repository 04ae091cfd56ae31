"""Metrics of several labels a clip, from tables with a row for each clip and a column for each label."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Flags, Rows, Values, Vectors
from earmark.task_types.embedding.class_metrics import Measured, macro_shares, ratio
from earmark.task_types.embedding.roc import Roc, has_both

NAMES = ("lrap", "accuracy", "f1", "hamming", "map", "auc")
OVER_LABELS = ("f1", "map", "auc")
"""These are means over labels. The others are means over clips."""


class Tagged(NamedTuple):
    truth: Flags
    scores: Vectors
    """These rank one clip's labels."""
    aligned: Vectors
    """These rank one label's clips."""
    predicted: Flags

    def take(self, clips: Rows) -> "Tagged":
        return Tagged._make(table[clips] for table in self)

    def measure(self, metric: str, names: Collection[str], ranked: Flags) -> Measured:
        """Measures the metrics in `names`. Only the `ranked` clips count in `lrap`."""
        shares = {name: values for name in names if (values := self.shares(name)) is not None}
        metrics = {name: float((it[ranked] if name == "lrap" else it).mean()) for name, it in shares.items()}
        within = (lambda at: self.take(at).shares(metric)) if metric in OVER_LABELS else None
        return Measured(metrics, shares[metric], within)

    def shares(self, metric: str) -> Values | None:
        """Each clip's share in a metric, or None if these clips leave it undefined."""
        truth, scores, _, predicted = self
        match metric:
            case "lrap":
                return _ranking_precision(truth, scores)
            case "accuracy":
                return np.asarray((truth == predicted).all(axis=1), dtype=np.float64)
            case "hamming":
                either = (truth | predicted).sum(axis=1)
                return np.where(either > 0, ratio((truth & predicted).sum(axis=1), either), 1.0)
            case "f1":
                seen = (truth | predicted).any(axis=0)
                truth, predicted = truth[:, seen], predicted[:, seen]
                return macro_shares(truth & predicted, 0.5 * truth + 0.5 * predicted) if seen.any() else None
        return self._over_labels(average_precision if metric == "map" else lambda *label: Roc(*label).area())

    def _over_labels(self, of_label: Callable[[Values, Flags], Values]) -> Values | None:
        """Averages over the labels that some of the clips have and some lack."""
        columns = zip(self.aligned.T.copy(), self.truth.T.copy(), strict=True)
        labels = [(scores, truth) for scores, truth in columns if has_both(truth)]
        return np.asarray(sum(of_label(*label) for label in labels)) / len(labels) if labels else None


def listed(flags: Flags, names: Sequence[str]) -> list[list[str]]:
    """The names of each clip's labels."""
    return [[names[column] for column in np.flatnonzero(row).tolist()] for row in flags]


def rarest(truth: Flags, names: Sequence[str]) -> NDArray[np.str_]:
    """The name of each clip's rarest label, or "" if it has none."""
    return np.where(truth.any(axis=1), np.array(names)[np.argmax(truth / truth.sum(axis=0), axis=1)], "")


def average_precision(scores: Values, positive: Flags) -> Values:
    """The AP plus each unit's influence: as a positive itself, and on the precision of those below it."""
    _, step, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    gained, accepted = np.bincount(step, weights=positive), sizes.cumsum()
    precision, weight = gained.cumsum() / accepted, gained / accepted
    whole = gained @ precision / positive.sum()
    as_positive = precision - whole + weight[::-1].cumsum()[::-1]
    as_rival = (weight * precision)[::-1].cumsum()[::-1]
    return np.asarray(whole + (positive * as_positive[step] - as_rival[step]) / positive.mean())


def _ranking_precision(truth: Flags, scores: Vectors) -> Values:
    """For each clip, the mean over its labels of the precision down to that label's score."""
    order = np.argsort(-scores, axis=1)
    scores, truth = np.take_along_axis(scores, order, axis=1), np.take_along_axis(truth, order, axis=1)
    width = truth.shape[1]
    ends_tie = np.column_stack([scores[:, :-1] != scores[:, 1:], np.ones(len(scores), dtype=bool)])
    last_tied = np.minimum.accumulate(np.where(ends_tie, np.arange(width), width)[:, ::-1], axis=1)[:, ::-1]
    precision = np.take_along_axis(truth.cumsum(axis=1), last_tied, axis=1) / (last_tied + 1)
    counts = truth.sum(axis=1)
    return np.where(counts > 0, ratio((precision * truth).sum(axis=1), counts), 1.0)
