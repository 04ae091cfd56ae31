"""Cuts a recording into windows, and says which of them hold an event. All times are in seconds."""

import math

import numpy as np

from earmark.arrays import Rows, Values

DIGITS = 6
"""Times are rounded to microseconds, so that three hops of 0.1 end at 0.3."""
PADDING = 0.1
"""A rest this short, such as a codec adds, lengthens the last window instead of making another."""


def count(length: float, window: float, hop: float) -> int:
    return max(math.ceil((length - window - min(PADDING, hop / 2)) / hop), 0) + 1


def cut(length: float, window: float, hop: float) -> tuple[Values, Values]:
    """The windows' starts and ends. The last is moved back to end with the recording."""
    starts = np.minimum(np.arange(count(length, window, hop)) * hop, max(length - window, 0))
    return starts.round(DIGITS), np.r_[starts[:-1] + window, length].round(DIGITS)


def holding(starts: Values, ends: Values, events: list[tuple[float, float]]) -> Rows:
    """The windows that are at least half filled by these events, or that hold at least half of one."""
    filled, found = np.zeros(len(starts)), np.zeros(len(starts), dtype=bool)
    reached = 0.0
    for start, end in sorted(events):
        near = slice(np.searchsorted(ends, start), np.searchsorted(starts, end, side="right"))
        last = np.minimum(ends[near], end)
        found[near] |= _half(last - np.maximum(starts[near], start), end - start)
        # Time that an earlier event has filled does not count again.
        filled[near] += (last - np.maximum(starts[near], max(start, reached))).clip(0)
        reached = max(reached, end)
    return np.flatnonzero(found | _half(filled, ends - starts))


def _half(part: Values, whole: Values | float) -> np.typing.NDArray[np.bool_]:
    return np.asarray((2 * part - whole).round(DIGITS) >= 0)
