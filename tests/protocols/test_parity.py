"""`conventions: mteb` against mteb itself, on the same vectors."""

import math
from dataclasses import replace

import numpy as np
import pytest

from earmark.data.stratify import iterative_subsample
from tests.support.scoring import Mteb, changed, labelled, pairs, search, shared_ids

pytestmark = pytest.mark.filterwarnings("ignore:This class is deprecated")  # mteb, about itself

# mteb's abstention scores, and top-1 class scores of tasks that have no classes, are not reproduced.
CLASS_SCORES = {f"{name}{mean}" for name in ("f1", "precision", "recall", "ap") for mean in ("", "_weighted")}


@pytest.fixture(params=[0, 1])
def rng(request):
    return np.random.default_rng(request.param)


def assert_parity(case):
    ours, theirs = case.score("mteb"), Mteb(case).score()
    expected = {
        name: value
        for name, value in theirs.items()
        if isinstance(value, float) and not math.isnan(value) and not name.startswith(("nauc", "main_score"))
    }
    if case.type in ("retrieval", "reranking"):
        expected = {name: value for name, value in expected.items() if name not in CLASS_SCORES}
    if case.type == "zeroshot":
        expected = {name: expected[name] for name in ours.metrics}
    assert ours.metrics == pytest.approx(expected, abs=1e-6)
    return ours, theirs


@pytest.mark.parametrize("classes", [2, 7])
def test_held_out_classification(rng, classes):
    ours, theirs = assert_parity(labelled("classification", rng, test=90, train=120, classes=classes))
    assert ours.repeats == pytest.approx([fit["accuracy"] for fit in theirs["scores_per_experiment"]])


@pytest.mark.parametrize(("size", "settings"), [(200, {}), (203, {"folds": 3, "examples_per_class": 16})])
def test_cross_validation_ignores_given_folds_and_groups(rng, size, settings):
    case = labelled("classification", rng, test=size, **settings)
    column = (np.arange(size) % 2).tolist()
    ours, theirs = assert_parity(changed(case, folds=column, groups=column))
    assert ours.folds == pytest.approx([fit["accuracy"] for fit in theirs["scores_per_experiment"]])


def test_probes_that_stop_short_of_the_optimum(rng):
    case = labelled("classification", rng, test=400, train=200, classes=12, width=48, strength=0.3, repeats=3)
    assert_parity(replace(case, vectors=case.vectors * 30 + 100))


def test_text_labels_and_training_on_the_test_rows(rng):
    case = labelled("classification", rng, test=80, classes=2, repeats=3)
    assert_parity(
        changed(case, labels=[("no", "Yes")[n] for n in case.problem.labels], train=case.problem.test)
    )


def test_classes_that_one_side_lacks(rng):
    case = labelled("classification", rng, test=60, train=60, repeats=3)
    assert_parity(changed(case, labels=[-5, *case.problem.labels[1:-1], 99]))


@pytest.mark.parametrize("scale", [0.05, 1, 40], ids=["faint", "plain", "saturated"])
def test_multilabel(rng, scale):
    case = labelled("multilabel", rng, test=101, train=120, classes=5, repeats=3)
    assert_parity(replace(case, vectors=case.vectors * scale))


def test_multilabel_subsample_with_unlabelled_clips_and_a_training_only_label(rng):
    case = labelled("multilabel", rng, test=150, train=90, classes=5, repeats=2, max_test_rows=60)
    labels = [
        () if row % 9 == 0 else tuple(f"t{n}" for n in tags) for row, tags in enumerate(case.problem.labels)
    ]
    assert_parity(changed(case, labels=[*labels[:-1], ("unseen",)]))


@pytest.mark.parametrize("seed", range(12))
def test_iterative_subsample(seed):
    from mteb.abstasks._stratification import _iterative_train_test_split

    rng = np.random.default_rng(seed)
    table = rng.random((rng.integers(40, 400), rng.integers(2, 12))) < rng.uniform(0.05, 0.4)
    n = len(table) // 2 if seed % 2 else int(rng.integers(5, 39))
    _, kept = _iterative_train_test_split(np.arange(len(table))[:, None], table, n / len(table), seed)
    assert (
        iterative_subsample([np.flatnonzero(row)[::-1].tolist() for row in table], n, seed).tolist()
        == kept.tolist()
    )


@pytest.mark.parametrize("classes", [2, 9])
def test_clustering(rng, classes):
    case = labelled("clustering", rng, test=150, classes=classes, repeats=3)
    ours, theirs = assert_parity(changed(case, labels=[-1, -1, *case.problem.labels[2:]]))
    assert ours.repeats == pytest.approx(theirs["v_measures"]["Level 0"], abs=1e-9)


@pytest.mark.parametrize("similarity", ["cosine", "dot"])
def test_pairs(rng, similarity):
    case = replace(pairs(rng, count=300), similarity=similarity)
    case.vectors[3] = 0
    ours, theirs = assert_parity(case)
    assert ours.score == pytest.approx(theirs["main_score"], abs=1e-6)


def test_tied_pairs(rng):
    case = pairs(rng, count=200)
    assert_parity(changed(case, first=rng.integers(0, 4, 200), second=rng.integers(4, 8, 200)))


@pytest.mark.parametrize("similarity", ["cosine", "dot"])
def test_retrieval_with_grades_beyond_the_last_cutoff(rng, similarity):
    case = search("retrieval", rng, queries=24, documents=1200, relevant=9, grades=(0, 1, 2, 3))
    assert_parity(replace(case, similarity=similarity))


@pytest.mark.parametrize("skip", [False, True])
def test_retrieval_with_ties_and_odd_judgements(rng, skip):
    case = search("retrieval", rng, queries=40, documents=60, relevant=4, grades=(1, 2))
    relevance = case.problem.relevance | {
        "q0": {},
        "q1": {"d1": 0},
        "q2": {"gone": 1, "d2": 1},
        "q3": {"d3": -1, "d4": 1},
    }
    whole_numbers = np.round(case.vectors / 3)
    case = replace(case, vectors=whole_numbers, similarity="dot", settings={"skip_first_result": skip})
    assert_parity(changed(case, relevance=relevance | {"gone": {"d1": 1}}))


@pytest.mark.parametrize("skip", [False, True])
def test_queries_that_retrieve_themselves(rng, skip):
    case = search("retrieval", rng, queries=20, documents=1100, relevant=30)
    relevance = {f"q{n}": case.problem.relevance[f"q{n}"] | {f"d{n}": 1} for n in range(20)}
    case = changed(case, queries=case.problem.documents[:20], relevance=relevance)
    ours, _ = assert_parity(replace(case, settings={"skip_first_result": skip}))
    assert (ours.metrics["hit_rate_at_1"] == 1) is not skip


@pytest.mark.parametrize(("rows", "ids"), [(60, 25), (400, 120)], ids=["all-hits-kept", "heap-overflows"])
@pytest.mark.parametrize("direction", ["text-to-audio", "audio-to-text"])
def test_ids_shared_by_several_rows(rows, ids, direction):
    case = shared_ids(np.random.default_rng(rows), rows=rows, ids=ids)
    # mteb's heap turns on the last bit of every similarity, so use whole numbers, which multiply exactly.
    case = replace(case, vectors=np.round(case.vectors * 150), similarity="dot")
    if direction == "audio-to-text":
        case = changed(case, queries=case.problem.documents, documents=case.problem.queries)
    assert_parity(case)


def test_reranking_with_uneven_and_repeated_candidates(rng):
    case = search("reranking", rng, queries=40, documents=80, relevant=3, grades=(1, 2), candidates=12)
    listed = {
        query: names[: rng.integers(1, 13)] + names[:1] for query, names in case.problem.candidates.items()
    }
    del listed["q0"]
    assert_parity(changed(case, candidates=listed | {"q1": []}))


def test_reranking_with_ties(rng):
    case = search("reranking", rng, queries=40, documents=80, relevant=3, candidates=12)
    assert_parity(replace(case, vectors=np.round(case.vectors / 3), similarity="dot"))


@pytest.mark.parametrize("tied", [False, True])
def test_zero_shot(rng, tied):
    case = search("zeroshot", rng, queries=150, documents=12)
    assert_parity(replace(case, vectors=np.round(case.vectors / 3), similarity="dot") if tied else case)
