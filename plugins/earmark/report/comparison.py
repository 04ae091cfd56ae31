"""Presents paired comparisons as table rows, notes and JSON."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from earmark.errors import some
from earmark.report.text import percent, signed
from earmark.results.comparison import Comparison
from earmark.results.record import Interval

HEADER = ["Item", "A", "B", "B - A", "Paired 95%", "Verdict"]


def figures(
    before: float | None, after: float, difference: float | None, paired: Interval | None
) -> list[str]:
    """Format the cells that every table of differences has."""
    return [percent(before), percent(after), signed(difference), " to ".join(map(signed, paired or [None]))]


def rows(pairs: Mapping[str, Comparison]) -> list[list[str]]:
    """A row for each comparison, the largest drop first."""
    found = []
    for name, pair in sorted(pairs.items(), key=lambda item: (bool(item[1].obstacles), item[1].difference)):
        difference = None if pair.obstacles else pair.difference
        found.append(
            [name, *figures(pair.before.score, pair.after.score, difference, pair.interval), pair.verdict]
        )
    return found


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
        "difference": None if pair.obstacles else pair.difference,
        "interval": pair.interval,
        "verdict": pair.verdict,
        "obstacles": pair.obstacles,
        "subsets": [shift._asdict() for shift in pair.subsets],
        "slices": [shift._asdict() for shift in pair.slices],
        "classes": [shift._asdict() for shift in pair.classes],
    }
