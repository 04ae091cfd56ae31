"""Prints what a command found, as JSON or as text."""

import json
import sys
from collections.abc import Iterable

from earmark.errors import printable
from earmark.report.terminal import Block, render
from earmark.report.text import terminal_width


def print_json(data: object) -> None:
    print(json.dumps(data, indent=1, allow_nan=False))


def print_blocks(blocks: Iterable[Block]) -> None:
    print(*render(blocks, terminal_width()), sep="\n")


def print_notice(message: str) -> None:
    """Print at once to stderr, which keeps `--json` output clean."""
    print(printable(message), file=sys.stderr, flush=True)
