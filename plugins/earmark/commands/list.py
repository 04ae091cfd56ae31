"""`earmark list`: the tasks, models and suites that a run here can use."""

import argparse
import json
from collections.abc import Iterable

from earmark.errors import EarmarkError, suggest
from earmark.report import catalogue as listing
from earmark.report.text import count, terminal_table, terminal_width
from earmark.results.places import project_folder
from earmark.specs.catalogue import Catalogue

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
    parser.add_argument("kind", nargs="?", choices=listing.KINDS, help="default: all three")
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
        kind: _filter(kind, listing.KINDS[kind].records(catalogue), args)
        for kind in ([args.kind] if args.kind else listing.KINDS)
    }
    if args.json:
        print(json.dumps(found[args.kind] if args.kind else found, indent=1))
    elif args.markdown:
        print(listing.page(found), end="")
    else:
        width = terminal_width()  # Names are there to be copied, so they stay whole.
        blocks = [
            [
                *terminal_table(*listing.table(kind, records), width, shorten=False),
                count(len(records), kind[:-1]),
            ]
            for kind, records in found.items()
        ]
        print("\n\n".join(map("\n".join, blocks)))
    return 0


def _filter(kind: str, every: Iterable[listing.Record], args: argparse.Namespace) -> list[listing.Record]:
    every = list(every)
    records = [r for r in every if all(word.casefold() in r["name"].casefold() for word in args.words)]
    for name, (field, kinds) in FILTERS.items():
        if (wanted := getattr(args, name)) is None:
            continue
        if kind not in kinds:
            raise EarmarkError(f"--{name} goes with `earmark list {'` or `earmark list '.join(kinds)}`.")
        known = {value for record in every for value in _values(record, field)}
        if wanted.casefold() not in known:
            raise EarmarkError(f"No {kind[:-1]} matches --{name} {wanted}.{suggest(wanted, known)}")
        records = [record for record in records if wanted.casefold() in _values(record, field)]
    return records


def _values(record: listing.Record, field: str) -> set[str]:
    held = record[field] if isinstance(record[field], list) else [record[field]]
    values = {value.casefold() for value in held if value}
    return values | {code.partition("-")[0] for code in values if field == "languages"}  # eng for eng-Latn
