import random

import pytest

from earmark.leaderboard.borda import rank
from earmark.leaderboard.entries import Entrant
from earmark.leaderboard.profiles import likely_ranks
from earmark.leaderboard.ranking import make_leaderboard
from earmark.results.record import Degradation, Setup
from tests.support.results import read_csv, result

TYPES = {
    "Any2AnyRetrieval": "retrieval",
    "AudioClassification": "classification",
    "AudioClustering": "clustering",
    "AudioMultilabelClassification": "multilabel",
    "AudioPairClassification": "pair",
    "AudioReranking": "reranking",
    "AudioZeroshotClassification": "zeroshot",
}


def test_published_scores_give_mtebs_leaderboards(shared, published, catalogue):
    expected = read_csv(shared / "reference" / "expected-leaderboard.csv")
    leaderboards = {
        name: make_leaderboard(published, catalogue, catalogue.suite(name)) for name in ("maeb", "maeb-audio")
    }
    rows = {
        (name, row.model.model): row
        for name, leaderboard in leaderboards.items()
        for row in leaderboard.standings
    }
    assert len(rows) == len(expected) == 134
    for line in expected:
        row = rows["maeb" if line["benchmark"] == "MAEB(v1)" else "maeb-audio", line["model"]]
        figures = {
            "borda_rank": row.rank,
            "borda_points": row.points,
            "tasks_scored": row.scored,
            "mean_task": row.mean,
            "mean_task_type": row.mean_of_types,
            **{column: row.type_means.get(kind) for column, kind in TYPES.items()},
        }
        assert figures == pytest.approx(
            {key: float(line[key]) if line[key] else None for key in figures}, abs=1e-6
        )


def random_scores(seed):
    rng = random.Random(seed)
    models = [f"m{number}" for number in range(rng.randint(2, 9))]
    return {
        f"t{number}": {model: rng.randint(0, 5) / 5 for model in models if rng.random() < 0.8}
        for number in range(rng.randint(1, 6))
    }


def ranked(scores, models=()):
    return rank(scores, dict.fromkeys(scores, "pair"), models)


@pytest.mark.parametrize("seed", range(30))
def test_properties(seed):
    scores = random_scores(seed)
    rows = ranked(scores)
    for row in rows:
        duels = [
            (column[row.model], column.get(other.model, -1))
            for column in scores.values()
            for other in rows
            if row.model in column and other is not row
        ]
        assert row.points == sum((mine > theirs) + (mine == theirs) / 2 for mine, theirs in duels)
        assert row.rank == 1 + sum(other.points > row.points for other in rows)

    backwards = {task: dict(reversed(column.items())) for task, column in reversed(scores.items())}
    assert ranked(backwards) == rows

    rescaled = {
        task: {model: score**3 / 7 for model, score in column.items()} for task, column in scores.items()
    }
    assert [(row.model, row.points) for row in ranked(rescaled)] == [(row.model, row.points) for row in rows]

    *others, absent = ranked(scores, ["absent"])
    assert others == rows
    assert (absent.rank, absent.points, absent.scored, absent.mean) == (None, 0, 0, None)


def test_the_order_of_a_sum_breaks_no_tie():
    assert [row.rank for row in ranked({"t": {"a": 0.1 + 0.2, "b": 0.3}})] == [1, 1]


def reasons(leaderboard):
    return {item.result.model: item.reason for item in leaderboard.unranked}


def test_degraded_and_partial_results_are_not_ranked(catalogue):
    noisy = result("T", "b", 0.9, condition=Degradation(name="white-snr0db", family="white"))
    leaderboard = make_leaderboard(
        [result("T", "a", 0.5), noisy, result("T", "c", {"en": 0.9}, only=["en"])], catalogue
    )
    assert leaderboard.scores == {"T": {Entrant("a"): 0.5}}
    assert reasons(leaderboard) == {"b": "white-snr0db", "c": "only en"}


def test_a_suite_counts_its_subsets_from_whole_and_partial_results(catalogue):
    other_rows = Setup(data={"audio": "fewer"}, protocol={"conventions": "mteb"})
    results = [
        result("FSD2019Kaggle", "whole", {"curated": 0.6, "noisy": 0.2}, interval=None),
        result("FSD2019Kaggle", "curated", {"curated": 0.5}, only=["curated"], setup=other_rows),
        result("FSD2019Kaggle", "noisy", {"noisy": 0.9}, only=["noisy"]),
    ]
    maeb = make_leaderboard(results, catalogue, catalogue.suite("maeb"))
    assert maeb.scores["FSD2019Kaggle"] == {Entrant("whole"): 0.6, Entrant("curated"): 0.5}
    assert reasons(maeb) == {"noisy": "only noisy"}
    plus = make_leaderboard(results, catalogue, catalogue.suite("maeb-plus"))
    assert plus.scores["FSD2019Kaggle"] == {Entrant("whole"): 0.4}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"data": {"audio": "a", "labels": "edited"}}, "other labels"),
        ({"protocol": {"conventions": "default"}}, "other conventions"),
    ],
)
def test_results_of_another_setup_are_not_ranked_with_the_rest(catalogue, change, reason):
    old = [result("T", model, 0.5, provenance={"date": "2026-01-01"}) for model in "ab"]
    new = result(
        "T", "c", 0.9, setup=old[0].setup.model_copy(update=change), provenance={"date": "2026-02-01"}
    )
    assert reasons(make_leaderboard([new, *old], catalogue)) == {"c": reason}
    assert reasons(make_leaderboard([old[0], new], catalogue)) == {"a": reason}


def test_likely_ranks_tell_a_safe_lead_from_a_close_one(catalogue):
    results = [
        result(f"T{number}", model, score)
        for number in range(20)
        for model, score in {"safe": 0.9, "odd": 0.5 + number % 2 / 10, "even": 0.55}.items()
    ]
    ranks = likely_ranks(make_leaderboard(results, catalogue))
    assert ranks == {Entrant("safe"): (1, 1, 1), Entrant("odd"): (2, 3, 0), Entrant("even"): (2, 3, 0)}
