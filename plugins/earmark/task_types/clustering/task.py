"""Clustering: how well mini-batch k-means recovers the classes."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from earmark.arrays import Rows, Vectors
from earmark.audio.clips import Input
from earmark.data import checks
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.errors import EarmarkError
from earmark.garbage import seldom_collected
from earmark.specs.task import Settings
from earmark.task_types.embedding.protocol import SEED, Plan, Role, Rules, Scores
from earmark.task_types.embedding.task import EmbeddingTask
from earmark.task_types.labelled.classes import Classes
from earmark.task_types.labelled.problem import Labelled, labelled

MTEB_SAMPLE = 16_384
MTEB_UNLABELLED = -1


class ClusteringSettings(Settings):
    repeats: int = Field(10, ge=1, le=1000)
    """How many runs of k-means are averaged."""


class Clustering(EmbeddingTask):
    HEADING = "Clus"
    METRICS = ("v_measure",)

    protocol: ClusteringSettings = ClusteringSettings()

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Labelled]:
        inputs, problem = labelled(self, table, None, findings)
        checks.class_sizes(problem.class_sizes(problem.test), 2, "clips", findings)
        return inputs, problem

    def plan(self, problem: Labelled, rules: Rules[ClusteringSettings]) -> Plan:
        return _plan(problem, rules)


def _plan(problem: Labelled, rules: Rules[ClusteringSettings]) -> Plan:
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
        with seldom_collected():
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
        commonest = agreement.contingency(truth, found[0], count).argmax(axis=0)
        labels, predicted = classes.named(rows), [classes.names[it] for it in commonest[found[0]].tolist()]
        columns = {"label": labels, "predicted": predicted, "cluster": found[0].tolist()}
        return Scores(rules.metric, metrics, rows, labels, values, columns, tuple(v_measures.tolist()))

    return Plan({"test": rows}, score)


def _runs(size: int, rules: Rules[ClusteringSettings]) -> list[tuple[Rows, int]]:
    """The clips and seed of each run. mteb keeps one seed and draws the clips with replacement."""
    repeats = range(rules.settings.repeats)
    if not rules.like_mteb:
        return [(np.arange(size), SEED + repeat) for repeat in repeats]
    # NumPy's legacy generator, given a list, is seeded like Python's and yields the same numbers.
    rng = np.random.RandomState([SEED])
    return [((rng.random_sample(MTEB_SAMPLE) * size).astype(np.intp), SEED) for _ in repeats]
