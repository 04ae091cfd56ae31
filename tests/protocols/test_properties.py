"""What holds for every protocol."""

import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from earmark.errors import EarmarkError
from earmark.specs.task import TASK_TYPES
from earmark.task_types.clustering import agreement
from earmark.task_types.embedding.without_mteb import WithoutMteb
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.pair import Paired
from tests.support.scoring import Case, changed, labelled, pairs, rated, search

CHANCE = {
    "classification": 1 / 4,
    "multilabel": 0.29375,  # the mean share of the labels that a clip has
    "clustering": 0,
    "pair": 1 / 2,
    "zeroshot": 1 / 30,
    "retrieval": 0.1515,
    "reranking": 0.2929,
    "verification": 1 / 2,
    "regression": 0,
    "anomaly": 1 / 2,
    "detection": 0.29375,
}
every_type = pytest.mark.parametrize("type", [name for name in TASK_TYPES if TASK_TYPES[name].RANKED])


def make(type, size=120, **options):
    rng = np.random.default_rng(0)
    if type in ("pair", "verification"):
        return replace(pairs(rng, count=size, **options), type=type)
    if type == "regression":
        return rated(rng, test=size, train=80, **options)
    if type == "anomaly":
        return changed(labelled(type, rng, test=size, train=80, **options), class_names={0: "normal"})
    if type == "detection":
        return replace(labelled("multilabel", rng, test=size, train=80, **options), type=type)
    if type in ("classification", "multilabel", "clustering"):
        return labelled(type, rng, test=size, train=80 * (type != "clustering"), repeats=2, **options)
    return search(
        type, rng, queries=size, documents=30, candidates=10 if type == "reranking" else None, **options
    )


@every_type
def test_clear_structure_scores_one(type):
    assert make(type, strength=50, width=32).score().score == pytest.approx(1, abs=0.005)


@every_type
@pytest.mark.parametrize("constant", [0, -7.3])
def test_a_constant_model_scores_chance(type, constant):
    case = make(type)
    scores = replace(case, vectors=np.full_like(case.vectors, constant)).score()
    assert scores.score == pytest.approx(CHANCE[type], abs=1e-4)
    assert np.isfinite([*scores.metrics.values(), *scores.values]).all()


@every_type
def test_values_average_to_each_main_metric(type):
    case = make(type)
    offered = ["default"] if issubclass(TASK_TYPES[type], WithoutMteb) else ["default", "mteb"]
    for conventions, metric in product(offered, TASK_TYPES[type].METRICS[:6]):
        scores = case.score(conventions, metric)
        assert scores.metric == metric
        assert 0 < scores.score < 1
        assert scores.values.mean() == pytest.approx(scores.score, abs=1e-5)
        assert len(scores.rows) == len(scores.groups) == len(scores.values)


@every_type
def test_scores_do_not_depend_on_the_number_of_threads(type):
    case = make(type, size=700, width=200, strength=0.3)
    case.score()  # loads the libraries that are limited next
    runs = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            runs.append(case.score())
    assert runs[0].metrics == runs[1].metrics
    assert runs[0].values.tolist() == runs[1].values.tolist()


@pytest.mark.parametrize(
    ("type", "metric"), [("pair", "cosine_ap"), ("classification", "f1"), ("zeroshot", "recall")]
)
def test_values_of_metrics_that_are_no_means_match_the_jackknife(type, metric):
    case = make(type, size=900)
    scores, problem = case.score(metric=metric), case.problem
    left_out = range(12)
    jackknife = []
    for unit in left_out:
        if isinstance(problem, Paired):
            fields = {name: np.delete(getattr(problem, name), unit) for name in ("first", "second", "same")}
        elif type == "classification":
            fields = {"test": np.delete(problem.test, unit)}
        else:
            fields = {"relevance": problem.relevance | {f"q{unit}": {}}}
        jackknife.append(900 * scores.score - 899 * changed(case, **fields).score(metric=metric).score)
    assert scores.values[left_out] == pytest.approx(jackknife, abs=0.05)


def test_influence_on_the_v_measure_matches_the_jackknife():
    rng = np.random.default_rng(0)
    classes = rng.integers(0, 3, 3000)
    clusters = np.where(rng.random(3000) < 0.6, classes, rng.integers(0, 3, 3000))

    def v_measure(left_out):
        return agreement.v_measure(np.delete(classes, left_out), np.delete(clusters, left_out))

    jackknife = [2999 * (v_measure([]) - v_measure([unit])) for unit in range(20)]
    assert agreement.influence(classes, clusters)[:20] == pytest.approx(jackknife, abs=0.01)


@pytest.mark.parametrize(("size", "classes"), [(30, 7), (900, 40), (3000, 2)])
def test_clustering_is_k_means_on_the_data_itself(size, classes):
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.metrics import adjusted_mutual_info_score, v_measure_score

    case = labelled("clustering", np.random.default_rng(0), test=size, classes=classes, repeats=2)
    models = [MiniBatchKMeans(classes, batch_size=512, n_init=1, random_state=seed) for seed in (42, 43)]
    in_order = case.vectors[np.argsort(case.problem.keys)]
    found = [model.fit(in_order).predict(case.vectors) for model in models]
    metrics = case.score().metrics
    for name, measure in {"v_measure": v_measure_score, "ami": adjusted_mutual_info_score}.items():
        assert metrics[name] == pytest.approx(np.mean([measure(case.problem.labels, each) for each in found]))


def test_pairs_are_scored_by_cosine_and_embed_each_clip_once():
    case = changed(make("pair"), second=np.arange(120)[::-1])
    assert case.plan().needs["test"].tolist() == list(range(120))
    assert (case.score().metric, case.score("mteb").metric) == ("cosine_ap", "max_ap")


def test_an_unknown_metric_gets_a_suggestion():
    with pytest.raises(EarmarkError, match=r"Did you mean 'ndcg_at_10'\?"):
        Case("retrieval", None, None).task(metric="nDCG@10")
    with pytest.raises(EarmarkError, match="Choose from v_measure"):
        Case("clustering", None, None).task("mteb", "accuracy")


def test_planning_imports_nothing_heavy():
    code = "import sys; from earmark.specs.task import TASK_TYPES; dict(TASK_TYPES); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"torch", "sklearn", "scipy", "pandas"}.isdisjoint(loaded.split())


@every_type
@pytest.mark.parametrize("exponent", [-100, 100])
def test_the_largest_and_smallest_vectors_score_the_same(type, exponent):
    case = make(type)
    assert replace(case, vectors=np.ldexp(case.vectors, exponent)).score().score == pytest.approx(
        case.score().score
    )


@every_type
def test_vectors_that_barely_differ_keep_their_structure(type):
    case = make(type, strength=50, width=32)
    assert replace(case, vectors=case.vectors * 1e-6 + 10).score().score == pytest.approx(1, abs=0.005)


def test_noise_finds_no_anomalies_in_uneven_folds():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], [1200, 400, 400])
    labels = np.where(rng.random(2000) < np.where(groups, 0.6, 0.05), "broken", "normal").tolist()
    problem = Labelled(labels, np.arange(2000), groups=groups.tolist())
    noise = rng.standard_normal((2000, 64), np.float32)
    assert Case("anomaly", problem, noise).score().score == pytest.approx(0.5, abs=0.04)
