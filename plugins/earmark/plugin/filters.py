"""Tells whether `-k`, `-m` and `--lf` name an item's task, its model, or neither.

`-k ESC50` names a task, and `-k logmel` only a model. `matrix.py` supplies what they leave unnamed.
"""

from collections.abc import Collection
from typing import NamedTuple, get_args

import pytest

from earmark.plugin.expressions import Expression
from earmark.specs.case import ItemKey
from earmark.specs.catalogue import Catalogue
from earmark.specs.task import TASK_TYPES, Domain


class Named(NamedTuple):
    """Which parts of one item the filters name."""

    task: bool
    """Whether they name its task, directly or by a marker or a suite."""
    model: bool
    anything: bool
    """Whether any word selects the item. `-m "not slow"` lets it through without one."""


def keyword_text(key: ItemKey, marks: Collection[str]) -> str:
    """Return the text in which `-k` looks for its words: the item's name and its markers."""
    return " ".join((str(key), *marks)).lower()


class Filters:
    """The `-k`, `-m` and `--lf` options of a run."""

    def __init__(self, config: pytest.Config, catalogue: Catalogue) -> None:
        self.keywords = Expression(config.option.keyword)
        self.markers = Expression(config.option.markexpr)
        last_failed = config.getoption("lf", False)
        self._failed_ids = config.cache.get("cache/lastfailed", {}) if last_failed else {}
        self.are_given = bool(config.option.keyword or config.option.markexpr or last_failed)
        tasks, models = (set(map(str.lower, names)) for names in (catalogue.tasks, catalogue.models))
        task_words = {*tasks, *map(str.lower, (*catalogue.suites, *TASK_TYPES, *get_args(Domain)))}
        self._model_words = {
            word
            for word in map(str.lower, self.keywords.words)
            if word not in task_words and any(word in model for model in models)
            if word in models or not any(task.startswith(word) for task in tasks)
        }
        """Words that mean a model, though they may occur inside a task's name, as `ast` does in CASTELLA."""

    def selecting_keywords(self, key: ItemKey, marks: Collection[str]) -> set[str] | None:
        """Return the words of `-k` that select an item, in lower case, or None if `-k` drops it."""
        text = keyword_text(key, marks)
        found = self.keywords.selecting(lambda word: word.lower() in text)
        return None if found is None else {word.lower() for word in found}

    def named_in(self, key: ItemKey, marks: Collection[str], nodeid: str = "") -> Named:
        """Work out which parts of an item are named. `--lf` names all parts of one that failed."""
        if nodeid in self._failed_ids:
            return Named(task=True, model=True, anything=True)
        words = self.selecting_keywords(key, marks) or set()
        without_model = keyword_text(key._replace(model="~"), marks)
        model = key.model.lower() in words or any(word not in without_model for word in words)
        task_text, brackets = " ".join((key.task, *marks)).lower(), f"[{key.id.lower()}]"
        for_task = {word for word in words if word in task_text or word not in brackets}
        # With a model called "voice", `-k voice` means that model, but `-k "voice and clap"` CommonVoice.
        if words <= for_task:
            for_task -= self._model_words
        task = bool(for_task or self.markers.selecting(marks.__contains__))
        return Named(task, model, anything=task or bool(words))

    def names_suite(self, suite: str) -> bool:
        return suite in self.markers.included or suite in map(str.lower, self.keywords.included)
