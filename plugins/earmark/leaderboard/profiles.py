"""What a leaderboard leaves unsaid: how firm it is, where a model is strong, and what it costs."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from earmark.leaderboard import borda
from earmark.leaderboard.entries import Entrant, Leaderboard
from earmark.results.record import Result

RESAMPLES = 1000
NO_LANGUAGE = "zxx"


class Firmness(NamedTuple):
    best: int
    worst: int
    """The two ends of the middle 95% of a model's ranks."""
    first: float
    """The share of the resamples in which it comes first."""


def firmness(board: Leaderboard) -> dict[Entrant, Firmness]:
    """Rank again on tasks drawn with replacement. One task says nothing about other choices of tasks."""
    ranked = [row.model for row in board.standings if row.rank]
    awards = [borda.task_points(column, len(ranked)) for column in board.scores.values() if column]
    if len(awards) < 2 or len(ranked) < 2:
        return {}
    points = np.array([[award.get(model, 0.0) for model in ranked] for award in awards])
    draws = np.random.default_rng(0).multinomial(len(awards), [1 / len(awards)] * len(awards), RESAMPLES)
    ranks = np.array([borda.places(totals) for totals in (draws @ points).tolist()])
    best, worst = np.quantile(ranks, [0.025, 0.975], axis=0, method="nearest")
    first = (ranks == 1).mean(axis=0)
    return {model: Firmness(int(best[i]), int(worst[i]), float(first[i])) for i, model in enumerate(ranked)}


class Mean(NamedTuple):
    score: float
    over: int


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
    """How long the item takes, which is known only if none of its work came from the cache."""
    return result.cost.seconds if result.cost and not result.cost.cached else None


def total_seconds(board: Leaderboard, model: Entrant) -> float | None:
    """How long a model takes over all of a board's tasks."""
    results = [board.entries[task].get(model) for task in board.tasks]
    seconds = [run_seconds(result) if result else None for result in results]
    return None if None in seconds else sum(filter(None, seconds))


def speed(results: Iterable[Result]) -> float | None:
    """Seconds of audio encoded in a second, over the clips that really went through the model."""
    audio = spent = 0.0
    for cost in (result.cost for result in results):
        if cost and cost.real_time_factor and cost.audio_seconds:
            audio += cost.audio_seconds
            spent += cost.audio_seconds * cost.real_time_factor
    return audio / spent if spent else None
