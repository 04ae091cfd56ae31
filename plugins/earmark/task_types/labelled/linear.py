"""`probe: linear`, the default: a shrunk linear discriminant, or logistic regression for separate labels."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Rows, Values
from earmark.garbage import seldom_collected

CAUTION = 2
"""Multiplies Ledoit and Wolf's shrinkage, which is too little for a covariance that is to be inverted."""
LEAST_SHRINKAGE = 1e-3
ROUNDING = 1e-20
"""A variance below this is only rounding, since the vectors' own is 1."""
LABEL_SHRINKAGE, LABEL_C = 0.7, 50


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


def yes_or_no(train: Values, present: NDArray[np.bool_]) -> Callable[[Values], Values]:
    """Fits L2 logistic regression on partly whitened vectors, for all labels at once and to its optimum.

    A discriminant ranks labels worse, since the clips without a label are far from one Gaussian.
    """
    with seldom_collected():
        from scipy.optimize import minimize
        from scipy.special import expit

    basis = _whitening(train)
    features = np.column_stack([train @ basis, np.ones(len(train))])
    share = present.mean(axis=0)
    prior = np.log(share / (1 - share))
    penalty = np.r_[np.full(basis.shape[1], 1 / LABEL_C), 0][:, None]
    # Steps are taken in units of the rough curvature, which rare labels and weak directions have little of.
    squares = np.einsum("ij,ij->j", features, features)
    step = (np.outer(squares, share * (1 - share)) + penalty) ** -0.5

    def objective(flat: Values) -> tuple[float, Values]:
        weights = flat.reshape(step.shape) * step
        logits = features @ weights + prior
        loss = np.logaddexp(0, np.where(present, -logits, logits)).sum() + (penalty * weights**2).sum() / 2
        return loss, ((features.T @ (expit(logits) - present) + penalty * weights) * step).ravel()

    options = {"maxiter": 2000, "gtol": 1e-5, "ftol": 0}
    found = minimize(objective, np.zeros(step.size), method="L-BFGS-B", jac=True, options=options).x
    learnt = found.reshape(step.shape) * step
    weights = basis @ learnt[:-1]
    return lambda test: test @ weights + learnt[-1]


def _whitening(train: Values) -> Values:
    """Maps vectors to their principal axes, evened out by a shrunk covariance, at a mean square length of 1."""
    if len(train) < train.shape[1]:
        _, lengths, axes = np.linalg.svd(train, full_matrices=False)
        variances, axes = lengths**2 / len(train), axes.T
    else:
        variances, axes = np.linalg.eigh(train.T @ train / len(train))
    shrunk = (1 - LABEL_SHRINKAGE) * variances + LABEL_SHRINKAGE
    return np.asarray(axes / np.sqrt(shrunk * (variances / shrunk).sum()))
