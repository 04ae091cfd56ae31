"""Shows how long work is going, past pytest's capture of the output."""

import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

import pytest

from earmark.hub import downloads

if TYPE_CHECKING:
    from rich.live import Live

BAR_AFTER_SECONDS = 2
BAR_EVERY_SECONDS = 0.2
LINE_EVERY_SECONDS = 30
ANNOUNCED_BYTES = 100e6
MAX_ALIKE = 20
"""How many warnings one line of code may give during an item."""


class _Warnings(logging.Handler):
    """Says what earmark's modules log at WARNING and above."""

    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._say = say
        self.counts: Counter[tuple[str, int]] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        self.counts[place := (record.pathname, record.lineno)] += 1
        if self.counts[place] <= MAX_ALIKE:
            self._say(record.getMessage())
        elif self.counts[place] == MAX_ALIKE + 1:
            self._say("More warnings like the last are not shown.")


class Progress:
    """A bar on a terminal. In a log, or with several workers, a line now and then."""

    def __init__(self, config: pytest.Config) -> None:
        self._stream = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
        self._draws = self._stream.isatty() and not hasattr(config, "workerinput")
        self._cleanup = ExitStack()
        self._live: Live | None = None
        self._item = self._what = ""
        self._done = self._first = 0
        self._started = self._due = 0.0
        config.stash[PROGRESS] = self
        config.add_cleanup(self._stream.close)
        self._warnings = _Warnings(self.say)
        logger = logging.getLogger("earmark")
        config.add_cleanup(partial(logger.setLevel, logger.level))
        logger.setLevel(min(logger.level or logging.WARNING, logging.WARNING))  # Whatever --log-level says.
        logger.addHandler(self._warnings)
        config.add_cleanup(partial(logger.removeHandler, self._warnings))
        downloads.displays.append(self._downloading)
        config.add_cleanup(partial(downloads.displays.remove, self._downloading))

    def say(self, message: str) -> None:
        print(f"\nearmark: {message}", file=self._stream)

    @contextmanager
    def showing(self, item: str) -> Iterator[None]:
        self._warnings.counts.clear()
        self._item = item
        with self._afresh():
            yield

    def update(self, what: str, done: int, total: int) -> None:
        self._show(f"{self._item} {what}", done, total, _clips)

    @contextmanager
    def _downloading(self, what: str) -> Iterator[Callable[[int, int], None]]:
        announced = self._draws

        def update(done: int, total: int) -> None:
            nonlocal announced
            if not announced and total >= ANNOUNCED_BYTES:
                announced = True
                self.say(f"Downloading {what}: {downloads.in_units(total)}")
            self._show(f"Downloading {what}", done, total, _bytes)

        with self._afresh():
            yield update

    @contextmanager
    def _afresh(self) -> Iterator[None]:
        """Start the clock again, and leave no bar behind."""
        self._what = ""
        self._due = time.monotonic() + (BAR_AFTER_SECONDS if self._draws else LINE_EVERY_SECONDS)
        try:
            yield
        finally:
            self._cleanup.close()
            self._live = None

    def _show(self, what: str, done: int, total: int, describe: Callable[[int, int, float], str]) -> None:
        now = time.monotonic()
        if what != self._what or done < self._done:
            self._what, self._started, self._first = what, now, done
        self._done = done
        if now < self._due or done == self._first or now == self._started:
            return
        self._due = now + (BAR_EVERY_SECONDS if self._draws else LINE_EVERY_SECONDS)
        rate = (done - self._first) / (now - self._started)
        figures = f"{describe(done, total, rate)}, {timedelta(seconds=round((total - done) / rate))} left"
        if self._draws:
            self._draw(what, done / total, figures)
        else:
            self.say(f"{what}: {figures}")

    def _draw(self, label: str, share: float, figures: str) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        if self._live is None:
            console = Console(file=self._stream)
            live = Live(
                console=console,
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            console.line()  # Below pytest's own unfinished line.
            self._live = self._cleanup.enter_context(live)
        row = Table.grid(padding=(0, 1))
        row.add_row(Text(label, no_wrap=True, overflow="ellipsis"), ProgressBar(1, share, width=16), figures)
        self._live.update(row, refresh=True)


def _clips(done: int, total: int, rate: float) -> str:
    return f"{done}/{total}, {rate:.1f} clips/s"


def _bytes(done: int, total: int, rate: float) -> str:
    return f"{downloads.in_units(done)} of {downloads.in_units(total)}, {downloads.in_units(rate)}/s"


PROGRESS = pytest.StashKey[Progress]()
