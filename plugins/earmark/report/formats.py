"""Writes a report for the terminal, and as Markdown, LaTeX, CSV and JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from earmark.leaderboard.entries import Entrant
from earmark.leaderboard.profiles import likely_ranks
from earmark.leaderboard.ranking import ALL_TASKS, Leaderboard
from earmark.leaderboard.types import is_ranked
from earmark.report import tables
from earmark.report.differences import Change, baseline_table
from earmark.report.markup import csv_table, latex_table, latex_text, markdown_table, markdown_text
from earmark.report.tables import ModelNames, TextTable
from earmark.report.terminal import Block, leaderboard_blocks
from earmark.results.record import Result


@dataclass(frozen=True)
class Report:
    leaderboards: list[Leaderboard]
    """The terminal shows the first, and only names the others."""
    changes: list[Change]

    @cached_property
    def everything(self) -> Leaderboard:
        """The leaderboard that has all tasks of the report."""
        return max(self.leaderboards, key=lambda leaderboard: len(leaderboard.shown))

    @cached_property
    def names(self) -> ModelNames:
        return ModelNames(self.everything.shown)

    def tables(self) -> Iterator[tuple[str, TextTable]]:
        for leaderboard in self.leaderboards:
            if leaderboard.results:
                yield f"Borda ranking: {leaderboard.name}", tables.ranking(leaderboard, self.names)
        whole = self.everything
        for task in whole.standalone:
            yield tables.standalone_title(whole, task), tables.standalone(whole, task, self.names)
        if whole.unranked:
            yield f"Not ranked: {whole.name}", tables.unranked(whole.unranked, self.names)
        if self.changes:
            yield "Difference from the baseline", baseline_table(self.changes, self.names)

    @property
    def note(self) -> str:
        return f"Scores are in %. A mean that lacks a task is left empty. {self.names.note}".strip()


def terminal(report: Report) -> Iterator[Block]:
    first, *others = report.leaderboards
    names = ModelNames(report.everything.shown, short=True)
    yield from leaderboard_blocks(first, names)
    if report.everything is not first and report.everything.name == ALL_TASKS:
        yield from leaderboard_blocks(report.everything, names)
    if report.changes:
        yield "Difference from the baseline (%)", baseline_table(report.changes, names)
    if suites := [other.name for other in others if other.name != ALL_TASKS]:
        yield [f"These results also cover, for --suite: {', '.join(suites)}."]


def markdown(report: Report) -> str:
    parts = [f"## {markdown_text(title)}\n\n{markdown_table(*table)}" for title, table in report.tables()]
    return "\n\n".join([*parts, markdown_text(report.note)]) + "\n"


def latex(report: Report) -> str:
    return "\n".join(
        "\\begin{table}\n\\centering\n"
        f"\\caption{{{latex_text(f'{title}. {report.note}')}}}\n"
        f"{latex_table(*table)}\n"
        "\\end{table}\n"
        for title, table in report.tables()
    )


def csv(report: Report) -> str:
    """A row for each suite and model: its standing, then its score on each task."""
    rows: list[dict[str, Any]] = []
    for leaderboard in report.leaderboards:
        for row in _standings(leaderboard):
            means = {f"mean_{name}": mean for name, mean in row.pop("type_means").items()}
            scores = {f"task:{task}": score for task, score in row.pop("scores").items()}
            rows.append({"suite": leaderboard.name, **row, **means, **scores})
    rows += [
        {"suite": result.task, **Entrant.of(result)._asdict(), f"task:{result.task}": result.score}
        for result in report.everything.standalone_results
    ]
    header = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: ":" in key)
    return csv_table(header, ([row.get(key) for key in header] for row in rows))


def data(report: Report) -> dict[str, Any]:
    """The report as `--json` prints it."""
    whole = report.everything

    def brief(result: Result) -> dict[str, Any]:
        keys = {"task", "model", "origin", "metric", "score", "interval", "condition", "only"}
        more = set() if is_ranked(result.type) else {"type", "metrics", "counts", "breakdowns"}
        return result.model_dump(mode="json", include=keys | more)

    return {
        "leaderboards": [
            {"suite": each.name, "tasks": list(each.tasks), "models": list(_standings(each))}
            for each in report.leaderboards
            if each.results
        ],
        "reasoning": list(map(brief, whole.standalone_results + whole.controls)),
        "not_ranked": [brief(result) | {"reason": reason} for result, reason in whole.unranked],
        "changes": [
            {
                **brief(change.after),
                "baseline": change.baseline,
                "difference": change.difference,
                "difference_interval": change.interval,
                "note": change.note,
            }
            for change in report.changes
        ],
    }


def _standings(leaderboard: Leaderboard) -> Iterator[dict[str, Any]]:
    likely = likely_ranks(leaderboard)
    for row in leaderboard.standings:
        best, worst, first = likely.get(row.model, (None, None, None))
        yield {
            "rank": row.rank,
            **row.model._asdict(),
            "points": row.points,
            "mean": row.mean,
            "mean_of_types": row.mean_of_types,
            "scored": row.scored,
            "tasks": len(leaderboard.tasks),
            "rank_best": best,
            "rank_worst": worst,
            "share_first": first,
            "type_means": {name: row.type_means[name] for name in leaderboard.types},
            "scores": {task: column.get(row.model) for task, column in leaderboard.scores.items()},
        }
