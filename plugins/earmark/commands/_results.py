"""What the commands that read results share."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def add_folders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        metavar="DIR",
        help="folders of results, earmark's or mteb's (default: the project's results/latest)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with scores from 0 to 1")


def show(args: argparse.Namespace, data: Any, lines: Iterable[str]) -> None:
    print(json.dumps(data, indent=1, allow_nan=False) if args.json else "\n".join(lines))
