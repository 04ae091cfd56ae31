"""`earmark list`: the tasks, models and suites that a run here can use."""

import argparse
from collections.abc import Iterable

from earmark.commands.output import print_json
from earmark.errors import EarmarkError, suggest
from earmark.report.catalogue import LISTINGS, Entry, markdown_page, terminal_listing
from earmark.report.text import terminal_width
from earmark.specs.catalogue import Catalogue
from earmark.specs.project import project_folder

# For each filter, the field that it looks at, and the kinds that have that field.
FILTERS = {
    "suite": ("suites", ["tasks"]),
    "type": ("type", ["tasks"]),
    "domain": ("domain", ["tasks"]),
    "language": ("languages", ["tasks"]),
    "adapter": ("adapter", ["models"]),
    "can": ("abilities", ["models"]),
    "licence": ("licence", ["tasks", "models"]),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", choices=LISTINGS, help="default: all three")
    parser.add_argument("words", nargs="*", metavar="WORD", help="only names that hold each of these")
    for name, (field, kinds) in FILTERS.items():
        flags = [f"--{name}", *["--license"] * (name == "licence")]
        parser.add_argument(*flags, help=f"filter {' or '.join(kinds)} by their {field}")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON, with every field")
    output.add_argument("--markdown", action="store_true", help="print a Markdown page")


def run(args: argparse.Namespace) -> int:
    catalogue = Catalogue(project_folder())
    found = {
        kind: _filter(kind, LISTINGS[kind].entries(catalogue), args)
        for kind in ([args.kind] if args.kind else LISTINGS)
    }
    if args.json:
        print_json(found[args.kind] if args.kind else found)
    elif args.markdown:
        print(markdown_page(found), end="")
    else:
        print(*(terminal_listing(*item, terminal_width()) for item in found.items()), sep="\n\n")
    return 0


def _filter(kind: str, every: Iterable[Entry], args: argparse.Namespace) -> list[Entry]:
    every = list(every)
    entries = [it for it in every if all(word.casefold() in it["name"].casefold() for word in args.words)]
    for name, (field, kinds) in FILTERS.items():
        if (wanted := getattr(args, name)) is None:
            continue
        if kind not in kinds:
            raise EarmarkError(f"--{name} goes with `earmark list {'` or `earmark list '.join(kinds)}`.")
        known = {value for entry in every for value in _values(entry, field)}
        if wanted.casefold() not in known:
            raise EarmarkError(f"No {kind[:-1]} matches --{name} {wanted}.{suggest(wanted, known)}")
        entries = [entry for entry in entries if wanted.casefold() in _values(entry, field)]
    return entries


def _values(entry: Entry, field: str) -> set[str]:
    held = entry[field] if isinstance(entry[field], list) else [entry[field]]
    values = {value.casefold() for value in held if value}
    return values | {code.partition("-")[0] for code in values if field == "languages"}  # eng for eng-Latn
