"""`earmark export`: results as files that mteb loads."""

import argparse
from collections import Counter
from pathlib import Path

from earmark.commands._results import add_folders, show
from earmark.errors import EarmarkError, printable
from earmark.leaderboard import sources
from earmark.leaderboard.export import export
from earmark.report.text import count
from earmark.results.places import project_folder
from earmark.specs.catalogue import Catalogue


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folders(parser)
    parser.add_argument(
        "--to", type=Path, required=True, metavar="DIR", help="the folder for mteb.ResultCache"
    )


def run(args: argparse.Namespace) -> int:
    catalogue = Catalogue(project_folder())
    files, left_out = export(sources.load(args.folders, catalogue), args.to, catalogue)
    reasons = Counter(item.reason for item in left_out)
    lines = [
        printable(f"Left out {count(number, 'result')}: {reason}.") for reason, number in reasons.items()
    ]
    if not files:
        rule = "Only clean runs of tasks with `conventions: mteb` are exported."
        raise EarmarkError("\n".join([f"There is nothing to export. {rule}", *lines]))
    data = {
        "written": list(map(str, files)),
        "left_out": [{"model": r.model, "result": r.label, "reason": reason} for r, reason in left_out],
    }
    load = f"mteb.ResultCache({str(args.to)!r}).load_results(include_remote=False)"
    lines.append(f"Wrote {count(len(files), 'result')}. In Python: {load}")
    lines.append("They are for local use: mteb's results repository takes only runs of mteb itself.")
    show(args, data, lines)
    return 0
