"""The linear probe: L2 logistic regression with C = 1, fitted by at most 100 steps of L-BFGS.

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


class Probe:
    """Learns from `train` and judges `test`.

    A neutral probe reports only what the vectors add to the classes' frequencies in the draw. It centres
    the vectors and starts from those frequencies, neither of which moves the optimum, so that vectors
    without information leave every class exactly tied.
    """

    def __init__(self, train: Vectors, test: Vectors, *, neutral: bool) -> None:
        if neutral:
            centre = train.mean(axis=0, dtype=np.float64).astype(np.float32)
            train, test = train - centre, test - centre
        self._train, self._test, self._neutral = train, test, neutral

    def logits(self, classes: Rows) -> Vectors:
        """A column for each class. They are numbered from 0, and all occur."""
        counts = np.bincount(classes)
        if len(counts) == 2:
            evidence, _ = self.log_odds(classes[:, None] == 1)
            return np.column_stack([np.zeros_like(evidence), evidence])
        start = np.zeros((len(counts), self._train.shape[1] + 1), dtype=np.float32, order="F")
        if self._neutral:
            start[:, -1] = np.log(counts / counts.max())
        learnt = self._learn(_multinomial(self._train, classes), start)
        return self._test @ learnt[:, :-1].T + learnt[:, -1]

    def log_odds(self, present: NDArray[np.bool_]) -> tuple[Vectors, Vectors]:
        """A yes-or-no fit for each column, in two terms: what was learnt, and where it started."""
        start = np.zeros((present.shape[1], self._train.shape[1] + 1), dtype=np.float32)
        if self._neutral:
            start[:, -1] = np.log(present.sum(axis=0) / (~present).sum(axis=0))
        learnt = [
            self._learn(_binomial(self._train, column), first)
            for column, first in zip(present.T, start, strict=True)
        ]
        # One product a column rounds as scikit-learn does, and slices of rows stay in the cache meanwhile.
        evidence = np.empty((len(self._test), len(learnt)), dtype=np.float32)
        for row in range(0, len(self._test), 256):
            rows = slice(row, row + 256)
            for column, weights in enumerate(learnt):
                evidence[rows, column] = self._test[rows] @ weights[:-1] + weights[-1]
        return evidence, start[:, -1]

    def _learn(self, objective: Objective, start: Vectors) -> Vectors:
        """What a fit adds to `start`, whose last axis holds the weights and then the intercept."""
        flat = start.ravel(order="F")
        learnt = _solve(objective, flat).reshape(start.shape, order="F") - start
        if self._neutral and not learnt.any():
            # The solver takes no step if the vectors differ very little, which would score as chance.
            # The penalty then outweighs the data, and one Newton step on it is the optimum.
            gradient = objective(flat)[1].reshape(start.shape, order="F")
            learnt[..., :-1] = -len(self._train) * gradient[..., :-1]
        return learnt


def probabilities(log_odds: Vectors) -> Vectors:
    return np.asarray(expit(log_odds))


def _solve(objective: Objective, start: Vectors) -> Vectors:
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
