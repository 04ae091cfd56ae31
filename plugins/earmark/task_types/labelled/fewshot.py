"""What classification and multilabel share: many small fits, averaged into one score."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from earmark.arrays import Rows, Values, Vectors
from earmark.task_types.embedding.class_metrics import Measured
from earmark.task_types.embedding.protocol import Role


@dataclass(frozen=True)
class Fit:
    train: Rows
    """The drawn rows, in the order in which the probe takes them."""
    test: Rows
    """Positions among the scored rows."""


Trial = Sequence[Fit]
"""Fits whose predictions are measured together."""


def needs(trials: Sequence[Trial], test: Rows) -> dict[Role, Rows]:
    return {
        "train": np.unique(np.concatenate([fit.train for trial in trials for fit in trial])),
        "test": test,
    }


def sides(
    rows: Mapping[Role, Rows], vectors: Mapping[Role, Vectors]
) -> Callable[[Fit], tuple[Vectors, Vectors]]:
    """Looks up the training and the test vectors of a fit."""

    def look_up(fit: Fit) -> tuple[Vectors, Vectors]:
        test = vectors["test"]
        train = vectors["train"][np.searchsorted(rows["train"], fit.train)]
        return train, test if len(fit.test) == len(test) else test[fit.test]

    return look_up


def positions(trial: Trial) -> Rows:
    """The scored positions of a trial, in the order of its fits' predictions."""
    return np.concatenate([fit.test for fit in trial])


def average(trials: Sequence[Trial], measured: Sequence[Measured]) -> Measured:
    """Each metric over the trials that have it, and each unit's value over the trials that scored it."""
    names = dict.fromkeys(name for each in measured for name in each.metrics)
    metrics = {name: fmean(each.metrics[name] for each in measured if name in each.metrics) for name in names}
    units = np.concatenate([positions(trial) for trial in trials])
    totals = np.bincount(units, weights=np.concatenate([each.values for each in measured]))
    return Measured(metrics, totals / np.bincount(units))


def fold_means(folds: Sequence[Values]) -> tuple[float, ...]:
    """Nothing for a held-out split, which is the only fold."""
    return tuple(float(values.mean()) for values in folds if len(values)) if len(folds) > 1 else ()
