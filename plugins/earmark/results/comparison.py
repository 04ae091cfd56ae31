"""What changed between two results of one task."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from earmark.results.intervals import paired
from earmark.results.migrations import predates_defaults
from earmark.results.record import Interval, Result, Units, by_group

ROUNDING = 1e-6  # Baselines keep six decimals.


class Shift(NamedTuple):
    name: str
    before: float
    after: float

    @property
    def difference(self) -> float:
        return self.after - self.before


@dataclass(frozen=True)
class Comparison:
    before: Result
    after: Result
    obstacles: list[str]
    """Why the two are not comparable. With any, nothing else is computed."""
    interval: Interval | None = None
    """The paired 95% interval of the difference."""
    subsets: list[Shift] = field(default_factory=list)
    slices: list[Shift] = field(default_factory=list)
    classes: list[Shift] = field(default_factory=list)
    clips: list[Shift] = field(default_factory=list)
    """Those that changed, the worst first."""

    @property
    def difference(self) -> float:
        return self.after.score - self.before.score

    @property
    def verdict(self) -> str:
        if self.interval is None:
            return "not comparable"
        low, high = self.interval
        same = abs(self.difference) <= ROUNDING
        return "same" if same else "worse" if high < 0 else "better" if low > 0 else "unclear"


def compare(before: Result, after: Result, units: Sequence[Units] = ()) -> Comparison:
    """Pairs two results. Clips are named only if `units` gives their names, which results do not store."""
    if reasons := list(obstacles(before, after)):
        return Comparison(before, after, reasons)
    subsets: list[Shift] = []
    classes: list[Shift] = []
    clips: list[Shift] = []
    several = len(after.cells) > 1
    for index, (old, new) in enumerate(zip(before.cells, after.cells, strict=True)):
        prefix = f"{new.subset}/{new.split}: " * several
        if several:
            subsets.append(Shift(prefix.removesuffix(": "), old.score, new.score))
        was, now = old.values(), new.values()
        classes += [Shift(prefix + group, fmean(was[group]), fmean(now[group])) for group in now if group]
        for group, positions in by_group(units[index].groups if units else ()).items():
            names = (prefix + units[index].names[position] for position in positions)
            clips += map(Shift, names, was[group], now[group])
    spread = paired(before.cells, after.cells)
    slices = [
        Shift(f"{column}: {value}", earlier.score, estimate.score)
        for column, estimates in after.breakdowns.items()
        for value, estimate in estimates.items()
        if (earlier := before.breakdowns.get(column, {}).get(value))
    ]
    return Comparison(before, after, [], spread, *map(_worst_first, (subsets, slices, classes, clips)))


def _worst_first(shifts: list[Shift]) -> list[Shift]:
    return sorted(
        (shift for shift in shifts if abs(shift.difference) > ROUNDING), key=lambda it: it.difference
    )


def obstacles(before: Result, after: Result) -> Iterator[str]:
    """Why two results cannot be compared."""
    if "published" in (before.origin, after.origin):
        yield "one is a published score, made with an older protocol"
        return
    old, new = before.setup, after.setup
    if predates_defaults(old.protocol, new.protocol) or predates_defaults(new.protocol, old.protocol):
        yield "one was scored before an upgrade changed earmark's default probe, draws and folds"
        return
    if data := _changed(old.data, new.data):
        yield f"the data changed ({', '.join(data)})"
    elif before.model == after.model and old.beyond and new.beyond and old.beyond != new.beyond:
        yield "the data changed (audio)"
    elif _shape(before) != _shape(after):
        yield "other clips or classes were scored"
    for key in _changed(old.protocol, new.protocol):
        yield f"the protocol's `{key}` changed from {old.protocol.get(key)} to {new.protocol.get(key)}"
    if old.precision != new.precision:
        yield f"the precision changed from {old.precision} to {new.precision}"


def _changed(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [key for key in sorted(old.keys() | new.keys()) if old.get(key) != new.get(key)]


def _shape(result: Result) -> list[dict[str, int]]:
    return [{group: len(values) for group, values in cell.values().items()} for cell in result.cells]
