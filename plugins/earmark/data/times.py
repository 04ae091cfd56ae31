"""Finds the columns of a table that hold times, and reads them as people write them."""

import math
import re
from contextlib import suppress
from datetime import time, timedelta
from itertools import product
from typing import Any, NamedTuple

from earmark.data import cells, roles
from earmark.data.tables import Table, loosely
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.task import Times

Stretch = tuple[float, float | None]
"""A start and an end in seconds. Without an end, the stretch runs to the end of its file."""

_STARTS = {"start", "begin", "beginning", "onset", "from", "beg", "tmin", "xmin", "stime", "offset"}
_ENDS = {"end", "stop", "finish", "to", "tmax", "xmax", "etime", "offset"}
_DURATIONS = {"duration", "dur", "length", "len"}
_MILLISECONDS = {"ms", "msec", "millis", "milliseconds"}
_NOT_TIMES = {"from", "to", "freq", "frequency", "hz", "khz", "year", "date", "day", "char", "line", "page"}
"""With another word beside it, one of these makes a name such as `start_year` no time in a file."""
_FILLERS = {
    *("t", "time", "times", "timestamp", "ts", "at", "pos", "position", "1", "a"),
    *("s", "sec", "secs", "second", "seconds", *_MILLISECONDS),
    *("sample", "samples", "frame", "frames"),
    *("audio", "file", "clip", "segment", "seg", "chunk", "window", "event", "call", "utt", "utterance"),
}
_GAPS = {"", "nan", "na", "n/a", "<na>", "none", "null"}
_PLAIN = re.compile(r"[\w. ()]+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:\.\d*)?)")


class TimeColumns(NamedTuple):
    start: str
    end: str | None = None
    duration: str | None = None

    def as_yaml(self) -> str:
        keys = {role: name for role, name in self._asdict().items() if name}
        keys = keys if len(keys) > 1 else keys | {"end": "..."}
        written = (f"{role}: {name if _PLAIN.fullmatch(name) else repr(name)}" for role, name in keys.items())
        return f"columns: {{{', '.join(written)}}}"


def means_whole_files(columns: Times) -> bool:
    return columns.start is None and "start" in columns.model_fields_set


def is_named(columns: Times) -> bool:
    return bool(columns.start or columns.end or columns.duration)


def named(columns: Times, table: Table) -> TimeColumns:
    """Return the columns that a task names. Where it names only some, the others have their usual names."""
    start, end, duration = (
        roles.optional(columns, table, role) if getattr(columns, role) else None
        for role in TimeColumns._fields
    )
    if not start:
        start = (duration and table.find("offset")) or roles.required(columns, table, "start")
    if not (end or duration):
        end, duration = table.find("end"), table.find("duration")
    if not (end or duration):
        raise EarmarkError(
            "columns.start: name the column for `end` or `duration` too. "
            f"The columns are: {some(table.names, 20)}."
        )
    return TimeColumns(start, end, None if end else duration)


def usual(table: Table) -> TimeColumns | None:
    """Return `offset` with `duration`, unless another column, such as `onset`, gives other starts."""
    offset, duration = table.find("offset"), table.find("duration")
    if not (offset and duration):
        return None
    starts = [name for name, topic in _like(table, _STARTS).items() if name != offset and not topic]
    if starts and not any(table[name] == table[offset] for name in starts):
        return None
    return TimeColumns(offset, None, duration)


def likely(table: Table) -> TimeColumns | None:
    """Return the columns that look like each row's times, by their names and their cells."""
    starts = _like(table, _STARTS)
    for start in sorted(starts, key=lambda name: (len(starts[name]), "offset" in _words(name))):
        end, duration = (
            next(
                (name for name, its in _like(table, kind).items() if its == starts[start] and name != start),
                None,
            )
            for kind in (_ENDS, _DURATIONS)
        )
        if end or duration or not starts[start]:
            return TimeColumns(start, end, None if end else duration)
    return None


def _like(table: Table, kind: set[str]) -> dict[str, set[str]]:
    """Return the columns of times that have a word of this kind, each with the other words that matter."""
    found = {}
    for name in table.names:
        words = _words(name) - _FILLERS
        topic = words - kind
        if len(words & kind) == 1 and not (topic and words & _NOT_TIMES):
            values = [value for value in map(_seconds, table[name]) if value is not None]
            if 2 * sum(map(math.isfinite, values)) > len(values):
                found[name] = topic
    return found


def _words(name: str) -> set[str]:
    """Split a name such as `Begin Time (s)`, `startTime` or `tstart2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-z]{3})(?=time|sec)|(?<=\bt)(?=start|end|stop)", " ", name)
    return set(re.findall(r"[a-z]+|\d+", spaced.casefold()))


def of_each_clip(given: TimeColumns, audio: list[str], table: Table) -> dict[str, TimeColumns]:
    """Return the times for each column of `audio` that has some. They are told apart by their names."""
    if len(audio) == 1:
        return {audio[0]: given}
    own, other = audio[:2]
    if _words(given.start) & ({"2", "b"} | _words(other) - _words(own) - _FILLERS):
        own, other = other, own

    def twin(name: str | None) -> str | None:
        """`start2` goes with `start` or `start1`, `end_b` with `end_a`, and `test_end` with `enrol_end`."""
        if not name:
            return None
        name = loosely(name)
        marks = [
            ("1", "2"),
            ("a", "b"),
            *sorted(product(_words(own) - _words(other), _words(other) - _words(own))),
        ]
        swapped = (_swap(name, old, new) for old, new in marks)
        return table.find(*(it for it in swapped if it != name), f"{name}2", f"{name}_2")

    start, end, duration = map(twin, given)
    if not (start or end or duration):
        return {own: given}
    if not (start and (end or duration)):
        raise EarmarkError(
            f"{other!r} has only one column of times, {start or end or duration!r}. It needs one for "
            f"each of {some(filter(None, given))}."
        )
    return {own: given, other: TimeColumns(start, end, duration)}


def _swap(name: str, old: str, new: str) -> str:
    return re.sub(r"[a-z]+|\d+", lambda word: new if word[0] == old else word[0], name)


def read(table: Table, columns: TimeColumns) -> list[Stretch | None]:
    """Return each row's stretch, or None if its cells are empty. Raise if some cannot be read."""
    other = columns.end or columns.duration
    written = list(zip(table[columns.start], table[other] if other else [None] * len(table), strict=True))
    units = [in_milliseconds(name or "") for name in (columns.start, other)]
    stretches: list[Stretch | None] = []
    faults: dict[str, list[int]] = {}
    for row, pair in enumerate(written):
        start, end = given = tuple(map(_seconds, pair, units))
        start = start or 0.0
        end = None if end == -1 else end  # Kaldi writes -1 for the end of the file.
        if end is not None and columns.duration:
            end = round(start + end, 9)
        if not math.isfinite(start + (end or 0)):
            faults.setdefault("have times that are not seconds, such as 83.5 or 1:23.5", []).append(row)
        elif start < 0:
            faults.setdefault("start before their file does", []).append(row)
        elif end is not None and end < start:
            faults.setdefault("end before they start", []).append(row)
        stretches.append(None if given == (None, None) else (start, end))
    if faults:
        where = " and ".join(repr(name) for name in columns if name)
        raise EarmarkError(
            "\n".join(
                f"By {where}, some rows {fault}: "
                f"{some((_shown(written[row], table.place(row)) for row in rows), MAX_NAMED)}. Correct them."
                for fault, rows in faults.items()
            )
        )
    return stretches


def in_milliseconds(column: str) -> bool:
    return bool(_words(column) & _MILLISECONDS)


def _shown(pair: tuple[Any, Any], place: str) -> str:
    return f"{cells.text(pair[0])!r} and {cells.text(pair[1])!r} ({place})"


def _seconds(cell: Any, milliseconds: bool = False) -> float | None:
    """Return a cell in seconds: None if it is empty, and NaN if it is no time."""
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    text = (cell.isoformat() if isinstance(cell, time) else cells.verbatim(cell)).strip().casefold()
    if text in _GAPS:
        return None
    text = text.replace(",", "" if milliseconds and _THOUSANDS.fullmatch(text) else ".")
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3])
    with suppress(ValueError):
        number = float(text.removesuffix("s"))
        return number / 1000 if milliseconds and number != -1 and not text.endswith("s") else number
    return math.nan
