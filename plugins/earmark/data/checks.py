"""Finds faults in data that would make a score meaningless, before anything is encoded."""

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from operator import itemgetter, methodcaller

from earmark.audio.clips import Clip
from earmark.data.tables import Label, positions
from earmark.errors import MAX_NAMED, EarmarkError, UnreachableError, some

PEEK_BYTES = 1024

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]\d\d)?")
_NO_NUMBER = re.compile(r"nan|n/a|<na>|null|-?inf|#(n/a|[a-z/0]+[!?])", re.IGNORECASE)


@dataclass
class Findings:
    """Collects errors and notes while a task loads. Checks go on after a fault, so one run reports all."""

    strict: bool = True
    """False for a task that follows mteb, which scores data with faults."""
    errors: list[str] = field(default_factory=list)
    """These stop the task."""
    notes: list[str] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    _caught: list[EarmarkError] = field(default_factory=list)

    def fault(self, what: str, cases: Iterable[object], fix: str) -> None:
        """Record a fault if there are any `cases` of it. It is an error if the task is `strict`."""
        if shown := some(cases, MAX_NAMED if self.strict else 5):
            (self.errors if self.strict else self.notes).append(f"{what}: {shown}. {fix}")

    def note(self, what: str, cases: Iterable[object]) -> None:
        if shown := some(cases):
            self.notes.append(f"{what}: {shown}.")

    def drop(self, what: str, count: int) -> None:
        """Count rows or files that are left out, over all subsets and splits."""
        if count > 0:
            self.dropped[what] += count

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Record an error that ends the block, and go on after it."""
        try:
            yield
        except UnreachableError:
            raise
        except EarmarkError as error:
            self.errors.append(str(error))
            self._caught.append(error)

    @contextmanager
    def stage(self) -> Iterator[None]:
        """Raise at the end of this block if a `gathering` block inside it recorded an error."""
        before = len(self._caught)
        yield
        if len(self._caught) > before:
            raise self._caught[-1]

    def refuse(self) -> None:
        if self.errors:
            raise EarmarkError("\n".join(dict.fromkeys(self.errors)))

    def summary(self) -> list[str]:
        return [*dict.fromkeys(self.notes), *(f"{what}: {count:,}." for what, count in self.dropped.items())]


def spellings(labels: Iterable[Label], findings: Findings) -> None:
    distinct = set(map(str, labels))
    findings.fault(
        "Some labels differ only in case or spaces",
        _alike(distinct, lambda label: "".join(label.casefold().split())),
        "Spell each class one way.",
    )
    numerals("labels", distinct, findings)


def numerals(what: str, values: Iterable[str], findings: Findings) -> None:
    """Report numbers with two spellings, such as `03` and `3`, and gaps such as `NaN` among numbers."""
    distinct = {value.strip() for value in set(values)}
    numbers = set(filter(_NUMBER.fullmatch, distinct))
    if numbers and all(map(_NO_NUMBER.fullmatch, distinct - numbers)):
        findings.fault(
            f"The {what} are numbers, but some rows have none",
            map(repr, sorted(distinct - numbers)),
            "Fill them in, or leave them out with a `filter` step and its `not_in`.",
        )
    findings.fault(
        f"Some {what} are the same number in different spellings",
        _alike(numbers, Decimal),
        "Spell each one way, or give them names that are not numbers, as a `map` step can.",
    )


def _alike(values: set[str], key: Callable[[str], Hashable]) -> Iterator[str]:
    alike: dict[Hashable, list[str]] = {}
    for value in sorted(values):
        alike.setdefault(key(value), []).append(repr(value))
    return (" and ".join(forms) for forms in alike.values() if len(forms) > 1)


def class_sizes(counts: Counter[Label], least: int, of: str, findings: Findings) -> None:
    findings.fault(
        f"Some classes have too few {of}, where each needs {least}",
        (f"{label!r} has {count}" for label, count in counts.items() if count < least),
        "Add more, or leave them out with a `filter` step and its `not_in`.",
    )


def leaks(clips: Sequence[Clip], sides: Sequence[Label], where: str, findings: Findings) -> None:
    """Report clips with the same content that are on different sides, such as train and test."""
    cases = []
    for rows in copies(clips):
        if others := [row for row in rows if sides[row] != sides[rows[0]]]:
            first, second = clips[rows[0]].name, clips[others[0]].name
            cases.append(f"{first} (listed twice)" if first == second else f"{first} = {second}")
    findings.fault(
        f"The same audio is {where}",
        cases,
        "Keep one of each. Where a type has `conventions: mteb`, it accepts them.",
    )
    findings.note(f"Much of the same audio is {where}", _overlaps(clips, sides))


def _overlaps(clips: Sequence[Clip], sides: Sequence[Label]) -> Iterator[str]:
    """Name the stretches that share over half of their length with an earlier one on another side."""
    for recording, rows in positions(clip.recording for clip in clips).items():
        if recording is None:
            continue
        spans = sorted((clips[row].stretch[0], clips[row].stretch[1] or math.inf, row) for row in rows)
        furthest = spans[0]
        for span in spans[1:]:
            start, end, row = span
            is_mostly_shared = min(end, furthest[1]) - start > (end - start) / 2
            if is_mostly_shared and span[:2] != furthest[:2] and sides[row] != sides[furthest[2]]:
                yield f"{clips[furthest[2]].name} and {clips[row].name}"
            furthest = max(furthest, span, key=itemgetter(1))


def copies(clips: Sequence[Clip]) -> list[list[int]]:
    """Group the rows whose clips have equal bytes. Cheap tests come first, so that few are read in full."""
    tests: list[Callable[[Clip], Hashable]] = [methodcaller("size"), _peek, Clip.digest]
    if clips and clips[0].has_stored_digest:
        tests = [Clip.digest]
    groups = [[row for row, clip in enumerate(clips) if not clip.missing]]
    for test in tests:
        alike: dict[Hashable, list[int]] = {}
        for number, rows in enumerate(groups):
            for row in rows:
                alike.setdefault((number, test(clips[row])), []).append(row)
        groups = [rows for rows in alike.values() if len(rows) > 1]
    return groups


def _peek(clip: Clip) -> int:
    return hash(clip.middle(PEEK_BYTES))
