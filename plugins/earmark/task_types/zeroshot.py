"""Zero-shot classification: each clip gets the class of its most similar prompt."""

from collections.abc import Mapping
from functools import partial
from typing import Self

import numpy as np
from pydantic import model_validator

from earmark.arrays import Rows, Values, Vectors
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.errors import EarmarkError
from earmark.specs.faults import fault
from earmark.specs.task import Modalities, Settings
from earmark.task_types.embedding import class_metrics
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores
from earmark.task_types.search import ranks
from earmark.task_types.search.judgements import UNRANKED, Judged, judge, refuse_certainty
from earmark.task_types.search.problem import Item, Search
from earmark.task_types.search.scoring import Columns, Standing, search
from earmark.task_types.search.task import SearchTask

FROM_RANKS = ("accuracy", "hit_rate_at_3", "hit_rate_at_5")


class ZeroShot(SearchTask):
    HEADING = "Zero"
    METRICS = class_metrics.NAMES
    NOT_SETTINGS = SearchTask.NOT_SETTINGS | {"template"}

    document: Modalities = ("text",)
    template: str = "{label}"
    """The text for each class, such as "This is the sound of {label}"."""

    @model_validator(mode="after")
    def _has_prompts(self) -> Self:
        if (self.query, self.document) != (("audio",), ("text",)):
            raise fault("a zeroshot task has `query: audio` and `document: text`.", "type")
        if "{label}" not in self.template:
            raise fault("must hold {label}, which stands for each class.", "template")
        return self

    def items(self, table: Table, findings: Findings) -> tuple[list[Item], list[Item]]:
        queries = [Item(clip, None) for clip in self.clips(table)]
        class_names = self.class_names(table)
        names = [class_names.get(label, str(label)) for label in self.labels(table, findings)]
        return queries, [Item(None, self.template.replace("{label}", name), name) for name in names]

    def plan(self, problem: Search, rules: Rules[Settings]) -> Plan:
        return _plan(problem, rules)


def _plan(problem: Search, rules: Rules[Settings]) -> Plan:
    judged = judge(problem, rules)
    if judged.candidates is not None:
        raise EarmarkError(
            "Zero-shot clips choose among all prompts. For candidate lists use `type: reranking`."
        )
    if len(judged.document_ids) < 2:
        raise EarmarkError(
            "There is only one prompt, but a score needs two classes or more. Check the labels."
        )
    refuse_certainty(judged, rules)
    known = judged.relevant.items != UNRANKED
    right = np.zeros((len(judged), len(judged.document_ids)), dtype=bool)
    right[judged.relevant.owners(range(len(judged)))[known], judged.relevant.items[known]] = True
    labelled = right.any(axis=1)
    if not labelled.any():
        raise EarmarkError(
            "No clip's class has a prompt. Check that the judgements use the ids of the prompts."
        )
    units = slice(None) if rules.metric == "accuracy" else labelled
    groups = np.where(labelled, np.array(judged.document_ids)[right.argmax(axis=1)], "")

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        values = search(judged, vectors, rules, partial(_rank, judged))
        predicted = values.pop("predicted")
        # Of a clip's several right prompts, its class is the one that was chosen, or else the first.
        truth = class_metrics.one_hot((right * (1 + predicted)).argmax(axis=1), right.shape[1])
        measured = class_metrics.measure(truth[labelled], predicted[labelled], rules.metric)
        shares = values["accuracy"] if rules.metric == "accuracy" else measured.values
        metrics = measured.metrics | ranks.means(values, rules)
        names = np.array(judged.document_ids)
        columns = {
            "label": np.where(labelled, names[truth.argmax(axis=1)], "")[units].tolist(),
            "predicted": names[predicted.argmax(axis=1)][units].tolist(),
        }

        def within(some: Rows) -> Values:
            if rules.metric == "accuracy":
                return shares[some]
            return class_metrics.measure(
                truth[labelled][some], predicted[labelled][some], rules.metric
            ).values

        rows, classes = judged.rows[units], groups[units].tolist()
        return Scores(rules.metric, metrics, rows, classes, shares, columns, within=within)

    return Plan(judged.needs, score)


def _rank(judged: Judged, block: range, standing: Standing) -> Columns:
    values = ranks.measure(judged, block, standing, skip_first=False)
    return {name: values[name] for name in FROM_RANKS} | {"predicted": class_metrics.best(standing)}
