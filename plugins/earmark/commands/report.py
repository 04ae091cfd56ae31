"""`earmark report`: leaderboards, in the terminal or as files."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from earmark.commands._results import add_folders, show
from earmark.errors import EarmarkError
from earmark.files import write_atomically
from earmark.leaderboard import sources
from earmark.leaderboard.entries import ALL_TASKS, make_leaderboard, make_leaderboards
from earmark.report import changes, formats, terminal
from earmark.report.formats import Report
from earmark.report.tables import Names
from earmark.report.text import paragraph, terminal_table, terminal_width
from earmark.results.places import project_folder
from earmark.specs.catalogue import Catalogue


def _html(report: Report) -> str:
    from earmark.report.page import render  # Only the page pays for matplotlib.

    return render(report)


WRITERS = {"html": _html, "markdown": formats.markdown, "csv": formats.csv, "latex": formats.latex}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folders(parser)
    parser.add_argument("--suite", help="report on this suite alone (default: each that the results cover)")
    parser.add_argument("--baseline", type=Path, metavar="DIR", help="also show the difference from these")
    for name in WRITERS:
        parser.add_argument(
            f"--{name}", metavar="FILE", help=f"write {name} to FILE, or print it if that is -"
        )


def run(args: argparse.Namespace) -> int:
    files = {name: file for name in WRITERS if (file := getattr(args, name))}
    printed = list(files.values()).count("-") + args.json
    if printed > 1:
        raise EarmarkError("Only one format can be printed. Give the others a file.")
    report = _gather(args)
    for name, file in files.items():
        content = WRITERS[name](report)
        if file == "-":
            print(content, end="")
            continue
        write_atomically(Path(file), content)
        if not printed:
            print(f"Wrote {file}")
    if args.json or not files:
        show(args, formats.data(report), _lines(report))
    return 0


def _gather(args: argparse.Namespace) -> Report:
    catalogue = Catalogue(project_folder())
    suite = catalogue.suite(args.suite) if args.suite else None
    results = sources.load(args.folders, catalogue)
    if suite:
        results = [result for result in results if result.task in suite.tasks]
        if not results:
            raise EarmarkError(f"None of these results is for a task of the suite {suite.name}.")
    boards = [make_leaderboard(results, catalogue, suite)] if suite else make_leaderboards(results, catalogue)
    whole = max(boards, key=lambda board: len(board.shown))
    found = changes.changes(sources.load([args.baseline], catalogue), results) if args.baseline else []
    return Report(boards, whole, found)


def _lines(report: Report) -> Iterator[str]:
    width = terminal_width()
    first, *others = report.boards
    names = Names(report.everything.shown, short=True)
    yield from terminal.board_lines(first, names, width)
    if report.everything is not first and report.everything.name == ALL_TASKS:
        yield from ["", *terminal.board_lines(report.everything, names, width)]
    if report.changes:
        yield from ["", "Difference from the baseline (%)"]
        yield from terminal_table(*changes.table(report.changes, names), width)
    if suites := [board.name for board in others if board.name != ALL_TASKS]:
        yield from ["", *paragraph(f"These results also cover, for --suite: {', '.join(suites)}.", width)]
