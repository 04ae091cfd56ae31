"""The `earmark` command: parses the arguments, and imports and runs one subcommand."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from earmark.errors import EarmarkError

COMMANDS = {
    "list": "show the tasks, models or suites",
    "new": "write the YAML for your own data or encoder",
    "check": "test an encoder for the usual faults",
    "embed": "write the vectors of a task's clips to a file",
    "compare": "compare two runs or two models, with paired intervals",
    "report": "write a leaderboard as HTML, Markdown, CSV or LaTeX",
    "analyze": "correlate tasks, select a suite, or regress LLMs on their encoders",
    "score": "score a file of MMAR predictions",
    "export": "write results in mteb's format, for local use",
    "cache": "show or prune the cache",
    "schema": "write the JSON Schemas of the YAML files, for editors",
}
DESCRIPTION = "Benchmarks run with pytest. This command sets them up and reads their results."
EXAMPLE = """\
example:
  earmark new task clips --name Sounds          draft a task from class folders
  pytest --earmark tasks/Sounds.yaml -k logmel  score a model on it
  earmark report                                rank the results

`pytest --earmark` alone runs the quick suite, which needs no data of yours.
"""


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="earmark",
        description=DESCRIPTION,
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"earmark {version('pytest-earmark')}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:  # No command pays for the imports of another.
            command = import_module(f"earmark.commands.{name}")
            command.add_arguments(subparser)
    args = parser.parse_args(argv)
    try:
        return int(command.run(args))
    except EarmarkError as error:
        print(f"earmark: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # As after `| head`. Python would meet it again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
