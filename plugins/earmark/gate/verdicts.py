"""Decides whether a result may pass, and says why not."""

from collections.abc import Iterator, Sequence

from earmark.errors import GateError, printable
from earmark.results.comparison import ROUNDING, Comparison, Shift, compare
from earmark.results.migrations import predates_defaults
from earmark.results.record import Result, Units

DEFAULT_TOLERANCE = 0.01
SHOWN = 5


class NoBaselineError(GateError):
    def __init__(self, item: object, record_command: str) -> None:
        super().__init__(f"{item} has no baseline. Record one with:\n  {record_command}")


def check_floor(result: Result, floor: float | None) -> None:
    if floor is not None and result.score < floor - ROUNDING:
        raise GateError(f"{result.metric} {result.score:.4f} is below the task's min_score of {floor:g}.")


def check_baseline(
    baseline: Result, result: Result, units: Sequence[Units], tolerance: float, record_command: str
) -> None:
    change = compare(baseline, result, units)
    if predates_defaults(baseline.setup.protocol, result.setup.protocol):
        raise GateError(
            "Not comparable with the baseline, which an older earmark recorded. The default probe, draws and "
            "folds have changed, which moves default scores once: "
            f"{baseline.score:.4f} then, {result.score:.4f} now.\n"
            f"With the model as it was when the baseline was recorded, record it again:\n  {record_command}"
        )
    if change.obstacles:
        raise GateError(
            f"Not comparable with the baseline: {'; '.join(change.obstacles)}.\n"
            f"If that is intended, record a new one:\n  {record_command}"
        )
    if -change.difference > tolerance + ROUNDING:
        lines = [*_explain(change, tolerance), "", f"To accept the new score:\n  {record_command}"]
        raise GateError("\n".join(lines))


def _explain(change: Comparison, tolerance: float) -> Iterator[str]:
    assert change.interval
    low, high = change.interval
    yield f"Regression: {change.after.metric} fell by {-change.difference:.4f} (tolerance {tolerance:g})."
    yield f"  baseline    {change.before.score:7.4f}"
    yield f"  new score   {change.after.score:7.4f}"
    yield f"  difference  {change.difference:+7.4f}   paired 95% interval [{low:+.4f}, {high:+.4f}]"
    yield from _fell_most("Subsets", change.subsets)
    yield from _fell_most("Slices", change.slices)
    yield from _fell_most("Classes", change.classes)
    yield from _fell_most("Clips", change.clips)


def _fell_most(what: str, shifts: list[Shift]) -> Iterator[str]:
    if fell := [shift for shift in shifts if shift.difference < 0]:
        yield f"\n{what} that fell most ({len(fell)} fell, {len(shifts) - len(fell)} rose):"
        yield from (f"  {it.before:5.2f} -> {it.after:5.2f}  {printable(it.name)}" for it in fell[:SHOWN])
