"""The default probe: a linear discriminant whose covariance is shrunk as by Ledoit and Wolf (2004)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Values

LEAST_SHRINKAGE = 1e-3


def yes_or_no(train: Values, present: NDArray[np.bool_]) -> Callable[[Values], Values]:
    share = present.mean(axis=0)
    gaps = train.T @ present / len(train) / (share * (1 - share))
    weights = _solve(train, gaps)
    distances = (gaps * weights).sum(axis=0)
    within = 1 - share * (1 - share) * distances
    return lambda test: (test @ weights - (0.5 - share) * distances) / within


def _solve(rows: Values, targets: Values) -> Values:
    count, width = rows.shape
    gram = (rows.T @ rows if width <= count else rows @ rows.T) / count
    level, squares = np.trace(gram) / width, np.square(gram).sum()
    noise = (np.square(np.square(rows).sum(axis=1)).mean() - squares) / count
    shrinkage = np.clip(noise / max(squares - width * level**2, 1e-300), LEAST_SHRINKAGE, 1)
    system = (1 - shrinkage) * gram + shrinkage * level * np.eye(len(gram))
    if width <= count:
        return np.linalg.solve(system, targets)
    return (targets - (1 - shrinkage) / count * rows.T @ np.linalg.solve(system, rows @ targets)) / (
        shrinkage * level
    )
