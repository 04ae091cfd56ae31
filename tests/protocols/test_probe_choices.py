"""Each probe measures the encoder and not its scale, and multilabel's metrics are scikit-learn's."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from earmark.errors import EarmarkError
from earmark.task_types.embedding.class_metrics import Choices
from earmark.task_types.labelled import discriminant, probes
from earmark.task_types.labelled.label_metrics import Tagged
from earmark.task_types.labelled.problem import Labelled
from tests.support.scoring import Case, changed, labelled

every_type = pytest.mark.parametrize("type", ["classification", "multilabel"])
every_probe = pytest.mark.parametrize("probe", ["linear", "knn", "mlp"])


def make(type="classification", **options):
    return labelled(type, np.random.default_rng(0), **{"test": 150, "train": 100, "repeats": 2} | options)


@every_type
@every_probe
def test_the_scale_of_the_vectors_changes_no_score(type, probe):
    case = make(type, probe=probe, repeats=1)
    usual = case.score().metrics
    assert 0.55 < next(iter(usual.values())) < 0.97
    for scale in (1e-4, 1e4):
        assert replace(case, vectors=case.vectors * scale).score().metrics == pytest.approx(usual, abs=1e-3)


@every_probe
def test_constant_vectors_score_chance(probe):
    constant = np.full((250, 3), 0.1, np.float32)
    assert replace(make(probe=probe), vectors=constant).score().score == 1 / 4
    case = replace(make("multilabel", probe=probe, train=0, test=250), vectors=constant)
    found = case.score().metrics
    assert found["auc"] == pytest.approx(0.5)
    assert found["map"] == pytest.approx(np.mean([len(tags) for tags in case.problem.labels]) / 4)


@every_type
@every_probe
@pytest.mark.parametrize(("classes", "count", "width"), [(2, 1, 16), (4, 1, 16), (4, 2, 16), (3, 3, 2000)])
def test_few_clips_and_many_dimensions(type, probe, classes, count, width):
    options = {"classes": classes, "width": width, "examples_per_class": count, "probe": probe}
    assert make(type, strength=4, repeats=1, **options).score().score > (0.9 if count > 1 else 0.7)


def test_classes_with_equal_vectors_tie():
    labels = np.arange(60) % 3
    vectors = np.random.default_rng(0).standard_normal((2, 9), np.float32)[np.minimum(labels, 1)]
    scores = Case("classification", Labelled(labels.tolist(), np.arange(60)), vectors).score()
    assert scores.values.tolist() == [1, 0.5, 0.5] * 20


@pytest.mark.parametrize("width", [10, 90])
def test_the_default_is_a_shrunk_linear_discriminant(width):
    classes = np.arange(60) % 3
    vectors = make(width=width).vectors.astype(np.float64)
    train, test = vectors[:60], vectors[60:]
    residuals = train - np.array([train[classes == each].mean(axis=0) for each in range(3)])[classes]
    shrinkage = ledoit_wolf_shrinkage(residuals) * discriminant.CAUTION * 60 / 57
    model = LinearDiscriminantAnalysis("lsqr", shrinkage).fit(train, classes)
    ours, theirs = probes.one_of(train, classes)(test), model.decision_function(test)
    assert np.diff(ours) == pytest.approx(np.diff(theirs), abs=1e-4)


def test_the_neighbours_and_the_network_learn_what_no_line_can():
    vectors = np.random.default_rng(0).standard_normal((900, 2), np.float32)
    problem = Labelled((vectors.prod(axis=1) > 0).tolist(), np.arange(200), np.arange(200, 900))
    linear, knn, mlp = (
        Case("classification", problem, vectors, {"probe": probe, "examples_per_class": "all"}).score().score
        for probe in ("linear", "knn", "mlp")
    )
    assert linear < 0.65 < 0.85 < min(knn, mlp)


@every_type
def test_all_examples_are_learnt_once(type):
    case = make(type, examples_per_class="all", repeats=10)
    assert case.plan().needs["train"].tolist() == case.problem.train.tolist()
    assert case.score().repeats == (pytest.approx(make(type, examples_per_class=100).score().score),)


@pytest.mark.parametrize(("type", "metric"), [("classification", "f1"), ("multilabel", "lrap")])
def test_a_list_of_counts_scores_their_mean(type, metric):
    scores = make(type, train=0, examples_per_class=["all", 10, 2, 2]).score(metric=metric)
    alone = {str(n): make(type, train=0, examples_per_class=n).score(metric=metric) for n in (2, 10, "all")}
    assert [*scores.curve] == [*alone]
    assert all(scores.curve[count].values == pytest.approx(each.values) for count, each in alone.items())
    mean = pytest.approx(np.mean([each.score for each in alone.values()]))
    assert scores.score == scores.values.mean() == mean
    assert np.mean(scores.repeats) == mean
    assert not alone["2"].curve


@pytest.mark.parametrize(
    ("conventions", "settings", "message"),
    [
        ("default", {"examples_per_class": 0}, "a number from 1 up, `all`, or a list"),
        ("default", {"examples_per_class": [1, "most"]}, "a number from 1 up"),
        ("default", {"examples_per_class": []}, "a number from 1 up"),
        ("default", {"probe": "svm"}, "knn"),
        ("mteb", {"probe": "knn"}, "mteb has no choice of probe"),
        ("mteb", {"examples_per_class": "all"}, "mteb takes one number"),
        ("mteb", {"examples_per_class": [1, 2]}, "mteb takes one number"),
    ],
)
def test_settings_that_are_refused(conventions, settings, message):
    with pytest.raises(EarmarkError, match=message):
        Case("classification", None, None, settings).task(conventions)


@pytest.mark.parametrize("seed", range(4))
def test_map_and_auc_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((200, 5)) < [0.05, 0.1, 0.3, 0.5, 0.9]
    scores = (truth + rng.standard_normal(truth.shape)).round(seed).astype(np.float32)
    for name, theirs in {"map": metrics.average_precision_score, "auc": metrics.roc_auc_score}.items():
        values = Tagged(truth, scores, scores, scores > 0).shares(name)
        assert values.mean() == pytest.approx(theirs(truth, scores))
    jackknife = [200 * values.mean() - 199 * theirs(truth[1:], scores[1:])]
    assert values[:1] == pytest.approx(jackknife, abs=0.05)


@pytest.mark.parametrize("metric", ["f1", "precision", "recall"])
def test_class_metrics_are_scikit_learns(metric):
    rng = np.random.default_rng(0)
    truth, scores = rng.integers(0, 5, 90), rng.random((90, 6))
    measured, some = Choices.of([scores[:50], scores[50:]]).measure(truth, metric), np.arange(3, 12)
    for values, clips in ((measured.values, slice(None)), (measured.within(some), some)):
        theirs = getattr(metrics, f"{metric}_score")
        expected = theirs(truth[clips], scores[clips].argmax(axis=1), average="macro", zero_division=0)
        assert values.mean() == pytest.approx(expected)


@pytest.mark.parametrize("conventions", ["default", "mteb"])
@pytest.mark.parametrize(
    ("type", "metric"),
    [("classification", "f1"), ("multilabel", "f1"), ("multilabel", "map"), ("multilabel", "auc")],
)
def test_a_slice_scores_as_if_only_its_clips_were_scored(type, metric, conventions):
    case, some = make(type), np.arange(149, 0, -3)
    alone = changed(case, test=case.problem.test[some]).score(conventions, metric)
    assert case.score(conventions, metric).within(some) == pytest.approx(alone.values)


def test_slices_of_folds_and_of_clusters():
    for conventions in ("default", "mteb"):
        scores = make(train=0).score(conventions, "f1")
        assert scores.within(np.arange(150)) == pytest.approx(scores.values)
    scores, some = make("clustering", train=0, repeats=1).score(), np.arange(40)
    labels, clusters = (scores.predictions[name][:40] for name in ("label", "cluster"))
    assert scores.within(some).mean() == pytest.approx(metrics.v_measure_score(labels, clusters))
    assert scores.within(some[:1]) is None
    assert make("multilabel").score(metric="auc").within(some[:1]) is None


def test_memory_does_not_grow_with_clips_times_classes():
    labels = np.arange(12_000) % 3000
    problem = Labelled(labels.tolist(), np.arange(9000), np.arange(9000, 12_000))
    vectors = np.random.default_rng(0).standard_normal((3000, 8), np.float32)[labels]
    for found, score in ((vectors, 1), (0 * vectors, 1 / 3000)):
        tracemalloc.start()
        scores = Case("classification", problem, found, {"repeats": 1}).score(metric="recall")
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert scores.score == pytest.approx(score)
        assert peak < 2 * 9000 * 3000


@pytest.mark.parametrize(
    ("type", "conventions", "settings", "message"),
    [
        ("clustering", "default", {}, "10,000 classes are over the limit of 5,000"),
        ("classification", "mteb", {}, "limit of 100,000,000 for mteb's probe"),
        ("classification", "default", {"probe": "mlp", "repeats": 1}, "for `probe: mlp`"),
        ("multilabel", "default", {}, "30,000 clips times 10,000 classes is over the limit"),
    ],
)
def test_limits(type, conventions, settings, message):
    labels = [(n % 10_000,) if type == "multilabel" else n % 10_000 for n in range(30_000)]
    with pytest.raises(EarmarkError, match=message):
        Case(type, Labelled(labels, np.arange(30_000)), None, settings).plan(conventions)


@pytest.mark.parametrize("probe", ["linear", "mlp"])
def test_noise_has_no_auc_though_a_label_is_far_commoner_in_one_fold(probe):
    folds, found = np.repeat(np.arange(4), 100), []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        shares = np.array([[0.6, 0.05], [0.03, 0.6], [0.05, 0.1], [0.1, 0.03]])[folds]
        labels = [tuple(np.flatnonzero(row).tolist()) for row in rng.random(shares.shape) < shares]
        problem = Labelled(labels, np.arange(400), folds=folds.tolist())
        settings = {"probe": probe, "examples_per_class": "all"}
        case = Case("multilabel", problem, rng.standard_normal((400, 96), np.float32), settings)
        found.append(case.score(metric="auc").score)
    assert np.mean(found) == pytest.approx(0.5, abs=0.03)
