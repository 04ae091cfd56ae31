"""Registers the parts of the plugin."""

import os
from contextlib import ExitStack

import pytest

from earmark.encoders.cache.folders import Caching
from earmark.plugin import fixtures, own_tests
from earmark.plugin.collection import Collection
from earmark.plugin.outcomes import Outcomes
from earmark.plugin.recorder import Recorder
from earmark.plugin.selection import Selection
from earmark.plugin.settings import PROGRESS, SETTINGS, Settings
from earmark.plugin.workers import Workers, from_controller, take_share_of_cores
from earmark.run.progress import Progress


def activate(config: pytest.Config) -> None:
    settings = config.stash[SETTINGS] = Settings.of(config)
    config.addinivalue_line("markers", own_tests.MARKER)
    is_worker = hasattr(config, "workerinput")
    if not is_worker or from_controller(config, "host"):  # A worker on another host may have its own cache.
        config.add_cleanup(Caching(settings.cache, settings.run_id).clean_up)
    _show_progress(config, may_draw=not is_worker)  # Workers share a terminal.
    collection = Collection(config, settings)
    parts: dict[str, object] = {
        "fixtures": fixtures,
        "overrides": fixtures.overrides(config),
        "collection": collection,
        "selection": Selection(collection),
        "outcomes": Outcomes(collection),
    }
    if is_worker:
        take_share_of_cores(config)
    else:
        parts |= {"recorder": Recorder(collection), "workers": Workers(settings.run_id)}
    for name, part in parts.items():
        config.pluginmanager.register(part, f"earmark-{name}")


def _show_progress(config: pytest.Config, *, may_draw: bool) -> None:
    """Show progress on the real standard error, which pytest does not capture, until pytest ends."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    stream = stack.enter_context(os.fdopen(os.dup(2), "w", errors="replace"))
    config.stash[PROGRESS] = stack.enter_context(Progress(stream, draws=may_draw and stream.isatty()))
