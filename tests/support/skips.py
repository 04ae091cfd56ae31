"""A pytest plugin that fails each skip or expected failure whose reason is not in a file of allowed ones."""

from collections.abc import Generator
from pathlib import Path
from typing import TypeVar

import pytest

Report = TypeVar("Report", pytest.TestReport, pytest.CollectReport)
ALLOWED = pytest.StashKey[set[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--allowed-skips",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a file with one allowed reason for a skip on each line; may be repeated",
    )


def pytest_configure(config: pytest.Config) -> None:
    lines = [line for file in config.getoption("allowed_skips") for line in file.read_text().splitlines()]
    config.stash[ALLOWED] = {line for line in lines if line and not line.startswith("#")}


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    return _checked((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    return _checked((yield), collector.config)


def _checked(report: Report, config: pytest.Config) -> Report:
    if not report.skipped:
        return report
    if isinstance(report.longrepr, tuple):
        reason = report.longrepr[2].removeprefix("Skipped: ")
    else:
        reason = report.wasxfail
    if reason not in config.stash[ALLOWED]:
        vars(report).pop("wasxfail", None)  # pytest does not count a failure that has this.
        report.outcome = "failed"
        report.longrepr = f"Skipped for a reason that --allowed-skips does not list: {reason}"
    return report
