"""`earmark export`: results as files that mteb loads."""

import argparse
from collections import Counter
from pathlib import Path

from earmark.commands.folders import add_folders
from earmark.commands.output import print_json
from earmark.errors import EarmarkError, printable
from earmark.leaderboard import sources
from earmark.leaderboard.export import export
from earmark.report.text import count
from earmark.specs.catalogue import Catalogue
from earmark.specs.project import project_folder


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
    if args.json:
        skipped = [{"model": it.model, "result": it.label, "reason": reason} for it, reason in left_out]
        print_json({"written": list(map(str, files)), "left_out": skipped})
    else:
        load = f"mteb.ResultCache({str(args.to)!r}).load_results(include_remote=False)"
        print(*lines, f"Wrote {count(len(files), 'result')}. In Python: {load}", sep="\n")
        print("They are for local use: mteb's results repository takes only runs of mteb itself.")
    return 0
