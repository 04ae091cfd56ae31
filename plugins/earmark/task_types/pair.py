"""Pair classification: whether pairs that belong together are the more similar ones."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Rows, Values, Vectors
from earmark.audio.clips import Clip, Input
from earmark.data import cells, roles
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.errors import EarmarkError
from earmark.specs.task import Columns, Settings
from earmark.task_types.embedding.digests import aspect
from earmark.task_types.embedding.parts import Part, Row, Unit
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores
from earmark.task_types.embedding.roc import has_both
from earmark.task_types.embedding.similarity import cosines, dots, moderate, squared_lengths, unit
from earmark.task_types.embedding.task import EmbeddingTask
from earmark.task_types.labelled.label_metrics import average_precision

BLOCK = 128
"""Pairs compared at once: few enough for their vectors to stay in the processor's cache."""


@dataclass(frozen=True)
class Paired:
    first: Rows = field(metadata=aspect("rows"))
    second: Rows = field(metadata=aspect("rows"))
    same: NDArray[np.bool_] = field(metadata=aspect("labels"))
    table: Table | None = field(default=None, compare=False)
    """The data, with a row for each pair."""
    sources: Sequence[Hashable] = field(default=(), compare=False)
    """For each clip, what it shares its luck with: itself, its recording or its speaker.

    Without these, a pair shares the luck of its row's group.
    """

    def blocks(self) -> list[tuple[Hashable, ...]]:
        """The one or two sources of each pair."""
        if not self.sources:
            return []
        sides = ([self.sources[row] for row in side.tolist()] for side in (self.first, self.second))
        return [(a,) if a == b else (a, b) for a, b in zip(*sides, strict=True)]

    def clips_in_use(self) -> tuple[Rows, Rows, Rows]:
        """The rows of the clips, and the positions among them of each pair's first and second."""
        same = self.same
        if not has_both(same):
            raise EarmarkError(
                f"{same.sum()} of the {len(same)} pairs belong together, but a score needs pairs that do and "
                "pairs that do not. Check the label column."
            )
        rows, places = np.unique(np.concatenate([self.first, self.second]), return_inverse=True)
        return rows, places[: len(same)], places[len(same) :]


class PairColumns(Columns):
    audio2: str | None = None
    """The second clip of a pair."""


class PairedTask(EmbeddingTask):
    """A type whose rows name two clips, and say whether they belong together."""

    columns: PairColumns = PairColumns()

    @property
    def clip_roles(self) -> tuple[str, ...]:
        return ("audio2",)

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Paired]:
        with findings.stage():
            with findings.gathering():
                first = self.clips(table)
            with findings.gathering():
                second = self.clips(table, "audio2")
            with findings.gathering():
                same = cells.truths(table, roles.required(self.columns, table, "label"))
        rows = {clip: row for row, clip in enumerate(dict.fromkeys(first + second))}
        firsts, seconds = (np.array([rows[clip] for clip in side], np.intp) for side in (first, second))
        numbers: dict[Clip, int] = {}
        sources = [numbers.setdefault(clip.recording or clip, len(numbers)) for clip in rows]
        return [Input(clip.name, clip) for clip in rows], Paired(
            firsts, seconds, np.array(same), table, () if self.columns.group else sources
        )

    def units(self, part: Part, scores: Scores) -> list[Unit]:
        problem = part.problem
        pairs = (
            [part.inputs[row] for row in pair] for pair in zip(problem.first, problem.second, strict=True)
        )
        return [
            Unit(f"{a.name} | {b.name}", (a, b), Row(problem.table, at)) for at, (a, b) in enumerate(pairs)
        ]


class PairClassification(PairedTask):
    HEADING = "Pair"
    METRICS = ("cosine_ap", "dot_ap", "euclidean_ap", "manhattan_ap", "similarity_ap", "max_ap")

    @property
    def main_metric(self) -> str:
        return self.metric or ("max_ap" if self.conventions == "mteb" else "cosine_ap")

    @property
    def shares_resampled_clips(self) -> bool:
        """The digests in stored results count a resampled clip once for each row."""
        return False

    def plan(self, problem: Paired, rules: Rules[Settings]) -> Plan:
        return _plan(problem, rules)


def _plan(problem: Paired, rules: Rules[Settings]) -> Plan:
    same = problem.same
    rows, first, second = problem.clips_in_use()

    def score(vectors: Mapping[Role, Vectors]) -> Scores:
        clips = vectors["test"] if rules.like_mteb else moderate(vectors["test"])
        blocks = [
            _compare(clips[first[start : start + BLOCK]], clips[second[start : start + BLOCK]], rules)
            for start in range(0, len(same), BLOCK)
        ]
        curves = {name: _Curve(np.concatenate([block[name] for block in blocks]), same) for name in blocks[0]}
        metrics: dict[str, float] = {}
        for name, curve in curves.items():
            for measure, value in curve.metrics().items():
                metrics[f"{name}_{measure}"] = value
                metrics[f"max_{measure}"] = max(value, metrics.get(f"max_{measure}", 0.0))
        curves["max"] = max(curves.values(), key=lambda curve: curve.ap)
        main = curves[rules.metric.removesuffix("_ap")]
        labels, predicted = (
            np.where(it, "same", "different").tolist() for it in (same, main.step <= main.best)
        )
        similarity = main.scores.astype(np.float64)
        columns = {"label": labels, "predicted": predicted, "similarity": similarity.tolist()}

        def within(at: Rows) -> Values | None:
            return average_precision(similarity[at], same[at]) if has_both(same[at]) else None

        return Scores(
            rules.metric,
            metrics,
            problem.first,
            labels,
            average_precision(similarity, same),
            columns,
            blocks=problem.blocks(),
            within=within,
        )

    return Plan({"test": rows}, score)


def _compare(first: Vectors, second: Vectors, rules: Rules[Settings]) -> dict[str, NDArray[np.floating]]:
    """Five scores for each pair, higher when its clips are more alike."""
    cosine: NDArray[np.floating]
    if rules.like_mteb:  # Its `cosine` puts a zero vector at 0.5 from any other.
        one, other = unit(first), unit(second)
        cosine, own = dots(one, other), 1 - squared_lengths(one - other) / 2
    else:
        cosine = cosines(first, second)
    dot, difference = dots(first, second), first - second
    return {
        "similarity": cosine if rules.similarity == "cosine" else dot,
        "cosine": own if rules.like_mteb else cosine,
        "dot": dot,
        "euclidean": -np.sqrt(squared_lengths(difference)),
        "manhattan": -np.abs(difference).sum(axis=1),
    }


class _Curve:
    """What is accepted at each threshold, from the strictest down. Tied pairs pass together."""

    def __init__(self, scores: NDArray[np.floating], same: NDArray[np.bool_]) -> None:
        self.scores, self.same = scores, same
        _, self.step, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        self.gained = np.bincount(self.step, weights=same)
        self.accepted, self.right = sizes.cumsum(), self.gained.cumsum()
        self.precision = self.right / self.accepted
        self.ap = float((self.gained * self.precision).sum() / same.sum())
        self.recall = self.right / self.right[-1]
        self.f1 = 2 * self.precision * self.recall / np.where(self.right > 0, self.precision + self.recall, 1)
        self.best = self.f1.argmax()

    def metrics(self) -> dict[str, float]:
        positives, best = self.right[-1], self.best
        lead = max((2 * self.right - self.accepted).max(), 0)
        return {
            "ap": self.ap,
            "accuracy": float(1 - (positives - lead) / len(self.same)),
            "f1": float(self.f1[best]),
            "precision": float(self.precision[best]),
            "recall": float(self.recall[best]),
        }
