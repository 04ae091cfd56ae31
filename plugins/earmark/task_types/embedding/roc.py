"""The ROC curve, and the metrics that are read from it."""

import numpy as np

from earmark.arrays import Flags, Values
from earmark.task_types.embedding.class_metrics import ratio


def has_both(positive: Flags) -> bool:
    return bool(positive.any() and not positive.all())


class Roc:
    """The shares of positive and of negative units that pass each threshold, from the strictest down.

    Tied units pass together, and the curve runs straight between thresholds. A method that returns values
    gives a metric plus each unit's influence on it, so that their mean is the metric.
    """

    def __init__(self, scores: Values, positive: Flags) -> None:
        self._positive = positive
        _, self._step = np.unique(-scores, return_inverse=True)
        self._hits, self._alarms = (
            np.r_[0, np.bincount(self._step, weights=side).cumsum()] / side.sum()
            for side in (positive, ~positive)
        )

    def area(self, limit: float = 1.0) -> Values:
        """The area up to a false-positive rate, scaled as McClish does: chance is 0.5, and perfect is 1."""
        up, across, room = np.diff(self._hits), np.diff(self._alarms), limit - self._alarms[:-1]
        inside = np.where(across > 0, ratio(room, across).clip(0, 1), room > 0)
        to_the_right = inside * (room - inside * across / 2)
        above = inside * (inside @ up - self._hits[:-1] - inside * up / 2)
        values = up @ to_the_right + self._influence(to_the_right, -above)
        chance = limit**2 / 2
        return np.asarray((1 + (values - chance) / (limit - chance)) / 2)

    def equal_error(self) -> Values:
        """The rate at which the share of misses equals that of false alarms."""
        balance = self._balance()
        rate = float(np.interp(1, balance, self._alarms))
        # An error of either kind moves the crossing by as much as the slope there allows. Single steps are
        # level or upright, so the slope is taken over a stretch.
        reach = max(min(rate, 1 - rate), 1e-9)
        before, after = np.interp([1 - reach, 1 + reach], balance, self._alarms)
        of_misses, passed = (after - before) / (2 * reach), self._passed()
        return np.asarray(rate + self._influence(-of_misses * passed, (1 - of_misses) * passed))

    def accepted(self) -> Flags:
        """Which units pass the threshold of the equal error rate."""
        return np.asarray(self._passed()[self._step] > 0.5)

    def least_cost(self, prior: float) -> float:
        """The least detection cost at any threshold, relative to accepting or rejecting everything."""
        costs = prior * (1 - self._hits) + (1 - prior) * self._alarms
        return float(costs.min() / min(prior, 1 - prior))

    def _balance(self) -> Values:
        """Rises from 0 to 2, and is 1 where the two kinds of error are equal."""
        return np.asarray(self._hits + self._alarms)

    def _passed(self) -> Values:
        """How much of each step lies before the point of equal errors."""
        balance = self._balance()
        return np.asarray(((1 - balance[:-1]) / np.diff(balance)).clip(0, 1))

    def _influence(self, of_positives: Values, of_negatives: Values) -> Values:
        """Each unit's influence on a mean over the positives plus one over the negatives, given by step."""
        influence = np.empty(len(self._step))
        for side, by_step in ((self._positive, of_positives), (~self._positive, of_negatives)):
            own = by_step[self._step[side]]
            influence[side] = (own - own.mean()) / side.mean()
        return influence
