"""Works out from the command line and the baseline which tasks and models a run covers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from earmark.errors import EarmarkError, suggest
from earmark.plugin.arguments import Arguments, read_arguments
from earmark.plugin.naming import Named, Naming, searched_text
from earmark.plugin.settings import Settings
from earmark.results.record import Result
from earmark.results.store import read_result
from earmark.specs.case import Case, ItemKey, cases
from earmark.specs.catalogue import Catalogue
from earmark.specs.suite import SuiteSpec
from earmark.specs.task import EmbeddingSpec, TaskSpec
from earmark.task_types.reasoning.specs import Control


@dataclass
class TaskScope:
    name: str
    place: str
    """The file's path in node ids, from `tasks/` on."""
    marks: tuple[str, ...]
    cases: list[Case] = field(default_factory=list)
    usual_models: tuple[str, ...] = ()
    """If there are any, other models run only when the command line names them."""
    subsets: tuple[str, ...] = ()
    """The only subsets to run, when the command line or the suite leaves some out."""
    lost: dict[ItemKey, Path] = field(default_factory=dict)
    """The baseline's files for which there is no case."""


class Matrix:
    """A recording run reads its baseline as a gated one does, so both select the same items."""

    def __init__(self, config: pytest.Config, settings: Settings, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._settings = settings
        self.naming = Naming(config, catalogue)
        self.named = catalogue.suite(settings.suite) if settings.suite else None
        self.default = catalogue.suite(config.getini("earmark_suite"))
        # Shards must agree on the selection, so theirs cannot depend on a baseline that they are writing.
        self._follows_baseline = bool(settings.gate or (settings.recording and not settings.shard))
        stored = dict(self._read_baseline()) if self._follows_baseline else {}
        self.baseline = {key: file for file, (key, _) in stored.items()}
        self._by_id: set[ItemKey] = set()

        tasks = {name: self._task(name) for name in catalogue.tasks}
        self.marks = {mark for task in tasks.values() for mark in task.marks}
        for file, (key, result) in stored.items():
            task = tasks.setdefault(key.task, _deleted_task(key.task, result))
            self.marks.update(task.marks)
            if all(case.key != key for case in task.cases):
                task.lost[key] = file
        for task in tasks.values():
            task.cases = [case for case in task.cases if self._is_asked_for(case)]

        own, recorded = set(catalogue.tasks.own), {key.task for key in self.baseline}
        self._home = own | recorded or set(self.default.tasks)
        """The tasks of a filter that names none."""
        self._unfiltered = own - recorded if self._follows_baseline else set()
        """The tasks of a run with no selector, beside the baseline's items."""
        if not recorded or recorded.intersection(self.default.tasks):
            self._unfiltered.update(self.default.tasks)

        if self.named:
            tasks = {name: task for name, task in tasks.items() if self.named.name in task.marks}
        self._is_chosen = bool(self.named)
        """Whether a suite or a path has chosen the tasks."""
        if config.args_source == pytest.Config.ArgsSource.ARGS:
            places = {name: task.place for name, task in tasks.items()}
            arguments = read_arguments(config, settings.project, places, tasks.keys() - catalogue.tasks)
            tasks, config.args = self._narrow(tasks, arguments), arguments.for_pytest
            self._is_chosen |= not arguments.has_project  # `pytest .` means what bare `pytest` does.
        elif self.named:
            config.args = []  # A suite is a selector, and ordinary tests are no part of it.

        self.tasks = {name: task for name, task in tasks.items() if self._has_subsets(name)}
        if settings.subsets and tasks and not self.tasks:
            raise EarmarkError(f"No task has a subset {', '.join(settings.subsets)}.")
        self.is_bare = not (self._is_chosen or self.naming.is_filtered)
        if self.is_bare and settings.recording and settings.shard and config.option.earmark_baseline:
            raise EarmarkError(
                "Shards cannot record what a baseline holds while they write to it. Name a suite, paths or "
                "-k, or record without --earmark-shard."
            )
        if self.is_bare:  # Spare it ten thousand items.
            wanted = self._unfiltered | recorded
            self.tasks = {name: task for name, task in self.tasks.items() if name in wanted}
        self._spare_unmatched()
        self.cases = {case.key: case for task in self.tasks.values() for case in task.cases}

    def covers(self, key: ItemKey, named: Named) -> bool:
        """Whether an item runs, once pytest's own filters have let it through."""
        if key in self._by_id or key in self.baseline:
            return True
        implied = self._home if named.anything else self._unfiltered
        if not (self._is_chosen or named.task or key.task in implied):
            return False
        usual = self.tasks[key.task].usual_models
        return named.model or not usual or key.model in usual or self.cases[key].model.name in usual

    def is_named(self, suite: str) -> bool:
        """Whether an option, a filter or the ini file asks for this suite."""
        if self.named:
            return suite == self.named.name
        return suite == self.default.name if self.is_bare else self.naming.names_suite(suite)

    def stays_home(self) -> bool:
        """Whether `-k` matches other tasks' items too, and is kept from them because it names no task."""
        if self._is_chosen or not self.naming.keywords.words:
            return False
        named = {key: self.naming.of(key, self.tasks[key.task].marks) for key in self.cases}
        is_kept_out = any(it.anything and key.task not in self._home for key, it in named.items())
        return is_kept_out and not any(it.task for it in named.values())

    def _read_baseline(self) -> Iterator[tuple[Path, tuple[ItemKey, Result | None]]]:
        baseline = self._settings.gate or self._settings.recording
        for file in baseline.files() if baseline else ():
            try:
                result = read_result(file)
            except EarmarkError:
                if self._settings.gate:
                    raise
                # Recording is how a damaged file is replaced, such as one with a merge conflict.
                task, *variants = file.stem.split("+")
                condition = next((it for it in variants if not it.startswith("only-")), None)
                yield file, (ItemKey(task, file.parent.name, condition), None)
            else:
                condition = result.condition.name if result.condition else None
                yield file, (ItemKey(result.task, result.model, condition), result)

    def _task(self, name: str) -> TaskScope:
        task = self.catalogue.tasks[name]
        suites = [suite for suite in self.catalogue.suites.values() if name in suite.tasks]
        names = tuple(suite.name for suite in suites)
        return TaskScope(
            name,
            self.catalogue.tasks.place(name),
            marks=(task.type, *([task.domain] if task.domain else []), *names),
            cases=list(cases(task, self.catalogue.models.values(), suites)),
            subsets=self._subsets(task),
            usual_models=() if task.models else self._usual_models(suites),
        )

    def _usual_models(self, suites: list[SuiteSpec]) -> tuple[str, ...]:
        """The models that the task's suites list or, with a baseline, the baseline's and the project's."""
        own = tuple(self.catalogue.models.own)
        listed = self._listed_models([self.named] if self.named else suites)
        if not self._follows_baseline or (self.named and listed):
            return listed
        if not self.baseline:
            return listed or own or self.default.models
        # A baseline that has one of a suite's models is held to all of them.
        if listed and any(
            key.model in it.models and key.task in it.tasks for it in suites for key in self.baseline
        ):
            return listed
        return (*{key.model for key in self.baseline}, *own)

    def _listed_models(self, suites: list[SuiteSpec]) -> tuple[str, ...]:
        """A built-in suite cannot list a project's own models, so they join it."""
        if not all(suite.models for suite in suites):
            return ()
        built_in = any(suite.name not in self.catalogue.suite_files.own for suite in suites)
        return (
            *(name for suite in suites for name in suite.models),
            *(self.catalogue.models.own if built_in else ()),
        )

    def _narrow(self, tasks: dict[str, TaskScope], arguments: Arguments) -> dict[str, TaskScope]:
        for key, name in arguments.items.items():
            known = [*(case.key for case in tasks[name].cases), *tasks[name].lost]
            if key not in known:
                raise EarmarkError(f"There is no item {key}.{suggest(str(key), map(str, known))}")
        self._by_id = set(arguments.items)
        in_part = set(arguments.items.values()) - arguments.tasks
        for task in map(tasks.__getitem__, in_part):
            task.cases = [case for case in task.cases if case.key in self._by_id]
            task.lost = {key: file for key, file in task.lost.items() if key in self._by_id}
        return {name: task for name, task in tasks.items() if name in in_part or name in arguments.tasks}

    def _spare_unmatched(self) -> None:
        """Making an item costs far more than matching its name, so make none that `-k` is sure to drop."""
        if not (words := self.naming.keywords.words):
            return
        tasks = self.tasks.values()
        texts = "\n".join(searched_text(case.key, task.marks) for task in tasks for case in task.cases)
        if all(word.lower() in texts for word in words):  # Any other may be a keyword that a plugin adds.
            for task in tasks:
                task.cases = [
                    it for it in task.cases if self.naming.keywords_of(it.key, task.marks) is not None
                ]

    def _is_asked_for(self, case: Case) -> bool:
        """Whether to run this variant. A suite's controls make paid requests, so it must be named."""
        if case.condition is None or case.condition in case.task.conditions:
            return True
        name = case.condition.name
        if name in getattr(case.task, "controls", ()):
            return True
        if self.named:
            return case.condition in self.named.conditions or name in self.named.controls
        return not isinstance(case.condition, Control) or case.key in self.baseline

    def _subsets(self, task: TaskSpec) -> tuple[str, ...]:
        """Those that are asked for, unless that is all of them. Only the data knows unlisted ones."""
        asked = self._settings.subsets or (self.named.subsets.get(task.name, ()) if self.named else ())
        listed = task.subsets if isinstance(task, EmbeddingSpec) else {}
        chosen = tuple(name for name in listed if name in asked)
        return (chosen if len(chosen) < len(listed) else ()) if listed else asked

    def _has_subsets(self, name: str) -> bool:
        task, asked = self.catalogue.tasks.get(name), self._settings.subsets
        if not asked or not isinstance(task, EmbeddingSpec):
            return not asked
        return any(subset in task.subsets for subset in asked) if task.subsets else bool(task.columns.subset)


def _deleted_task(name: str, result: Result | None) -> TaskScope:
    """A task that only the baseline knows, with the markers that it had."""
    if result is None:
        return TaskScope(name, f"tasks/{name}.yaml", ())
    suites = result.provenance.get("suites")
    marks = (result.type, result.domain, *(suites if isinstance(suites, list) else ()))
    return TaskScope(name, f"tasks/{result.type}/{name}.yaml", tuple(str(mark) for mark in marks if mark))
