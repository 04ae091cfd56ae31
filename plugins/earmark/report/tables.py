"""The tables that every format shows, as rows of text."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from earmark.leaderboard.entries import Entrant, Leaderboard, Unranked
from earmark.report.text import MISSING, percent, span
from earmark.results.record import Result

SHORT_TYPES = {
    "classification": "Clf",
    "multilabel": "Mult",
    "zeroshot": "Zero",
    "clustering": "Clus",
    "pair": "Pair",
    "retrieval": "Retr",
    "reranking": "Rrnk",
}
PUBLISHED = (
    "read from mteb's result files. Most came from older protocols and model recipes, "
    "so a fresh run can differ."
)


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]


class Names:
    """Names rows. Where published scores stand beside measured ones, they get a star."""

    def __init__(self, results: Iterable[Result], *, short: bool = False) -> None:
        """`short` drops the owner from a published name, unless two would then be the same."""
        entrants = set(map(Entrant.of, results))
        published = [entrant.model for entrant in entrants if entrant.origin == "published"]
        self.mixed = 0 < len(published) < len(entrants)
        subject = "* Published scores," if self.mixed else "These are published scores,"
        self.note = f"{subject} {PUBLISHED}" if published else ""
        bare = {model: model.rpartition("/")[2] for model in published if short}
        uses = Counter(bare.values())
        self._short = {model: name for model, name in bare.items() if uses[name] == 1}

    def __call__(self, row: Entrant | Result) -> str:
        if row.origin == "published":
            return self._short.get(row.model, row.model) + "*" * self.mixed
        return row.model


def leaderboard(board: Leaderboard, names: Names, *, short: bool = False) -> TextTable:
    types = board.types if len(board.types) > 1 else []
    headings = [SHORT_TYPES.get(kind, kind) if short else kind.capitalize() for kind in types]
    rows = [
        [
            str(row.rank or MISSING),
            names(row.model),
            f"{row.points:.1f}",
            percent(row.mean),
            *(percent(row.type_means[kind]) for kind in types),
            f"{row.scored}/{len(board.tasks)}",
        ]
        for row in board.standings
    ]
    return TextTable(["#", "Model", "Points", "Mean", *headings, "Tasks"], rows)


def one_task(board: Leaderboard, names: Names) -> TextTable:
    (task,) = board.tasks
    rows = []
    for row in board.standings:
        result = board.entries[task].get(row.model)
        figures = [percent(row.mean), span(result.interval if result else None), f"{row.scored}/1"]
        rows.append([str(row.rank or MISSING), names(row.model), f"{row.points:.1f}", *figures])
    return TextTable(["#", "Model", "Points", "Score", "95% interval", "Tasks"], rows)


def one_model(board: Leaderboard) -> TextTable:
    rows = []
    for task, kind in board.tasks.items():
        result = next(iter(board.entries[task].values()), None)
        figures = [result.metric, percent(result.score), span(result.interval)] if result else [MISSING] * 3
        rows.append([task, kind.type, *figures])
    return TextTable(["Task", "Type", "Metric", "Score", "95% interval"], rows)


def by_task(board: Leaderboard, names: Names) -> TextTable:
    """A row for each task, and a column for each model."""
    rows = []
    for task in board.tasks:
        results = (board.entries[task].get(row.model) for row in board.standings)
        rows.append([task, *(percent(result.score if result else None) for result in results)])
    return TextTable(["Task", *(names(row.model) for row in board.standings)], rows)


def reasoning(board: Leaderboard, task: str, names: Names, absent: Iterable[str] = ()) -> TextTable:
    """Each model's controls stand below it. The interval follows the score that the task is about."""
    results = board.answers[task]
    judged = results[0].metric == "rubrics"
    refused = any(result.counts.get("refused") for result in (*results, *board.controls))
    counts = ["unreadable", "missing", *["refused"] * refused]
    header = ["Model", "Accuracy", "Extracted", *map(str.capitalize, counts), *["Rubrics"] * judged]
    at = len(header) if judged else 2
    rows = []
    for plain in results:
        rank = 1 + sum(other.score > plain.score for other in results)
        controls = [result for result in board.controls if (result.task, result.model) == (task, plain.model)]
        for result in (plain, *controls):
            scores = result.metrics | {result.metric: result.score}
            row = [
                names(result) + (f"+{result.condition.name}" if result.condition else ""),
                *(percent(scores.get(key)) for key in ("accuracy", "accuracy_extracted")),
                *(str(result.counts.get(key, MISSING)) for key in counts),
                *[percent(result.score)] * judged,
            ]
            rows.append([str(rank) if result is plain else "", *row[:at], span(result.interval), *row[at:]])
    rows += [[MISSING, model, *[MISSING] * len(header)] for model in absent]
    return TextTable(["#", *header[:at], "95% interval", *header[at:]], rows)


def apart(items: Iterable[Unranked], names: Names) -> TextTable:
    rows = [
        [result.task, names(result), reason, percent(result.score), span(result.interval)]
        for result, reason in items
    ]
    return TextTable(["Task", "Model", "Why", "Score", "95% interval"], rows)
