"""Classification: a linear probe that learns from a few clips of each class."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Rows, Values, Vectors
from earmark.errors import EarmarkError, some
from earmark.garbage import seldom_collected
from earmark.task_types.embedding import class_metrics
from earmark.task_types.embedding.class_metrics import Measured
from earmark.task_types.embedding.protocol import SEED, Plan, Role, Rules, Scores
from earmark.task_types.labelled import fewshot
from earmark.task_types.labelled.classes import Classes, scored_and_training
from earmark.task_types.labelled.fewshot import Fit, Trial
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import Split, make_splits
from earmark.task_types.labelled.task import ProbeSettings, ProbeTask


class Classification(ProbeTask):
    HEADING = "Clf"
    METRICS = class_metrics.NAMES

    def plan(self, problem: Labelled, rules: Rules[ProbeSettings]) -> Plan:
        return _plan(problem, rules)


def _plan(problem: Labelled, rules: Rules[ProbeSettings]) -> Plan:
    classes = Classes.of(problem, scored_and_training(problem))
    classes.require_two(problem.test, "scored")
    truth = classes.of_row[problem.test]
    splits = make_splits(problem, truth, rules)
    if not rules.like_mteb:
        _refuse_unseen_classes(classes, truth, splits)
    trials = (_mteb_trials if rules.like_mteb else _trials)(splits, classes, rules)
    for trial in trials:
        for fit in trial:
            classes.require_two(fit.train, "training")
    needs = fewshot.needs(trials, problem.test)

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        with seldom_collected():
            from earmark.task_types.labelled.logistic import CORES, Probe

        sides = fewshot.sides(needs, vectors)
        votes = np.zeros((len(truth), len(classes.names)), np.float32)

        def predict(fit: Fit) -> Values:
            known, numbers = np.unique(classes.of_row[fit.train], return_inverse=True)
            logits = Probe(*sides(fit), neutral=not rules.like_mteb).logits(numbers)
            predicted = np.zeros((len(fit.test), len(classes.names)))
            predicted[:, known] = (
                class_metrics.one_hot(logits.argmax(axis=1), len(known))
                if rules.like_mteb
                else class_metrics.best(logits)
            )
            return predicted

        def run(trial: Trial) -> Measured:
            actual = class_metrics.one_hot(truth[fewshot.positions(trial)], len(classes.names))
            predicted = np.concatenate([predict(fit) for fit in trial])
            votes[fewshot.positions(trial)] += predicted
            measured = class_metrics.measure(actual, predicted, rules.metric)
            if rules.like_mteb:
                measured.metrics.update(_hard_ap(actual, predicted))
            return measured

        with CORES.one_thread():
            measured = [run(trial) for trial in trials]
        mean = fewshot.average(trials, measured)
        folds = fewshot.fold_means([mean.values[split.test] for split in splits])
        # mteb's trials are the folds themselves.
        repeats = () if rules.like_mteb and folds else tuple(each.metrics[rules.metric] for each in measured)
        groups = classes.named(problem.test)
        majority = [classes.names[found] for found in votes.argmax(axis=1).tolist()]
        columns = {"label": groups, "predicted": majority}
        return Scores(rules.metric, mean.metrics, problem.test, groups, mean.values, columns, repeats, folds)

    return Plan(needs, score)


def _trials(splits: list[Split], classes: Classes, rules: Rules[ProbeSettings]) -> list[Trial]:
    """Each repeat scores every clip once, with a fresh draw in each fold."""
    rng = np.random.default_rng(SEED)
    return [
        [Fit(_draw(rng.permutation(split.train), classes, rules), split.test) for split in splits]
        for _ in range(rules.settings.repeats)
    ]


def _mteb_trials(splits: list[Split], classes: Classes, rules: Rules[ProbeSettings]) -> list[Trial]:
    """One permutation, applied again for each fit. Folds get one fit each and the first fold's length."""
    shuffle = np.random.RandomState(SEED).permutation(len(splits[0].train))
    order = np.arange(len(shuffle))
    trials: list[Trial] = []
    for split in splits if len(splits) > 1 else splits * rules.settings.repeats:
        order = order[shuffle]
        trials.append([Fit(_draw(split.train[order], classes, rules), split.test)])
    return trials


def _draw(rows: Rows, classes: Classes, rules: Rules[ProbeSettings]) -> Rows:
    """The first few of `rows` in each class, in their order."""
    found = classes.of_row[rows]
    by_class = np.argsort(found, kind="stable")
    place = np.arange(len(rows)) - np.searchsorted(found[by_class], found[by_class])
    return rows[np.sort(by_class[place < rules.settings.examples_per_class])]


def _hard_ap(truth: NDArray[np.bool_], predicted: Values) -> dict[str, float]:
    """mteb's `ap` for two classes, which ranks clips by their predicted class alone."""
    present = np.flatnonzero(truth.any(axis=0))
    if len(present) != 2:
        return {}
    positive, chosen = truth[:, present[1]], predicted[:, present[1]]
    found = chosen @ positive
    recall = found / positive.sum()
    ap = float(recall * found / max(chosen.sum(), 1) + (1 - recall) * positive.mean())
    return {"ap": ap, "ap_weighted": ap}


def _refuse_unseen_classes(classes: Classes, truth: Rows, splits: list[Split]) -> None:
    unseen = [np.setdiff1d(truth[split.test], classes.of_row[split.train]) for split in splits]
    if names := [classes.names[found] for found in np.unique(np.concatenate(unseen))]:
        raise EarmarkError(
            f"These classes would be scored with no clip to learn from: {some(names)}. Give each class "
            "clips in the training split, or in two folds or groups, or remove it."
        )
