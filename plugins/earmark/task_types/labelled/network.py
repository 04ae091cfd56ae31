"""`probe: mlp`: scikit-learn's perceptron with one hidden layer, trained for a fixed number of steps."""

import warnings
from collections.abc import Callable
from math import ceil

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from earmark.arrays import Rows, Values
from earmark.task_types.embedding.protocol import SEED

HIDDEN, BATCH = 128, 200
LEAST_STEPS, LEAST_EPOCHS = 100, 30


def one_of(train: Values, classes: Rows) -> Callable[[Values], Values]:
    counts = np.bincount(classes)
    logits = _learn(train, classes)
    if len(counts) == 2:  # Two classes share one output.
        return lambda test: logits(test) * [0, 1] - np.log(counts)
    return lambda test: logits(test) - np.log(counts)


def yes_or_no(train: Values, present: NDArray[np.bool_]) -> Callable[[Values], Values]:
    logits, share = _learn(train, present if present.shape[1] > 1 else present[:, 0]), present.mean(axis=0)
    return lambda test: logits(test) - np.log(share / (1 - share))


def _learn(train: Values, targets: Rows | NDArray[np.bool_]) -> Callable[[Values], Values]:
    epochs = max(ceil(LEAST_STEPS / ceil(len(train) / BATCH)), LEAST_EPOCHS)
    # With a smooth activation and no early stop, a change in the vectors' last bit stays that small.
    model = MLPClassifier(
        [HIDDEN],
        activation="tanh",
        alpha=0.1,
        batch_size=min(BATCH, len(train)),
        learning_rate_init=0.003,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=SEED,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(train, targets)
    if model.n_iter_ < epochs:  # scikit-learn takes Ctrl-C to mean that the fit is good enough.
        raise KeyboardInterrupt
    (first, second), (bias, last_bias) = model.coefs_, model.intercepts_
    # Its own probabilities round to 1, and would tie.
    return lambda test: np.tanh(test @ first + bias) @ second + last_bias
