"""Loading steps that another package registers."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.hub_datasets import wav

PACKAGE = '''
from earmark.data.steps import LoadingStep, TableStep
from earmark.data.tables import Table


class Shout(TableStep):
    """Write a column in capitals."""

    column: str
    name: str = ""

    def apply(self, table: Table) -> Table:
        return table.with_column(self.column, [cell.upper() for cell in table[self.column]])


class Ragged(TableStep):
    def apply(self, table):
        return table.with_column("label", ["a"])


class Twice(LoadingStep):
    def apply_to_subsets(self, subsets, context):
        return dict.fromkeys(["one", "two"], subsets["default"])
'''
LOAD = """
import pathlib, sys
from earmark.errors import EarmarkError
from earmark.specs.catalogue import read_task
try:
    for part in read_task(pathlib.Path("Birds.yaml")).load().parts:
        print(part.subset, *sorted(set(part.problem.labels)))
except EarmarkError as error:
    print(error)
"""


@pytest.fixture
def python(tmp_path, monkeypatch):
    """Runs Python in a folder that has the package installed, and returns what it prints."""
    (tmp_path / "loud.py").write_text(PACKAGE)
    (info := tmp_path / "loud-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: loud\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[earmark.steps]\nshout = loud:Shout\nragged = loud:Ragged\ntwice = loud:Twice\n"
    )
    for row in range(8):
        (tmp_path / f"{row}.wav").write_bytes(wav(row))
    rows = (f"{row}.wav,{['owl', 'wren'][row % 2]}\n" for row in range(8))
    (tmp_path / "birds.csv").write_text("file_name,label\n" + "".join(rows))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return lambda *arguments: subprocess.check_output([sys.executable, *arguments], text=True)


def write_task(folder, step):
    (folder / "Birds.yaml").write_text(f"type: clustering\ndata: {{path: birds.csv}}\nsteps:\n- {step}")


@pytest.mark.parametrize(
    ("step", "printed"),
    [
        ("shout: {column: label, name: loudly}", "default OWL WREN\n"),
        ("twice: {}", "one owl wren\ntwo owl wren\n"),
        ("shot: {column: label}", "Birds.yaml:4: steps.0.shot: unknown key. Did you mean 'shout'?"),
        ("shout: {colum: label}", "Birds.yaml:4: steps.0.shout.colum: unknown key. Did you mean 'column'?"),
        ("shout: {column: lable}", "Step 1 (shout) of Birds: There is no column 'lable'."),
        ("ragged: {}", "Step 1 (ragged) of Birds: `apply` must return a Table"),
    ],
)
def test_it_runs_and_its_mistakes_are_named(python, tmp_path, step, printed):
    write_task(tmp_path, step)
    assert printed in python("-c", LOAD)


def test_a_broken_package_stops_only_the_tasks_that_use_it(python, tmp_path):
    (tmp_path / "loud.py").write_text("import a_missing_module")
    write_task(tmp_path, "shout: {column: label}")
    assert "Birds.yaml:4: steps.0.shout: Cannot import loud:Shout" in python("-c", LOAD)
    write_task(tmp_path, "filter: {column: label, not_empty: true}")
    assert python("-c", LOAD) == "default owl wren\n"


def test_it_is_in_the_schema(python, tmp_path):
    import jsonschema

    python("-m", "earmark", "schema", "schemas")
    validator = jsonschema.Draft202012Validator(json.loads((tmp_path / "schemas/task.json").read_text()))
    task = {"type": "clustering", "data": {"path": "birds.csv"}}
    assert validator.is_valid(task | {"steps": [{"shout": {"column": "label"}}]})
    assert not validator.is_valid(task | {"steps": [{"shout": {"colum": "label"}}]})
