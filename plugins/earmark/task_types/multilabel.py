"""Multilabel classification: a yes-or-no probe for each label, from a few clips of each."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
from pydantic import Field, PositiveInt

from earmark.arrays import Flags, Rows, Vectors
from earmark.audio.clips import Input
from earmark.data import cells, checks, roles
from earmark.data.checks import Findings
from earmark.data.lists import lists
from earmark.data.stratify import iterative_subsample
from earmark.data.tables import Label, Table
from earmark.errors import EarmarkError, some
from earmark.task_types.embedding.class_metrics import Measured
from earmark.task_types.embedding.protocol import SEED, Plan, Role, Rules, Scores
from earmark.task_types.labelled import fewshot, label_metrics
from earmark.task_types.labelled.fewshot import Fit, Trial, Trials
from earmark.task_types.labelled.label_metrics import Tagged
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import Split, held_out_training, make_splits
from earmark.task_types.labelled.task import ProbeSettings, ProbeTask

Tags = Sequence[tuple[Label, ...]]
MTEB_METRICS = ("lrap", "accuracy", "f1", "hamming")


class MultilabelSettings(ProbeSettings):
    max_test_rows: PositiveInt | None = None
    """Cut the scored split to about this many rows."""


class Multilabel(ProbeTask):
    HEADING = "Mult"
    METRICS = label_metrics.NAMES
    NOT_SETTINGS = ProbeTask.NOT_SETTINGS | {"separator"}

    separator: str | None = Field(None, min_length=1)
    """What stands between several labels in one cell."""
    protocol: MultilabelSettings = MultilabelSettings()

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Labelled]:
        if (limit := self.protocol.max_test_rows) and len(table) > limit:
            findings.notes.append(
                f"`max_test_rows` keeps about {limit:,} of the {len(table):,} rows to score."
            )
        return super().problem(table, train, findings)

    def labels(self, table: Table, findings: Findings) -> list[Any]:
        """Reads a tuple of labels for each row."""
        if self.as_published:
            return list(map(tuple, super().labels(table, findings)))
        column = roles.required(self.columns, table, "label")
        listed = lists(table, column, self.separator)
        rows = [[*filter(None, (cells.text(label).strip() for label in row or ()))] for row in listed]
        spelled = cells.unified_forms(label for row in rows for label in row)
        meaning = cells.typed(spelled.values())
        checks.spellings(meaning, findings)
        cells.refuse_gaps(table, column, (row for row, cell in enumerate(listed) if cell is None))
        if set(meaning) == {"0", "1"} and min(map(len, rows)) > 2:
            raise EarmarkError(
                f"{column!r} holds a 0 or a 1 for every class. List each row's classes instead."
            )
        return [tuple(dict.fromkeys(meaning[spelled[label]] for label in row)) for row in rows]

    def plan(self, problem: Labelled, rules: Rules[MultilabelSettings]) -> Plan:
        return _plan(problem, rules)


def _plan(problem: Labelled, rules: Rules[MultilabelSettings]) -> Plan:
    tags = cast(Tags, problem.labels)
    if rules.like_mteb and held_out_training(problem, rules) is None:
        raise EarmarkError(
            "mteb does not cross-validate multilabel tasks. Give a training split and no `protocol.folds`, "
            "or remove `conventions: mteb`."
        )
    if limit := rules.settings.max_test_rows:
        rows = problem.test if rules.like_mteb else problem.shuffled(problem.test)
        kept = iterative_subsample([tags[row] for row in rows], limit, SEED)
        problem = replace(problem, test=np.sort(rows[kept]))
    labels = sorted({label for row in problem.test.tolist() for label in tags[row]})
    fix = "Drop rare labels, or score fewer clips with `protocol.max_test_rows`."
    fewshot.refuse_large(len(problem.test), len(labels), "a multilabel task", fix)
    present = _table(tags, labels)
    truth = present[problem.test]
    # A clip with no label, or with all, is ranked perfectly by any model.
    telling = truth.any(axis=1) & ~truth.all(axis=1)
    if not telling.any():
        raise EarmarkError("Every scored clip has all labels or none, so there is nothing to tell apart.")
    ranked = np.asarray(telling | rules.like_mteb)
    units = np.flatnonzero(ranked) if rules.metric == "lrap" else np.arange(len(ranked))
    splits = make_splits(problem, [tags[row] for row in problem.test], rules)
    trials = _trials(problem, splits, partial(_draw, tags, present, rules), rules)
    names = [problem.class_names.get(label, str(label)) for label in labels]
    _refuse_unlearnable(trials, present, names)
    for fit in fewshot.fits(trials) if not rules.like_mteb else ():
        fewshot.refuse_large(len(fit.train), len(labels), "a multilabel probe", "Lower `examples_per_class`.")
    needs = fewshot.needs(trials, problem.test)
    wanted = dict.fromkeys([*(MTEB_METRICS if rules.like_mteb else label_metrics.NAMES), rules.metric])

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        sides = fewshot.sides(needs, vectors)
        votes = np.zeros(truth.shape, np.int32)

        def run(trial: Trial) -> Measured:
            found = (
                _predict(sides(fit)[0], present[fit.train], vectors["test"], fit.test, rules) for fit in trial
            )
            _, order = fewshot.positions(trial)
            scores, aligned, predicted = (np.concatenate(each)[order] for each in zip(*found, strict=True))
            votes[:] += predicted
            return Tagged(truth, scores, aligned, predicted).measure(rules.metric, wanted, ranked)

        measured = {count: [*map(run, each)] for count, each in trials.items()}
        groups = label_metrics.rarest(truth, names)[units].tolist()
        columns = {
            name: label_metrics.listed(flags[units], names)
            for name, flags in (("label", truth), ("predicted", 2 * votes > sum(map(len, trials.values()))))
        }
        rows = problem.test[units]
        return fewshot.scores(trials, measured, splits, rules, units, rows, groups, columns)

    return Plan(needs, score)


def _trials(
    problem: Labelled,
    splits: list[Split],
    draw: Callable[[Rows, int], Rows],
    rules: Rules[MultilabelSettings],
) -> Trials:
    if not rules.like_mteb:
        return fewshot.draw_trials(problem, splits, rules.settings, draw)
    (split,), count = splits, cast(int, rules.settings.examples_per_class)
    rng, repeats = np.random.default_rng(SEED), range(rules.settings.repeats)
    return {count: [[Fit(draw(rng.permutation(split.train), count), split.test)] for _ in repeats]}


def _predict(
    train: Vectors, present: Flags, scored: Vectors, fold: Rows, rules: Rules[MultilabelSettings]
) -> tuple[Vectors, Vectors, Flags]:
    """Returns what `probes.judged` does. Under mteb's conventions there is only one fold."""
    if rules.like_mteb:
        from earmark.task_types.labelled import mteb_probe

        with mteb_probe.CORES.one_thread():
            odds = mteb_probe.log_odds(train, present, scored)
        # mteb ranks float32 probabilities, in which confident labels tie at 1.
        scores = mteb_probe.probabilities(odds)
        return scores, scores, odds > 0
    from earmark.task_types.labelled import probes

    return probes.judged(train, present, rules.settings.probe or "linear", scored, fold)


def _table(tags: Tags, labels: list[Label]) -> Flags:
    columns = {label: column for column, label in enumerate(labels)}
    table = np.zeros((len(tags), len(labels)), dtype=bool)
    table.flat[
        [row * len(labels) + columns[tag] for row, own in enumerate(tags) for tag in own if tag in columns]
    ] = True
    return table


def _draw(tags: Tags, present: Flags, rules: Rules[MultilabelSettings], rows: Rows, enough: int) -> Rows:
    """Go through `rows`, keeping each that has a label of which too few were kept."""
    counts: Counter[Label] = Counter()
    full: set[Label] = set()
    kept = []
    for row in rows.tolist():
        if not full.issuperset(tags[row]):
            kept.append(row)
            counts.update(tags[row])
            full.update(tag for tag in tags[row] if counts[tag] >= enough)
    if not rules.like_mteb:
        # A probe also needs clips without its label, which a very common label can leave it short of.
        for column in np.flatnonzero(present[kept].all(axis=0)):
            kept += rows[~present[rows, column]][:enough].tolist()
    return np.array(list(dict.fromkeys(kept)), dtype=np.intp)


def _refuse_unlearnable(trials: Trials, present: Flags, names: list[str]) -> None:
    for drawn in (present[fit.train] for fit in fewshot.fits(trials)):
        for faulty, how_many in ((~drawn.any(axis=0), "no"), (drawn.all(axis=0), "every")):
            if faulty.any():
                raise EarmarkError(
                    f"These labels are on {how_many} clip that a probe learns from: "
                    f"{some(names[column] for column in np.flatnonzero(faulty))}. Each label needs "
                    "clips with and without it in the training split, or in two folds or groups. "
                    "Add some, or remove the label."
                )
