"""The analyses of the MAEB paper, for any set of results."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean, median
from typing import NamedTuple

import pandas as pd
from scipy import stats

from earmark.errors import EarmarkError
from earmark.leaderboard.entries import Entrant
from earmark.leaderboard.profiles import NO_LANGUAGE, run_seconds, total_seconds
from earmark.leaderboard.ranking import Leaderboard

REDUNDANT = 0.8
MIN_MODELS = 4
"""Three models fall into the same order by chance one time in six."""
FEW_MODELS = 8
"""With fewer, over 1% of the pairs of unrelated tasks pass for redundant."""
MIN_POINTS = 3


class Correlation(NamedTuple):
    task: str
    other: str
    spearman: float
    models: int


def correlations(leaderboard: Leaderboard) -> list[Correlation]:
    """The Spearman correlation of each pair of tasks over the models that did both, the highest first."""
    models = leaderboard.entrants
    columns = {task: list(map(column.get, models)) for task, column in leaderboard.scores.items()}
    table = pd.DataFrame(columns, dtype=float)
    spearman = table.corr("spearman", min_periods=MIN_MODELS).to_numpy()
    known = table.notna().to_numpy(int)
    shared = known.T @ known
    tasks = list(leaderboard.tasks)
    pairs = [
        Correlation(tasks[i], tasks[j], round(float(spearman[i, j]), 12), int(shared[i, j]))
        for j in range(len(tasks))
        for i in range(j)
        if not math.isnan(spearman[i, j])
    ]
    if not pairs:
        raise EarmarkError(
            f"Correlation needs two tasks on which the same {MIN_MODELS} or more models differ. "
            f"Tasks with results here: {int(known.any(axis=0).sum())}. Models: {len(table)}. "
            "Run more, or name more folders."
        )
    return sorted(pairs, key=lambda pair: -pair.spearman)


class Choice(NamedTuple):
    task: str
    kept: bool
    reason: str
    """One of "distinct", "coverage", "redundant", "too few models" and "no results"."""
    nearest: str | None = None
    """Of the tasks kept before this one, the most alike."""
    spearman: float | None = None
    seconds: float | None = None
    """The median run time over models."""


def select(leaderboard: Leaderboard, threshold: float = REDUNDANT) -> list[Choice]:
    """Drop each task that ranks the models as a kept task does, unless it alone covers its type and domain.

    Tasks are considered in order of merit: unique coverage, then more languages, then less run time.
    """
    spearman = {frozenset(pair[:2]): pair.spearman for pair in correlations(leaderboard)}
    correlated = frozenset[str]().union(*spearman)
    results = {task: list(found.values()) for task, found in leaderboard.entries.items() if found}
    covers = {task: (rs[0].domain, rs[0].type) for task, rs in results.items()}
    tasks_covering = Counter(covers.values())
    times = {task: [s for s in map(run_seconds, rs) if s is not None] for task, rs in results.items()}
    seconds = {task: median(known) for task, known in times.items() if known}

    def merit(task: str) -> tuple[bool, int, float, str]:
        languages = {code for cell in results[task][0].cells for code in cell.languages}
        spoken = sum(not code.startswith(NO_LANGUAGE) for code in languages)
        return tasks_covering[covers[task]] > 1, -max(spoken, 1), seconds.get(task, math.inf), task

    kept: list[str] = []
    choices = []
    for task in sorted(results, key=merit):
        alike = {other: spearman[pair] for other in kept if (pair := frozenset((task, other))) in spearman}
        nearest = max(alike, key=alike.__getitem__, default=None)
        if task not in correlated:
            keep, reason = True, "too few models"
        elif nearest is None or alike[nearest] <= threshold:
            keep, reason = True, "distinct"
        elif covers[task] not in map(covers.get, kept):
            keep, reason = True, "coverage"
        else:
            keep, reason = False, "redundant"
        kept += [task] * keep
        choices.append(Choice(task, keep, reason, nearest, alike.get(nearest or ""), seconds.get(task)))
    absent = [task for task in leaderboard.tasks if task not in results]
    return choices + [Choice(task, False, "no results") for task in absent]


class Agreement(NamedTuple):
    pearson: float
    spearman: float
    means: dict[Entrant, tuple[float, float]]
    speedups: dict[Entrant, float]
    """For the models whose run time is known on every task."""

    @property
    def speedup(self) -> float | None:
        return median(self.speedups.values()) if self.speedups else None


def agreement(short: Leaderboard, full: Leaderboard) -> Agreement:
    """Correlate the models' means on two suites, over the models that did every task of both."""
    others = {row.model: row.mean for row in full.standings if row.mean is not None}
    means = {
        row.model: (row.mean, others[row.model])
        for row in short.standings
        if row.mean is not None and row.model in others
    }
    what = f"models with every task of both {short.name} and {full.name}"
    x, y = _axes(means.values(), what, "Run the rest, or name other suites with --suite and --against.")
    times = {model: (total_seconds(short, model), total_seconds(full, model)) for model in means}
    speedups = {model: long / brief for model, (brief, long) in times.items() if brief and long}
    return Agreement(float(stats.pearsonr(x, y)[0]), float(stats.spearmanr(x, y)[0]), means, speedups)


class Regression(NamedTuple):
    slope: float
    intercept: float
    r2: float
    p: float
    n: int
    encoder_scores: list[float]
    tasks: list[str]


def regress(leaderboard: Leaderboard, llms: Sequence[tuple[Entrant, float]]) -> Regression:
    """Fit the scores of audio LLMs to their encoders' means, over the tasks that all those encoders did."""
    tasks = [
        task for task, column in leaderboard.scores.items() if all(encoder in column for encoder, _ in llms)
    ]
    if not tasks:
        raise EarmarkError(f"There is no task of {leaderboard.name} that all of these encoders did.")
    means = [fmean(leaderboard.scores[task][encoder] for task in tasks) for encoder, _ in llms]
    points = [(x, y) for x, (_, y) in zip(means, llms, strict=True)]
    fit = stats.linregress(*_axes(points, "audio LLMs", "Give --llm once for each."))
    figures = map(float, (fit.slope, fit.intercept, fit.rvalue**2, fit.pvalue))
    return Regression._make([*figures, len(llms), means, tasks])


def _axes(points: Collection[tuple[float, float]], what: str, advice: str) -> list[tuple[float, ...]]:
    """Split points into their x and y values, and refuse those that cannot be correlated."""
    if len(points) < MIN_POINTS:
        raise EarmarkError(f"This needs at least {MIN_POINTS} {what}, and found {len(points)}. {advice}")
    x, y = zip(*points, strict=True)
    if len(set(x)) == 1 or len(set(y)) == 1:
        raise EarmarkError(f"The {what} all have the same score on one side, so nothing can be correlated.")
    return [x, y]
