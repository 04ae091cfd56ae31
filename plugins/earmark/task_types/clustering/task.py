"""Clustering: how well mini-batch k-means recovers the classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from earmark.arrays import Rows, Values, Vectors
from earmark.audio.clips import Input
from earmark.data import checks
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.errors import EarmarkError
from earmark.garbage import seldom_collected
from earmark.specs.task import Settings
from earmark.task_types.embedding.protocol import SEED, Plan, Role, Rules, Scores
from earmark.task_types.embedding.similarity import for_distances
from earmark.task_types.embedding.task import EmbeddingTask
from earmark.task_types.labelled.classes import Classes, commonest
from earmark.task_types.labelled.problem import Labelled, labelled

MAX_CLASSES = 5_000
"""The time that k-means takes to place its first centres grows with the square of their number."""
MTEB_SAMPLE = 16_384
MTEB_UNLABELLED = -1
REUSE = 2**0.5
"""A clip moves the clusters too, which in simulations about doubles the variance of its influence."""


class ClusteringSettings(Settings):
    repeats: int = Field(10, ge=1, le=1000)
    """How many runs of k-means are averaged."""


class Clustering(EmbeddingTask):
    HEADING = "Clus"
    METRICS = ("v_measure",)

    protocol: ClusteringSettings = ClusteringSettings()

    def settings(self) -> dict[str, Any]:
        """Adds what orders the clips for k-means. mteb keeps the order of the rows."""
        return ({} if self.conventions == "mteb" else {"order": "content"}) | super().settings()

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
    if count > MAX_CLASSES:
        raise EarmarkError(
            f"{count:,} classes are over the limit of {MAX_CLASSES:,} for clustering. Check the label "
            "column, keep fewer classes with a `filter` step, or use `type: retrieval`."
        )
    truth = classes.of_row[rows]
    runs = _runs(problem, len(rows), rules)
    weight = 1 if rules.like_mteb else REUSE  # Baselines under mteb's conventions hold the plain influence.

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        with seldom_collected():
            from earmark.task_types.clustering import agreement, kmeans

        clips = vectors["test"] if rules.like_mteb else for_distances(vectors["test"])
        found = kmeans.cluster(clips, count, runs)
        samples = [
            (truth[sample], clusters[sample]) for clusters, (sample, _) in zip(found, runs, strict=True)
        ]
        v_measures = np.array([agreement.v_measure(*each) for each in samples])
        amis = np.array([agreement.adjusted_mutual_information(*each) for each in samples])
        metrics = {
            "v_measure": float(v_measures.mean()),
            "v_measure_std": float(v_measures.std()),
            "ami": float(amis.mean()),
            "ami_std": float(amis.std()),
        }
        influence = np.mean([agreement.influence(truth, clusters) for clusters in found], axis=0)
        values = metrics["v_measure"] + weight * influence
        predicted = [classes.names[it] for it in commonest(found[0], truth)[found[0]].tolist()]
        labels, repeats = classes.named(rows), tuple(v_measures.tolist())
        columns = {"label": labels, "predicted": predicted, "cluster": found[0].tolist()}

        def within(at: Rows) -> Values | None:
            if not 1 < len(np.unique(truth[at])) < len(at):
                return None
            pairs = [(truth[at], clusters[at]) for clusters in found]
            return np.asarray(
                np.mean([agreement.v_measure(*it) + weight * agreement.influence(*it) for it in pairs], 0)
            )

        return Scores(rules.metric, metrics, rows, labels, values, columns, repeats, within=within)

    return Plan({"test": rows}, score)


def _runs(problem: Labelled, size: int, rules: Rules[ClusteringSettings]) -> list[tuple[Rows, int]]:
    """The clips and seed of each run. mteb keeps one seed and draws the clips with replacement."""
    repeats = range(rules.settings.repeats)
    if not rules.like_mteb:
        order = np.argsort(problem.keys[problem.test], kind="stable")
        return [(order, SEED + repeat) for repeat in repeats]
    # NumPy's legacy generator, given a list, is seeded like Python's and yields the same numbers.
    rng = np.random.RandomState([SEED])
    return [((rng.random_sample(MTEB_SAMPLE) * size).astype(np.intp), SEED) for _ in repeats]
