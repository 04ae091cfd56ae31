"""The controller's side of a run: prints the plan, saves results as they arrive, and prints the ranking."""

import shutil
from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

import pytest

from earmark.errors import EarmarkError, WriteError, some
from earmark.plugin import summary
from earmark.plugin.collection import Collection, key_of
from earmark.plugin.download_limit import refuse_large_download
from earmark.plugin.early_exit import failing_on_exit
from earmark.plugin.matrix import Matrix
from earmark.plugin.settings import PROGRESS
from earmark.report.text import count
from earmark.results.record import Result, variant_label
from earmark.specs.case import ItemKey
from earmark.specs.task import TASK_TYPES


class Recorder:
    def __init__(self, collection: Collection) -> None:
        self.collection, self.config, self.settings = collection, collection.config, collection.settings
        self.selected: list[ItemKey] = []
        self.finished: set[ItemKey] = set()
        self.marked_stale: set[ItemKey] = set()
        self.results: list[Result] = []
        self.recorded: list[tuple[Result | None, Result]] = []
        """Each recorded result, after the one that it replaced."""
        self.work: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """How many vectors, or replies, the run computed, and how many it reused from earlier runs."""
        self.skips: set[str] = set()
        option = self.config.option
        self.dry = option.collectonly or option.setuponly or option.setupplan

    @property
    def matrix(self) -> Matrix:
        assert self.collection.matrix
        return self.collection.matrix

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._start(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._start(ids)

    def _start(self, nodeids: Iterable[str]) -> None:
        if self.selected or not (selected := list(filter(None, map(key_of, nodeids)))):
            return
        if terminal := self.config.pluginmanager.get_plugin("terminalreporter"):
            terminal.write_line(f"earmark: {summary.plan(selected, self.collection.catalogue)}", bold=True)
        if not (self.dry or self.settings.allow_download):
            self._limit_downloads(selected)
        self.selected = selected
        if self.settings.uses_baseline:  # Whatever stops this run, `compare` must not read an older one.
            for key in selected:
                self._mark_stale(key)

    def _limit_downloads(self, selected: list[ItemKey]) -> None:
        """Refuse a large download. Items of a named suite do not count, nor those without a baseline."""
        matrix = self.matrix
        cases = [matrix.cases[key] for key in selected if key in matrix.cases]
        cases = [case for case in cases if case.key in matrix.baseline or not self.settings.gate]
        named = {suite for suite in matrix.catalogue.suites if matrix.asks_for_suite(suite)}
        try:
            refuse_large_download(
                (case, matrix.tasks[case.task.name].subsets)
                for case in cases
                if named.isdisjoint(case.suites)
            )
        except EarmarkError as error:
            raise pytest.UsageError(str(error)) from None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        def explain() -> None:
            self.config.stash[PROGRESS].say(f"Some code ended the process. {self._unrun_line()}")

        with failing_on_exit(explain) if self.selected else nullcontext():
            return (yield)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if key := key_of(nodeid):
            self._mark_stale(key)

    def _mark_stale(self, key: ItemKey) -> None:
        if not self.dry and self.settings.results.mark_stale(key.model, self._label(key)):
            self.marked_stale.add(key)

    def _label(self, key: ItemKey) -> str:
        return variant_label(key.task, key.condition, self.matrix.tasks[key.task].subsets)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        key = key_of(report.nodeid)
        if key is None or report.when == "teardown" or (report.when == "setup" and report.passed):
            return
        self.finished.add(key)
        attached = getattr(report, "earmark", {})  # A dead worker's report has nothing.
        if attached.get("result"):
            result = Result.model_validate_json(attached["result"])
            self.results.append(result)
            self.work[TASK_TYPES[result.type].CACHES].update(attached["work"])
            self._save(result, attached["files"], report)
        elif report.failed:
            if not attached.get("disk_fault"):  # On a disk in trouble, the mark must do.
                self.settings.results.retire(key.model, self._label(key))
        else:
            if key in self.marked_stale:
                self.settings.results.unmark(key.model, self._label(key))
            if isinstance(report.longrepr, tuple):
                self.skips.add(report.longrepr[2])

    def _save(self, result: Result, files: dict[str, str], report: pytest.TestReport) -> None:
        store, baseline = self.settings.results, self.settings.recording
        try:
            store.save(result, {suffix: b64decode(content) for suffix, content in files.items()})
            if baseline and report.passed:
                before = None
                with suppress(EarmarkError):  # A damaged file is simply replaced.
                    before = baseline.get(result.model, result.label)
                baseline.record(result)
                self.recorded.append((before, result))
        except WriteError as error:
            report.outcome, report.longrepr = "failed", str(error)

    @property
    def unrun(self) -> list[ItemKey]:
        return [] if self.dry else [key for key in self.selected if key not in self.finished]

    def _unrun_line(self) -> str:
        return f"{count(len(self.unrun), 'item')} did not run: {some(self.unrun, 3)}" if self.unrun else ""

    @property
    def is_empty_gate(self) -> bool:
        """Whether a baseline was typed, and not set in `addopts`, but no benchmark item was selected."""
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
        with summary.each_cause_once(terminalreporter.stats):
            yield
        lines = list(self._summary()) if self.collection.matrix else []
        if lines:
            terminalreporter.section("earmark")
        for line in lines:
            terminalreporter.write_line(line)

    def _summary(self) -> Iterator[str]:
        yield from sorted(self.skips)
        if self.results:
            yield from self._scores()
        if self.is_empty_gate:
            yield "No benchmark item was selected, so nothing was gated or recorded."
        if self.unrun:
            yield self._unrun_line()
        if not self.dry:
            yield from self._left_out()

    def _scores(self) -> Iterator[str]:
        from earmark.report import differences, terminal

        width = shutil.get_terminal_size().columns
        yield from terminal.summary(
            self.results,
            tasks=list(dict.fromkeys(key.task for key in self.selected)),
            models=list(dict.fromkeys(key.model for key in self.selected)),
            suite=self.matrix.suite,
            width=width,
            catalogue=self.collection.catalogue,
        )
        if self.recorded:
            yield ""
            yield from terminal.render([["Recorded (%)", differences.recorded_table(self.recorded)]], width)
        yield ""
        yield from summary.cut_clips(self.results)
        yield from summary.unscored_slices(self.results)
        for what, work in self.work.items():
            yield f"{what}: {work['computed']:,} new, {work['reused']:,} reused from earlier runs"
        yield f"Results: {self._shown(self.settings.results.folder)}"
        if self.settings.recording and self.recorded:
            folder = self._shown(self.settings.recording.folder)
            yield f"Baseline: {count(len(self.recorded), 'item')} recorded in {folder}"

    def _left_out(self) -> Iterator[str]:
        """Name what a user may have expected this run to cover, and it did not."""
        matrix = self.matrix
        if not self.selected and matrix.needs_a_task_name():
            yield (
                "-k names no task, so it stays with the project's own tasks, or the default suite if there "
                "are none. Add a task's name, a marker or --earmark-suite."
            )
        if self.settings.uses_baseline and matrix.has_no_selector and not self.settings.shard:
            own = (
                key for key, case in matrix.cases.items() if case.model.name in matrix.catalogue.models.own
            )
            if ungated := sorted(map(str, set(own).difference(self.selected))):
                yield f"Not in the baseline, and not run: {some(ungated, 3)}. Record them by name, with -k."
            if idle := sorted(matrix.tasks.keys() - {key.task for key in self.selected}):
                yield f"Not run, since no model of the baseline or the project can do them: {some(idle)}."
        removed = [self._shown(file) for task in matrix.tasks.values() for file in task.removed.values()]
        if self.settings.recording and removed:
            yield f"The baseline has items that no longer exist, which fail the gate. Delete {some(removed)}."

    def _shown(self, path: Path) -> Path:
        here = self.settings.here
        return path.relative_to(here) if path.is_relative_to(here) else path
