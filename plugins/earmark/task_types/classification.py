"""Classification: a probe that learns from a few clips of each class."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain
from typing import cast

import numpy as np

from earmark.arrays import Rows, Vectors
from earmark.errors import EarmarkError, some
from earmark.garbage import seldom_collected
from earmark.task_types.embedding import class_metrics
from earmark.task_types.embedding.class_metrics import Choices, Measured
from earmark.task_types.embedding.protocol import SEED, Plan, Role, Rules, Scores
from earmark.task_types.labelled import fewshot
from earmark.task_types.labelled.classes import Classes, commonest, scored_and_training
from earmark.task_types.labelled.fewshot import Fit, Trial, Trials
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import Split, make_splits
from earmark.task_types.labelled.task import ProbeSettings, ProbeTask

BLOCK = 512
"""Clips judged at once. Each has a score for every class."""


class Classification(ProbeTask):
    HEADING = "Clf"
    METRICS = class_metrics.NAMES

    def plan(self, problem: Labelled, rules: Rules[ProbeSettings]) -> Plan:
        return _plan(problem, rules)


def _plan(problem: Labelled, rules: Rules[ProbeSettings]) -> Plan:
    classes = Classes.of(problem, scored_and_training(problem))
    classes.require_two(problem.test, "scored")
    truth, labels = classes.of_row[problem.test], classes.named(problem.test)
    splits = make_splits(problem, labels, rules)
    if not rules.like_mteb:
        _refuse_unseen_classes(classes, truth, splits)
    trials = draw_trials(problem, splits, classes, rules)
    for fit in fewshot.fits(trials):
        classes.require_two(fit.train, "training")
        _refuse_large(fit, len(classes.names), rules)
    needs = fewshot.needs(trials, problem.test)

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        sides = fewshot.sides(needs, vectors)
        votes: list[tuple[Rows, Rows]] = []

        def run(trial: Trial) -> Measured:
            scored, order = fewshot.positions(trial)
            if rules.like_mteb:
                choices = _mteb_choices(*sides(trial[0]), classes.of_row[trial[0].train])
            else:
                blocks = (_judged(*sides(fit), classes.of_row[fit.train], rules) for fit in trial)
                choices = Choices.of(chain.from_iterable(blocks)).take(order)
            votes.append((scored, choices.first()))
            measured = choices.measure(truth[scored], rules.metric)
            if rules.like_mteb:
                measured.metrics.update(_hard_ap(truth[scored], choices.first()))
            return measured

        measured = {count: [*map(run, each)] for count, each in trials.items()}
        majority = commonest(*np.concatenate(votes, axis=1))
        columns = {"label": labels, "predicted": [classes.names[found] for found in majority.tolist()]}
        units = np.arange(len(truth))
        return fewshot.scores(trials, measured, splits, rules, units, problem.test, labels, columns)

    return Plan(needs, score)


def draw_trials(
    problem: Labelled, splits: list[Split], classes: Classes, rules: Rules[ProbeSettings]
) -> Trials:
    """mteb applies one permutation again for each fit. Its folds get one fit each and the first's length."""
    if not rules.like_mteb:
        return fewshot.draw_trials(problem, splits, rules.settings, partial(_draw, classes))
    count = cast(int, rules.settings.examples_per_class)
    shuffle = np.random.RandomState(SEED).permutation(len(splits[0].train))
    order = np.arange(len(shuffle))
    trials: list[Trial] = []
    for split in splits if len(splits) > 1 else splits * rules.settings.repeats:
        order = order[shuffle]
        trials.append([Fit(_draw(classes, split.train[order], count), split.test)])
    return {count: trials}


def _draw(classes: Classes, rows: Rows, count: int) -> Rows:
    """The first `count` of `rows` in each class, in their order."""
    found = classes.of_row[rows]
    by_class = np.argsort(found, kind="stable")
    place = np.arange(len(rows)) - np.searchsorted(found[by_class], found[by_class])
    return rows[np.sort(by_class[place < count])]


def _judged(train: Vectors, test: Vectors, classes: Rows, rules: Rules[ProbeSettings]) -> Iterator[Vectors]:
    """Yields the scores of one block of test clips after another."""
    from earmark.task_types.labelled import probes

    with probes.CORES.one_thread():
        judge = probes.one_of(train, classes, rules.settings.probe or "linear")
        for start in range(0, len(test), BLOCK):
            yield judge(test[start : start + BLOCK])


def _mteb_choices(train: Vectors, test: Vectors, classes: Rows) -> Choices:
    """A tie goes to the first class, and classes that were not drawn are never chosen."""
    with seldom_collected():
        from earmark.task_types.labelled import mteb_probe

    known, numbers = np.unique(classes, return_inverse=True)
    with mteb_probe.CORES.one_thread():
        return Choices(mteb_probe.logits(train, numbers, test).argmax(axis=1), np.ones_like(known), known)


def _hard_ap(truth: Rows, predicted: Rows) -> dict[str, float]:
    """mteb's `ap` for two classes, which ranks clips by their predicted class alone."""
    present = np.unique(truth)
    if len(present) != 2:
        return {}
    positive, chosen = truth == present[1], predicted == present[1]
    found = (chosen & positive).sum()
    recall = found / positive.sum()
    ap = float(recall * found / max(chosen.sum(), 1) + (1 - recall) * positive.mean())
    return {"ap": ap, "ap_weighted": ap}


def _refuse_large(fit: Fit, classes: int, rules: Rules[ProbeSettings]) -> None:
    if rules.like_mteb:
        fix = "The default conventions have no such limit."
        fewshot.refuse_large(max(len(fit.train), len(fit.test)), classes, "mteb's probe", fix)
    elif rules.settings.probe == "mlp":
        fix = "Lower `examples_per_class`, or use `probe: linear`."
        fewshot.refuse_large(len(fit.train), classes, "`probe: mlp`", fix)


def _refuse_unseen_classes(classes: Classes, truth: Rows, splits: list[Split]) -> None:
    unseen = [np.setdiff1d(truth[split.test], classes.of_row[split.train]) for split in splits]
    if names := [classes.names[found] for found in np.unique(np.concatenate(unseen))]:
        raise EarmarkError(
            f"These classes would be scored with no clip to learn from: {some(names)}. Give each class "
            "clips in the training split, or in two folds or groups, or remove it."
        )
