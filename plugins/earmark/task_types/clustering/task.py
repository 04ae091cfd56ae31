"""Clustering: how well mini-batch k-means recovers the classes."""

from collections.abc import Mapping

import numpy as np

from earmark.arrays import Rows, Vectors
from earmark.errors import EarmarkError
from earmark.task_types.embedding.protocol import SEED, Labelled, Plan, Role, Rules, Scores
from earmark.task_types.labelled.classes import Classes

MTEB_SAMPLE = 16_384
MTEB_UNLABELLED = -1


def plan(problem: Labelled, rules: Rules) -> Plan:
    rows = problem.test
    if rules.like_mteb:
        rows = rows[[problem.labels[row] != MTEB_UNLABELLED for row in rows.tolist()]]
    classes = Classes.of(problem, rows)
    classes.require_two(rows, "scored")
    count = len(classes.names)
    if count == len(rows):
        raise EarmarkError(
            "Every clip has a class of its own, so any model would score 1. Check the label column."
        )
    truth = classes.of_row[rows]

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        from earmark.task_types.clustering import agreement, kmeans

        runs = _runs(len(rows), rules)
        found = kmeans.cluster(vectors["test"], count, runs)
        tables = [
            agreement.contingency(truth[sample], clusters[sample], count)
            for clusters, (sample, _) in zip(found, runs, strict=True)
        ]
        v_measures = np.array([agreement.v_measure(table) for table in tables])
        amis = np.array([agreement.adjusted_mutual_information(table) for table in tables])
        metrics = {
            "v_measure": float(v_measures.mean()),
            "v_measure_std": float(v_measures.std()),
            "ami": float(amis.mean()),
            "ami_std": float(amis.std()),
        }
        influence = np.mean([agreement.influence(truth, clusters, count) for clusters in found], axis=0)
        values = metrics["v_measure"] + influence
        return Scores(rules.metric, metrics, rows, classes.named(rows), values, tuple(v_measures.tolist()))

    return Plan({"test": rows}, score)


def _runs(size: int, rules: Rules) -> list[tuple[Rows, int]]:
    """The clips and seed of each run. mteb keeps one seed and draws the clips with replacement."""
    repeats = range(rules.settings.repeats)
    if not rules.like_mteb:
        return [(np.arange(size), SEED + repeat) for repeat in repeats]
    # NumPy's legacy generator, given a list, is seeded like Python's and yields the same numbers.
    rng = np.random.RandomState([SEED])
    return [((rng.random_sample(MTEB_SAMPLE) * size).astype(np.intp), SEED) for _ in repeats]
