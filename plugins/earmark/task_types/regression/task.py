"""The keys, the labels and the protocol of a regression task."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from earmark.arrays import Rows, Values, Vectors
from earmark.data import cells, roles
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.task_types.embedding.class_metrics import Measured
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores
from earmark.task_types.embedding.without_mteb import WithoutMteb
from earmark.task_types.labelled import content
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import make_splits
from earmark.task_types.labelled.task import USUAL_FOLDS, FoldedTask, FoldSettings
from earmark.task_types.labelled.whole import WholeFits
from earmark.task_types.regression import correlations, ridge

LARGEST = 1e100
"""Labels beyond this, or closer than its inverse, have squares that a float may not hold."""
CORRELATIONS = {"spearman": correlations.spearman, "pearson": correlations.pearson}


class Regression(FoldedTask, WithoutMteb):
    HEADING = "Reg"
    METRICS = tuple(CORRELATIONS)
    CUSTOMARY = ("MAE", "{mae:.3g}")

    def labels(self, table: Table, findings: Findings) -> list[Any]:
        """Reads a number for each row."""
        column = roles.required(self.columns, table, "label")
        if column in table.class_names:
            raise EarmarkError(f"{column!r} holds classes. Turn them into numbers with a `map` step.")
        written = cells.filled(table, column)
        numbers = list(map(_number, written))
        odd = (
            f"{written[row]!r} ({table.place(row)})"
            for row, it in enumerate(numbers)
            if not abs(it) < LARGEST
        )
        if shown := some(odd, MAX_NAMED):
            raise EarmarkError(
                f"{column!r} must hold numbers, such as 3 or 2.5, below {LARGEST:g}. It has {shown}. Correct "
                "them, turn them into numbers with a `map` step, or leave them out with a `filter` step."
            )
        return numbers

    def plan(self, problem: Labelled, rules: Rules[FoldSettings]) -> Plan:
        return _plan(problem, rules)


def _number(written: str) -> float:
    """Read `3.5` or `3,5`. `1,234` is refused, since its comma may mark thousands."""
    whole, _, rest = written.lstrip("+-").partition(",")
    may_be_thousands = len(rest) == 3 and len(whole) <= 3 and not whole.startswith("0")
    try:
        return float(written if may_be_thousands else written.replace(",", "."))
    except ValueError:
        return math.nan


def _plan(problem: Labelled, rules: Rules[FoldSettings]) -> Plan:
    targets = np.array(problem.labels, dtype=np.float64)
    truth = targets[problem.test]
    _require_spread(truth, "scored clips")
    fits = WholeFits(make_splits(problem, [""] * len(truth), rules), problem.test)
    for fit in fits.splits:
        _require_spread(targets[fit.train], "clips that a probe learns from")

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        from earmark.task_types.labelled.probes import CORES

        predicted, aligned = np.empty((2, len(truth)))
        centre = vectors["train"].mean(axis=0, dtype=np.float64)
        level = float(targets[fits.needs["train"]].mean())
        with CORES.one_thread():
            for fit, train, test in fits.each(vectors):
                line = ridge.learn(train, targets[fit.train], _inner_folds(problem, fit.train))
                predicted[fit.test] = line.predict(test)
                # A fold with high labels leaves a low mean to learn from, which alone would make a pooled
                # correlation negative. So for those, the lines of all folds pass through one point.
                aligned[fit.test] = ridge.Line(centre, level, line.weights).predict(test)

        def within(at: Rows) -> Values | None:
            return CORRELATIONS[rules.metric](truth[at], aligned[at]) if _differ(truth[at]) else None

        found = {name: correlation(truth, aligned) for name, correlation in CORRELATIONS.items()}
        metrics = {name: float(each.mean()) for name, each in found.items()} | _errors(truth, predicted)
        columns = {"label": truth.tolist(), "predicted": predicted.tolist(), "aligned": aligned.tolist()}
        scores = fits.scores(
            rules, Measured(metrics, found[rules.metric], within), [""] * len(truth), columns
        )
        return replace(scores, lowest=-1.0)

    return Plan(fits.needs, score)


def _differ(targets: Values) -> bool:
    return bool(len(targets) and np.ptp(targets) > 1 / LARGEST)


def _require_spread(targets: Values, what: str) -> None:
    if not _differ(targets):
        raise EarmarkError(
            f"The {len(targets)} {what} have no two different labels. Check the labels, splits and groups."
        )


def _inner_folds(problem: Labelled, rows: Rows) -> Rows:
    """Divides training rows to choose a penalty. What the outer folds keep together stays so, if it can."""
    for owners in filter(None, (problem.groups, problem.folds, problem.recordings)):
        keys = content.hashed(owners[row] for row in rows.tolist())
        if (keys != keys[0]).any():
            return np.unique(keys, return_inverse=True)[1] % USUAL_FOLDS
    return np.arange(len(rows)) % USUAL_FOLDS  # Their order follows from their content.


def _errors(truth: Values, predicted: Values) -> dict[str, float]:
    squared = float(np.square(predicted - truth).mean())
    absolute = float(np.abs(predicted - truth).mean())
    return {"mae": absolute, "rmse": math.sqrt(squared), "r2": 1 - squared / float(truth.var())}
