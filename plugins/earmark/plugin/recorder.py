"""The controller's side of a run: prints the plan, saves results as they arrive, and prints the ranking."""

import shutil
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from earmark.errors import WriteError, some
from earmark.files import write_atomically
from earmark.plugin.collection import Collection, key_of
from earmark.plugin.settings import Settings
from earmark.report.text import count
from earmark.results.record import Result, variant_label
from earmark.specs.case import Key


class Recorder:
    def __init__(self, config: pytest.Config, settings: Settings, collection: Collection) -> None:
        self.config = config
        self.settings = settings
        self.collection = collection
        self.selected: list[Key] = []
        self.finished: set[Key] = set()
        self.results: list[Result] = []
        self.skips: set[str] = set()
        self.recorded = 0
        self.dry = config.option.collectonly or config.option.setuponly or config.option.setupplan

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._plan(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._plan(ids)

    def _plan(self, nodeids: Iterable[str]) -> None:
        if self.selected:
            return
        self.selected = list(filter(None, map(key_of, nodeids)))
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        if not (self.selected and terminal):
            return
        tasks, models = {key.task for key in self.selected}, {key.model for key in self.selected}
        line = (
            f"{count(len(self.selected), 'item')}: {count(len(tasks), 'task')}, {count(len(models), 'model')}"
        )
        specs = self.collection.catalogue.tasks
        known = [hours for name in tasks if name in specs and (hours := specs[name].size.hours)]
        if known:
            amount = f"{sum(known):,.1f} hours" if sum(known) >= 1 else f"{sum(known) * 60:.1f} minutes"
            line += f", {amount} of audio" + f" in {len(known)} of the tasks" * (len(known) < len(tasks))
        terminal.write_line(f"earmark: {line}", bold=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        key = key_of(report.nodeid)
        if key is None or report.when == "teardown" or (report.when == "setup" and report.passed):
            return
        self.finished.add(key)
        attached = getattr(report, "earmark", {})  # A dead worker's report has nothing.
        if attached.get("result"):
            self._save(key, Result.model_validate_json(attached["result"]), report)
        elif report.failed:
            self._retire(key, attached.get("disk_fault", False))
        elif isinstance(report.longrepr, tuple):
            self.skips.add(report.longrepr[2])

    def _save(self, key: Key, result: Result, report: pytest.TestReport) -> None:
        self.results.append(result)
        try:
            if replies := vars(report)["earmark"]["replies"]:
                file = self.settings.results.path(result.model, result.label)
                write_atomically(file.with_suffix(".jsonl"), replies)
            self.settings.results.save(result)
            if self.settings.recording and report.passed:
                self.settings.recording.record(result)
                self.recorded += 1
        except WriteError as error:
            report.outcome, report.longrepr = "failed", str(error)
            self._retire(key, disk_fault=True)

    def _retire(self, key: Key, disk_fault: bool) -> None:
        assert self.collection.scope
        subsets = next(task.subsets for task in self.collection.scope.tasks if task.name == key.task)
        self.settings.results.retire(
            key.model, variant_label(key.task, key.condition, subsets), in_place=disk_fault
        )

    @property
    def unrun(self) -> list[Key]:
        return [] if self.dry else [key for key in self.selected if key not in self.finished]

    @property
    def is_empty_gate(self) -> bool:
        """A baseline was typed and only ordinary tests were selected. One in `addopts` is always there."""
        typed = (str(argument).partition("=")[0] for argument in self.config.invocation_params.args)
        asked = not {"--earmark-baseline", "--earmark-record"}.isdisjoint(typed)
        partial = self.dry or self.settings.shard or self.config.getoption("lf", False)
        return asked and not (self.selected or partial or self.collection.faults)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.is_empty_gate and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
        if self.unrun and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        with _each_cause_once(terminalreporter.stats):
            yield
        lines = list(self._summary())
        if lines:
            terminalreporter.section("earmark")
        for line in lines:
            terminalreporter.write_line(line)

    def _summary(self) -> Iterator[str]:
        yield from sorted(self.skips)
        if self.results and self.collection.scope:
            from earmark.report.terminal import summary

            yield from summary(
                self.results,
                tasks=list(dict.fromkeys(key.task for key in self.selected)),
                models=list(dict.fromkeys(key.model for key in self.selected)),
                suite=self.collection.scope.named,
                width=shutil.get_terminal_size().columns,
                catalogue=self.collection.catalogue,
            )
            yield ""
            yield f"Results: {self._shown(self.settings.results.folder)}"
        if self.settings.recording and self.recorded:
            folder = self._shown(self.settings.recording.folder)
            yield f"Baseline: {count(self.recorded, 'item')} recorded in {folder}"
        if self.is_empty_gate:
            yield "No benchmark item was selected, so nothing was gated or recorded."
        if self.unrun:
            yield f"{count(len(self.unrun), 'item')} did not run: {some(self.unrun, 3)}"

    def _shown(self, folder: Path) -> Path:
        here = self.settings.here
        return folder.relative_to(here) if folder.is_relative_to(here) else folder


@contextmanager
def _each_cause_once(stats: dict[str, list[Any]]) -> Iterator[None]:
    """While pytest lists the failures, show it one of each that items share. Its counts stay true."""
    every = {kind: reports for kind, reports in stats.items() if kind in ("error", "failed")}
    for kind, reports in every.items():
        causes: dict[object, list[Any]] = {}
        for report in reports:
            shared = key_of(report.nodeid) and isinstance(report.longrepr, str)
            causes.setdefault(report.longrepr if shared else id(report), []).append(report)
        stats[kind] = [first for first, *_ in causes.values()]
        for first, *others in causes.values():
            if others:
                names = some((key_of(other.nodeid) for other in others), 3)
                first.longrepr += f"\n\nThe same stopped {count(len(others), 'more item')}: {names}"
    try:
        yield
    finally:
        stats.update(every)
