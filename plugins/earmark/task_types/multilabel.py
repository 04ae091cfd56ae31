"""Multilabel classification: a yes-or-no probe for each label, from a few clips of each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

from earmark.arrays import Rows, Values, Vectors
from earmark.audio.clips import Input
from earmark.data import cells, checks, roles
from earmark.data.checks import Findings
from earmark.data.lists import lists
from earmark.data.stratify import iterative_subsample
from earmark.data.tables import Label, Table
from earmark.errors import EarmarkError, some
from earmark.task_types.embedding import class_metrics
from earmark.task_types.embedding.class_metrics import Measured
from earmark.task_types.embedding.protocol import SEED, Plan, Role, Rules, Scores
from earmark.task_types.labelled import fewshot
from earmark.task_types.labelled.fewshot import Fit, Trial
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import held_out_training, make_splits
from earmark.task_types.labelled.task import ProbeSettings, ProbeTask

Tags = Sequence[tuple[Label, ...]]
Flags = NDArray[np.bool_]


class MultilabelSettings(ProbeSettings):
    max_test_rows: PositiveInt | None = None
    """Cut the scored split to about this many rows."""


class Multilabel(ProbeTask):
    HEADING = "Mult"
    METRICS = ("lrap", "accuracy", "f1", "hamming")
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
        kept = iterative_subsample([tags[row] for row in problem.test], limit, SEED)
        problem = replace(problem, test=problem.test[kept])
    labels = sorted({label for row in problem.test.tolist() for label in tags[row]})
    present = _table(tags, labels)
    truth = present[problem.test]
    # A clip with no label, or with all, is ranked perfectly by any model.
    telling = truth.any(axis=1) & ~truth.all(axis=1)
    if not telling.any():
        raise EarmarkError("Every scored clip has all labels or none, so there is nothing to tell apart.")
    ranked = np.asarray(telling | rules.like_mteb)
    units = ranked if rules.metric == "lrap" else np.ones_like(ranked)
    rarest = np.argmax(truth / truth.sum(axis=0), axis=1)
    splits = make_splits(problem, rarest, rules)
    rng = np.random.default_rng(SEED)
    trials = [
        [Fit(_draw(rng.permutation(split.train), tags, present, rules), split.test) for split in splits]
        for _ in range(rules.settings.repeats)
    ]
    names = [problem.class_names.get(label, str(label)) for label in labels]
    _refuse_unlearnable(trials, present, names)
    needs = fewshot.needs(trials, problem.test)

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        from earmark.task_types.labelled.logistic import CORES, Probe, probabilities

        sides = fewshot.sides(needs, vectors)
        votes = np.zeros(truth.shape, np.int16)

        def predict(fit: Fit) -> tuple[Vectors, Flags]:
            evidence, prior = Probe(*sides(fit), neutral=not rules.like_mteb).log_odds(present[fit.train])
            # mteb ranks float32 probabilities, in which confident labels tie at 1.
            return probabilities(evidence) if rules.like_mteb else evidence, evidence + prior > 0

        def run(trial: Trial) -> Measured:
            scores, predicted = map(np.concatenate, zip(*map(predict, trial), strict=True))
            order = fewshot.positions(trial)
            votes[order] += predicted
            return _measure(truth[order], scores, predicted, ranked[order], rules.metric)

        with CORES.one_thread():
            measured = [run(trial) for trial in trials]
        mean = fewshot.average(trials, measured)
        repeats = tuple(each.metrics[rules.metric] for each in measured)
        folds = fewshot.fold_means([mean.values[split.test][units[split.test]] for split in splits])
        groups = np.where(truth.any(axis=1), np.array(names)[rarest], "")[units].tolist()
        rows, values = problem.test[units], mean.values[units]
        columns = {
            name: [[names[column] for column in np.flatnonzero(row)] for row in flags[units]]
            for name, flags in (("label", truth), ("predicted", 2 * votes > len(trials)))
        }
        return Scores(rules.metric, mean.metrics, rows, groups, values, columns, repeats, folds)

    return Plan(needs, score)


def _table(tags: Tags, labels: list[Label]) -> Flags:
    columns = {label: column for column, label in enumerate(labels)}
    table = np.zeros((len(tags), len(labels)), dtype=bool)
    table.flat[
        [row * len(labels) + columns[tag] for row, own in enumerate(tags) for tag in own if tag in columns]
    ] = True
    return table


def _draw(rows: Rows, tags: Tags, present: Flags, rules: Rules[MultilabelSettings]) -> Rows:
    """Go through `rows`, keeping each that has a label of which too few were kept."""
    enough = rules.settings.examples_per_class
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


def _refuse_unlearnable(trials: Sequence[Trial], present: Flags, names: list[str]) -> None:
    for drawn in (present[fit.train] for trial in trials for fit in trial):
        for faulty, how_many in ((~drawn.any(axis=0), "no"), (drawn.all(axis=0), "every")):
            if faulty.any():
                raise EarmarkError(
                    f"These labels are on {how_many} clip that a probe learns from: "
                    f"{some(names[column] for column in np.flatnonzero(faulty))}. Each label needs "
                    "clips with and without it in the training split, or in two folds or groups. "
                    "Add some, or remove the label."
                )


def _measure(truth: Flags, scores: Vectors, predicted: Flags, ranked: Flags, metric: str) -> Measured:
    hits = truth & predicted
    either = (truth | predicted).sum(axis=1)
    shares = {
        "lrap": _ranking_precision(truth, scores),
        "accuracy": (truth == predicted).all(axis=1).astype(np.float64),
        "f1": class_metrics.macro_shares(hits, 0.5 * truth + 0.5 * predicted),
        "hamming": np.where(either > 0, class_metrics.ratio(hits.sum(axis=1), either), 1.0),
    }
    metrics = {name: float(values.mean()) for name, values in shares.items()}
    return Measured(metrics | {"lrap": float(shares["lrap"][ranked].mean())}, shares[metric])


def _ranking_precision(truth: Flags, scores: Vectors) -> Values:
    """For each clip, the mean over its labels of the precision down to that label's score."""
    order = np.argsort(-scores, axis=1)
    scores, truth = np.take_along_axis(scores, order, axis=1), np.take_along_axis(truth, order, axis=1)
    width = truth.shape[1]
    ends_tie = np.column_stack([scores[:, :-1] != scores[:, 1:], np.ones(len(scores), dtype=bool)])
    last_tied = np.minimum.accumulate(np.where(ends_tie, np.arange(width), width)[:, ::-1], axis=1)[:, ::-1]
    precision = np.take_along_axis(truth.cumsum(axis=1), last_tied, axis=1) / (last_tied + 1)
    counts = truth.sum(axis=1)
    return np.where(counts > 0, class_metrics.ratio((precision * truth).sum(axis=1), counts), 1.0)
