"""Figures for each model beside its rank: likely ranks, means by domain and language, and speed."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from earmark.leaderboard import borda
from earmark.leaderboard.entries import Entrant
from earmark.leaderboard.ranking import Leaderboard
from earmark.results.record import Result

RESAMPLES = 1000
NO_LANGUAGE = "zxx"


class LikelyRanks(NamedTuple):
    best: int
    worst: int
    """The two ends of the middle 95% of a model's ranks."""
    first: float
    """The share of the resamples in which it comes first."""


def likely_ranks(leaderboard: Leaderboard) -> dict[Entrant, LikelyRanks]:
    """Bootstrap the ranks over tasks drawn with replacement. This needs two tasks and two models."""
    ranked = [row.model for row in leaderboard.standings if row.rank]
    awards = [borda.task_points(column, len(ranked)) for column in leaderboard.scores.values() if column]
    if len(awards) < 2 or len(ranked) < 2:
        return {}
    points = np.array([[award.get(model, 0.0) for model in ranked] for award in awards])
    draws = np.random.default_rng(0).multinomial(len(awards), [1 / len(awards)] * len(awards), RESAMPLES)
    ranks = np.array([borda.places(totals) for totals in (draws @ points).tolist()])
    best, worst = np.quantile(ranks, [0.025, 0.975], axis=0, method="nearest")
    first = (ranks == 1).mean(axis=0)
    return {
        model: LikelyRanks(int(best[i]), int(worst[i]), float(first[i])) for i, model in enumerate(ranked)
    }


class Mean(NamedTuple):
    score: float
    tasks: int


Profile = dict[Entrant, dict[str, Mean]]


def _profile(scores: Iterable[tuple[Result, str, float]]) -> Profile:
    groups: dict[Entrant, dict[str, list[float]]] = {}
    for result, key, score in scores:
        groups.setdefault(Entrant.of(result), {}).setdefault(key, []).append(score)
    return {
        model: {key: Mean(fmean(values), len(values)) for key, values in by_key.items()}
        for model, by_key in groups.items()
    }


def by_domain(results: Iterable[Result]) -> Profile:
    """Each model's mean in each acoustic domain. A task that it lacks is left out, not counted as zero."""
    return _profile((result, result.domain, result.score) for result in results if result.domain)


def by_language(results: Iterable[Result]) -> Profile:
    """Each model's mean over its tasks in each language. A subset that mixes languages counts for none."""

    def languages(result: Result) -> dict[str, Mean]:
        cells = [cell for cell in result.cells if len(cell.languages) == 1]
        profile = _profile((result, cell.languages[0], cell.score) for cell in cells)
        return profile.get(Entrant.of(result), {})

    return _profile(
        (result, language, mean.score)
        for result in results
        for language, mean in languages(result).items()
        if not language.startswith(NO_LANGUAGE)
    )


def run_seconds(result: Result) -> float | None:
    """The item's run time, or None if any of its work came from the cache."""
    return result.cost.seconds if result.cost and not result.cost.cached else None


def total_seconds(leaderboard: Leaderboard, model: Entrant) -> float | None:
    """A model's run time over all tasks, or None if that of any is unknown."""
    seconds = [run_seconds(it[model]) if model in it else None for it in leaderboard.entries.values()]
    return None if None in seconds else sum(filter(None, seconds))


def speed(results: Iterable[Result]) -> float | None:
    """Seconds of audio encoded in a second, over the clips that really went through the model."""
    audio = spent = 0.0
    for cost in (result.cost for result in results):
        if cost and cost.real_time_factor and cost.audio_seconds:
            audio += cost.audio_seconds
            spent += cost.audio_seconds * cost.real_time_factor
    return audio / spent if spent else None
