"""Spaces out the requests of many threads."""

import re
import time
from email.utils import parsedate_to_datetime
from threading import Event, Lock


class RateLimiter:
    """Lets `per_second` requests start each second. Setting `stopped` ends every wait."""

    def __init__(self, per_second: float) -> None:
        self.stopped = Event()
        self._gap = 1 / per_second
        self._next = self._paused_until = 0.0
        self._turn, self._pausing = Lock(), Lock()

    def wait_for_turn(self) -> bool:
        """Wait until a request may start. Return False once the work has been stopped."""
        with self._turn:
            slot = max(self._next, time.monotonic())
            while (wait := (slot := max(slot, self._paused_until)) - time.monotonic()) > 0:
                if self.stopped.wait(wait):
                    break
            # Counted from the planned start and not from now, so that waking late does not lower the rate.
            self._next = slot + self._gap
        return not self.stopped.is_set()

    def pause(self, seconds: float) -> None:
        """Let no thread start a request for this long."""
        with self._pausing:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)


def retry_after(header: str, body: str) -> float | None:
    """Read the seconds to wait from a Retry-After header, or from Google's `retryDelay` in the body."""
    if not header and (delay := re.search(r'"retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s"', body)):
        return float(delay[1])
    try:
        return max(0.0, float(header))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
        except ValueError:
            return None
