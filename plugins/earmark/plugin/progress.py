"""Shows a run's progress on the real standard error, which pytest does not capture."""

import os
from contextlib import ExitStack

import pytest

from earmark.run.progress import Progress

PROGRESS = pytest.StashKey[Progress]()


def show_progress(config: pytest.Config) -> None:
    """Put a `Progress` in the stash until pytest ends. Workers share a terminal, so they draw no bars."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    stream = stack.enter_context(os.fdopen(os.dup(2), "w", errors="replace"))
    draws = stream.isatty() and not hasattr(config, "workerinput")
    config.stash[PROGRESS] = stack.enter_context(Progress(stream, draws=draws))
