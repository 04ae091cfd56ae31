"""Spaces out the requests of many threads."""

import re
import time
from email.utils import parsedate_to_datetime
from threading import Event, Lock


class Pacer:
    def __init__(self, per_second: float) -> None:
        self.stopped = Event()
        self._gap = 1 / per_second
        self._next = self._held = 0.0
        self._turn, self._holding = Lock(), Lock()

    def take_turn(self) -> bool:
        """Wait until a request may start. False once the work has been stopped."""
        with self._turn:
            slot = max(self._next, time.monotonic())
            while (wait := (slot := max(slot, self._held)) - time.monotonic()) > 0:
                if self.stopped.wait(wait):
                    break
            # From the slot and not the clock, so that waking late costs nothing.
            self._next = slot + self._gap
        return not self.stopped.is_set()

    def hold(self, seconds: float) -> None:
        """Let no thread start a request for this long."""
        with self._holding:
            self._held = max(self._held, time.monotonic() + seconds)


def retry_after(header: str, body: str) -> float | None:
    """The wait that a server asks for: in a Retry-After header, or in Google's `retryDelay` in the body."""
    if not header and (delay := re.search(r'"retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s"', body)):
        return float(delay[1])
    try:
        return max(0.0, float(header))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
        except ValueError:
            return None
