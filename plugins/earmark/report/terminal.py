"""Lays out a leaderboard for the terminal, as at the end of a run."""

from collections.abc import Iterable, Iterator, Sequence

from earmark.errors import some
from earmark.leaderboard.entries import variant
from earmark.leaderboard.ranking import ALL_TASKS, Leaderboard, make_leaderboard
from earmark.leaderboard.types import heading, is_ranked
from earmark.report import breakdowns, tables
from earmark.report.tables import ModelNames, TextTable
from earmark.report.text import count, paragraph, terminal_table
from earmark.results.record import Result
from earmark.specs.catalogue import Catalogue
from earmark.specs.suite import SuiteSpec

MAX_UNRANKED = 60
SMALL_RUN_TASKS = 30
SMALL_RUN_MODELS = 6

Block = Sequence[str | TextTable]
"""Paragraphs and tables that are printed with no blank line between them."""


def render(blocks: Iterable[Block], width: int) -> list[str]:
    """Fit blocks to `width`, with a blank line between one and the next."""
    lines: list[str] = []
    for block in filter(any, blocks):
        lines.append("")
        for part in block:
            lines += paragraph(part, width) if isinstance(part, str) else terminal_table(*part, width)
    return lines[1:]


def summary(
    results: Sequence[Result],
    *,
    tasks: Sequence[str],
    models: Sequence[str],
    suite: SuiteSpec | None,
    width: int,
    catalogue: Catalogue | None = None,
) -> list[str]:
    """The tables that end a run. Any of the selected `tasks` and `models` with no result shows as missing."""
    catalogue = catalogue or Catalogue()
    llms = [model for model in models if _answers_questions(model, results, catalogue)]
    # A sweep is shown as its rows, `<model>.<layer>`, and not under its own name.
    rows = {result.model for result in results}.difference(models)
    encoders = [m for m in models if m not in llms and not any(row.startswith(f"{m}.") for row in rows)]
    # The gate also selects a baseline's task whose file is gone. It has no type, so it gets no column.
    scored = {result.task for result in results}
    tasks = [task for task in tasks if task in scored or task in catalogue.tasks]
    leaderboard = make_leaderboard(results, catalogue, suite, tasks=tasks, models=encoders)
    names = ModelNames(results, short=True)
    blocks = list(leaderboard_blocks(leaderboard, names, llms, suite))
    is_small = (
        1 < len(leaderboard.tasks) <= SMALL_RUN_TASKS and 1 < len(leaderboard.standings) <= SMALL_RUN_MODELS
    )
    if leaderboard.results and is_small:
        blocks.insert(0, ["Scores by task (%)", tables.by_task(leaderboard, names)])
    return render(blocks, width)


def _answers_questions(model: str, results: Sequence[Result], catalogue: Catalogue) -> bool:
    if model in catalogue.models:
        return "answers" in catalogue.models[model].abilities
    return any(result.model == model and not is_ranked(result.type) for result in results)


def leaderboard_blocks(
    leaderboard: Leaderboard, names: ModelNames, llms: Sequence[str] = (), suite: SuiteSpec | None = None
) -> Iterator[Block]:
    """All tables of a leaderboard. `llms` are the selected models that answer questions."""
    for task in leaderboard.tasks:
        results = [*leaderboard.entries[task].values()]
        for start in range(0, len(results), SMALL_RUN_MODELS):
            yield from breakdowns.slice_tables(results[start : start + SMALL_RUN_MODELS], names)
    if leaderboard.results:
        yield from _rankings(leaderboard, names, suite)
    unranked = {item.result.model for item in leaderboard.unranked}
    for task, results in leaderboard.standalone.items():
        absent = sorted(set(llms) - unranked - {result.model for result in results})
        yield (
            f"{tables.standalone_title(leaderboard, task)} (%)",
            tables.standalone(leaderboard, task, names, absent),
        )
    # A model with no result has an empty row in the tables above, if there are any.
    without_table = [] if leaderboard.results else [entrant.model for entrant in leaderboard.models]
    without_table += [] if leaderboard.standalone else sorted(llms)
    shown = {result.model for result in leaderboard.shown}
    if absent := [model for model in without_table if model not in shown]:
        yield [f"No result for {some(absent)}."]
    if leaderboard.unranked:
        yield list(_unranked(leaderboard, names))
    yield [names.note]


def _rankings(leaderboard: Leaderboard, names: ModelNames, suite: SuiteSpec | None) -> Iterator[Block]:
    if len(leaderboard.tasks) == 1:
        result = leaderboard.results[0]
        yield f"Borda ranking: {result.task} ({result.metric}, %)", tables.one_task(leaderboard, names)
        return
    if len(leaderboard.entrants) == 1:
        yield f"Scores of {names(leaderboard.entrants[0])} (%)", tables.one_model(leaderboard)
    title = f"Borda ranking: {_ranked_tasks(leaderboard, suite)}"
    yield title, tables.ranking(leaderboard, names, short=True), _legend(leaderboard)
    audio = leaderboard.audio_only()
    if len(leaderboard.entrants) > 1 and audio.results and len(audio.tasks) < len(leaderboard.tasks):
        title = f"Borda ranking: audio only, {count(len(audio.tasks), 'task')}"
        yield title, tables.ranking(audio, names, short=True)


def _ranked_tasks(leaderboard: Leaderboard, suite: SuiteSpec | None) -> str:
    """Say which tasks were ranked, so that a part of a suite is not taken for the whole."""
    tasks = count(len(leaderboard.tasks), "task")
    if leaderboard.name == ALL_TASKS:
        return tasks
    if suite and len(leaderboard.tasks) + len(leaderboard.standalone) < len(suite.tasks):
        return f"{len(leaderboard.tasks)} of the {len(suite.tasks)} tasks of {leaderboard.name}"
    return f"{leaderboard.name}, {tasks}"


def _legend(leaderboard: Leaderboard) -> str:
    types = ", ".join(f"{heading(name)} = {name}" for name in tables.shown_types(leaderboard, short=True))
    parts = [f"Means are in %: {types}." if types else "Means are in %."]
    if any(row.mean is None for row in leaderboard.standings):
        parts.append("A missing task earns no points, and a mean that lacks one is left out.")
    return " ".join(parts)


def _unranked(leaderboard: Leaderboard, names: ModelNames) -> Iterator[str | TextTable]:
    # Those that the user may not expect come first, so that a long list of conditions cannot hide them.
    items = sorted(leaderboard.unranked, key=lambda item: item.reason == variant(item.result))
    yield from ("Not ranked (%)", tables.unranked(items[:MAX_UNRANKED], names))
    if len(items) > MAX_UNRANKED:
        yield f"{len(items) - MAX_UNRANKED} more are in `earmark report --html`."
    if any(item.reason.startswith("other ") for item in items):
        yield "Scores from other data or another protocol cannot be compared. Run those items again."
