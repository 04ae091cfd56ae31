"""The tables that every format shows, as rows of text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from earmark.leaderboard.entries import Entrant, Unranked
from earmark.leaderboard.ranking import Leaderboard
from earmark.leaderboard.types import customary, heading
from earmark.report.text import MISSING, percent, span
from earmark.results.record import Result

MAX_TYPES = 8
METRICS = {"accuracy": "Accuracy", "accuracy_extracted": "Extracted"}
"""The metrics that a standalone table shows beside the main one, with their headings."""
PUBLISHED = (
    "read from mteb's result files. Most came from older protocols and model recipes, "
    "so a fresh run can differ."
)


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]


class ModelNames:
    """Gives each model its name in a table. Published scores get a star if any others are measured."""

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


def shown_types(leaderboard: Leaderboard, *, short: bool) -> Sequence[str]:
    """The types that get a column. A short table has no room for many, if each only repeats one task."""
    count = len(leaderboard.types)
    return (
        leaderboard.types if count > 1 and not (short and MAX_TYPES < count == len(leaderboard.tasks)) else []
    )


def ranking(leaderboard: Leaderboard, names: ModelNames, *, short: bool = False) -> TextTable:
    types = shown_types(leaderboard, short=short)
    headings = map(heading if short else str.capitalize, types)
    rows = [
        [
            str(row.rank or MISSING),
            names(row.model),
            f"{row.points:.1f}",
            percent(row.mean),
            *(percent(row.type_means[name]) for name in types),
            f"{row.scored}/{len(leaderboard.tasks)}",
        ]
        for row in leaderboard.standings
    ]
    return TextTable(["#", "Model", "Points", "Mean", *headings, "Tasks"], rows)


def one_task(leaderboard: Leaderboard, names: ModelNames) -> TextTable:
    (task,) = leaderboard.tasks
    rows, beside = [], _customary(leaderboard, task)
    for row in leaderboard.standings:
        result = leaderboard.entries[task].get(row.model)
        figures = [percent(row.mean), span(result.interval if result else None)]
        figures += [*(column.get(row.model, MISSING) for column in beside.values()), f"{row.scored}/1"]
        rows.append([str(row.rank or MISSING), names(row.model), f"{row.points:.1f}", *figures])
    return TextTable(["#", "Model", "Points", "Score", "95% interval", *beside, "Tasks"], rows)


def _customary(leaderboard: Leaderboard, task: str) -> dict[str, dict[Entrant, str]]:
    found: dict[str, dict[Entrant, str]] = {}
    for model, result in leaderboard.entries[task].items():
        for name, figure in customary(result).items():
            found.setdefault(name, {})[model] = figure
    return found


def one_model(leaderboard: Leaderboard) -> TextTable:
    rows = []
    for name, task in leaderboard.tasks.items():
        result = next(iter(leaderboard.entries[name].values()), None)
        figures = [result.metric, percent(result.score), span(result.interval)] if result else [MISSING] * 3
        rows.append([name, task.type, *figures])
        rows += [["", "", *pair, ""] for pair in (customary(result) if result else {}).items()]
    return TextTable(["Task", "Type", "Metric", "Score", "95% interval"], rows)


def by_task(leaderboard: Leaderboard, names: ModelNames) -> TextTable:
    """A row for each task, and a column for each model."""
    rows = []
    for task, scores in leaderboard.scores.items():
        rows.append([task, *(percent(scores.get(model)) for model in leaderboard.entrants)])
        for name, column in _customary(leaderboard, task).items():
            rows.append([f"  {name}", *(column.get(model, MISSING) for model in leaderboard.entrants)])
    return TextTable(["Task", *map(names, leaderboard.entrants)], rows)


def standalone_title(leaderboard: Leaderboard, task: str) -> str:
    return f"{leaderboard.standalone[task][0].type.capitalize()}: {task}"


def standalone(
    leaderboard: Leaderboard, task: str, names: ModelNames, absent: Iterable[str] = ()
) -> TextTable:
    """The table of a task that stays out of the Borda count. Each model's controls follow its row."""
    results = leaderboard.standalone[task]
    controls = [result for result in leaderboard.controls if result.task == task]
    main = results[0].metric
    metrics = [key for key in METRICS if any(key in (main, *result.metrics) for result in results)]
    counts = [key for key in ("unreadable", "missing") if any(key in result.counts for result in results)]
    counts += ["refused"] * any(result.counts.get("refused") for result in (*results, *controls))

    def cells(result: Result) -> dict[str, str]:
        scores = result.metrics | {result.metric: result.score}
        row = {"Model": names(result) + (f"+{result.condition.name}" if result.condition else "")}
        for key in dict.fromkeys([*metrics, *counts, main]):
            figure = str(result.counts.get(key, MISSING)) if key in counts else percent(scores.get(key))
            row[METRICS.get(key, key.capitalize())] = figure
            if key == main:
                row["95% interval"] = span(result.interval)
        return row

    header, rows = ["#", *cells(results[0])], []
    for result in results:
        rank = 1 + sum(other.score > result.score for other in results)
        rows.append([str(rank), *cells(result).values()])
        rows += [["", *cells(control).values()] for control in controls if control.model == result.model]
    rows += [[MISSING, model, *[MISSING] * (len(header) - 2)] for model in absent]
    return TextTable(header, rows)


def unranked(items: Iterable[Unranked], names: ModelNames) -> TextTable:
    rows = [
        [result.task, names(result), reason, percent(result.score), span(result.interval)]
        for result, reason in items
    ]
    return TextTable(["Task", "Model", "Why", "Score", "95% interval"], rows)
