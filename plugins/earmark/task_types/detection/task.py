"""The keys and the protocol of a detection task: a yes-or-no probe for each label, over windows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from earmark.arrays import Flags, Vectors
from earmark.audio.clips import Input
from earmark.data import roles
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.errors import EarmarkError, some
from earmark.specs.faults import fault
from earmark.task_types.context import Context
from earmark.task_types.detection import tables
from earmark.task_types.embedding.parts import Parts, row_of
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores
from earmark.task_types.embedding.without_mteb import WithoutMteb
from earmark.task_types.labelled import fewshot
from earmark.task_types.labelled.label_metrics import Tagged, listed, rarest
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import make_splits
from earmark.task_types.labelled.task import FoldedTask, FoldSettings
from earmark.task_types.labelled.whole import WholeFits


class DetectionSettings(FoldSettings):
    window: float = Field(1.0, ge=0.01, allow_inf_nan=False)
    """The length of each window, in seconds."""
    hop: float | None = Field(None, ge=0.001)
    """The seconds from one window's start to the next. By default, the window's length."""
    probe: Literal["linear", "knn", "mlp"] = "linear"

    @model_validator(mode="after")
    def _covers_the_recording(self) -> Self:
        if self.hop and self.hop > self.window:
            raise fault(f"would leave gaps between windows of {self.window:g} s. Lower it.", "hop")
        return self


class Detection(FoldedTask, WithoutMteb):
    HEADING = "Det"
    METRICS = ("map", "auc", "f1")
    CUSTOMARY = ("F1", "{f1:.1%}")
    CUTS_SEGMENTS = False

    protocol: DetectionSettings = DetectionSettings()

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Labelled]:
        def cut(events: Table) -> Table:
            window, found = self.protocol.window, tables.recordings(self, events, findings)
            if train is None and len(found) == 1 and not findings.errors:
                raise EarmarkError(
                    f"All events are in {found[0].clip.name}, and a recording stays in one fold. Add "
                    "recordings, or cut this one into several files."
                )
            return tables.of_windows(self, events, found, window, self.protocol.hop or window)

        inputs, problem = super().problem(cut(table), train and cut(train), findings)
        if problem.train is not None:
            unscored = problem.class_sizes(problem.train).keys() - problem.class_sizes(problem.test).keys()
            findings.note("These labels are only in the training split, and are not scored", sorted(unscored))
        return inputs, problem

    def load(self, subsets: Sequence[str] = (), context: Context | None = None) -> Parts:
        """A part's training table is that of the windows, which come first among its inputs."""
        data = super().load(subsets, context)
        for at, part in enumerate(data.parts):
            if part.train and (first := row_of(part.inputs[0])):
                data.parts[at] = replace(part, train=first.table)
        return data

    def labels(self, table: Table, findings: Findings) -> list[Any]:
        """Reads a tuple of labels for each window."""
        column = roles.required(self.columns, table, "label")
        written = sorted({label for own in table[column] for label in own})
        meaning = dict(zip(written, super().labels(Table({column: written}), findings), strict=True))
        return [tuple(dict.fromkeys(map(meaning.__getitem__, own))) for own in table[column]]

    def plan(self, problem: Labelled, rules: Rules[DetectionSettings]) -> Plan:
        return _plan(problem, rules)


def _plan(problem: Labelled, rules: Rules[DetectionSettings]) -> Plan:
    tags = [tuple(map(str, problem.classes(row))) for row in range(len(problem.labels))]
    scored = [tags[row] for row in problem.test.tolist()]
    if not (names := sorted({name for own in scored for name in own})):
        raise EarmarkError("The scored recordings have no events. Check the labels and splits.")
    fewshot.refuse_large(len(tags), len(names), "detection", "Raise `protocol.hop`, or drop rare labels.")
    present = np.column_stack([[name in own for own in tags] for name in names])
    truth = present[problem.test]
    _require_both(truth, names, "that is scored")
    fits = WholeFits(make_splits(problem, scored, rules), problem.test)
    for fit in fits.splits:
        _require_both(present[fit.train], names, "that a probe learns from")

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        from earmark.task_types.labelled import probes

        evidence, predicted = np.empty(truth.shape, np.float32), np.empty(truth.shape, bool)
        for fit, train, _ in fits.each(vectors):
            found = probes.judged(train, present[fit.train], rules.settings.probe, vectors["test"], fit.test)
            _, evidence[fit.test], predicted[fit.test] = found
        everywhere = np.ones(len(truth), bool)
        measured = Tagged(truth, evidence, evidence, predicted).measure(
            rules.metric, Detection.METRICS, everywhere
        )
        columns = {
            "label": [*map(list, scored)],
            "predicted": listed(predicted, names),
            **{f"score_{name}": own.tolist() for name, own in zip(names, evidence.T, strict=True)},
        }
        return fits.scores(rules, measured, rarest(truth, names).tolist(), columns)

    return Plan(fits.needs, score)


def _require_both(present: Flags, names: list[str], which: str) -> None:
    for faulty, how_many in ((~present.any(axis=0), "no"), (present.all(axis=0), "every")):
        if shown := some(names[column] for column in np.flatnonzero(faulty)):
            raise EarmarkError(
                f"These labels are on {how_many} window {which}: {shown}. Each label needs windows with and "
                "without it in both splits, or in two folds. Add recordings, or leave the label out with a "
                "`filter` step."
            )
