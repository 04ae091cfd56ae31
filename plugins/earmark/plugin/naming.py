"""Tells whether the filters of a run name an item's task, its model, or neither."""

from collections.abc import Collection
from typing import NamedTuple, get_args

import pytest

from earmark.plugin.filters import Filter
from earmark.specs.case import ItemKey
from earmark.specs.catalogue import Catalogue
from earmark.specs.task import TASK_TYPES, Domain


class Named(NamedTuple):
    task: bool = False
    """By its name, a marker or a suite."""
    model: bool = False
    anything: bool = False
    """Whether a word selects the item at all. `-m "not slow"` lets it through without one."""


def searched_text(key: ItemKey, marks: Collection[str]) -> str:
    """What `-k` looks for its words in."""
    return " ".join((str(key), *marks)).lower()


class Naming:
    def __init__(self, config: pytest.Config, catalogue: Catalogue) -> None:
        self.keywords = Filter(config.option.keyword)
        self.markers = Filter(config.option.markexpr)
        reruns = config.getoption("lf", False)
        self._failed = config.cache.get("cache/lastfailed", {}) if reruns else {}
        self.is_filtered = bool(config.option.keyword or config.option.markexpr or reruns)
        tasks, models = ({name.lower() for name in shelf} for shelf in (catalogue.tasks, catalogue.models))
        meant = {*tasks, *map(str.lower, (*catalogue.suites, *TASK_TYPES, *get_args(Domain)))}
        self._model_words = {
            word
            for word in map(str.lower, self.keywords.words)
            if word not in meant and any(word in model for model in models)
            if word in models or not any(task.startswith(word) for task in tasks)
        }
        """Words that mean a model, though they may occur inside a task's name, as `ast` does in CASTELLA."""

    def keywords_of(self, key: ItemKey, marks: Collection[str]) -> set[str] | None:
        """The words of `-k` that select an item, in lower case. None if `-k` drops it."""
        text = searched_text(key, marks)
        found = self.keywords.selecting(lambda word: word.lower() in text)
        return None if found is None else {word.lower() for word in found}

    def of(self, key: ItemKey, marks: Collection[str], nodeid: str = "") -> Named:
        if nodeid in self._failed:
            return Named(True, True, True)
        words = self.keywords_of(key, marks) or set()
        without_model = searched_text(key._replace(model="~"), marks)
        model = key.model.lower() in words or any(word not in without_model for word in words)
        task_text, brackets = " ".join((key.task, *marks)).lower(), f"[{key.id.lower()}]"
        for_task = {word for word in words if word in task_text or word not in brackets}
        # Beside another word for the model, as in "voice and clap", such a word is there for the task.
        if words <= for_task:
            for_task -= self._model_words
        task = bool(for_task or self.markers.selecting(marks.__contains__))
        return Named(task, model, task or bool(words))

    def names_suite(self, suite: str) -> bool:
        return suite in self.markers.wanted or suite in map(str.lower, self.keywords.wanted)
