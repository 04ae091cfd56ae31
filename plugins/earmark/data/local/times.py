"""Reads a start and an end, and adds `offset` and `duration`: the columns of times that need no naming."""

import re
from decimal import Decimal

from earmark.errors import EarmarkError

NUMBER = r"[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"


def seconds(text: str, place: str) -> Decimal:
    """Read a time. Audacity and Raven write a decimal comma where the system's language has one."""
    if not re.fullmatch(NUMBER, text.strip()):
        raise EarmarkError(f"{place}: {text!r} is not a time in seconds.")
    return Decimal(text.replace(",", "."))


def stretch(start: str, end: str | None, place: str, offset: str | None = None) -> dict[str, float | None]:
    """Return a row's columns of times. With an `offset`, the stretch is moved to start there."""
    first = seconds(start, place)
    length = None if end is None else seconds(end, place) - first
    if length is not None and length < 0:
        raise EarmarkError(f"{place}: it ends at {end} s, before it starts at {start} s.")
    first = first if offset is None else seconds(offset, place)
    last, duration = (None, None) if length is None else (float(first + length), float(length))
    return {"start": float(first), "end": last, "offset": float(first), "duration": duration}
