"""`probe: knn`: the nearest training clips by cosine vote, and the nearer count for more."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from earmark.arrays import Rows, Values
from earmark.task_types.embedding.similarity import directions

NEIGHBOURS = 10
TEMPERATURE = 0.07
DOUBT = 0.01
"""Keeps the log-odds finite when all neighbours agree."""
BLOCK_CELLS = 2**23


def one_of(train: Values, classes: Rows) -> Callable[[Values], Values]:
    votes = _votes(train, csr_array((np.ones(len(classes)), (np.arange(len(classes)), classes))))
    return lambda test: votes(test) / np.bincount(classes)


def yes_or_no(train: Values, present: NDArray[np.bool_]) -> Callable[[Values], Values]:
    votes, share = _votes(train, csr_array(present)), present.mean(axis=0)

    def evidence(test: Values) -> Values:
        yes = votes(test)
        return np.asarray(np.log((yes / share + DOUBT) / ((1 - yes) / (1 - share) + DOUBT)))

    return evidence


def _votes(train: Values, labels: csr_array) -> Callable[[Values], Values]:
    """Each label's share in the votes for a test vector. All that tie with the last neighbour vote too."""
    train, last = directions(train), -min(NEIGHBOURS, len(train))
    step = max(BLOCK_CELLS // len(train), 1)

    def of_block(test: Values) -> Values:
        # Rounding makes equal vectors tie, wherever they lie in the product.
        cosines = (directions(test) @ train.T).astype(np.float32)
        near = np.nonzero(cosines >= np.partition(cosines, last, axis=1)[:, last, None])
        weights = np.exp(cosines[near].astype(np.float64) / TEMPERATURE)
        weights /= np.bincount(near[0], weights)[near[0]]
        return np.asarray((csr_array((weights, near), cosines.shape) @ labels).toarray())

    return lambda test: np.concatenate([of_block(test[at : at + step]) for at in range(0, len(test), step)])
