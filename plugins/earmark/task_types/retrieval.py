"""Retrieval and reranking: how high each query ranks its relevant documents."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from earmark.arrays import Values, Vectors
from earmark.errors import EarmarkError
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores, Search
from earmark.task_types.search import ranks
from earmark.task_types.search.judgements import UNRANKED, Judged, judge
from earmark.task_types.search.scoring import search


def plan(problem: Search, rules: Rules) -> Plan:
    if rules.settings.skip_first_result and not rules.like_mteb:
        raise EarmarkError(
            "`skip_first_result` is for `conventions: mteb`. Remove it: no query retrieves itself here."
        )
    judged = judge(problem, rules)
    refuse_certainty(judged, rules)

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        measure = partial(ranks.measure, judged, skip_first=rules.settings.skip_first_result)
        values = joined(search(judged, vectors, rules, measure))
        return Scores(
            rules.metric, means(values, rules), judged.rows, [""] * len(judged), values[rules.metric]
        )

    return Plan(judged.needs, score)


def joined(blocks: Sequence[Mapping[str, Values]]) -> dict[str, Values]:
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def means(values: Mapping[str, Values], rules: Rules) -> dict[str, float]:
    # Python's sum, as in mteb: many means lie half-way between two roundings, where the last bit decides.
    exact = {name: min(sum(each.tolist()) / len(each), 1.0) for name, each in values.items()}
    return {
        name: round(mean, 5) if rules.like_mteb and "mrr" not in name else mean
        for name, mean in exact.items()
    }


def refuse_certainty(judged: Judged, rules: Rules) -> None:
    """Refuse a task on which every order of the documents has the same score."""
    if rules.like_mteb:
        return
    if judged.candidates is None:
        ranked = len(judged.documents) - np.isin(judged.rows, judged.documents)
    else:
        ranked = judged.candidates.sizes
    owners = judged.relevant.owners(range(len(judged)))
    right = np.bincount(owners[judged.relevant.items != UNRANKED], minlength=len(judged))
    if not right.any():
        raise EarmarkError("No query has a relevant document among its candidates. Check their ids.")
    wrong = (ranked - right)[right > 0].max()
    measure, _, cutoff = rules.metric.partition("_at_")
    if wrong == 0 and (measure != "ndcg" or np.ptp(judged.grades) == 0):
        raise EarmarkError(
            "Every document that a query ranks is relevant to it, so there is nothing to tell apart."
        )
    enough = {"hit_rate": wrong + 1, "recall": ranked.max(), "precision": ranked.max()}
    if cutoff and measure in enough and int(cutoff) >= enough[measure]:
        raise EarmarkError(
            f"With at most {ranked.max()} documents to rank, every model has the same {rules.metric}. "
            "Choose a `metric:` with a lower cutoff, or add documents."
        )
