"""Intervals: their shape, and how often they hold the true value when the protocols run on fresh data."""

import numpy as np
import pytest

from earmark.errors import EarmarkError
from earmark.results.intervals import interval, paired, proportion
from earmark.results.record import Cell, pack_outcomes
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.search.problem import Search
from tests.support.scoring import Case, cell

RUNS = 200


def of(values, **fields):
    return Cell(score=float(np.mean(values)), outcomes=pack_outcomes([""] * len(values), values), **fields)


def coverage(runs):
    """Of single and paired intervals, over runs of (before, after). Their mean stands for the true value."""
    scores = np.array([[np.mean([each.score for each in side]) for side in run] for run in runs])
    before, after = scores.mean(axis=0)
    single = np.array([interval(run[0]) for run in runs])
    change = np.array([paired(*run) for run in runs])
    return [
        float(((spans[:, 0] <= truth) & (truth <= spans[:, 1])).mean())
        for spans, truth in ((single, before), (change, after - before))
    ]


def classification_runs(conventions, *, test, train, runs=RUNS, **settings):
    """Fresh scored clips and draws each time. A training split stays the same, in a new order."""
    rng = np.random.default_rng(1)

    def clips(count):
        labels = rng.integers(0, 3, count)
        heard = 1.5 * np.eye(3, 6)[labels] + rng.standard_normal((count, 6))
        # The second model hears what the first does, and more noise.
        return labels, np.array([heard, heard + 0.6 * rng.standard_normal(heard.shape)], np.float32)

    known_labels, known = clips(train)
    for _ in range(runs):
        labels, scored = clips(test)
        rows, order = (np.arange(test), test + np.arange(train) if train else None), rng.permutation(train)
        problem = Labelled([*labels.tolist(), *known_labels[order].tolist()], *rows)
        models = np.concatenate([scored, known[:, order]], axis=1)
        yield [[cell(Case("classification", problem, each, settings).score(conventions))] for each in models]


def speaker_runs(speakers, spread, *, each=120, runs=RUNS):
    """Fresh speakers each time, of whom some are clearer than others. Each stays in one fold."""
    rng = np.random.default_rng(1)
    groups = np.repeat(np.arange(speakers), each)
    labels = np.arange(len(groups)) % 3
    problem = Labelled(labels.tolist(), np.arange(len(groups)), groups=groups.tolist())

    def by_speaker(usual):
        return usual * np.exp(spread * rng.standard_normal(speakers))[groups, None]

    for _ in range(runs):
        heard = by_speaker(1.5) * np.eye(3, 6)[labels] + rng.standard_normal((len(groups), 6))
        models = np.array([heard, heard + by_speaker(0.6) * rng.standard_normal(heard.shape)], np.float32)
        scores = (Case("classification", problem, model, {"repeats": 2}).score() for model in models)
        yield [[cell(each, blocks=[(it,) for it in groups.tolist()])] for each in scores]


def retrieval_runs(metric, *, queries, runs=RUNS):
    rng = np.random.default_rng(1)
    corpus = rng.standard_normal((2, 50, 8), np.float32)
    corpus[1] = corpus[0] + 0.4 * corpus[1]
    query_ids, document_ids = [f"q{n}" for n in range(queries)], [f"d{n}" for n in range(50)]
    for _ in range(runs):
        targets = rng.integers(0, 50, queries)
        relevance = {query: {document_ids[n]: 1} for query, n in zip(query_ids, targets, strict=True)}
        problem = Search(50 + np.arange(queries), np.arange(50), query_ids, document_ids, relevance)
        asked = corpus[0, targets] + rng.standard_normal((queries, 8), np.float32)
        yield [[cell(Case("retrieval", problem, np.r_[each, asked]).score(metric=metric))] for each in corpus]


@pytest.mark.parametrize(
    ("conventions", "sizes"),
    [
        ("default", {"test": 200, "train": 600, "repeats": 4}),
        pytest.param("default", {"test": 100, "train": 0, "runs": 150}, marks=pytest.mark.exhaustive),
        ("mteb", {"test": 300, "train": 0}),
    ],
    ids=["held-out", "cross-validated", "mteb-folds"],
)
def test_coverage_for_classification(conventions, sizes):
    found = coverage(list(classification_runs(conventions, **sizes)))
    assert 0.92 <= min(found) <= max(found) <= 0.98


@pytest.mark.exhaustive
@pytest.mark.parametrize(("spread", "speakers", "expected"), [(0.3, 6, 0.95), (0.6, 5, 0.91)])
def test_coverage_for_folds_of_whole_speakers(spread, speakers, expected):
    assert coverage(list(speaker_runs(speakers, spread))) == pytest.approx([expected] * 2, abs=0.03)


def test_speakers_who_disagree_give_students_interval_over_their_folds():
    folds = [0.63, 0.70, 0.76, 0.81, 0.85, 0.91]
    values = [float(clip < 500 * score) for score in folds for clip in range(500)]
    steady, uneven = (
        np.ptp(interval([of(values, repeats=[0.776, 0.777] * 5, folds=them)]))
        for them in ([0.777] * 6, folds)
    )
    assert steady < 0.05
    assert uneven == pytest.approx(2 * 2.571 * np.std(folds, ddof=1) / np.sqrt(6), rel=0.05)


@pytest.mark.parametrize(("metric", "queries"), [("ndcg_at_10", 100), ("hit_rate_at_5", 40)])
def test_coverage_for_retrieval(metric, queries):
    assert coverage(list(retrieval_runs(metric, queries=queries))) == pytest.approx([0.95, 0.95], abs=0.03)


def test_coverage_for_the_mean_of_unequal_subsets():
    rng = np.random.default_rng(0)
    subsets = {"a": (8, 0.5), "b": (30, 0.9), "c": (200, 0.3), "d": (20, 0.7)}
    runs = []
    for _ in range(600):
        luck = {name: rng.random(size) for name, (size, _) in subsets.items()}
        runs.append(
            [
                [of(1.0 * (luck[name] < p - drop), subset=name) for name, (_, p) in subsets.items()]
                for drop in (0, 0.2)
            ]
        )
    assert coverage(runs) == pytest.approx([0.95, 0.95], abs=0.03)


@pytest.mark.parametrize(
    ("right", "total", "expected"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 1, (0.2065, 1))]
)
def test_right_and_wrong_answers_give_wilsons_interval(right, total, expected):
    assert proportion(right, total) == pytest.approx(expected, abs=1e-4)
    assert interval([of([1] * right + [0] * (total - right))]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_intervals_hold_their_score_and_have_width(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 12)
    kinds = [np.zeros(size), np.ones(size), np.full(size, 0.3), rng.random(size), rng.integers(0, 2, size)]
    before, after = (
        of(kinds[rng.integers(5)].tolist(), repeats=rng.random(seed % 3).tolist()) for _ in range(2)
    )
    low, high = interval([before])
    assert 0 <= low <= before.score <= high <= 1
    assert high - low > 0.05
    low, high = paired([before], [after])
    assert -1 <= low <= after.score - before.score <= high <= 1
    assert high > low
    assert paired([after], [before]) == pytest.approx((-high, -low))


def test_pairing_sees_a_change_that_single_intervals_hide():
    before, after = of([1] * 500 + [0] * 500), of([1] * 485 + [0] * 515)
    assert interval([after])[1] > before.score
    assert paired([before], [after])[1] < 0


def test_draws_that_disagree_widen_the_interval():
    values = [0.2, 0.8] * 200
    steady, shaky = (np.ptp(interval([of(values, repeats=r)])) for r in ([0.5] * 4, [0.4, 0.6] * 2))
    assert shaky > 3 * steady


def test_cells_are_paired_by_name():
    cells = [of([1, 0, 1], subset="a"), of([0, 0], subset="b")]
    assert paired(cells, cells[::-1]) == paired(cells, cells)


def test_other_clips_cannot_be_paired():
    with pytest.raises(EarmarkError, match="same clips"):
        paired([of([1, 0])], [of([1, 0, 1])])
    with pytest.raises(EarmarkError, match="published"):
        interval([Cell(score=0.5)])


@pytest.mark.parametrize(("draws", "student"), [(2, 12.7062), (3, 4.3027), (5, 2.7764)])
def test_few_draws_give_students_interval(draws, student):
    """The clips all agree and are many, so the difference varies with the draws alone."""
    repeats = np.linspace(0.59, 0.61, draws)
    before, after = of([0.5] * 10_000, repeats=[0.5] * draws), of([0.6] * 10_000, repeats=repeats.tolist())
    error = repeats.std(ddof=1) / np.sqrt(draws)
    assert np.ptp(paired([before], [after])) / 2 == pytest.approx(student * error, rel=1e-3)
