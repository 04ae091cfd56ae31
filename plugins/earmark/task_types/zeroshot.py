"""Zero-shot classification: each clip gets the class of its most similar prompt."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from earmark.arrays import Values, Vectors
from earmark.errors import EarmarkError
from earmark.task_types.embedding import class_metrics
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores, Search
from earmark.task_types.retrieval import joined, means, refuse_certainty
from earmark.task_types.search import ranks
from earmark.task_types.search.judgements import UNRANKED, Judged, judge
from earmark.task_types.search.scoring import Standing, search

FROM_RANKS = ("accuracy", "hit_rate_at_3", "hit_rate_at_5")


def plan(problem: Search, rules: Rules) -> Plan:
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
        values = joined(search(judged, vectors, rules, partial(_rank, judged)))
        guessed = values.pop("guessed")
        # Of a clip's several right prompts, its class is the one that was chosen, or else the first.
        truth = class_metrics.one_hot((right * (1 + guessed)).argmax(axis=1), right.shape[1])
        measured = class_metrics.measure(truth[labelled], guessed[labelled], rules.metric)
        shares = values["accuracy"] if rules.metric == "accuracy" else measured.values
        metrics = measured.metrics | means(values, rules)
        return Scores(rules.metric, metrics, judged.rows[units], groups[units].tolist(), shares)

    return Plan(judged.needs, score)


def _rank(judged: Judged, block: range, standing: Standing) -> dict[str, Values]:
    values = ranks.measure(judged, block, standing, skip_first=False)
    return {name: values[name] for name in FROM_RANKS} | {"guessed": class_metrics.best(standing)}
