"""Puts each result on its item's report, which is all that travels from a worker to the controller."""

from collections.abc import Generator
from pathlib import Path

import pytest

from earmark.encoders.adapters.own.importing import is_library
from earmark.encoders.requirements import unmet_requirements
from earmark.errors import EarmarkError, GateError, WriteError
from earmark.plugin.collection import Collection, case_of, key_of
from earmark.plugin.item import FOR_REPORT


class Outcomes:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Stop an item that lacks a package or a baseline, before its fixtures fetch any data."""
        case, matrix, settings = case_of(item), self.collection.matrix, self.collection.settings
        if case is None or matrix is None:
            return
        if message := unmet_requirements(case.model):
            pytest.skip(message)
        if settings.gate and case.key not in matrix.baseline:
            from earmark.gate.verdicts import NoBaselineError

            raise NoBaselineError(case.key, settings.record_command(item.nodeid))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """Report an item that the gate stops during setup as a failure, and not as an error."""
        return ("failed", "F", "FAILED") if getattr(report, "earmark", {}).get("gated") else None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        key, matrix = key_of(item.nodeid), self.collection.matrix
        if key is None or matrix is None:
            return (yield)
        raised = call.excinfo
        error = raised.value if raised else None
        if raised and not item.config.option.fulltrace:
            call.excinfo = _shortened(raised)
        report = yield
        call.excinfo = raised
        was_skipped = report.skipped
        if was_skipped and key in matrix.baseline:
            report.outcome = "failed"
            report.longrepr = f"{key} has a baseline but did not run: {error}"
            vars(report).pop("wasxfail", None)
        elif report.failed and isinstance(error, EarmarkError) and not item.config.option.fulltrace:
            report.longrepr = str(error)
        vars(report)["earmark"] = {
            "gated": report.failed and (isinstance(error, GateError) or was_skipped),
            "disk_fault": isinstance(error, WriteError),
        }
        if report.when == "call" and FOR_REPORT in item.stash:
            vars(report)["earmark"] |= item.stash[FOR_REPORT]
            del item.stash[FOR_REPORT]
        return report


def _shortened(raised: pytest.ExceptionInfo[BaseException]) -> pytest.ExceptionInfo[BaseException]:
    """Drop the frames before the user's own code, which are slow for pytest to show and hide the cause."""
    if isinstance(raised.value, EarmarkError):
        message = pytest.fail.Exception(str(raised.value), pytrace=False)
        return pytest.ExceptionInfo.from_exception(message.with_traceback(raised.tb))
    short = pytest.ExceptionInfo.from_exception(raised.value)
    for depth, entry in enumerate(raised.traceback):
        if isinstance(entry.path, Path) and not is_library(entry.path.resolve()):
            short.traceback = raised.traceback[depth:]
            break
    return short
