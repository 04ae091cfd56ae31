"""Correlations, each as the coefficient plus every clip's influence on it. With a constant, they are 0."""

import numpy as np

from earmark.arrays import Values


def pearson(first: Values, second: Values) -> Values:
    x, y = _standard(first), _standard(second)
    coefficient = (x * y).mean()
    return np.asarray(coefficient + x * y - coefficient * (x**2 + y**2) / 2)


def spearman(first: Values, second: Values) -> Values:
    """Pearson's for the ranks. A clip also has influence by lifting the rank of each clip above it."""
    ranks = [_sum_below(side, np.ones(len(side))) for side in (first, second)]
    values = pearson(*ranks)
    if not all(map(np.ptp, ranks)):
        return values
    coefficient = values.mean()
    for own, other in (ranks, ranks[::-1]):
        slopes = (_standard(other) - coefficient * _standard(own)) / own.std()
        lift = _sum_below(-own, slopes)
        values += lift - lift.mean()
    return values


def _standard(values: Values) -> Values:
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))


def _sum_below(keys: Values, weights: Values) -> Values:
    """For each key, the sum of the weights of all lower keys, and half of that of the equal ones."""
    _, step = np.unique(keys, return_inverse=True)
    totals = np.bincount(step, weights=weights)
    return np.asarray((totals.cumsum() - totals / 2)[step])
