"""Turns each task's YAML file into parametrized items."""

from collections.abc import Generator, Iterable
from functools import cached_property
from types import ModuleType
from typing import Any

import pytest

from earmark.errors import EarmarkError, some
from earmark.garbage import seldom_collected
from earmark.plugin import own_tests
from earmark.plugin.item import removed_test, test_task
from earmark.plugin.matrix import Matrix, TaskItems
from earmark.plugin.settings import SETTINGS, Settings
from earmark.specs.case import Case, ItemKey
from earmark.specs.catalogue import Catalogue


class TaskFile(pytest.Module):
    """Collects a task as a module with one test function, so that its items can use fixtures."""

    task: TaskItems

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        module = ModuleType(self.name)
        setattr(module, self.name, test_task)
        self.obj = module
        if self.task.cases:
            yield from self.ihook.pytest_pycollect_makeitem(collector=self, name=self.name, obj=test_task)
        if self.config.stash[SETTINGS].gate:
            for key, file in self.task.removed.items():
                yield pytest.Function.from_parent(self, name=str(key), callobj=removed_test(key, file))


class InvalidFile(pytest.Collector):
    """Reports a faulty YAML file as a collection error."""

    message: str

    def collect(self) -> Iterable[pytest.Item]:
        raise self.CollectError(self.message)


class Project(pytest.Directory):
    """Stands for the project's folder when pytest has no node for it, so that its `conftest.py` applies."""

    children: list[pytest.Collector | pytest.Item]

    def collect(self) -> Iterable[pytest.Collector | pytest.Item]:
        return self.children


class Collection:
    """Adds the tasks to the session itself, so that `testpaths` or an in-project `.venv` cannot hide them."""

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config = config
        self.settings = settings
        self.faults: dict[str, str] = {}
        """What is wrong with each faulty YAML file. If there are any, there is no `matrix`."""

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.settings.project)

    @pytest.hookimpl(tryfirst=True)
    @seldom_collected()
    def pytest_sessionstart(self) -> None:
        try:
            self.faults = dict(self.catalogue.faults())
            self.matrix = None if self.faults else Matrix(self.config, self.settings, self.catalogue)
        except EarmarkError as error:
            raise pytest.UsageError(str(error)) from None
        if self.faults:
            self.config.args = []

    def pytest_report_header(self) -> str | None:
        folders = (self.catalogue.tasks, self.catalogue.models, self.catalogue.suite_files)
        foreign = [file.relative_to(self.catalogue.project) for folder in folders for file in folder.foreign]
        return f"earmark: passed over, as other tools' files: {some(foreign, 3)}" if foreign else None

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        with seldom_collected():
            return (yield)

    @pytest.hookimpl(wrapper=True, specname="pytest_make_collect_report")
    def pytest_add_tasks(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Add the tasks to what the session found, below the node of the project's folder."""
        report = yield
        if isinstance(collector, pytest.Session) and report.passed:
            folders = (node for found in report.result for node in found.listchain())
            parent = next((node for node in folders if node.path == self.settings.project), collector)
            if parent is collector and self.settings.project != self.config.rootpath:
                project = Project.from_parent(collector, path=self.settings.project)
                project.children = list(self._nodes(project))
                report.result.append(project)
            else:
                report.result.extend(self._nodes(parent))
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        """Collect a task before `--lf` can skip it, as it does with any file that is not in the project."""
        if isinstance(collector, TaskFile):
            return pytest.CollectReport(collector.nodeid, "passed", None, list(collector.collect()))
        return None

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if isinstance(node := metafunc.definition.parent, TaskFile):
            cases = node.task.cases
            metafunc.parametrize("earmark_case", cases, ids=[case.key.id for case in cases])
        elif "earmark_case" in metafunc.fixturenames:
            own_tests.parametrize(metafunc, self.catalogue)

    def _nodes(self, parent: Any) -> Iterable[pytest.Collector | pytest.Item]:
        for name, message in self.faults.items():
            error = InvalidFile.from_parent(parent, name=name, nodeid=name, path=self.settings.project / name)
            error.message = message
            yield error
        if self.matrix is None:
            return
        for mark in sorted(self.matrix.marks):
            self.config.addinivalue_line("markers", f"{mark}: an earmark task type, domain or suite")
        for task in self.matrix.tasks.values():
            # A path must exist, for `--nf`, and lie in the project, so that its `conftest.py` applies.
            file = self.settings.project / task.nodeid
            path = file if file.exists() else self.settings.project
            # The name is the stem, or `-k yam` would match every `.yaml`.
            node = TaskFile.from_parent(parent, path=path, name=task.name, nodeid=task.nodeid)
            node.task = task
            for mark in task.marks:
                node.add_marker(mark)
            yield node


def key_of(nodeid: str) -> ItemKey | None:
    """Return the benchmark item that a node id names, if any. xdist's controller sees only node ids."""
    path, _, name = nodeid.partition("::")
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    is_task = path.startswith("tasks/") and name.startswith(f"{stem}[") and suffix.lower() in ("yaml", "yml")
    return ItemKey.parse(name) if is_task else None


def case_of(item: pytest.Item) -> Case | None:
    """Return the task and model of a benchmark item, or None for any other test."""
    case = item.callspec.params.get("earmark_case") if hasattr(item, "callspec") else None
    return case if isinstance(case, Case) else None
