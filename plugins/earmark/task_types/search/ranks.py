"""Ranking metrics, as expected values over every order of tied documents (McSherry and Najork 2008).

Only the places of the relevant documents matter, so no ranked list of ids is ever made.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from earmark.arrays import Rows, Values
from earmark.task_types.embedding.protocol import Rules
from earmark.task_types.search.judgements import UNRANKED, Judged
from earmark.task_types.search.scoring import CUTOFFS, Standing, lowest

MEASURES = ("ndcg", "map", "recall", "precision", "mrr", "hit_rate")
DEPTH = max(CUTOFFS)
K = np.array(CUTOFFS)[:, None]
_RANKS = np.arange(1, DEPTH + 1)
# Sums over the first n ranks, for n from 0.
RECIPROCALS = np.cumsum([0, *1 / _RANKS])
DISCOUNTS = np.cumsum([0, *1 / np.log2(_RANKS + 1)])


@dataclass(frozen=True)
class _Ties:
    """Each run of equally scored documents that holds a relevant one, by query and then by rank."""

    query: Rows
    above: Rows
    """Documents that score higher."""
    size: Rows
    relevant: Rows
    gain: Values


def measure(judged: Judged, block: range, standing: Standing, *, skip_first: bool) -> dict[str, Values]:
    """Every metric, for each query of the block."""
    span, owners = judged.relevant.span(block), judged.relevant.owners(block)
    grades = judged.grades[span]
    ties = _locate(standing, owners, judged.relevant.items[span], grades, skip_first)

    def by_query(terms: Values, query: Rows = ties.query) -> Values:
        return np.array([np.bincount(query, weights=row, minlength=len(block)) for row in terms])

    inside = np.clip(K - ties.above, 0, ties.size)

    def over_ranks(sums: Values) -> Values:
        return np.asarray(sums[ties.above + inside] - sums[ties.above])

    found = by_query(ties.relevant * inside / ties.size)
    wanted = np.maximum(np.bincount(owners, minlength=len(block)), 1)

    best_rank = np.arange(len(owners)) - np.searchsorted(owners, owners)
    ideal = by_query(np.where(best_rank < K, grades / np.log2(best_rank + 2), 0), owners)
    gain = by_query(ties.gain / ties.size * over_ranks(DISCOUNTS))

    # A relevant document at the j-th place of its tie has (j - 1) * density relevant ones before it there.
    first = np.searchsorted(ties.query, ties.query)
    before = np.cumsum(ties.relevant) - ties.relevant
    density = (ties.relevant - 1) / np.maximum(ties.size - 1, 1)
    offset = before - before[first] + 1 - density * (ties.above + 1)
    precisions = by_query(ties.relevant / ties.size * (offset * over_ranks(RECIPROCALS) + density * inside))

    hit, reciprocal = _first_hits(ties, np.unique(first), len(block))
    tables = {
        "ndcg": gain / np.where(ideal > 0, ideal, 1),
        "map": precisions / wanted,
        "recall": found / wanted,
        "precision": found / K,
        "mrr": reciprocal,
        "hit_rate": hit,
    }
    metrics = {f"{name}_at_{k}": tables[name][row] for name in MEASURES for row, k in enumerate(CUTOFFS)}
    return metrics | {"accuracy": metrics["recall_at_1"]}


def means(values: Mapping[str, Values], rules: Rules[Any]) -> dict[str, float]:
    # Python's sum, as in mteb: many means lie half-way between two roundings, where the last bit decides.
    exact = {name: min(sum(each.tolist()) / len(each), 1.0) for name, each in values.items()}
    return {
        name: round(mean, 5) if rules.like_mteb and "mrr" not in name else mean
        for name, mean in exact.items()
    }


def _locate(standing: Standing, query: Rows, slot: Rows, grade: Values, skip_first: bool) -> _Ties:
    score = standing[query, slot]
    depth = min(DEPTH + skip_first, standing.shape[1])
    top = np.sort(np.partition(standing, -depth, axis=1)[:, -depth:], axis=1)
    near = (slot != UNRANKED) & (score > lowest(standing)) & (score >= top[query, 0])
    query, score, grade = query[near], score[near], grade[near]
    not_above = _count_below(top, query, score, inclusive=True)
    above, size = depth - not_above - skip_first, not_above - _count_below(top, query, score, inclusive=False)
    # A tie that reaches the end of the top list may go on beyond it.
    at_end = score == top[query, 0]
    rows, which = np.unique(query[at_end], return_inverse=True)
    size[at_end] = (standing[rows] == top[rows, :1]).sum(axis=1)[which]

    kept = above >= 0
    runs, first, run = np.unique((query * DEPTH + above)[kept], return_index=True, return_inverse=True)
    return _Ties(
        runs // DEPTH,
        runs % DEPTH,
        size[kept][first],
        np.bincount(run),
        np.bincount(run, weights=grade[kept]).astype(float),
    )


def _count_below(ascending: Standing, row: Rows, value: Standing, *, inclusive: bool) -> Rows:
    """A binary search for each value in its own row, all in step."""
    width = ascending.shape[1]
    count = np.zeros(len(row), dtype=np.intp)
    for power in reversed(range(width.bit_length())):
        trial = np.minimum(count + 2**power, width)
        met = ascending[row, trial - 1]
        count = np.where(met <= value if inclusive else met < value, trial, count)
    return count


def _first_hits(ties: _Ties, first: Rows, count: int) -> tuple[Values, Values]:
    """The chance of a relevant document within each cutoff, and its expected reciprocal rank."""
    above, size, relevant = (column[first, None] for column in (ties.above, ties.size, ties.relevant))
    place = np.arange(min(size.max(initial=1), DEPTH))
    none_yet = np.cumprod(np.maximum(size - relevant - place, 0) / np.maximum(size - place, 1), axis=1)
    chance = -np.diff(none_yet, axis=1, prepend=1)
    rank = above + place + 1
    hit, reciprocal = np.zeros((2, len(CUTOFFS), count))
    for row, k in enumerate(CUTOFFS):
        within = chance * (rank <= k)
        hit[row, ties.query[first]] = within.sum(axis=1)
        reciprocal[row, ties.query[first]] = (within / rank).sum(axis=1)
    return hit, reciprocal
