"""The arguments of the commands that read folders of results."""

from argparse import ArgumentParser
from pathlib import Path


def add_folders(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        metavar="DIR",
        help="folders of results, earmark's or mteb's (default: the project's results/latest)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with scores from 0 to 1")
