"""Classification and multilabel under the sound defaults."""

from dataclasses import replace

import numpy as np
import pytest

from earmark.task_types.embedding.protocol import Rules
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import make_splits
from earmark.task_types.labelled.task import ProbeSettings
from tests.support.scoring import Case, changed, labelled


def folds_of(labels, **columns):
    problem = Labelled(labels.tolist(), np.arange(len(labels)), **columns)
    splits = make_splits(problem, labels, Rules(ProbeSettings(), "accuracy", False, "cosine"))
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(labels)))
    assert all(sorted([*split.train, *split.test]) == list(range(len(labels))) for split in splits)
    return [split.test for split in splits]


@pytest.mark.parametrize("seed", range(10))
def test_folds_are_stratified(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(4, rng.integers(20, 90), p=[0.6, 0.2, 0.1, 0.1])
    counts = np.array([np.bincount(labels[fold], minlength=4) for fold in folds_of(labels)])
    assert len(counts) == 5
    assert np.ptp(counts, axis=0).max() <= 1


@pytest.mark.parametrize("seed", range(10))
def test_groups_stay_whole_and_classes_are_spread(seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(15), rng.integers(2, 9, 15)))
    folds = folds_of(groups % 3, groups=groups.tolist())
    assert sum(len(set(groups[fold])) for fold in folds) == 15
    assert all(set(groups[fold] % 3) == {0, 1, 2} for fold in folds)


def test_fewer_than_five_groups_are_left_out_in_turn():
    assert len(folds_of(np.arange(12) % 2, groups=list("abc" * 4))) == 3


def test_given_folds_are_used():
    folds = folds_of(np.arange(6) % 2, folds=list("bbaacc"))
    assert [fold.tolist() for fold in folds] == [[2, 3], [0, 1], [4, 5]]


def test_groups_stop_a_model_from_passing_by_knowing_the_speaker():
    speakers = np.arange(160) % 20
    problem = Labelled((speakers % 2).tolist(), np.arange(160))
    case = Case(
        "classification",
        problem,
        np.eye(20, dtype=np.float32)[speakers] * 9,
        {"examples_per_class": 40, "repeats": 2},
    )
    assert case.score().score > 0.95
    assert changed(case, groups=speakers.tolist()).score().score == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("type", ["classification", "multilabel"])
def test_only_drawn_training_rows_are_needed(type):
    case = labelled(type, np.random.default_rng(0), test=30, train=2000, repeats=3)
    for conventions in ("default", "mteb"):
        needs = case.plan(conventions).needs
        assert needs["test"].tolist() == list(range(30))
        assert 32 < len(needs["train"]) <= 3 * 4 * 8
        assert needs["train"].min() >= 30


def test_cross_validation_keeps_training_vectors_apart_from_degraded_test_vectors():
    case = labelled("classification", np.random.default_rng(0), test=80, strength=3, repeats=2)
    planned = case.plan()
    clean = {role: case.vectors[rows] for role, rows in planned.needs.items()}
    assert planned.score(clean).score > 0.95
    assert planned.score(clean | {"test": -clean["test"]}).score < 0.2


@pytest.mark.parametrize("type", ["classification", "multilabel"])
def test_scores_mean_what_they_do_in_mteb(type):
    case = labelled(type, np.random.default_rng(0), test=400, train=400, classes=6, repeats=20)
    assert case.score().score == pytest.approx(case.score("mteb").score, abs=0.025)


def test_each_repeat_is_a_fresh_draw_over_all_folds():
    scores = labelled("classification", np.random.default_rng(0), test=200, repeats=4).score()
    assert len(set(scores.repeats)) > 2
    assert np.mean(scores.repeats) == pytest.approx(scores.score)
    assert set(scores.values) == {0, 0.25, 0.5, 0.75, 1}


def test_outcomes_carry_class_names():
    case = labelled("classification", np.random.default_rng(0), test=20, classes=2, repeats=1)
    scores = changed(case, class_names={0: "dog"}).score()
    assert scores.groups == [("dog", "1")[label] for label in case.problem.labels]


@pytest.mark.parametrize("classes", [2, 3])
def test_a_constant_model_scores_chance_however_skewed_the_classes(classes):
    labels = [0] * 190 + [1, classes - 1] * 2
    case = Case("classification", Labelled(labels, np.arange(194)), np.full((194, 5), 123.456, np.float32))
    assert case.score().score == pytest.approx(1 / classes)


def test_a_constant_model_gains_nothing_from_common_labels_or_unlabelled_clips():
    labels = [("speech", f"tag{n % 9}") for n in range(90)] + [()] * 200
    case = Case("multilabel", Labelled(labels, np.arange(290)), np.ones((290, 5), np.float32), {"repeats": 2})
    scores = case.score()
    assert scores.score == pytest.approx(2 / 10)
    assert scores.rows.tolist() == list(range(90))


def test_multilabel_is_cross_validated_without_a_training_split():
    case = labelled("multilabel", np.random.default_rng(0), test=120, strength=3, repeats=1)
    assert case.score().score > 0.95
    cut = replace(case, settings={"max_test_rows": 60, "repeats": 1})
    assert len(cut.score().rows) == pytest.approx(60, abs=4)


@pytest.mark.parametrize(
    ("type", "classes"), [("classification", 2), ("classification", 6), ("multilabel", 6)]
)
def test_vectors_that_differ_very_little_do_not_score_chance(type, classes):
    case = labelled(
        type, np.random.default_rng(0), test=100, train=200, classes=classes, strength=2, repeats=2
    )
    small, *tiny = (replace(case, vectors=case.vectors * scale).score().score for scale in (1e-3, 1e-5, 1e-9))
    assert small > 0.85
    assert tiny == pytest.approx([small, small], abs=0.03)
