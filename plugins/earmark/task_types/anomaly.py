"""Anomaly detection: whether anomalous clips lie further from the known normal ones than normal clips do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt, field_validator

from earmark.arrays import Flags, Rows, Values, Vectors
from earmark.audio.clips import Input
from earmark.data import cells
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.errors import EarmarkError, some, suggest
from earmark.specs.base import Names
from earmark.task_types.context import Context
from earmark.task_types.embedding.class_metrics import Measured
from earmark.task_types.embedding.parts import Parts, spelled
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores
from earmark.task_types.embedding.roc import Roc, has_both
from earmark.task_types.embedding.similarity import TIE_DIGITS, directions
from earmark.task_types.embedding.without_mteb import WithoutMteb
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import make_splits
from earmark.task_types.labelled.task import FoldedTask, FoldSettings
from earmark.task_types.labelled.whole import WholeFits

LIMITS = {"auc": 1.0, "partial_auc": 0.1}
"""The false-positive rate up to which each metric takes the area."""
DISTANCES_AT_ONCE = 2**22
UNEVEN = 1.05


class AnomalySettings(FoldSettings):
    neighbours: PositiveInt = 1
    """Over how many of the nearest normal clips the distance is averaged."""


class Anomaly(FoldedTask, WithoutMteb):
    HEADING = "Anom"
    METRICS = tuple(LIMITS)
    CUSTOMARY = ("pAUC", "{partial_auc:.1%}")

    normal: Names = Field(("normal",), min_length=1)
    """The labels of normal clips. All others are anomalous."""
    protocol: AnomalySettings = AnomalySettings()

    @field_validator("normal", mode="before")
    @classmethod
    def _as_text(cls, written: Any) -> list[Any]:
        """A task that is given as a dict may have labels such as `0` or `True`."""
        listed = written if isinstance(written, list | tuple) else [written]
        return [cells.text(it) if isinstance(it, int | float) else it for it in listed]

    def load(self, subsets: Sequence[str] = (), context: Context | None = None) -> Parts:
        """Refuses a label under `normal` that no subset has. One subset need not have them all."""
        data = super().load(subsets, context)
        labels = [own for part in data.parts for own in _spellings(part.problem).values()]
        found = {spelled(name) for own in labels for name in own}
        absent = [name for name in self.normal if spelled(name) not in found]
        if absent and (not data.only or len(absent) == len(self.normal)):
            known = sorted({name for _, name in labels})
            raise EarmarkError(
                f"No clip has the label {absent[0]!r}.{suggest(absent[0], known)} List the labels of normal "
                f"clips under `normal:`. The labels are: {some(known, 20)}."
            )
        return data

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Labelled]:
        inputs, problem = super().problem(table, train, findings)
        anomalous = self._anomalous(problem)
        if problem.train is not None:
            findings.drop("Training rows left out for not being normal", int(anomalous[problem.train].sum()))
        return inputs, problem

    def plan(self, problem: Labelled, rules: Rules[AnomalySettings]) -> Plan:
        return _plan(problem, self._anomalous(problem), rules)

    def _anomalous(self, problem: Labelled) -> Flags:
        normal = set(map(spelled, self.normal))
        odd = {label: normal.isdisjoint(map(spelled, own)) for label, own in _spellings(problem).items()}
        return np.array([odd[label] for label in problem.labels])


def _spellings(problem: Labelled) -> dict[object, tuple[str, str]]:
    """Each label as it is stored and as it is shown. These differ for a class that is stored as a number."""
    rows = {label: row for row, label in enumerate(problem.labels)}
    return {label: (str(label), str(*problem.classes(row))) for label, row in rows.items()}


def _plan(problem: Labelled, anomalous: Flags, rules: Rules[AnomalySettings]) -> Plan:
    truth, neighbours = anomalous[problem.test], rules.settings.neighbours
    if not has_both(truth):
        raise EarmarkError(
            f"{truth.sum()} of the {len(truth)} scored clips are anomalous, but a score needs some that are "
            "and some that are not. Check the labels and `normal:`."
        )
    classes = [str(problem.classes(row)[0]) for row in problem.test.tolist()]
    splits = [
        replace(it, train=it.train[~anomalous[it.train]]) for it in make_splits(problem, classes, rules)
    ]
    if (fewest := min(len(split.train) for split in splits)) < neighbours:
        raise EarmarkError(
            f"There are {fewest} normal clips to learn from, and `protocol.neighbours` is {neighbours}. "
            "Put enough normal clips in the training split, or in two folds or groups."
        )
    # Among more clips the nearest is nearer, so folds' distances compare only if they know about as many.
    most = int(fewest * UNEVEN) + 1
    fits = WholeFits([replace(it, train=it.train[:most]) for it in splits], problem.test)

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        distances = np.empty(len(truth))
        for fit, normal, clips in fits.each(vectors):
            distances[fit.test] = _distances(normal, clips, neighbours)

        def within(at: Rows) -> Values | None:
            return Roc(distances[at], truth[at]).area(LIMITS[rules.metric]) if has_both(truth[at]) else None

        curve = Roc(distances, truth)
        areas = {name: curve.area(limit) for name, limit in LIMITS.items()}
        metrics = {name: float(area.mean()) for name, area in areas.items()}
        labels, predicted = (np.where(it, "anomalous", "normal").tolist() for it in (truth, curve.accepted()))
        columns = {"label": labels, "predicted": predicted, "distance": distances.tolist()}
        return fits.scores(rules, Measured(metrics, areas[rules.metric], within), classes, columns)

    return Plan(fits.needs, score)


def _distances(normal: Vectors, clips: Vectors, neighbours: int) -> Values:
    """Each clip's mean cosine distance to its nearest normal clips."""
    known, step = directions(normal), max(DISTANCES_AT_ONCE // len(normal), 1)
    found = []
    for start in range(0, len(clips), step):
        cosines = directions(clips[start : start + step]) @ known.T
        cosines.partition(-neighbours, axis=1)
        found.append(1 - cosines[:, -neighbours:].mean(axis=1))
    return np.concatenate(found).round(TIE_DIGITS)
