"""Registers the parts of the plugin."""

import pytest

from earmark.plugin import fixtures, own_tests
from earmark.plugin.collection import Collection
from earmark.plugin.outcomes import Outcomes
from earmark.plugin.progress import show_progress
from earmark.plugin.recorder import Recorder
from earmark.plugin.selection import Selection
from earmark.plugin.settings import SETTINGS, Settings
from earmark.plugin.workers import Workers, is_on_another_host, take_share_of_cores


def activate(config: pytest.Config) -> None:
    settings = config.stash[SETTINGS] = Settings.of(config)
    config.addinivalue_line("markers", own_tests.MARKER)
    if not hasattr(config, "workerinput") or is_on_another_host(config):
        config.add_cleanup(settings.caching.clean_up)
    show_progress(config)
    collection = Collection(config, settings)
    parts: dict[str, object] = {
        "fixtures": fixtures,
        "overrides": fixtures.overrides(config),
        "collection": collection,
        "selection": Selection(collection, settings),
        "outcomes": Outcomes(collection),
    }
    if hasattr(config, "workerinput"):
        take_share_of_cores(config)
    else:
        parts |= {"recorder": Recorder(config, settings, collection), "workers": Workers(settings.run_id)}
    for name, part in parts.items():
        config.pluginmanager.register(part, f"earmark-{name}")
