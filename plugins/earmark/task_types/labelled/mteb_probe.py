"""mteb's probe: L2 logistic regression with C = 1, fitted by at most 100 steps of L-BFGS.

It is scikit-learn's `LogisticRegression()`, rounding for rounding: many fits stop short of the optimum,
so mteb's scores depend on the very path. The estimator's checks cost more than a few-shot fit does, and
a multilabel task makes hundreds, so the objective goes to SciPy's solver directly.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from earmark.arrays import Rows, Vectors
from earmark.task_types.embedding.cores import Cores

CORES = Cores()
"""Fits run in turn: the solver holds Python's lock, so threads gain nothing."""
SOLVER = {"maxiter": 100, "maxls": 50, "gtol": 1e-4, "ftol": 64 * np.finfo(float).eps}
Objective = Callable[[Vectors], tuple[float, Vectors]]


def logits(train: Vectors, classes: Rows, test: Vectors) -> Vectors:
    """A column for each class. They are numbered from 0, and all occur."""
    count = classes.max() + 1
    if count == 2:
        evidence = log_odds(train, classes[:, None] == 1, test)
        return np.column_stack([np.zeros_like(evidence), evidence])
    learnt = _solve(_multinomial(train, classes), count * (train.shape[1] + 1)).reshape(count, -1, order="F")
    return np.asarray(test @ learnt[:, :-1].T + learnt[:, -1])


def log_odds(train: Vectors, present: NDArray[np.bool_], test: Vectors) -> Vectors:
    """A yes-or-no fit for each column."""
    learnt = [_solve(_binomial(train, column), train.shape[1] + 1) for column in present.T]
    # One product a column rounds as scikit-learn does, and slices of rows stay in the cache meanwhile.
    evidence = np.empty((len(test), len(learnt)), dtype=np.float32)
    for row in range(0, len(test), 256):
        rows = slice(row, row + 256)
        for column, weights in enumerate(learnt):
            evidence[rows, column] = test[rows] @ weights[:-1] + weights[-1]
    return evidence


def probabilities(log_odds: Vectors) -> Vectors:
    return np.asarray(expit(log_odds))


def _solve(objective: Objective, size: int) -> Vectors:
    start = np.zeros(size, dtype=np.float32)
    return np.asarray(minimize(objective, start, method="L-BFGS-B", jac=True, options=SOLVER).x, np.float32)


def _binomial(vectors: Vectors, present: NDArray[np.bool_]) -> Objective:
    size = len(vectors)
    against = np.where(present, -1.0, 1.0)

    def objective(parameters: Vectors) -> tuple[float, Vectors]:
        parameters = parameters.astype(np.float32, copy=False)
        weights = parameters[:-1]
        margins = against * (vectors @ weights + parameters[-1])
        losses = np.logaddexp(0, margins).astype(np.float32)
        errors = (against * expit(margins)).astype(np.float32) / size
        gradient = (1 / size) * parameters
        gradient[:-1] += vectors.T @ errors
        gradient[-1] = errors.sum()
        return _penalised(losses, weights), gradient

    return objective


def _multinomial(vectors: Vectors, classes: Rows) -> Objective:
    size, width = vectors.shape
    right = np.arange(size), classes

    def objective(parameters: Vectors) -> tuple[float, Vectors]:
        table = parameters.astype(np.float32, copy=False).reshape((-1, width + 1), order="F")
        weights = table[:, :-1]
        logits = vectors @ weights.T + table[:, -1]
        top = logits.max(axis=1, keepdims=True)
        errors = np.exp(logits.astype(np.float64) - top).astype(np.float32)
        totals = errors.sum(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
        losses = (np.log(totals, dtype=np.float64) + top).astype(np.float32)[:, 0] - logits[right]
        errors /= totals
        errors[right] -= 1
        errors /= size
        gradient = (1 / size) * table
        gradient[:, :-1] += errors.T @ vectors
        gradient[:, -1] = errors.sum(axis=0)
        return _penalised(losses, weights.ravel(order="K")), gradient.ravel(order="F")

    return objective


def _penalised(losses: Vectors, weights: Vectors) -> float:
    return float(losses.sum() / len(losses)) + float(0.5 * (1 / len(losses)) * (weights @ weights))
