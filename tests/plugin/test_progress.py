import io
import logging
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from earmark.hub import downloads
from earmark.run import progress
from earmark.run.progress import Progress

HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def frames(self):
        return re.split(r"[\r\n]+", re.sub(r"\x1b\[[?\d;]*\w", "", self.getvalue()))


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    clock.monotonic = lambda: clock.now
    monkeypatch.setattr(progress, "time", clock)
    monkeypatch.setattr("rich.console.monotonic", clock.monotonic)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    return clock


def work(shown, clock, what="audio", seconds=100, a_second=2):
    for second in range(seconds + 1):
        shown.update(what, second * a_second, 200)
        clock.now += 1


def test_a_log_gets_a_line_now_and_then(clock):
    with Progress(log := io.StringIO(), draws=False) as shown, shown.showing("Tones[mine]"):
        work(shown, clock)
    assert list(filter(None, log.getvalue().splitlines())) == [
        "earmark: Tones[mine] audio: 60/200, 2.0 clips/s, 0:01:10 left",
        "earmark: Tones[mine] audio: 120/200, 2.0 clips/s, 0:00:40 left",
        "earmark: Tones[mine] audio: 180/200, 2.0 clips/s, 0:00:10 left",
    ]


def test_a_bar_estimates_each_step_by_itself_and_goes_with_its_item(clock):
    with Progress(terminal := Terminal(), draws=True) as shown, shown.showing("Tones[mine]"):
        work(shown, clock)
        work(shown, clock, "text", seconds=10, a_second=10)
    pytest.LineMatcher(terminal.frames()).re_match_lines(
        [
            r"Tones\[mine\] audio .* 60/200, 2.0 clips/s, 0:01:10 left",
            r"Tones\[mine\] text .* 50/200, 10.0 clips/s, 0:00:15 left",
        ]
    )
    assert terminal.getvalue().count(HIDE_CURSOR) == terminal.getvalue().count(SHOW_CURSOR) == 1


def test_a_long_name_gives_way_to_the_figures(clock):
    with Progress(terminal := Terminal(), draws=True) as shown, shown.showing(f"{'Long' * 20}[mine]"):
        work(shown, clock)
    pytest.LineMatcher(terminal.frames()).re_match_lines([r"Long.* 60/200, 2.0 clips/s, 0:01:10 left"])


def test_an_error_outside_any_item_leaves_no_bar(clock):
    with pytest.raises(KeyboardInterrupt), Progress(terminal := Terminal(), draws=True) as shown:
        work(shown, clock, seconds=10)
        raise KeyboardInterrupt
    assert SHOW_CURSOR in terminal.getvalue()


def test_short_work_shows_nothing_and_imports_no_rich():
    code = """if True:
        import sys
        from earmark.run.progress import Progress

        with Progress(sys.stdout, draws=True) as shown, shown.showing("Tones[mine]"):
            for done in range(100):
                shown.update("audio", done, 100)
        print("rich" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_warnings_and_downloads_are_shown_only_within_the_block():
    logger = logging.getLogger("earmark")
    before = (logger.level, list(logger.handlers), list(downloads.displays))
    with Progress(log := io.StringIO(), draws=False):
        for _ in range(50):
            logger.getChild("data").warning("A clip is short.")
        with downloads.displays[-1]("lab/birds") as update:
            update(0, 2 * 10**9)
    assert list(filter(None, log.getvalue().splitlines())) == [
        *["earmark: A clip is short."] * progress.MAX_ALIKE,
        "earmark: More warnings like the last are not shown.",
        "earmark: Downloading lab/birds: 2.0 GB",
    ]
    assert (logger.level, logger.handlers, downloads.displays) == before
