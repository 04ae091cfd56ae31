"""Builds the leaderboard of a suite, or of all tasks, from results."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from earmark.errors import EarmarkError
from earmark.leaderboard import borda
from earmark.leaderboard.entries import Entrant, Unranked, admit
from earmark.leaderboard.types import is_ranked
from earmark.results.record import Result
from earmark.specs.catalogue import Catalogue
from earmark.specs.suite import SuiteSpec

ALL_TASKS = "all tasks"
HEADLINE_SUITE = "maeb"
CONTROLS = ("no-audio", "shuffled")
ENOUGH_OF_A_SUITE = 0.8
"""A suite gets a leaderboard by default when this share of its tasks has results."""

log = logging.getLogger(__name__)


class RankedTask(NamedTuple):
    type: str
    audio_only: bool


@dataclass(frozen=True)
class Leaderboard:
    name: str
    tasks: dict[str, RankedTask]
    """The tasks of the Borda count, whether or not they have results."""
    entries: dict[str, dict[Entrant, Result]]
    """The results that count, by task, cut to the subsets that count."""
    models: tuple[Entrant, ...] = ()
    """Models to show even if they have no result."""
    standalone: dict[str, list[Result]] = field(default_factory=dict)
    """For each task whose type stays out of the Borda count, its results, the best first."""
    controls: list[Result] = field(default_factory=list)
    """Runs of the standalone tasks without the audio, or with the choices shuffled."""
    unranked: list[Unranked] = field(default_factory=list)

    @cached_property
    def scores(self) -> dict[str, dict[Entrant, float]]:
        return {task: {model: it.score for model, it in row.items()} for task, row in self.entries.items()}

    @cached_property
    def standings(self) -> list[borda.Standing[Entrant]]:
        return borda.rank(self.scores, {name: task.type for name, task in self.tasks.items()}, self.models)

    @property
    def entrants(self) -> list[Entrant]:
        """The models, the best first."""
        return [row.model for row in self.standings]

    @property
    def types(self) -> list[str]:
        return sorted({task.type for task in self.tasks.values()})

    @property
    def results(self) -> list[Result]:
        return [result for results in self.entries.values() for result in results.values()]

    @property
    def standalone_results(self) -> list[Result]:
        return [result for results in self.standalone.values() for result in results]

    @property
    def shown(self) -> list[Result]:
        """Every result, ranked or not."""
        return [*self.results, *self.standalone_results, *self.controls, *(it.result for it in self.unranked)]

    def over(self, tasks: Collection[str]) -> "Leaderboard":
        """The leaderboard of these tasks alone."""
        return replace(
            self, tasks={t: self.tasks[t] for t in tasks}, entries={t: self.entries[t] for t in tasks}
        )

    def audio_only(self) -> "Leaderboard":
        return self.over([name for name, task in self.tasks.items() if task.audio_only])


def make_leaderboard(
    results: Iterable[Result],
    catalogue: Catalogue,
    suite: SuiteSpec | None = None,
    *,
    tasks: Sequence[str] | None = None,
    models: Iterable[str] = (),
) -> Leaderboard:
    """Build the leaderboard over `tasks`: by default the suite's, or else all that have a result."""
    by_task: dict[str, list[Result]] = {}
    for result in results:
        by_task.setdefault(result.task, []).append(result)
    if tasks is None:
        tasks = suite.tasks if suite else sorted(by_task)

    leaderboard = Leaderboard(suite.name if suite else ALL_TASKS, {}, {}, tuple(map(Entrant, models)))
    for name in dict.fromkeys(tasks):
        found = by_task.get(name, [])
        counted, unranked = admit(found, suite.subsets.get(name, ()) if suite else ())
        task = _describe(name, found, catalogue)
        if is_ranked(task.type):
            leaderboard.tasks[name] = task
            leaderboard.entries[name] = {Entrant.of(result): result for result in counted}
        elif counted:
            leaderboard.standalone[name] = sorted(counted, key=lambda result: (-result.score, result.model))
            leaderboard.controls.extend(it.result for it in unranked if _is_control(it.result, counted))
            unranked = [it for it in unranked if not _is_control(it.result, counted)]
        leaderboard.unranked.extend(unranked)
    return leaderboard


def make_leaderboards(results: Sequence[Result], catalogue: Catalogue) -> list[Leaderboard]:
    """Build one for each suite that the results cover, and one for all tasks if no suite has them all."""
    present = {result.task for result in results}
    try:
        suites = [suite for suite in catalogue.suites.values() if suite.tasks]
    except EarmarkError as error:  # Such as a task whose type is not installed. Its results still count.
        log.warning("All tasks are ranked together, since the suites cannot be read: %s", error)
        suites = []
    suites = [it for it in suites if len(present.intersection(it.tasks)) >= ENOUGH_OF_A_SUITE * len(it.tasks)]
    leaderboards = [make_leaderboard(results, catalogue, suite) for suite in suites]
    whole = [suite.name for suite in suites if present <= set(suite.tasks)]
    if not whole:
        leaderboards.insert(0, make_leaderboard(results, catalogue))
    return sorted(leaderboards, key=lambda each: (each.name != HEADLINE_SUITE, each.name not in whole))


def _describe(task: str, results: Sequence[Result], catalogue: Catalogue) -> RankedTask:
    if results:
        return RankedTask(results[0].type, results[0].audio_only)
    spec = catalogue.tasks.named(task)
    return RankedTask(spec.type, spec.needs == {"audio"})


def _is_control(result: Result, plain: Sequence[Result]) -> bool:
    """Whether `result` is a control of one of the `plain` results."""
    condition = result.condition
    return bool(condition and condition.name in CONTROLS and result.model in {it.model for it in plain})
