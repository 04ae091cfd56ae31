"""`earmark schema`: writes the JSON Schemas of the YAML files."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from earmark.files import write_atomically
from earmark.results.places import in_project
from earmark.specs.schema import schemas


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, help="default: the project's schemas/")


def run(args: Namespace) -> int:
    folder = args.folder or in_project(Path("schemas"))
    for kind, schema in schemas().items():
        write_atomically(file := folder / f"{kind}.json", json.dumps(schema) + "\n")
        print(file)
    return 0
