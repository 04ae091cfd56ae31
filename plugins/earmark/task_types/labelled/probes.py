"""Probes whose scores do not depend on the scale or the offset of the vectors.

A probe reports what the vectors add to the classes' frequencies among the training clips, so vectors that
tell nothing leave all classes exactly tied.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from earmark.arrays import Flags, Rows, Values, Vectors
from earmark.garbage import seldom_collected
from earmark.task_types.embedding.cores import Cores

CORES = Cores()
"""Fit and predict under `CORES.one_thread()`, so that no score depends on the number of cores."""
ONE_OF = {"linear": "discriminant", "knn": "neighbours", "mlp": "network"}
YES_OR_NO = ONE_OF | {"linear": "logistic"}
"""The module of each probe. Its function takes centred vectors, which it may overwrite."""

Judge = Callable[[Vectors], Vectors]
"""Gives test vectors a score for each class or label."""


def one_of(train: Vectors, classes: Rows, probe: str = "linear") -> Judge:
    """Learns one class a clip. The classes are numbered from 0, and all occur."""
    return _fit(_module(ONE_OF[probe]).one_of, train, classes, classes.max() + 1)


def yes_or_no(train: Vectors, present: Flags, probe: str = "linear") -> Judge:
    """Learns each column of `present`, which must have both values.

    A score is what a vector adds to a label's log-odds. The label is predicted where that plus its `prior`
    is above 0.
    """
    return _fit(_module(YES_OR_NO[probe]).yes_or_no, train, present, present.shape[1])


def judged(
    train: Vectors, present: Flags, probe: str, scored: Vectors, fold: Rows
) -> tuple[Vectors, Vectors, Flags]:
    """For the `fold` among the `scored` clips: the scores, the same aligned, and the predicted labels.

    A probe's level of scores depends on how common a label is in the other folds. So that clips of all folds
    can be ranked together, aligned scores have a median of 0 over all scored clips, for each probe and label.
    """
    with CORES.one_thread():
        every = yes_or_no(train, present, probe)(scored)
    own = every[fold]
    aligned = own if len(fold) == len(scored) else own - np.median(every, axis=0).astype(np.float32)
    return own, aligned, own + prior(present) > 0


def prior(present: Flags) -> Values:
    """The log-odds of each label among the training clips."""
    return np.asarray(np.log(present.sum(axis=0) / (~present).sum(axis=0)))


def _module(name: str) -> Any:
    """Imports only the probe in use, since scikit-learn is slow to import."""
    with seldom_collected():
        return import_module(f"{__package__}.{name}")


def _fit(
    learn: Callable[..., Callable[[Values], Values]], train: Vectors, targets: Rows | Flags, outputs: int
) -> Judge:
    """Centres the vectors, and divides all by one number so that their mean square is 1."""
    centre = train.mean(axis=0, dtype=np.float64)
    centred = train - centre
    scale = np.linalg.norm(centred) / np.sqrt(centred.size)
    if not scale:
        return lambda test: np.zeros((len(test), outputs), np.float32)
    centred /= scale
    judge = learn(centred, targets)
    # Rounding to float32 makes ties of scores that differ only in the order of their sums.
    return lambda test: judge((test - centre) / scale).astype(np.float32)
