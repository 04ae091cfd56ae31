"""Tells whether the filters of a run name an item's task, its model, or neither."""

from collections.abc import Collection
from typing import NamedTuple

import pytest

from earmark.plugin.filters import Filter
from earmark.specs.case import Key
from earmark.specs.catalogue import Catalogue


class Named(NamedTuple):
    task: bool = False
    """By its name, a marker or a suite."""
    model: bool = False
    anything: bool = False
    """Whether a word selects the item at all. `-m "not slow"` lets it through without one."""


class Naming:
    def __init__(self, config: pytest.Config, catalogue: Catalogue) -> None:
        self.keywords = Filter(config.option.keyword)
        self.markers = Filter(config.option.markexpr)
        reruns = config.getoption("lf", False)
        self._failed = config.cache.get("cache/lastfailed", {}) if reruns else {}
        self.is_filtered = bool(config.option.keyword or config.option.markexpr or reruns)
        # The whole name of a model means that model, even if a task's name happens to contain it.
        others = map(str.lower, (*catalogue.tasks, *catalogue.suites))
        self._models = set(map(str.lower, catalogue.models)).difference(others)

    def of(self, key: Key, marks: Collection[str], nodeid: str = "") -> Named:
        if nodeid in self._failed:
            return Named(True, True, True)
        name, lower_marks = str(key).lower(), [mark.lower() for mark in marks]

        def is_marked(word: str) -> bool:
            return any(word in mark for mark in lower_marks)

        found = self.keywords.selecting(lambda word: word.lower() in name or is_marked(word.lower()))
        words = {word.lower() for word in found or ()}
        without_model = str(key._replace(model="~")).lower()
        task = bool(self.markers.selecting(marks.__contains__)) or any(
            is_marked(word) or word in key.task.lower() or word not in f"[{key.id.lower()}]"
            for word in words - self._models
        )
        model = key.model.lower() in words or any(not (is_marked(it) or it in without_model) for it in words)
        return Named(task, model, task or bool(words))

    def names_suite(self, suite: str) -> bool:
        return suite in self.markers.wanted or suite in map(str.lower, self.keywords.wanted)
