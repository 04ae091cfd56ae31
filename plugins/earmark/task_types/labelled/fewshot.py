"""What classification and multilabel share: many small fits, averaged into one score."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from earmark.arrays import Rows, Values, Vectors
from earmark.errors import EarmarkError
from earmark.task_types.embedding.class_metrics import Measured
from earmark.task_types.embedding.protocol import Role, Rules, Scores
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import Split
from earmark.task_types.labelled.task import Count, ProbeSettings

MAX_CELLS = 100_000_000
"""The most clips times classes, wherever they are held or fitted as one table."""


@dataclass(frozen=True)
class Fit:
    train: Rows
    """The drawn rows, in the order in which the probe takes them."""
    test: Rows
    """Positions among the scored rows."""


Trial = Sequence[Fit]
"""Fits whose predictions are measured together."""
Trials = Mapping[Count, Sequence[Trial]]
"""The trials for each number of examples."""


def draw_trials(
    problem: Labelled, splits: Sequence[Split], settings: ProbeSettings, draw: Callable[[Rows, int], Rows]
) -> Trials:
    """Each repeat scores every clip once, with a fresh draw in each fold. `draw` takes rows and a count."""

    def trial(count: int, repeat: int) -> Trial:
        return [
            Fit(draw(problem.shuffled(split.train, number), count), split.test)
            for number, split in enumerate(splits, repeat * len(splits))
        ]

    whole = [[Fit(split.train, split.test) for split in splits]]
    return {
        count: whole if count == "all" else [trial(count, repeat) for repeat in range(settings.repeats)]
        for count in settings.counts
    }


def fits(trials: Trials) -> Iterator[Fit]:
    return (fit for of_count in trials.values() for trial in of_count for fit in trial)


def needs(trials: Trials, test: Rows) -> dict[Role, Rows]:
    return {"train": np.unique(np.concatenate([fit.train for fit in fits(trials)])), "test": test}


def refuse_large(clips: int, classes: int, what: str, fix: str) -> None:
    if clips * classes > MAX_CELLS:
        raise EarmarkError(
            f"{clips:,} clips times {classes:,} classes is over the limit of {MAX_CELLS:,} for {what}. {fix}"
        )


def sides(
    rows: Mapping[Role, Rows], vectors: Mapping[Role, Vectors]
) -> Callable[[Fit], tuple[Vectors, Vectors]]:
    """Looks up the training and the test vectors of a fit."""

    def look_up(fit: Fit) -> tuple[Vectors, Vectors]:
        test = vectors["test"]
        train = vectors["train"][np.searchsorted(rows["train"], fit.train)]
        return train, test if len(fit.test) == len(test) else test[fit.test]

    return look_up


def positions(trial: Trial) -> tuple[Rows, Rows]:
    """The scored positions of a trial in ascending order, and the place of each among its predictions."""
    return np.unique(np.concatenate([fit.test for fit in trial]), return_index=True)


def scores(
    trials: Trials,
    measured: Mapping[Count, Sequence[Measured]],
    splits: Sequence[Split],
    rules: Rules[Any],
    units: Rows,
    rows: Rows,
    groups: Sequence[str],
    predictions: Mapping[str, Sequence[Any]],
) -> Scores:
    """Averages over the trials, and then over the counts. `units` are the positions that have a value."""
    means = {
        count: _average([positions(trial)[0] for trial in trials[count]], measured[count]) for count in trials
    }
    mean = _average([np.arange(len(each.values)) for each in means.values()], [*means.values()])
    folds = {split.name: np.intersect1d(split.test, units) for split in splits if len(splits) > 1}
    folds = {name: own for name, own in folds.items() if len(own)}
    draws = np.broadcast_arrays(*([it.metrics[rules.metric] for it in each] for each in measured.values()))
    curve = {
        str(count): scores({count: own}, {count: measured[count]}, splits, rules, units, rows, groups, {})
        for count, own in trials.items()
        if len(trials) > 1
    }
    return Scores(
        rules.metric,
        mean.metrics,
        rows,
        groups,
        mean.values[units],
        predictions,
        # mteb's trials are the folds themselves.
        repeats=() if rules.like_mteb and folds else tuple(np.mean(draws, axis=0).tolist()),
        folds=tuple(float(mean.values[own].mean()) for own in folds.values()),
        fold_names=tuple(folds),
        within=mean.within,
        curve=curve,
    )


def _average(scored: Sequence[Rows], measured: Sequence[Measured]) -> Measured:
    """Each metric over the trials that have it, and each unit's value over the trials that scored it."""
    names = dict.fromkeys(name for each in measured for name in each.metrics)
    metrics = {name: fmean(each.metrics[name] for each in measured if name in each.metrics) for name in names}

    def within(at: Rows) -> Values | None:
        met, found = [], []
        for own, each in zip(scored, measured, strict=True):
            places = np.searchsorted(own, at).clip(max=len(own) - 1)
            if len(shared := np.flatnonzero(own[places] == at)):
                if each.within is None or (values := each.within(places[shared])) is None:
                    return None
                met.append(shared)
                found.append(values)
        return _by_unit(met, found)

    values = _by_unit(scored, [each.values for each in measured])
    return Measured(metrics, values, within if measured[0].within else None)


def _by_unit(scored: Sequence[Rows], values: Sequence[Values]) -> Values:
    units = np.concatenate(scored)
    return np.bincount(units, weights=np.concatenate(values)) / np.bincount(units)
