"""A report, and its forms as Markdown, LaTeX, CSV and JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from earmark.leaderboard.entries import Entrant, Leaderboard
from earmark.leaderboard.profiles import firmness
from earmark.report import changes, tables, text
from earmark.report.tables import Names, TextTable
from earmark.results.record import Result


@dataclass(frozen=True)
class Report:
    boards: list[Leaderboard]
    """The leaderboards. The first is the one to show when there is room for one."""
    everything: Leaderboard
    """All tasks that the report covers."""
    changes: list[changes.Change]

    @cached_property
    def names(self) -> Names:
        return Names(self.everything.shown)

    def tables(self) -> Iterator[tuple[str, TextTable]]:
        for board in self.boards:
            if board.results:
                yield f"Borda ranking: {board.name}", tables.leaderboard(board, self.names)
        for task in self.everything.answers:
            yield f"Reasoning: {task}", tables.reasoning(self.everything, task, self.names)
        if self.everything.apart:
            yield f"Not ranked: {self.everything.name}", tables.apart(self.everything.apart, self.names)
        if self.changes:
            yield "Difference from the baseline", changes.table(self.changes, self.names)

    @property
    def note(self) -> str:
        return f"Scores are in %. A mean that lacks a task is left empty. {self.names.note}".strip()


def markdown(report: Report) -> str:
    parts = [f"## {text.markdown_text(title)}\n\n{text.markdown_table(*t)}" for title, t in report.tables()]
    return "\n\n".join([*parts, text.markdown_text(report.note)]) + "\n"


def latex(report: Report) -> str:
    return "\n".join(
        "\\begin{table}\n\\centering\n"
        f"\\caption{{{text.latex_text(f'{title}. {report.note}')}}}\n"
        f"{text.latex_table(*table)}\n"
        "\\end{table}\n"
        for title, table in report.tables()
    )


def csv(report: Report) -> str:
    """A row for each suite and model: its standing, then its score on each task."""
    rows: list[dict[str, Any]] = []
    for board in report.boards:
        for row in _standings(board):
            means = {f"mean_{kind}": mean for kind, mean in row.pop("type_means").items()}
            scores = {f"task:{task}": score for task, score in row.pop("scores").items()}
            rows.append({"suite": board.name, **row, **means, **scores})
    rows += [
        {"suite": result.task, **Entrant.of(result)._asdict(), f"task:{result.task}": result.score}
        for result in report.everything.reasoning
    ]
    header = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: ":" in key)
    return text.csv_table(header, ([row.get(key) for key in header] for row in rows))


def data(report: Report) -> dict[str, Any]:
    def brief(result: Result) -> dict[str, Any]:
        keys = {"task", "model", "origin", "metric", "score", "interval", "condition", "only"}
        more = {"metrics", "counts", "breakdowns"} if result.type == "reasoning" else set()
        return result.model_dump(mode="json", include=keys | more)

    return {
        "leaderboards": [
            {"suite": board.name, "tasks": list(board.tasks), "models": list(_standings(board))}
            for board in report.boards
            if board.results
        ],
        "reasoning": list(map(brief, report.everything.reasoning + report.everything.controls)),
        "not_ranked": [brief(result) | {"reason": reason} for result, reason in report.everything.apart],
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


def _standings(board: Leaderboard) -> Iterator[dict[str, Any]]:
    firm = firmness(board)
    for row in board.standings:
        best, worst, first = firm.get(row.model, (None, None, None))
        yield {
            "rank": row.rank,
            **row.model._asdict(),
            "points": row.points,
            "mean": row.mean,
            "mean_of_types": row.mean_of_types,
            "scored": row.scored,
            "tasks": len(board.tasks),
            "rank_best": best,
            "rank_worst": worst,
            "share_first": first,
            "type_means": {kind: row.type_means[kind] for kind in board.types},
            "scores": {task: column.get(row.model) for task, column in board.scores.items()},
        }
