"""Writes a report as one self-contained HTML file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

import jinja2
from markupsafe import Markup

from earmark.leaderboard.entries import Entrant
from earmark.leaderboard.profiles import (
    Mean,
    Profile,
    by_domain,
    by_language,
    likely_ranks,
    speed,
    total_seconds,
)
from earmark.leaderboard.ranking import Leaderboard
from earmark.leaderboard.types import customary
from earmark.report import charts, tables, text
from earmark.report.breakdowns import Breakdowns, fold_table, side_by_side
from earmark.report.differences import baseline_table
from earmark.report.formats import Report
from earmark.results.record import Result
from earmark.specs.task import Domain

RADAR_MODELS = 5

StandaloneTask = tuple[str, tables.TextTable, Breakdowns, list[Result]]


class Chart(NamedTuple):
    title: str
    svg: Markup
    legend: Sequence[tuple[str, str]] = ()
    """A colour and a name."""
    caption: str = ""


class HeatMap(NamedTuple):
    """A table of scores with a row for each model, and the range that colours each column."""

    columns: list[str]
    rows: Profile
    ranges: dict[str, tuple[float, float]]


def render(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("earmark.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=text.percent, span=text.span, counted=text.count, name=report.names)
    environment.filters.update(customary=customary, side_by_side=side_by_side, fold_table=fold_table)
    leaderboard = report.everything
    domains = by_domain(leaderboard.results)
    return environment.get_template("page.html").render(
        report=report,
        everything=leaderboard,
        model_count=len(set(map(Entrant.of, leaderboard.shown))),
        task_count=len({result.task for result in leaderboard.shown}),
        leaderboards=[(it, likely_ranks(it), _by_task(it)) for it in report.leaderboards if it.results],
        domains=_heat_map(domains, leaderboard.entrants, get_args(Domain)),
        radar=_radar(domains, report),
        languages=dict(_languages(leaderboard)),
        trade_offs=list(_trade_offs(report)),
        curves=list(_curves(report)),
        standalone=_standalone(report),
        changes=baseline_table(report.changes, report.names),
        unranked=tables.unranked(leaderboard.unranked, report.names),
    )


def _heat_map(profile: Profile, order: Iterable[Entrant], columns: Iterable[str]) -> HeatMap:
    scores: dict[str, list[float]] = {}
    for means in profile.values():
        for column, mean in means.items():
            scores.setdefault(column, []).append(mean.score)
    return HeatMap(
        [column for column in columns if column in scores],
        {model: profile[model] for model in order if model in profile},
        {column: (min(values), max(values)) for column, values in scores.items()},
    )


def _by_task(leaderboard: Leaderboard) -> HeatMap:
    models, scores = leaderboard.entrants, leaderboard.scores
    profile = {
        m: {task: Mean(column[m], 1) for task, column in scores.items() if m in column} for m in models
    }
    return _heat_map(profile, models, sorted(scores, key=lambda task: (leaderboard.tasks[task].type, task)))


def _radar(profile: Profile, report: Report) -> Chart | None:
    """Chart the leader of each domain, and then the best models of the ranking."""
    domains = [domain for domain in get_args(Domain) if any(domain in means for means in profile.values())]
    if len(domains) < 3:
        return None
    leaders = [_leader(profile, domain) for domain in domains]
    ranked = [model for model in report.everything.entrants if model in profile]
    shown = list(dict.fromkeys(leaders + ranked))[:RADAR_MODELS]
    shapes = [{domain: mean.score for domain, mean in profile[model].items()} for model in shown]
    legend = [(charts.colour(index), report.names(model)) for index, model in enumerate(shown)]
    return Chart("The leaders of each domain, and of the ranking", charts.radar(domains, shapes), legend)


def _leader(profile: Profile, domain: str) -> Entrant:
    """The best model in a domain. One that did only a few of its tasks, perhaps easy ones, is passed over."""
    means = {model: own[domain] for model, own in profile.items() if domain in own}
    most = max(mean.tasks for mean in means.values())
    return max(means, key=lambda model: (3 * means[model].tasks >= most, means[model].score))


def _languages(leaderboard: Leaderboard) -> Iterator[tuple[str, HeatMap]]:
    by_task = {task: list(results.values()) for task, results in leaderboard.entries.items()}
    for title, results in {"All tasks": leaderboard.results, **by_task}.items():
        profile = by_language(results)
        done: Counter[str] = Counter()
        for own in profile.values():
            done.update({code: mean.tasks for code, mean in own.items()})
        if len(done) > 1:
            grid = _heat_map(
                profile, leaderboard.entrants, sorted(done, key=lambda code: (-done[code], code))
            )
            best = max(high for _, high in grid.ranges.values())
            yield title, grid._replace(ranges=dict.fromkeys(done, (0, best)))  # One scale for all languages.


def _trade_offs(report: Report) -> Iterator[Chart]:
    """Chart the mean score against size and speed, over the audio-only tasks that every encoder can do."""
    first = report.leaderboards[0]
    audio = first.audio_only()
    leaderboard = first.over(
        [task for task in (audio if audio.results else first).tasks if first.entries[task]]
    )
    means = {row.model: row.mean for row in leaderboard.standings if row.mean is not None}
    own = {model: [leaderboard.entries[task][model] for task in leaderboard.tasks] for model in means}
    tasks = text.count(len(leaderboard.tasks), "audio-only task" if audio.results else "task")
    basis = f"The mean of {tasks} ({leaderboard.name}), for the models that did them all."

    def chart(title: str, axis: str, xs: dict[Entrant, float | None], note: str = "") -> Iterator[Chart]:
        points = [charts.Point(report.names(model), x, means[model]) for model, x in xs.items() if x]
        if len(points) > 1:
            svg = charts.trade_off(points, axis, more_is_better=title == "speed")
            yield Chart(f"Quality against {title}", svg, caption=f"{basis} {note}")

    sizes = {model: results[0].provenance.get("parameters") for model, results in own.items()}
    yield from chart("size", "Parameters", {m: n if isinstance(n, int) else None for m, n in sizes.items()})
    speeds = {model: speed(results) for model, results in own.items()}
    timed = [result for results in own.values() for result in results if speed([result])]
    devices = ", ".join(sorted({str(result.provenance.get("device", "unknown")) for result in timed}))
    note = f"Vectors from the cache count for nothing. Device: {devices}."
    yield from chart("speed", "Seconds of audio encoded in a second", speeds, note)
    seconds = {model: total_seconds(leaderboard, model) for model in means if model.origin == "published"}
    hours = {model: total and total / 3600 for model, total in seconds.items()}
    yield from chart("run time", "Hours, as published", hours, "The machines are unknown, and may differ.")


def _curves(report: Report) -> Iterator[Chart]:
    """Chart each task under each family of conditions, from clean audio to the harshest level."""
    leaderboard = report.everything
    clean = {(r.task, r.only, Entrant.of(r)): r for r in reversed(leaderboard.shown) if not r.condition}
    families: dict[tuple[str, tuple[str, ...], str], dict[str, dict[Entrant, Result]]] = {}
    harshness = {}
    for result, _ in leaderboard.unranked:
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


def _standalone(report: Report) -> dict[str, list[StandaloneTask]]:
    """The tasks that have tables of their own, by type."""
    sections: dict[str, list[StandaloneTask]] = {}
    for task, results in report.everything.standalone.items():
        table = tables.standalone(report.everything, task, report.names)
        sections.setdefault(results[0].type, []).append((task, table, side_by_side(results), results))
    return sections
