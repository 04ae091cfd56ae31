"""Finds the columns of a table that hold times, and reads them as people write them."""

import math
import re
from contextlib import suppress
from datetime import time, timedelta
from typing import Any, NamedTuple

from earmark.data import cells, roles
from earmark.data.tables import Table, loosely
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.task import Columns

Stretch = tuple[float, float | None]
"""A start and an end in seconds. Without an end, the stretch runs to the end of its file."""

_STARTS = {"start", "begin", "beginning", "onset", "from", "beg", "tmin", "xmin", "stime", "offset"}
_ENDS = {"end", "stop", "finish", "to", "tmax", "xmax", "etime", "offset"}
_DURATIONS = {"duration", "dur", "length", "len"}
_FILLERS = {
    *("t", "time", "times", "timestamp", "ts", "at", "pos", "position", "1", "a"),
    *("s", "sec", "secs", "second", "seconds", "ms", "msec", "millis", "milliseconds"),
    *("sample", "samples", "frame", "frames"),
    *("audio", "file", "clip", "segment", "seg", "chunk", "window", "event", "call", "utt", "utterance"),
}
_GAPS = {"", "nan", "na", "n/a", "<na>", "none", "null"}
_PLAIN = re.compile(r"[\w. ()]+")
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


def means_whole_files(columns: Columns) -> bool:
    return columns.start is None and "start" in columns.model_fields_set


def is_named(columns: Columns) -> bool:
    return bool(columns.start or columns.end or columns.duration)


def named(columns: Columns, table: Table) -> TimeColumns:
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
    starts = [name for name in _like(table, _STARTS) if name != offset]
    if starts and not any(table[name] == table[offset] for name in starts):
        return None
    return TimeColumns(offset, None, duration)


def likely(table: Table) -> TimeColumns | None:
    """Return the columns that look like each row's times, by their names and their cells."""
    starts = sorted(_like(table, _STARTS), key=lambda name: "offset" in loosely(name))
    if not starts:
        return None
    end = next((name for name in _like(table, _ENDS) if name != starts[0]), None)
    return TimeColumns(starts[0], end, None if end else next(iter(_like(table, _DURATIONS)), None))


def _like(table: Table, words: set[str]) -> list[str]:
    """Return the columns whose name is one of `words`, as in `Begin Time (s)`, and that mostly hold times."""
    found = []
    for name in table.names:
        spaced = re.sub(
            r"(?<=[a-z])(?=[A-Z])|(?<=[a-z]{3})(?=time|sec)|(?<=\bt)(?=start|end|stop)", " ", name
        )
        rest = set(re.findall(r"[a-z]+|\d+", spaced.casefold())) - _FILLERS
        if len(rest) == 1 and rest <= words:
            values = [value for value in map(_seconds, table[name]) if value is not None]
            if 2 * sum(map(math.isfinite, values)) > len(values):
                found.append(name)
    return found


def of_second_clip(first: TimeColumns, table: Table) -> TimeColumns | None:
    """Return the times of a row's second clip: `start2` goes with `start` or `start1`, and so on."""

    def twin(name: str | None) -> str | None:
        if not name:
            return None
        swapped = re.sub(r"(?<![a-z])a(?![a-z])", "b", loosely(name)).replace("1", "2")
        return table.find(*{swapped} - {loosely(name)}, f"{name}2", f"{name}_2")

    start, end, duration = map(twin, first)
    if not (start or end or duration):
        return None
    if not (start and (end or duration)):
        raise EarmarkError(
            f"The second clip has only one column of times, {start or end or duration!r}. It needs one for "
            f"each of {some(filter(None, first))}."
        )
    return TimeColumns(start, end, duration)


def read(table: Table, columns: TimeColumns) -> list[Stretch | None]:
    """Return each row's stretch, or None if its cells are empty. Raise if some cannot be read."""
    other = columns.end or columns.duration
    written = list(zip(table[columns.start], table[other] if other else [None] * len(table), strict=True))
    stretches: list[Stretch | None] = []
    faults: dict[str, list[int]] = {}
    for row, pair in enumerate(written):
        start, end = given = tuple(map(_seconds, pair))
        start, end = start or 0.0, None if end == -1 else end  # Kaldi writes -1 for the end of the file.
        if end is not None and columns.duration:
            end = round(start + end, 9)
        if not math.isfinite(start + (end or 0)):
            faults.setdefault("are not seconds, such as 83.5 or 1:23.5", []).append(row)
        elif start < 0:
            faults.setdefault("start before their file does", []).append(row)
        elif end is not None and end < start:
            faults.setdefault("end before they start", []).append(row)
        stretches.append(None if given == (None, None) else (start, end))
    if faults:
        where = " and ".join(repr(name) for name in columns if name)
        raise EarmarkError(
            "\n".join(
                f"Some times in {where} {fault}: "
                f"{some((_shown(written[row], table.place(row)) for row in rows), MAX_NAMED)}. Correct them."
                for fault, rows in faults.items()
            )
        )
    return stretches


def _shown(pair: tuple[Any, Any], place: str) -> str:
    return f"{cells.text(pair[0])!r} and {cells.text(pair[1])!r} ({place})"


def _seconds(cell: Any) -> float | None:
    """Return a cell in seconds: None if it is empty, and NaN if it is no time."""
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    text = (cell.isoformat() if isinstance(cell, time) else cells.verbatim(cell)).strip().casefold()
    if text in _GAPS:
        return None
    text = text.replace(",", ".")
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3])
    with suppress(ValueError):
        return float(text.removesuffix("s"))
    return math.nan
