"""Draws charts as SVG for the HTML report. Text and axes take the page's colour, to follow its theme."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from colorsys import hsv_to_rgb
from functools import wraps
from typing import NamedTuple, ParamSpec

import matplotlib.style
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import Bbox

from earmark.errors import printable
from earmark.report.text import compact, percent
from earmark.results.record import Result

P = ParamSpec("P")

COLOURS = ("#0f8b8d", "#e4572e", "#6c63d9", "#d99a00", "#c44d94", "#4c9a2a", "#3a86d4", "#8d6e63")
INK = "#010203"  # Stands for the page's text colour.
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "earmark",
    "text.parse_math": False,  # `$x$` is a name like any other.
    "font.size": 9,
    "figure.facecolor": "none",
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.12,
    "axes.linewidth": 0.5,
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], INK),
}


def colour(index: int) -> str:
    if index < len(COLOURS):
        return COLOURS[index]
    return to_hex(hsv_to_rgb(index * 0.618 % 1, 0.5, 0.8))  # Golden-ratio steps give distinct hues.


def _svg(draw: Callable[P, Figure]) -> Callable[P, Markup]:
    @wraps(draw)
    def render(*args: P.args, **kwargs: P.kwargs) -> Markup:
        text = io.StringIO()
        with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser's fonts draw the text.
            figure = draw(*args, **kwargs)
            figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        svg = text.getvalue().replace(INK, "currentColor")
        svg = re.sub(r'<g id="[\w.]+_\d+">', "<g>", svg[svg.index("<svg") :])  # Each chart has the same ids.
        tips = {line.get_gid(): line.get_label() for line in figure.axes[0].lines}
        return Markup(re.sub(r'<g id="(tip\d+)">', lambda g: f"<g><title>{escape(tips[g[1]])}</title>", svg))

    return render


def _axes(x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.2, 3.7))
    axes = figure.add_axes((0.11, 0.13, 0.86, 0.83))
    axes.set(xlabel=printable(x), ylabel=printable(y))
    return figure, axes


def _floor(axes: Axes) -> float:
    """Where the axis of scores starts: at 0, or below the lowest of any negative correlations."""
    return 1.05 * min(axes.dataLim.ymin, 0)


@_svg
def radar(domains: Sequence[str], shapes: Iterable[Mapping[str, float]]) -> Figure:
    """Draw each model's mean by domain. A domain in which it has no task leaves a gap."""
    figure = Figure(figsize=(5.2, 4.2))
    axes = figure.add_axes((0.1, 0.08, 0.8, 0.82), polar=True, theta_offset=math.pi / 2, theta_direction=-1)
    angles = [2 * math.pi * index / len(domains) for index in range(len(domains))]
    for index, shape in enumerate(shapes):
        radii = [100 * shape.get(domain, math.nan) for domain in domains]
        axes.plot([*angles, angles[0]], [*radii, radii[0]], marker="o", markersize=4, color=colour(index))
        if len(shape) == len(domains):
            axes.fill(angles, radii, color=colour(index), alpha=0.08)
    axes.set_xticks(angles, [domain.capitalize() for domain in domains], fontsize=10)
    axes.set(ylim=(_floor(axes), 100), yticks=[20, 40, 60, 80], rlabel_position=180)
    axes.tick_params(axis="x", pad=14)
    axes.tick_params(axis="y", labelsize=7)
    axes.spines["polar"].set_alpha(0.3)
    return figure


class Point(NamedTuple):
    name: str
    x: float
    score: float


@_svg
def trade_off(points: Sequence[Point], x: str, *, more_is_better: bool) -> Figure:
    """Plot score against `x`, and label the Pareto front where there is room."""
    figure, axes = _axes(x, "Mean score (%)")
    front: list[Point] = []
    for index, point in enumerate(sorted(points, key=lambda p: (-p.x if more_is_better else p.x, -p.score))):
        leads = not front or point.score > front[-1].score
        front += [point] * leads
        tip = printable(f"{point.name}: {percent(point.score)}% at {compact(point.x)}")
        (dot,) = axes.plot(point.x, 100 * point.score, "o", markersize=6, gid=f"tip{index}", label=tip)
        dot.set(color=colour(1 if leads else 0), alpha=1 if leads else 0.55)
    axes.plot([p.x for p in front], [100 * p.score for p in front], "--", color=colour(1), linewidth=0.8)
    axes.set_xscale("log")
    axes.margins(0.08, 0.12)
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: compact(value)))
    axes.xaxis.set_minor_formatter(NullFormatter())

    taken: list[Bbox] = []
    for point in reversed(points if len(points) <= len(COLOURS) else front):
        name, place = printable(point.name.rpartition("/")[2]), (point.x, 100 * point.score)
        label = axes.annotate(name, place, (0, 5), textcoords="offset points", fontsize=7.5)
        label.set_horizontalalignment("left" if more_is_better else "right")  # The side with no points.
        if not all(axes.bbox.containsx(edge) for edge in label.get_window_extent().intervalx):
            label.set_horizontalalignment("right" if more_is_better else "left")
        if (box := label.get_window_extent()).count_overlaps(taken):
            label.remove()
        else:
            taken.append(box)
    return figure


@_svg
def curves(
    levels: Sequence[str], lines: Iterable[tuple[int, Sequence[Result | None]]], metric: str
) -> Figure:
    """Plot scores with 95% intervals. A line is a colour's index and a model's result at each level."""
    figure, axes = _axes("", f"{metric} (%)")
    for index, results in lines:
        axes.plot(
            [100 * r.score if r else math.nan for r in results], "o-", markersize=4, color=colour(index)
        )
        for x, result in enumerate(results):
            if result and result.interval:
                axes.plot([x, x], [100 * end for end in result.interval], color=colour(index), alpha=0.35)
    slant = 15 if sum(map(len, levels)) > 55 else 0
    axes.set_xticks(range(len(levels)), list(map(printable, levels)), rotation=slant)
    axes.set_ylim(bottom=_floor(axes))
    return figure
