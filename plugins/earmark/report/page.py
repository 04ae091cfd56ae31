"""The report as one HTML file that needs nothing else."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple, get_args

import jinja2
from markupsafe import Markup

from earmark.leaderboard import profiles
from earmark.leaderboard.entries import Entrant, Leaderboard
from earmark.leaderboard.profiles import Mean, Profile
from earmark.report import changes, charts, tables, text
from earmark.report.formats import Report
from earmark.results.record import Estimate, Result
from earmark.specs.task import Domain

RADAR_MODELS = 5


class Chart(NamedTuple):
    title: str
    svg: Markup
    legend: Sequence[tuple[str, str]] = ()
    """A colour and a name."""
    caption: str = ""


class Grid(NamedTuple):
    """A heat map with a row for each model."""

    columns: list[str]
    rows: Profile
    ranges: dict[str, tuple[float, float]]


def render(report: Report) -> str:
    assets = files("earmark.report") / "assets"
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (assets / name).read_text(encoding="utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=text.percent, span=text.span, counted=text.count, name=report.names)
    board = report.everything
    order = [row.model for row in board.standings]
    domains = profiles.by_domain(board.results)
    return environment.get_template("page.html").render(
        report=report,
        board=board,
        model_count=len(set(map(Entrant.of, board.shown))),
        task_count=len({result.task for result in board.shown}),
        leaderboards=[(each, profiles.firmness(each), _heat(each)) for each in report.boards if each.results],
        domains=_grid(domains, order, get_args(Domain)),
        radar=_radar(domains, order, report),
        languages=dict(_languages(board, order)),
        trade_offs=list(_trade_offs(report)),
        curves=list(_curves(report)),
        reasoning=[
            (task, tables.reasoning(board, task, report.names), _breakdowns(results), results)
            for task, results in board.answers.items()
        ],
        changes=changes.table(report.changes, report.names),
        apart=tables.apart(board.apart, report.names),
    )


def _grid(profile: Profile, order: Iterable[Entrant], columns: Iterable[str] | None = None) -> Grid:
    scores: dict[str, list[float]] = {}
    for means in profile.values():
        for column, mean in means.items():
            scores.setdefault(column, []).append(mean.score)
    return Grid(
        [column for column in columns or sorted(scores) if column in scores],
        {model: profile[model] for model in order if model in profile},
        {column: (min(values), max(values)) for column, values in scores.items()},
    )


def _heat(board: Leaderboard) -> Grid:
    order = [row.model for row in board.standings]
    profile = {
        model: {task: Mean(column[model], 1) for task, column in board.scores.items() if model in column}
        for model in order
    }
    types = board.types
    return _grid(profile, order, sorted(board.tasks, key=lambda t: (types.index(board.tasks[t].type), t)))


def _radar(profile: Profile, order: Sequence[Entrant], report: Report) -> Chart | None:
    """The leader of each domain, then the best of the ranking."""
    domains = [domain for domain in get_args(Domain) if any(domain in means for means in profile.values())]
    if len(domains) < 3:
        return None
    leaders = [_leader(profile, domain) for domain in domains]
    shown = list(dict.fromkeys([*leaders, *(model for model in order if model in profile)]))[:RADAR_MODELS]
    shapes = [{domain: mean.score for domain, mean in profile[model].items()} for model in shown]
    legend = [(charts.colour(index), report.names(model)) for index, model in enumerate(shown)]
    return Chart("The leaders of each domain, and of the ranking", charts.radar(domains, shapes), legend)


def _leader(profile: Profile, domain: str) -> Entrant:
    """A model that did only a few of a domain's tasks, perhaps the easy ones, does not lead it."""
    means = {model: own[domain] for model, own in profile.items() if domain in own}
    most = max(mean.over for mean in means.values())
    return max(means, key=lambda model: (3 * means[model].over >= most, means[model].score))


def _languages(board: Leaderboard, order: Sequence[Entrant]) -> Iterator[tuple[str, Grid]]:
    groups = {"All tasks": board.results} | {task: list(board.entries[task].values()) for task in board.tasks}
    for title, results in groups.items():
        profile = profiles.by_language(results)
        done = Counter(
            code for own in profile.values() for code, mean in own.items() for _ in range(mean.over)
        )
        if len(done) > 1:
            grid = _grid(profile, order, sorted(done, key=lambda code: (-done[code], code)))
            best = max(high for _, high in grid.ranges.values())
            yield title, grid._replace(ranges=dict.fromkeys(done, (0, best)))  # One scale for all languages.


def _trade_offs(report: Report) -> Iterator[Chart]:
    """Quality is the mean over the audio-only tasks, which every encoder can do."""
    first = report.boards[0]
    board = first.audio_only() if first.audio_only().results else first
    board = board.over(task for task in board.tasks if board.entries[task])
    means = {row.model: row.mean for row in board.standings if row.mean is not None}
    own = {model: [board.entries[task][model] for task in board.tasks] for model in means}
    tasks = text.count(len(board.tasks), "audio-only task" if board.audio_only().tasks else "task")
    basis = f"The mean of {tasks} ({board.name}), for the models that did them all."

    def chart(title: str, axis: str, xs: dict[Entrant, float | None], note: str = "") -> Iterator[Chart]:
        points = [charts.Point(report.names(model), x, means[model]) for model, x in xs.items() if x]
        if len(points) > 1:
            svg = charts.trade_off(points, axis, more_is_better=title == "speed")
            yield Chart(f"Quality against {title}", svg, caption=f"{basis} {note}")

    sizes = {model: results[0].provenance.get("parameters") for model, results in own.items()}
    yield from chart("size", "Parameters", {m: n if isinstance(n, int) else None for m, n in sizes.items()})
    speeds = {model: profiles.speed(results) for model, results in own.items()}
    timed = [result for results in own.values() for result in results if profiles.speed([result])]
    devices = ", ".join(sorted({str(result.provenance.get("device", "unknown")) for result in timed}))
    note = f"Vectors from the cache count for nothing. Device: {devices}."
    yield from chart("speed", "Seconds of audio encoded in a second", speeds, note)
    seconds = {model: profiles.total_seconds(board, model) for model in means if model.origin == "published"}
    hours = {model: total and total / 3600 for model, total in seconds.items()}
    yield from chart("run time", "Hours, as published", hours, "The machines are unknown, and may differ.")


def _curves(report: Report) -> Iterator[Chart]:
    """For each task and family of conditions, from the clean score to the level that hurts most."""
    board = report.everything
    clean = {(r.task, r.only, Entrant.of(r)): r for r in reversed(board.shown) if not r.condition}
    families: dict[tuple[str, tuple[str, ...], str], dict[str, dict[Entrant, Result]]] = {}
    harshness = {}
    for result, _ in board.apart:
        if condition := result.condition:
            level = condition.name if condition.level is None else f"{condition.level:g} {condition.unit}"
            family = families.setdefault((result.task, result.only, condition.family), {})
            family.setdefault(level, {})[Entrant.of(result)] = result
            # A longer echo is harsher. A higher signal-to-noise ratio or bit rate is milder.
            harshness[level] = (condition.level or 0) * (1 if condition.unit == "s" else -1)
    models = sorted({model for family in families.values() for level in family.values() for model in level})
    for (task, only, name), family in families.items():
        levels = sorted(family, key=harshness.__getitem__)
        lines = [
            (index, [clean.get((task, only, model)), *(family[level].get(model) for level in levels)])
            for index, model in enumerate(models)
            if any(model in level for level in family.values())
        ]
        metric = next(iter(family[levels[0]].values())).metric
        legend = [(charts.colour(index), report.names(models[index])) for index, _ in lines]
        title = f"{task} ({', '.join(only)}): {name}" if only else f"{task}: {name}"
        yield Chart(title, charts.curves(["clean", *levels], lines, metric), legend)


def _breakdowns(results: Sequence[Result]) -> dict[str, dict[str, list[Estimate | None]]]:
    """By field and value, each result's estimate."""
    fields: dict[str, dict[str, list[Estimate | None]]] = {}
    for index, result in enumerate(results):
        for field, estimates in result.breakdowns.items():
            for value, estimate in estimates.items():
                fields.setdefault(field, {}).setdefault(value, [None] * len(results))[index] = estimate
    return fields
