"""Shows how scores differ: between two runs, from a baseline, and from the baseline that they replace."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from earmark.errors import some
from earmark.report.tables import ModelNames, TextTable
from earmark.report.text import percent, signed
from earmark.results.comparison import ROUNDING, Comparison, compare, obstacles
from earmark.results.record import Interval, Result


class Change(NamedTuple):
    """A result beside the score that it is compared with."""

    after: Result
    baseline: float | None = None
    difference: float | None = None
    interval: Interval | None = None
    """The paired 95% interval of the difference."""
    note: str = "not in the baseline"

    def figures(self) -> list[str]:
        paired = " to ".join(map(signed, self.interval or [None]))
        return [percent(self.baseline), percent(self.after.score), signed(self.difference), paired]


def against_baseline(baseline: Sequence[Result], results: Iterable[Result]) -> list[Change]:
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
        elif (pair := compare(before, after)).obstacles:
            found.append(Change(after, before.score, note=f"not comparable: {'; '.join(pair.obstacles)}"))
        else:
            found.append(_change(pair))
    return sorted(found, key=lambda change: (change.difference is None, change.difference))


def _change(pair: Comparison) -> Change:
    difference = None if pair.obstacles else pair.difference
    return Change(pair.after, pair.before.score, difference, pair.interval, pair.verdict)


def baseline_table(changes: Iterable[Change], names: ModelNames) -> TextTable:
    rows = [[it.after.label, names(it.after), *it.figures(), it.note] for it in changes]
    return TextTable(["Task", "Model", "Before", "After", "Change", "95% interval", "Verdict"], rows)


def recorded_table(pairs: Sequence[tuple[Result | None, Result]]) -> TextTable:
    """Each recorded score beside the one that it replaced, the largest drop first."""
    rows = []
    for before, after in sorted(pairs, key=lambda pair: pair[1].score - (pair[0] or pair[1]).score):
        change = Change(after, note="new")
        if before:
            difference = after.score - before.score
            words = ["FELL"] * (difference < -ROUNDING) + ["not comparable"] * any(obstacles(before, after))
            change = Change(after, before.score, difference, note=", ".join(words))
        rows.append([f"{after.label}[{after.model}]", *change.figures()[:3], change.note])
    return TextTable(["Item", "Old", "New", "Change", "Note"], rows)


def comparison_table(pairs: Mapping[str, Comparison]) -> TextTable:
    """A row for each comparison, the largest drop first."""
    ordered = sorted(pairs.items(), key=lambda item: (bool(item[1].obstacles), item[1].difference))
    rows = [[name, *_change(pair).figures(), pair.verdict] for name, pair in ordered]
    return TextTable(["Item", "A", "B", "B - A", "Paired 95%", "Verdict"], rows)


def tally(pairs: Iterable[Comparison]) -> str:
    verdicts = Counter(pair.verdict for pair in pairs)
    return ", ".join(f"{verdict}: {number}" for verdict, number in verdicts.most_common()).capitalize() + "."


def notes(pairs: Mapping[str, Comparison], only_a: list[str], only_b: list[str]) -> list[str]:
    found = []
    for name, pair in pairs.items():
        fell = [shift for shift in pair.subsets or pair.slices or pair.classes if shift.difference < 0]
        if pair.obstacles:
            found.append(f"{name} is not comparable: {'; '.join(pair.obstacles)}.")
        elif pair.verdict == "worse" and fell:
            found.append(
                f"{name} fell most in {some((f'{it.name} ({signed(it.difference)})' for it in fell), 3)}."
            )
    return found + [
        f"Only in {side}: {some(names)}." for side, names in (("A", only_a), ("B", only_b)) if names
    ]


def as_json(pair: Comparison) -> dict[str, Any]:
    return {
        "task": pair.after.label,
        "metric": pair.after.metric,
        "a": {"model": pair.before.model, "score": pair.before.score},
        "b": {"model": pair.after.model, "score": pair.after.score},
        "difference": _change(pair).difference,
        "interval": pair.interval,
        "verdict": pair.verdict,
        "obstacles": pair.obstacles,
        "subsets": [shift._asdict() for shift in pair.subsets],
        "slices": [shift._asdict() for shift in pair.slices],
        "classes": [shift._asdict() for shift in pair.classes],
    }
