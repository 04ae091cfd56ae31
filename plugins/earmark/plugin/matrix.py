"""Works out from the command line and the baseline which tasks and models a run covers.

A suite, paths and subsets narrow the tasks before any item is made. pytest then applies `-k` and `-m`, and
`Matrix.includes` keeps the run to default tasks and models wherever those filters name none.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from earmark.errors import EarmarkError, suggest
from earmark.plugin.arguments import read_arguments
from earmark.plugin.filters import Filters, keyword_text
from earmark.plugin.settings import Settings
from earmark.results.record import Result
from earmark.results.store import read_result
from earmark.specs.case import Case, ItemKey, cases
from earmark.specs.catalogue import Catalogue
from earmark.specs.suite import SuiteSpec
from earmark.specs.task import EmbeddingSpec, TaskSpec
from earmark.task_types.reasoning.specs import Control


@dataclass
class TaskItems:
    """One task, with the items that are made for it."""

    name: str
    nodeid: str
    """The path of its file, from `tasks/` on."""
    marks: tuple[str, ...] = ()
    cases: list[Case] = field(default_factory=list)
    default_models: tuple[str, ...] = ()
    """If there are any, other models run only when the command line names them."""
    subsets: tuple[str, ...] = ()
    """The only subsets to run, when the command line or the suite leaves some out."""
    removed: dict[ItemKey, Path] = field(default_factory=dict)
    """The baseline's files whose task, model or condition no longer exists."""


class Matrix:
    """The tasks and models of a run. Recording reads the baseline as a gate does, so both select alike."""

    def __init__(self, config: pytest.Config, settings: Settings, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.suite = catalogue.suite(settings.suite) if settings.suite else None
        """The suite that `--earmark-suite` names."""
        self._default_suite = catalogue.suite(config.getini("earmark_suite"))
        self._settings = settings
        self._filters = Filters(config, catalogue)
        # Shards must agree on the selection, so theirs cannot depend on a baseline that they are writing.
        self._follows_baseline = bool(settings.gate or (settings.recording and not settings.shard))
        stored = list(_read_baseline(settings)) if self._follows_baseline else []
        self.baseline = {key: file for file, key, _ in stored}

        self.tasks = {name: self._task(name) for name in catalogue.tasks}
        for file, key, result in stored:
            task = self.tasks.setdefault(key.task, _deleted_task(key.task, result))
            if all(case.key != key for case in task.cases):
                task.removed[key] = file
        self.marks = {mark for task in self.tasks.values() for mark in task.marks}

        own, recorded = set(catalogue.tasks.own), {key.task for key in self.baseline}
        self._tasks_for_models = own | recorded or set(self._default_suite.tasks)
        """The tasks that run when a filter selects something other than a task, as `-k logmel` does."""
        self._default_tasks = own - recorded if self._follows_baseline else set()
        """The tasks that run, beside the baseline's items, when no filter selects anything."""
        if not recorded or recorded.intersection(self._default_suite.tasks):
            self._default_tasks.update(self._default_suite.tasks)

        self._tasks_are_given = bool(self.suite)
        """Whether a suite or a path has chosen the tasks."""
        self._given_items: set[ItemKey] = set()
        self._apply_suite()
        self._apply_paths(config)
        self._apply_subsets()
        self.has_no_selector = not (self._tasks_are_given or self._filters.are_given)
        """Whether the command line has no suite, path or filter."""
        if self.has_no_selector and settings.recording and settings.shard and config.option.earmark_baseline:
            raise EarmarkError(
                "Shards cannot record what a baseline holds while they write to it. Name a suite, paths or "
                "-k, or record without --earmark-shard."
            )
        if self.has_no_selector:  # Only for speed: the whole catalogue has ten thousand items.
            self._keep_tasks(self._default_tasks | recorded)
        self._apply_keywords()
        self.cases = {case.key: case for task in self.tasks.values() for case in task.cases}

    def includes(self, key: ItemKey, marks: Collection[str], nodeid: str) -> bool:
        """Whether an item runs, once pytest's own filters have let it through."""
        if key in self._given_items or key in self.baseline:
            return True
        named = self._filters.named_in(key, marks, nodeid)
        implied = self._tasks_for_models if named.anything else self._default_tasks
        if not (self._tasks_are_given or named.task or key.task in implied):
            return False
        models = self.tasks[key.task].default_models
        return named.model or not models or key.model in models or self.cases[key].model.name in models

    def asks_for_suite(self, suite: str) -> bool:
        """Whether an option, a filter or the ini file asks for this suite."""
        if self.suite:
            return suite == self.suite.name
        return suite == self._default_suite.name if self.has_no_selector else self._filters.names_suite(suite)

    def needs_a_task_name(self) -> bool:
        """Whether `-k` matches items that are left out only because it names no task."""
        if self._tasks_are_given or not self._filters.keywords.words:
            return False
        named = {key: self._filters.named_in(key, self.tasks[key.task].marks) for key in self.cases}
        matched = {key.task for key, parts in named.items() if parts.anything}
        return bool(matched - self._tasks_for_models) and not any(parts.task for parts in named.values())

    def _task(self, name: str) -> TaskItems:
        task = self.catalogue.tasks[name]
        suites = [suite for suite in self.catalogue.suites.values() if name in suite.tasks]
        return TaskItems(
            name,
            self.catalogue.tasks.place(name),
            marks=(task.type, *([task.domain] if task.domain else []), *(suite.name for suite in suites)),
            cases=list(cases(task, self.catalogue.models.values(), suites)),
            subsets=self._subsets(task),
            default_models=() if task.models else self._default_models(suites),
        )

    def _default_models(self, suites: list[SuiteSpec]) -> tuple[str, ...]:
        """Return the models that a task's suites list or, in a gate, the baseline's and the project's."""
        own = tuple(self.catalogue.models.own)
        listed = self._listed_models([self.suite] if self.suite else suites)
        if not self._follows_baseline or (self.suite and listed):
            return listed
        if not self.baseline:
            return listed or own or self._default_suite.models
        # If the baseline has one of a suite's models, all of that suite's models run.
        if listed and any(
            key.model in suite.models and key.task in suite.tasks for suite in suites for key in self.baseline
        ):
            return listed
        return (*{key.model for key in self.baseline}, *own)

    def _listed_models(self, suites: list[SuiteSpec]) -> tuple[str, ...]:
        """Return the suites' models, or none if a suite takes all. A project's own join a built-in suite."""
        if not all(suite.models for suite in suites):
            return ()
        built_in = any(suite.name not in self.catalogue.suite_files.own for suite in suites)
        own = self.catalogue.models.own if built_in else ()
        return (*(name for suite in suites for name in suite.models), *own)

    def _keep_tasks(self, names: Collection[str]) -> None:
        self.tasks = {name: task for name, task in self.tasks.items() if name in names}

    def _apply_suite(self) -> None:
        """Keep the named suite's tasks, and drop the conditions and controls that other suites bring."""
        if self.suite:
            self._keep_tasks({name for name, task in self.tasks.items() if self.suite.name in task.marks})
        for task in self.tasks.values():
            task.cases = [case for case in task.cases if self._is_asked_for(case)]

    def _apply_paths(self, config: pytest.Config) -> None:
        """Keep what paths and node ids name, and leave pytest the arguments that may hold ordinary tests."""
        if config.args_source != pytest.Config.ArgsSource.ARGS:
            if self.suite:
                config.args = []  # Ordinary tests are no part of a suite.
            return
        files = {name: task.nodeid for name, task in self.tasks.items()}
        arguments = read_arguments(config, self._settings.project, files, files.keys() - self.catalogue.tasks)
        config.args = arguments.for_pytest
        self._tasks_are_given |= not arguments.has_project  # `pytest .` means what `pytest` alone does.
        self._given_items = set(arguments.items)
        for key, name in arguments.items.items():
            known = [*(case.key for case in self.tasks[name].cases), *self.tasks[name].removed]
            if key not in known:
                raise EarmarkError(f"There is no item {key}.{suggest(str(key), map(str, known))}")
        self._keep_tasks({*arguments.tasks, *arguments.items.values()})
        for task in self.tasks.values():
            if task.name not in arguments.tasks:
                task.cases = [case for case in task.cases if case.key in self._given_items]
                task.removed = {key: file for key, file in task.removed.items() if key in self._given_items}

    def _apply_subsets(self) -> None:
        """Keep the tasks that can have one of the subsets on the command line."""
        names = set(filter(self._has_subsets, self.tasks))
        if self.tasks and not names:
            raise EarmarkError(f"No task has a subset {', '.join(self._settings.subsets)}.")
        self._keep_tasks(names)

    def _apply_keywords(self) -> None:
        """Drop the cases that `-k` is sure to deselect, since making an item costs far more than this."""
        if not (words := self._filters.keywords.words):
            return
        tasks, selecting = self.tasks.values(), self._filters.selecting_keywords
        texts = "\n".join(keyword_text(case.key, task.marks) for task in tasks for case in task.cases)
        if all(word.lower() in texts for word in words):  # Any other may be a keyword that a plugin adds.
            for task in tasks:
                task.cases = [case for case in task.cases if selecting(case.key, task.marks) is not None]

    def _is_asked_for(self, case: Case) -> bool:
        """Whether to run this variant. A suite's controls make paid requests, so the suite must be named."""
        if case.condition is None or case.condition in case.task.conditions:
            return True
        name = case.condition.name
        if name in getattr(case.task, "controls", ()):
            return True
        if self.suite:
            return case.condition in self.suite.conditions or name in self.suite.controls
        return not isinstance(case.condition, Control) or case.key in self.baseline

    def _subsets(self, task: TaskSpec) -> tuple[str, ...]:
        """Return the subsets that are asked for, or none if that is all that the task lists."""
        asked = self._settings.subsets or (self.suite.subsets.get(task.name, ()) if self.suite else ())
        listed = task.subsets if isinstance(task, EmbeddingSpec) else {}
        chosen = tuple(name for name in listed if name in asked)
        return (chosen if len(chosen) < len(listed) else ()) if listed else asked

    def _has_subsets(self, name: str) -> bool:
        task, asked = self.catalogue.tasks.get(name), self._settings.subsets
        if not asked or not isinstance(task, EmbeddingSpec):
            return not asked
        return any(subset in task.subsets for subset in asked) if task.subsets else bool(task.columns.subset)


def _read_baseline(settings: Settings) -> Iterator[tuple[Path, ItemKey, Result | None]]:
    """Yield each file of the baseline with its item, and with its result unless the file is damaged."""
    baseline = settings.gate or settings.recording
    for file in baseline.files() if baseline else ():
        try:
            result = read_result(file)
        except EarmarkError:
            if settings.gate:
                raise
            # Recording is how a damaged file is replaced, such as one with a merge conflict.
            task, *variants = file.stem.split("+")
            condition = next((name for name in variants if not name.startswith("only-")), None)
            yield file, ItemKey(task, file.parent.name, condition), None
        else:
            condition = result.condition.name if result.condition else None
            yield file, ItemKey(result.task, result.model, condition), result


def _deleted_task(name: str, result: Result | None) -> TaskItems:
    """Stand in for a task that only the baseline has, with the markers that it had."""
    if result is None:
        return TaskItems(name, f"tasks/{name}.yaml")
    suites = result.provenance.get("suites")
    marks = (result.type, result.domain, *(suites if isinstance(suites, list) else ()))
    return TaskItems(name, f"tasks/{result.type}/{name}.yaml", tuple(str(mark) for mark in marks if mark))
