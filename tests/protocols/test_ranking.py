"""Retrieval, reranking and zero-shot under the sound defaults."""

import tracemalloc
from dataclasses import replace
from itertools import permutations
from statistics import fmean

import numpy as np
import pytest

from earmark.task_types.search import scoring as blocks
from earmark.task_types.search.problem import Search
from tests.support.scoring import Case, changed, search


def one_query(scores, grades, type="retrieval"):
    """Documents that score `scores` against the one query, in row 0."""
    names = [f"d{n}" for n in range(len(scores))]
    relevance = {"q": dict(zip(names, grades, strict=True))}
    candidates = {"q": names} if type == "reranking" else None
    problem = Search(np.array([0]), np.arange(len(names)) + 1, ["q"], names, relevance, candidates)
    return Case(type, problem, np.array([1, *scores], dtype=np.float32)[:, None], similarity="dot")


def by_definition(grades, k):
    ranks = [rank for rank, grade in enumerate(grades[:k], start=1) if grade]
    wanted = np.count_nonzero(grades)

    def gain(order):
        return sum(grade / np.log2(rank + 2) for rank, grade in enumerate(order[:k]))

    return {
        f"hit_rate_at_{k}": bool(ranks),
        f"recall_at_{k}": len(ranks) / wanted,
        f"precision_at_{k}": len(ranks) / k,
        f"mrr_at_{k}": 1 / ranks[0] if ranks else 0,
        f"map_at_{k}": sum(found / rank for found, rank in enumerate(ranks, start=1)) / wanted,
        f"ndcg_at_{k}": gain(grades) / gain(sorted(grades, reverse=True)),
    }


@pytest.mark.parametrize("type", ["retrieval", "reranking"])
@pytest.mark.parametrize("seed", range(10))
def test_ties_score_the_mean_over_all_their_orders(type, seed):
    rng = np.random.default_rng(seed)
    scores, grades = rng.integers(-1, 2, 6), [0, 2, *rng.integers(0, 3, 4).tolist()]
    orders = [order for order in permutations(range(6)) if (np.diff(scores[list(order)]) <= 0).all()]
    metrics = one_query(scores, grades, type).score().metrics
    for k in (1, 3, 5, 10):
        each = [by_definition([grades[n] for n in order], k) for order in orders]
        assert {name: metrics[name] for name in each[0]} == pytest.approx(
            {name: fmean(one[name] for one in each) for name in each[0]}
        )


@pytest.mark.parametrize("type", ["retrieval", "reranking"])
@pytest.mark.parametrize("position", [0, 9])
def test_constant_vectors_gain_nothing_from_storage_order(type, position):
    case = one_query([1] * 10, [int(n == position) for n in range(10)], type)
    vectors = np.tile(np.random.default_rng(0).standard_normal(131, np.float32), (11, 1))
    assert replace(case, vectors=vectors, similarity="cosine").score().metrics["mrr_at_10"] == pytest.approx(
        0.2929, abs=5e-5
    )


def test_a_tie_that_runs_past_the_last_cutoff_counts_in_full():
    metrics = one_query([2] * 500 + [1] * 2000, [0] * 2499 + [1]).score().metrics
    assert (metrics["recall_at_100"], metrics["recall_at_1000"]) == pytest.approx((0, 500 / 2000))


def test_reranking_with_lists_of_unequal_length():
    lists = {"a": ["a1", "a2", "a3", "a4", "a5"], "b": ["b1", "b2", "b3"]}
    relevance = {"a": {"a1": 1, "a3": 1}, "b": {"b2": 1}}
    problem = Search(
        np.arange(2), np.arange(2, 11), ["a", "b"], [*lists["a"], *lists["b"], "idle"], relevance, lists
    )
    vectors = np.array([1, 1, 5, 4, 3, 2, 1, -1, -2, -3, 9], dtype=np.float32)[:, None]
    case = Case("reranking", problem, vectors, similarity="dot")
    for conventions in ("default", "mteb"):
        assert case.score(conventions).values == pytest.approx([0.8333, 0.5], abs=1e-4)
        assert case.score(conventions).score == pytest.approx(0.6667, abs=1e-4)
        assert case.plan(conventions).needs["document"].tolist() == list(range(2, 10))


@pytest.mark.parametrize("type", ["retrieval", "reranking"])
def test_a_query_never_retrieves_itself(type):
    names = ["a", "b", "c", "d"]
    relevance = {"a": {"a": 1, "b": 1}, "d": {"d": 1}}
    candidates = dict.fromkeys(names, tuple(names)) if type == "reranking" else None
    problem = Search(np.arange(4), np.arange(4), names, names, relevance, candidates)
    case = Case(type, problem, np.array([[1, 0], [1, 0.5], [1, 0.1], [0, 1]], dtype=np.float32))
    scores = case.score()
    assert scores.rows.tolist() == case.plan().needs["query"].tolist() == [0]
    assert [scores.metrics[name] for name in ("hit_rate_at_1", "mrr_at_3", "recall_at_3")] == [0, 0.5, 1]
    assert case.score("mteb").metrics["hit_rate_at_1"] == 1


@pytest.mark.parametrize("type", ["retrieval", "zeroshot"])
@pytest.mark.parametrize("seed", range(3))
def test_order_ids_and_length_of_documents_do_not_matter(type, seed):
    rng = np.random.default_rng(seed)
    case = search(type, rng, queries=50, documents=37, width=67)
    case.vectors[60:80] = case.vectors[55]
    problem, order = case.problem, rng.permutation(37)
    renamed = {name: f"x{n}" for name, n in zip(problem.document_ids, rng.permutation(37), strict=True)}
    other = changed(
        replace(case, vectors=case.vectors * 4),
        documents=problem.documents[order],
        document_ids=[renamed[problem.document_ids[n]] for n in order],
        relevance={q: {renamed[name]: 1 for name in names} for q, names in problem.relevance.items()},
    )
    assert other.score().metrics == pytest.approx(case.score().metrics)


@pytest.mark.parametrize("conventions", ["default", "mteb"])
@pytest.mark.parametrize("candidates", [None, 9])
def test_blocks_do_not_change_the_scores(monkeypatch, conventions, candidates):
    case = search(
        "retrieval", np.random.default_rng(0), queries=50, documents=40, relevant=3, candidates=candidates
    )
    whole = case.score(conventions)
    monkeypatch.setattr(blocks, "BLOCK_QUERIES", 7)
    assert case.score(conventions).metrics == pytest.approx(whole.metrics)


@pytest.mark.parametrize("conventions", ["default", "mteb"])
def test_the_whole_table_of_similarities_is_never_held(monkeypatch, conventions):
    monkeypatch.setattr(blocks, "BLOCK_NUMBERS", 2**17)
    case = search("retrieval", np.random.default_rng(0), queries=1500, documents=10_000, width=4)
    tracemalloc.start()
    case.score(conventions)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1500 * 10_000 * 4 / 2


def test_zero_shot_outcomes_are_grouped_by_class():
    relevance = {"one": {"dog": 1}, "two": {"dog": 1}, "three": {"cat": 1}}
    problem = Search(np.arange(3), np.array([3, 4]), list(relevance), ["dog", "cat"], relevance)
    scores = Case("zeroshot", problem, np.array([[1, 0], [0, 1], [0, 2], [1, 0], [0, 1]], np.float32)).score()
    assert (scores.groups, scores.values.tolist()) == (["dog", "dog", "cat"], [1, 0, 1])
    assert scores.metrics["recall"] == 0.75
