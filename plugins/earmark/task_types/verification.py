"""Verification: whether one threshold on the cosine tells target trials from the others."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

import numpy as np
from pydantic import Field

from earmark.arrays import Rows, Values, Vectors
from earmark.audio.clips import Input
from earmark.data import cells, roles
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.specs.task import Settings
from earmark.task_types.embedding import similarity
from earmark.task_types.embedding.parts import spelled
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores
from earmark.task_types.embedding.roc import Roc, has_both
from earmark.task_types.embedding.without_mteb import WithoutMteb
from earmark.task_types.pair import BLOCK, PairColumns, Paired, PairedTask


class TrialColumns(PairColumns):
    group2: str | None = None
    """The speaker of a trial's second clip, as `group` is that of its first."""


class VerificationSettings(Settings):
    target_prior: float = Field(0.01, gt=0, lt=1)
    """How likely a target trial is taken to be in `min_dcf`."""


class Verification(PairedTask, WithoutMteb):
    HEADING = "Ver"
    METRICS = ("one_minus_eer", "auc")
    CUSTOMARY = ("EER", "{eer:.2%}")

    columns: TrialColumns = TrialColumns()
    protocol: VerificationSettings = VerificationSettings()

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Paired]:
        inputs, trials = super().problem(table, train, findings)
        alone = np.flatnonzero(trials.first == trials.second).tolist()
        findings.note("Some trials compare a clip with itself", map(table.place, alone))
        links: list[tuple[Hashable, Hashable]] = [
            *zip(trials.first[trials.same].tolist(), trials.second[trials.same].tolist(), strict=True)
        ]
        for role, side in (("group", trials.first), ("group2", trials.second)):
            if getattr(self.columns, role):
                names = cells.filled(table, roles.required(self.columns, table, role))
                links += zip(side.tolist(), map(spelled, names), strict=True)
        return inputs, replace(trials, sources=_speakers(len(inputs), links))

    def plan(self, problem: Paired, rules: Rules[VerificationSettings]) -> Plan:
        target = problem.same
        rows, first, second = problem.clips_in_use()

        def score(vectors: Mapping[Role, Vectors]) -> Scores:
            cosines = _cosines(vectors["test"], first, second)

            def within(at: Rows) -> Values | None:
                return _values(Roc(cosines[at], target[at]))[rules.metric] if has_both(target[at]) else None

            curve = Roc(cosines, target)
            values = _values(curve)
            metrics = {name: float(each.mean()) for name, each in values.items()}
            metrics["eer"] = 1 - metrics["one_minus_eer"]
            metrics["min_dcf"] = curve.least_cost(rules.settings.target_prior)
            labels, predicted = (
                ["target" if it else "nontarget" for it in flags.tolist()]
                for flags in (target, curve.accepted())
            )
            columns = {"label": labels, "predicted": predicted, "similarity": cosines.tolist()}
            return Scores(
                rules.metric,
                metrics,
                problem.first,
                labels,
                values[rules.metric],
                columns,
                blocks=problem.blocks(),
                within=within,
            )

        return Plan({"test": rows}, score)


def _values(curve: Roc) -> dict[str, Values]:
    return {"one_minus_eer": 1 - curve.equal_error(), "auc": curve.area()}


def _cosines(clips: Vectors, first: Rows, second: Rows) -> Values:
    blocks = (slice(start, start + BLOCK) for start in range(0, len(first), BLOCK))
    return np.concatenate([similarity.cosines(clips[first[at]], clips[second[at]]) for at in blocks])


def _speakers(clips: int, links: Iterable[tuple[Hashable, Hashable]]) -> list[Hashable]:
    """Each clip's speaker. Clips have the same one if a chain of links joins them."""
    parents: dict[Hashable, Hashable] = {}

    def root(node: Hashable) -> Hashable:
        while (parent := parents.get(node, node)) != node:
            parents[node] = parents.get(parent, parent)
            node = parents[node]
        return node

    for one, other in links:
        parents[root(one)] = root(other)
    return list(map(root, range(clips)))
