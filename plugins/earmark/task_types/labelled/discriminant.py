"""`probe: linear` for one class a clip: a linear discriminant with a shrunk covariance."""

from collections.abc import Callable

import numpy as np

from earmark.arrays import Rows, Values

CAUTION = 2
"""Multiplies Ledoit and Wolf's shrinkage, which is too little for a covariance that is to be inverted."""
LEAST_SHRINKAGE = 1e-3
ROUNDING = 1e-20
"""A variance below this is only rounding, since the vectors' own is 1."""


def one_of(train: Values, classes: Rows) -> Callable[[Values], Values]:
    """Fits a Gaussian to each class, with one covariance for all. This has a closed form."""
    members = np.split(np.argsort(classes, kind="stable"), np.bincount(classes).cumsum()[:-1])
    means = np.array([train[own].mean(axis=0) for own in members])
    for own, mean in zip(members, means, strict=True):
        train[own] -= mean
    weights = _divided(means.T, train, len(train) - len(means))
    offsets = (means.T * weights).sum(axis=0) / 2
    return lambda test: test @ weights - offsets


def _divided(targets: Values, residuals: Values, freedom: int) -> Values:
    """Solves with the covariance of `residuals`, shrunk towards a sphere as by Ledoit and Wolf (2004)."""
    count, width = residuals.shape
    # The smaller of the two products, which have the same eigenvalues.
    product = (residuals.T @ residuals if width <= count else residuals @ residuals.T) / count
    level, squares = np.trace(product) / width, np.square(product).sum()
    if level < ROUNDING:  # As with one clip a class. The nearest mean then wins.
        return targets
    noise = CAUTION * (np.square(np.einsum("ij,ij->i", residuals, residuals)).mean() - squares) / freedom
    shape = squares - width * level**2
    shrinkage = max(noise / shape, LEAST_SHRINKAGE) if shape > max(noise, 0) else 1
    sphere = shrinkage * level
    system = (1 - shrinkage) * product + sphere * np.eye(len(product))
    if width <= count:
        return np.linalg.solve(system, targets)
    inside = residuals.T @ np.linalg.solve(system, residuals @ targets)  # Woodbury's identity.
    return np.asarray((targets - (1 - shrinkage) / count * inside) / sphere)
