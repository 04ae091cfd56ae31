"""Compares each result of a report with its baseline."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from earmark.report.comparison import figures
from earmark.report.tables import ModelNames, TextTable
from earmark.results.comparison import compare
from earmark.results.record import Interval, Result


class Change(NamedTuple):
    after: Result
    baseline: float | None = None
    difference: float | None = None
    interval: Interval | None = None
    """The paired 95% interval of the difference."""
    note: str = "not in the baseline"


def changes(baseline: Sequence[Result], results: Iterable[Result]) -> list[Change]:
    """Compare results, the largest drop first. A published score is the baseline if no measured one is."""
    known = {(result.origin, result.model, result.label): result for result in baseline}
    found = []
    for after in results:
        before = known.get((after.origin, after.model, after.label))
        before = before or known.get(("published", str(after.provenance.get("mteb_name")), after.label))
        if before is None:
            found.append(Change(after))
        elif before.origin == "published":
            found.append(Change(after, before.score, after.score - before.score, note="published baseline"))
        elif (comparison := compare(before, after)).obstacles:
            found.append(
                Change(after, before.score, note=f"not comparable: {'; '.join(comparison.obstacles)}")
            )
        else:
            found.append(
                Change(after, before.score, comparison.difference, comparison.interval, comparison.verdict)
            )
    return sorted(found, key=lambda change: (change.difference is None, change.difference))


def table(found: Iterable[Change], names: ModelNames) -> TextTable:
    rows = [
        [
            change.after.label,
            names(change.after),
            *figures(change.baseline, change.after.score, change.difference, change.interval),
            change.note,
        ]
        for change in found
    ]
    return TextTable(["Task", "Model", "Before", "After", "Change", "95% interval", "Verdict"], rows)
