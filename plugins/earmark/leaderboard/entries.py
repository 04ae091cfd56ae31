"""Which results count for a suite, and the ranking that they give."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from earmark.errors import some
from earmark.files import digest_json
from earmark.leaderboard import borda
from earmark.results.record import Result
from earmark.specs.catalogue import Catalogue
from earmark.specs.suite import SuiteSpec
from earmark.specs.task import TASK_TYPES

ALL_TASKS = "all tasks"
HEADLINE_SUITE = "maeb"
CONTROLS = ("no-audio", "shuffled")
ENOUGH_OF_A_SUITE = 0.8
"""A suite gets a leaderboard unasked when this share of its tasks has results."""


class Entrant(NamedTuple):
    """A row of a leaderboard. One model's published and measured scores are never pooled."""

    model: str
    origin: str = "measured"

    @classmethod
    def of(cls, result: Result) -> "Entrant":
        return cls(result.model, result.origin)


class RankedTask(NamedTuple):
    type: str
    audio_only: bool


class Unranked(NamedTuple):
    """A result that is shown, but not ranked."""

    result: Result
    reason: str


@dataclass(frozen=True)
class Leaderboard:
    name: str
    tasks: dict[str, RankedTask]
    """The embedding tasks, whether or not they have results."""
    entries: dict[str, dict[Entrant, Result]]
    """The results that count, by task, cut to the subsets that count."""
    models: tuple[Entrant, ...] = ()
    """Models to show even if they have no result."""
    reasoning: list[Result] = field(default_factory=list)
    controls: list[Result] = field(default_factory=list)
    """Those reasoning results again, without the audio or with the choices shuffled."""
    apart: list[Unranked] = field(default_factory=list)

    @cached_property
    def scores(self) -> dict[str, dict[Entrant, float]]:
        return {
            task: {entrant: result.score for entrant, result in self.entries[task].items()}
            for task in self.tasks
        }

    @cached_property
    def standings(self) -> list[borda.Standing[Entrant]]:
        return borda.rank(self.scores, {task: kind.type for task, kind in self.tasks.items()}, self.models)

    @property
    def types(self) -> list[str]:
        present = dict.fromkeys(kind.type for kind in self.tasks.values())
        return [name for name in {**dict.fromkeys(TASK_TYPES), **present} if name in present]

    @property
    def results(self) -> list[Result]:
        return [result for task in self.tasks for result in self.entries[task].values()]

    @property
    def answers(self) -> dict[str, list[Result]]:
        """The reasoning results by task, the best first."""
        return {task: list(group) for task, group in groupby(self.reasoning, lambda result: result.task)}

    @property
    def shown(self) -> list[Result]:
        """Every result, ranked or not."""
        return [*self.results, *self.reasoning, *self.controls, *(item.result for item in self.apart)]

    def over(self, tasks: Iterable[str]) -> "Leaderboard":
        return replace(self, tasks={task: self.tasks[task] for task in tasks})

    def audio_only(self) -> "Leaderboard":
        return self.over(task for task, kind in self.tasks.items() if kind.audio_only)


def make_leaderboard(
    results: Iterable[Result],
    catalogue: Catalogue,
    suite: SuiteSpec | None = None,
    *,
    tasks: Sequence[str] | None = None,
    models: Iterable[str] = (),
) -> Leaderboard:
    """The leaderboard over `tasks`: by default the suite's, or else all that have a result."""
    by_task: dict[str, list[Result]] = {}
    for result in results:
        by_task.setdefault(result.task, []).append(result)
    if tasks is None:
        tasks = suite.tasks if suite else sorted(by_task)

    board = Leaderboard(suite.name if suite else ALL_TASKS, {}, {}, tuple(map(Entrant, models)))
    for task in dict.fromkeys(tasks):
        found = by_task.get(task, [])
        counted, apart = _admit(found, suite.subsets.get(task, ()) if suite else ())
        kind = _kind(task, found, catalogue)
        if kind.type == "reasoning":
            board.reasoning.extend(sorted(counted, key=lambda result: (-result.score, result.model)))
            for item in apart:
                condition = item.result.condition
                if (
                    condition
                    and condition.name in CONTROLS
                    and item.result.model in {r.model for r in counted}
                ):
                    board.controls.append(item.result)
                else:
                    board.apart.append(item)
        else:
            board.apart.extend(apart)
            board.tasks[task] = kind
            board.entries[task] = {Entrant.of(result): result for result in counted}
    return board


def make_leaderboards(results: Sequence[Result], catalogue: Catalogue) -> list[Leaderboard]:
    """A leaderboard for each suite that the results cover, and one for all tasks if no suite has them all."""
    present = {result.task for result in results}
    suites = [
        suite
        for suite in catalogue.suites.values()
        if suite.tasks and len(present.intersection(suite.tasks)) >= ENOUGH_OF_A_SUITE * len(suite.tasks)
    ]
    boards = [make_leaderboard(results, catalogue, suite) for suite in suites]
    whole = [suite.name for suite in suites if present <= set(suite.tasks)]
    if not whole:
        boards.insert(0, make_leaderboard(results, catalogue))
    return sorted(boards, key=lambda board: (board.name != HEADLINE_SUITE, board.name not in whole))


def _kind(task: str, results: Sequence[Result], catalogue: Catalogue) -> RankedTask:
    if results:
        return RankedTask(results[0].type, results[0].audio_only)
    spec = catalogue.tasks.named(task)
    return RankedTask(spec.type, spec.needs == {"audio"})


def _admit(results: Sequence[Result], subsets: Sequence[str]) -> tuple[list[Result], list[Unranked]]:
    """Sort one task's results into those that can be ranked together, and the rest."""
    apart = []
    chosen: dict[Entrant, Result] = {}
    for result in sorted(results, key=lambda result: (_date(result), not result.only), reverse=True):
        has_cells = set(subsets) <= {cell.subset for cell in result.cells} if subsets else not result.only
        if result.condition or not has_cells:
            apart.append(Unranked(result, variant(result) or f"lacks {some(subsets)}"))
        elif Entrant.of(result) in chosen:
            apart.append(Unranked(result, "an older run"))
        else:
            chosen[Entrant.of(result)] = result
    for odd in _unlike_the_rest([result for result in chosen.values() if result.origin == "measured"]):
        if chosen.pop(Entrant.of(odd.result), None):
            apart.append(odd)
    apart.sort(key=lambda item: (item.result.model, item.result.label))
    return [narrow(result, subsets) for result in chosen.values()], apart


def _unlike_the_rest(newest_first: Sequence[Result]) -> Iterator[Unranked]:
    """The results whose data or protocol is not that of most models or, in a draw, of the newest run."""
    yield from _minority([(r, {"metric": r.metric, **r.setup.protocol}) for r in newest_first])
    # The digests of a whole task say nothing about those of one subset.
    for only in {result.only for result in newest_first}:
        yield from _minority([(r, r.setup.data) for r in newest_first if r.only == only])


def _minority(setups: Sequence[tuple[Result, Mapping[str, object]]]) -> Iterator[Unranked]:
    groups: dict[str, list[Mapping[str, object]]] = {}
    for _, setup in setups:
        groups.setdefault(digest_json(setup), []).append(setup)
    usual = max(groups.values(), key=len, default=[{}])[0]
    for result, setup in setups:
        if keys := sorted(key for key in {*setup, *usual} if setup.get(key) != usual.get(key)):
            yield Unranked(result, f"other {some(keys, 3)}")


def _date(result: Result) -> str:
    return str(result.provenance.get("date", ""))


def variant(result: Result) -> str:
    """What sets a degraded or partial result off from the plain one."""
    parts = [result.condition and result.condition.name, result.only and f"only {some(result.only, 2)}"]
    return ", ".join(part for part in parts if part)


def narrow(result: Result, subsets: Sequence[str]) -> Result:
    """`result` over these subsets alone. With none named, it stays whole."""
    cells = tuple(cell for cell in result.cells if not subsets or cell.subset in subsets)
    if len(cells) == len(result.cells):
        return result
    from earmark.results.intervals import interval  # NumPy, which most runs' last lines can do without.

    return result.model_copy(
        update={
            "cells": cells,
            "only": tuple(subsets),
            "score": fmean(cell.score for cell in cells),
            "interval": result.interval and interval(cells),
            "metrics": {},
        }
    )
