"""Shows the progress of encoding, asking and downloading, and the warnings that earmark logs."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Self, TextIO

from earmark.hub import downloads

if TYPE_CHECKING:
    import rich.progress

BAR_AFTER_SECONDS = 2
BAR_EVERY_SECONDS = 0.2
LINE_EVERY_SECONDS = 30
ANNOUNCED_BYTES = 100e6
"""A download of this size gets a line in a log as soon as it starts."""
MAX_ALIKE = 20
"""How many warnings one line of code may give during an item."""

Describe = Callable[[int, int, float], str]
"""Puts the amount done, the total and the rate into words."""


class Progress:
    """Draws a bar on `stream` if `draws` is set, and otherwise writes a line now and then, for a log.

    Within a `with` block it also shows earmark's logged warnings and downloads.
    """

    def __init__(self, stream: TextIO, *, draws: bool, mid_line: bool = True) -> None:
        """`mid_line` says that the caller's last line may be unfinished, as pytest's is."""
        self._mid_line = mid_line
        self._stream = stream
        self._draws = draws
        self._warnings = _Warnings(self.say)
        self._cleanup = ExitStack()
        self._bar: rich.progress.Progress | None = None
        self._item = self._what = ""
        self._done = self._done_at_start = 0
        self._started = self._due = 0.0

    def __enter__(self) -> Self:
        logger = logging.getLogger("earmark")
        self._cleanup.callback(logger.setLevel, logger.level)
        logger.setLevel(min(logger.level or logging.WARNING, logging.WARNING))  # Whatever the root's level.
        logger.addHandler(self._warnings)
        self._cleanup.callback(logger.removeHandler, self._warnings)
        downloads.displays.append(self._downloading)
        self._cleanup.callback(downloads.displays.remove, self._downloading)
        self._cleanup.enter_context(self._timed())
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def say(self, message: str) -> None:
        """Write a message at once, on a line of its own."""
        start = "\n" if self._mid_line or self._bar else ""
        print(f"{start}earmark: {message}", file=self._stream, flush=True)

    def update(self, what: str, done: int, total: int) -> None:
        """Report that `done` of `total` clips are through the step `what`."""
        self._show(f"{self._item} {what}".strip(), done, total, _clips)

    @contextmanager
    def showing(self, item: str) -> Iterator[None]:
        """Label the updates within the block with `item`, and remove the bar at its end."""
        self._warnings.counts.clear()
        self._item = item
        with self._timed():
            yield

    @contextmanager
    def _downloading(self, what: str) -> Iterator[Callable[[int, int], None]]:
        announced = self._draws

        def update(done: int, total: int) -> None:
            nonlocal announced
            if not announced and total >= ANNOUNCED_BYTES:
                announced = True
                self.say(f"Downloading {what}: {downloads.in_units(total)}")
            self._show(f"Downloading {what}", done, total, _bytes)

        with self._timed():
            yield update

    @contextmanager
    def _timed(self) -> Iterator[None]:
        """Show nothing unless the block takes a while, and leave no bar behind."""
        self._what = ""
        self._due = time.monotonic() + (BAR_AFTER_SECONDS if self._draws else LINE_EVERY_SECONDS)
        try:
            yield
        finally:
            if bar := self._bar:
                self._bar = None
                bar.stop()

    def _show(self, what: str, done: int, total: int, describe: Describe) -> None:
        now = time.monotonic()
        if what != self._what or done < self._done:  # A new step has begun.
            self._what, self._started, self._done_at_start = what, now, done
        self._done = done
        if now < self._due or done == self._done_at_start or now == self._started:
            return
        self._due = now + (BAR_EVERY_SECONDS if self._draws else LINE_EVERY_SECONDS)
        rate = (done - self._done_at_start) / (now - self._started)
        figures = describe(done, total, rate)
        if self._draws:
            self._draw(what, done, total, figures)
        else:
            self.say(f"{what}: {figures}, {timedelta(seconds=round((total - done) / rate))} left")

    def _draw(self, what: str, done: int, total: int, figures: str) -> None:
        bar = self._bar = self._bar or _start_bar(self._stream, self._mid_line)
        [task] = bar.tasks
        if what != task.description or done < task.completed:
            bar.reset(task.id, description=what, total=total, visible=True, figures=figures)
        bar.update(task.id, completed=done, total=total, figures=figures, refresh=True)


class _Warnings(logging.Handler):
    """Passes on what earmark's modules log at WARNING and above."""

    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._say = say
        self.counts: Counter[tuple[str, int]] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        self.counts[line := (record.pathname, record.lineno)] += 1
        if self.counts[line] <= MAX_ALIKE:
            self._say(record.getMessage())
        elif self.counts[line] == MAX_ALIKE + 1:
            self._say("More warnings like the last are not shown.")


def _start_bar(stream: TextIO, mid_line: bool) -> "rich.progress.Progress":
    from rich import console, progress, table

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False, table_column=table.Column(no_wrap=False)),
        progress.BarColumn(16),
        "{task.fields[figures]},",
        progress.TimeRemainingColumn(),
        "left",
        console=console.Console(file=stream),
        auto_refresh=False,
        speed_estimate_period=3600,  # One batch of a large model can take minutes.
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", visible=False)
    if mid_line:
        bar.console.line()
    bar.start()
    return bar


def _clips(done: int, total: int, rate: float) -> str:
    return f"{done}/{total}, {rate:.1f} clips/s"


def _bytes(done: int, total: int, rate: float) -> str:
    return f"{downloads.in_units(done)} of {downloads.in_units(total)}, {downloads.in_units(rate)}/s"
