"""`earmark report`: leaderboards, in the terminal or as files."""

import argparse
from pathlib import Path

from earmark.commands.folders import add_folders
from earmark.commands.output import print_blocks, print_json
from earmark.errors import EarmarkError
from earmark.files import write_atomically
from earmark.leaderboard import sources
from earmark.leaderboard.ranking import make_leaderboard, make_leaderboards
from earmark.report import formats
from earmark.report.differences import against_baseline
from earmark.report.formats import Report
from earmark.specs.catalogue import Catalogue
from earmark.specs.project import project_folder


def _html(report: Report) -> str:
    from earmark.report.page import render  # Imports matplotlib, which is slow.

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
    if args.json:
        print_json(formats.data(report))
    elif not files:
        print_blocks(formats.terminal(report))
    return 0


def _gather(args: argparse.Namespace) -> Report:
    catalogue = Catalogue(project_folder())
    suite = catalogue.suite(args.suite) if args.suite else None
    results = sources.load(args.folders, catalogue)
    if suite:
        results = [result for result in results if result.task in suite.tasks]
        if not results:
            raise EarmarkError(f"None of these results is for a task of the suite {suite.name}.")
    leaderboards = (
        [make_leaderboard(results, catalogue, suite)] if suite else make_leaderboards(results, catalogue)
    )
    found = against_baseline(sources.load([args.baseline], catalogue), results) if args.baseline else []
    return Report(leaderboards, found)
