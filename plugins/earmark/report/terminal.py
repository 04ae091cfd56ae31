"""The lines that end a run."""

from collections.abc import Iterator, Sequence

from earmark.errors import some
from earmark.leaderboard.entries import ALL_TASKS, Leaderboard, make_leaderboard, variant
from earmark.report import tables
from earmark.report.tables import Names
from earmark.report.text import count, paragraph, terminal_table
from earmark.results.record import Result
from earmark.specs.catalogue import Catalogue
from earmark.specs.suite import SuiteSpec

MAX_APART = 60
SMALL_RUN_TASKS = 30
SMALL_RUN_MODELS = 6


def summary(
    results: Sequence[Result],
    *,
    tasks: Sequence[str],
    models: Sequence[str],
    suite: SuiteSpec | None,
    width: int,
    catalogue: Catalogue | None = None,
) -> list[str]:
    """`tasks` and `models` are those that were selected: whatever has no result shows as missing."""
    catalogue = catalogue or Catalogue()
    answerers = [model for model in models if _answers(model, results, catalogue)]
    # A sweep stands in the table as its rows, `<model>.<tap>`.
    taps = {result.model for result in results}.difference(models)
    encoders = [m for m in models if m not in answerers and not any(tap.startswith(f"{m}.") for tap in taps)]
    # The gate also selects a baseline's task whose file is gone. It has no type, so it gets no column.
    scored = {result.task for result in results}
    tasks = [task for task in tasks if task in scored or task in catalogue.tasks]
    board = make_leaderboard(results, catalogue, suite, tasks=tasks, models=encoders)
    names = Names(results, short=True)
    lines = board_lines(board, names, width, answerers=answerers, suite=suite)
    is_small = 1 < len(board.tasks) <= SMALL_RUN_TASKS and 1 < len(board.standings) <= SMALL_RUN_MODELS
    if board.results and is_small:
        return ["Scores by task (%)", *terminal_table(*tables.by_task(board, names), width), "", *lines]
    return lines


def _answers(model: str, results: Sequence[Result], catalogue: Catalogue) -> bool:
    if model in catalogue.models:
        return "answers" in catalogue.models[model].abilities
    return any(result.model == model and result.type == "reasoning" for result in results)


def board_lines(
    board: Leaderboard,
    names: Names,
    width: int,
    *,
    answerers: Sequence[str] = (),
    suite: SuiteSpec | None = None,
) -> list[str]:
    blocks = [
        *_rankings(board, names, width, _scope(board, suite)),
        *_reasoning(board, names, width, answerers),
        _apart(board, names, width),
        paragraph(names.note, width),
    ]
    return [line for block in blocks if block for line in ("", *block)][1:]


def _scope(board: Leaderboard, suite: SuiteSpec | None) -> str:
    """What was ranked. A slice of a suite does not go by the suite's name alone."""
    tasks = count(len(board.tasks), "task")
    if board.name == ALL_TASKS:
        return tasks
    if suite and len(board.tasks) + len({result.task for result in board.reasoning}) < len(suite.tasks):
        return f"{len(board.tasks)} of the {len(suite.tasks)} tasks of {board.name}"
    return f"{board.name}, {tasks}"


def _rankings(board: Leaderboard, names: Names, width: int, scope: str) -> Iterator[list[str]]:
    def block(title: str, table: tables.TextTable, note: str = "") -> list[str]:
        return [*paragraph(title, width), *terminal_table(*table, width), *paragraph(note, width)]

    if not board.results:
        seen = {item.result.model for item in board.apart}
        if absent := [entrant.model for entrant in board.models if entrant.model not in seen]:
            yield paragraph(f"No result for {some(absent)}.", width)
    elif len(board.tasks) == 1:
        result = board.results[0]
        yield block(f"Borda ranking: {result.task} ({result.metric}, %)", tables.one_task(board, names))
    elif len(board.standings) == 1:
        yield block(f"Scores of {names(board.standings[0].model)} (%)", tables.one_model(board))
        yield block(f"Borda ranking: {scope}", tables.leaderboard(board, names, short=True), _legend(board))
    else:
        yield block(f"Borda ranking: {scope}", tables.leaderboard(board, names, short=True), _legend(board))
        audio = board.audio_only()
        if audio.results and len(audio.tasks) < len(board.tasks):
            title = f"Borda ranking: audio only, {count(len(audio.tasks), 'task')}"
            yield block(title, tables.leaderboard(audio, names, short=True))


def _legend(board: Leaderboard) -> str:
    types = ", ".join(
        f"{short} = {kind}" for kind, short in tables.SHORT_TYPES.items() if kind in board.types
    )
    parts = [f"Means are in %: {types}." if len(board.types) > 1 else "Means are in %."]
    if any(row.mean is None for row in board.standings):
        parts.append("A missing task earns no points, and a mean that lacks one is left out.")
    return " ".join(parts)


def _reasoning(board: Leaderboard, names: Names, width: int, answerers: Sequence[str]) -> Iterator[list[str]]:
    seen = {item.result.model for item in board.apart}
    for task, results in board.answers.items():
        absent = sorted(set(answerers) - seen - {result.model for result in results})
        table = tables.reasoning(board, task, names, absent)
        yield [*paragraph(f"Reasoning: {task} (%)", width), *terminal_table(*table, width)]
    if not board.reasoning and (absent := sorted(set(answerers) - seen)):
        yield paragraph(f"No result for {some(absent)}.", width)


def _apart(board: Leaderboard, names: Names, width: int) -> list[str]:
    if not board.apart:
        return []
    # Those that the user may not expect come first, so that a long list of conditions cannot hide them.
    items = sorted(board.apart, key=lambda item: item.reason == variant(item.result))
    lines = ["Not ranked (%)", *terminal_table(*tables.apart(items[:MAX_APART], names), width)]
    if len(items) > MAX_APART:
        lines += paragraph(f"{len(items) - MAX_APART} more are in `earmark report --html`.", width)
    if any(item.reason.startswith("other ") for item in items):
        advice = "Scores from other data or another protocol cannot be compared. Run those items again."
        lines += paragraph(advice, width)
    return lines
