import json

import jsonschema
import pytest
import yaml

from earmark.commands.main import main
from earmark.errors import EarmarkError
from earmark.specs.catalogue import BUILTIN, Catalogue, read_model, read_task

TASK = "type: classification\ndata: {path: clips}\n"
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))


@pytest.fixture
def file(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "Mine.yaml").write_text(text, encoding)
        return tmp_path / "Mine.yaml"

    return save


def test_a_scalar_means_what_its_field_needs(file):
    task = read_task(file("type: pair\ndata: {hub: a/b, revision: 0123456}\nlanguages: no\ntolerance: 1e-3"))
    assert (task.data.revision, task.languages, task.tolerance) == ("0123456", ("no",), 0.001)
    assert type(task.data.revision) is str


def test_a_factorys_arguments_are_typed_as_json_would(file):
    args = "{rate: 1e-3, language: no, code: 007, layers: [1, -2], on: True, quoted: '1', none: null}"
    model = read_model(file(f"adapter: python\nfactory: a.py:b\nargs: {args}"))
    expected = {
        "rate": 0.001,
        "language": "no",
        "code": "007",
        "layers": [1, -2],
        "on": True,
        "quoted": "1",
        "none": None,
    }
    assert model.args == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_read_the_same(file, encoding):
    assert read_task(file(TASK.replace("\n", "\r\n"), encoding)) == read_task(file(TASK))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TASK + "columns:\n  lable: x", r"Mine.yaml:4: columns.lable: unknown key. Did you mean 'label'\?"),
        (TASK + "type: pair", "Mine.yaml:3: type: already set on line 1"),
        (TASK + "tolerance: lots", "Mine.yaml:3: tolerance: Input should be a valid number"),
        (TASK + "conventions: MTEB", "Mine.yaml:3: conventions: .*Did you mean 'mteb'"),
        ("type: clasification", "Mine.yaml:1: type: .*Did you mean 'classification'"),
        ("Type: pair", "Mine.yaml:1: Type: unknown key. Did you mean 'type'"),
        ("type: pair", "Mine.yaml:1: data: required"),
        ("type: pair\n\tdata: x", "Mine.yaml:2: not valid YAML"),
        ("", "expected `key: value` lines"),
        pytest.param(BOMB, "aliases expand past the limit", id="aliases"),
        pytest.param("a: &a [*a]", "aliases expand past the limit", id="cycle"),
        pytest.param("a: " + "[" * 100 + "]" * 100, "nested deeper than the limit", id="depth"),
        pytest.param("#" * 1_000_001, "over the limit of 1,000,000 bytes", id="size"),
    ],
)
def test_a_fault_names_file_line_and_key(file, text, message):
    with pytest.raises(EarmarkError, match=message):
        read_task(file(text))


def test_the_schemas_accept_the_catalogue_and_refuse_a_wrong_key(tmp_path):
    assert main(["schema", str(tmp_path)]) == 0
    for shipped in (BUILTIN / "schemas").iterdir():
        assert json.loads(shipped.read_text()) == json.loads((tmp_path / shipped.name).read_text()), (
            "run `make docs`"
        )
    catalogue = Catalogue(tmp_path)
    for shelf in (catalogue.tasks, catalogue.models, catalogue.suite_files):
        validator = jsonschema.Draft202012Validator(json.loads((tmp_path / f"{shelf.kind}.json").read_text()))
        for path in shelf.files.values():
            validator.validate(document := yaml.load(path.read_bytes(), yaml.CSafeLoader))
        assert not validator.is_valid(document | {"colums": 1})
