"""`probe: linear` for separate labels: L2 logistic regression on partly whitened vectors.

A discriminant ranks labels worse, since the clips without a label are far from one Gaussian.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from earmark.arrays import Values
from earmark.task_types.embedding.cores import Cores

CORES = Cores()
"""SciPy brings a BLAS of its own."""
SHRINKAGE, C = 0.7, 50
SOLVER = {"maxiter": 2000, "gtol": 1e-5, "ftol": 0}


def yes_or_no(train: Values, present: NDArray[np.bool_]) -> Callable[[Values], Values]:
    """Fits all labels at once. Each has one optimum, and the solver runs until it is there."""
    basis = _whitening(train)
    features = np.column_stack([train @ basis, np.ones(len(train))])
    share = present.mean(axis=0)
    prior = np.log(share / (1 - share))
    penalty = np.r_[np.full(basis.shape[1], 1 / C), 0][:, None]
    # Steps are taken in units of the rough curvature, which rare labels and weak directions have little of.
    squares = np.einsum("ij,ij->j", features, features)
    step = (np.outer(squares, share * (1 - share)) + penalty) ** -0.5

    def objective(flat: Values) -> tuple[float, Values]:
        weights = flat.reshape(step.shape) * step
        logits = features @ weights + prior
        loss = np.logaddexp(0, np.where(present, -logits, logits)).sum() + (penalty * weights**2).sum() / 2
        return loss, ((features.T @ (expit(logits) - present) + penalty * weights) * step).ravel()

    with CORES.one_thread():
        found = minimize(objective, np.zeros(step.size), method="L-BFGS-B", jac=True, options=SOLVER).x
    learnt = found.reshape(step.shape) * step
    weights = basis @ learnt[:-1]
    return lambda test: test @ weights + learnt[-1]


def _whitening(train: Values) -> Values:
    """Maps vectors to their principal axes, partly evened out, at a mean square length of 1."""
    if len(train) < train.shape[1]:
        _, lengths, axes = np.linalg.svd(train, full_matrices=False)
        variances, axes = lengths**2 / len(train), axes.T
    else:
        variances, axes = np.linalg.eigh(train.T @ train / len(train))
    shrunk = (1 - SHRINKAGE) * variances + SHRINKAGE
    return np.asarray(axes / np.sqrt(shrunk * (variances / shrunk).sum()))
