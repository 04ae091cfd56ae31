"""Probes whose scores do not depend on the scale or the offset of the vectors."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Values, Vectors
from earmark.task_types.embedding.cores import Cores
from earmark.task_types.labelled import discriminant

CORES = Cores()
"""Fit and predict under `CORES.one_thread()`, so that no score depends on the number of cores."""
Flags = NDArray[np.bool_]


def yes_or_no(train: Vectors, present: Flags, probe: str = "linear") -> Callable[[Vectors], Vectors]:
    """Learns each column of `present`, which must have both values. Returns a function of test vectors.

    That gives what each vector adds to the log-odds of each label: 0 if the vectors tell nothing. A label
    is predicted where this plus its `prior` is above 0.
    """
    centre = train.mean(axis=0, dtype=np.float64)
    scale = np.sqrt(np.square(train - centre).mean())
    if not scale:
        return lambda test: np.zeros((len(test), present.shape[1]), np.float32)
    judge = discriminant.yes_or_no((train - centre) / scale, present)
    return lambda test: judge((test - centre) / scale).astype(np.float32)


def prior(present: Flags) -> Values:
    """The log-odds of each label among the training clips."""
    return np.asarray(np.log(present.sum(axis=0) / (~present).sum(axis=0)))
