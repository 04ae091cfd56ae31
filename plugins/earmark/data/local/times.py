"""Writes a start and an end as `offset` and `duration`, the columns of times that need no naming."""

import re
from decimal import Decimal

from earmark.errors import EarmarkError

NUMBER = r"[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"


def seconds(text: str, place: str) -> Decimal:
    """Read a time. Audacity and Raven write a decimal comma where the system's language has one."""
    if not re.fullmatch(NUMBER, text.strip()):
        raise EarmarkError(f"{place}: {text!r} is not a time in seconds.")
    return Decimal(text.replace(",", "."))


def stretch(start: str, end: str | None, place: str) -> dict[str, float | None]:
    first, last = seconds(start, place), None if end is None else seconds(end, place)
    if last is not None and last < first:
        raise EarmarkError(f"{place}: it ends at {last} s, before it starts at {first} s.")
    return {"offset": float(first), "duration": None if last is None else float(last - first)}
