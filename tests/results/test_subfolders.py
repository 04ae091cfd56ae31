"""Commands that start in a subfolder work on the project's files."""

import pytest

from earmark import load_results
from earmark.results.record import Cell
from earmark.specs.project import project_folder
from tests.support.results import result, save
from tests.support.workshop import write

MODELS = ["a", "b", "c", "d"]


@pytest.fixture(
    params=[("models/mine.yaml", "adapter: logmel"), ("pytest.ini", "[pytest]\nearmark = true")],
    ids=["own-model", "catalogue-only"],
)
def subfolder(request, earmark, tmp_path, monkeypatch):
    name, text = request.param
    write(tmp_path / name, text)
    write(tmp_path / "suites/own.yaml", "tasks: [QuickPair, QuickRetrieval]")
    for place, model in enumerate(MODELS):
        cells = [Cell(score=place / 4, outcomes={"": [" ".join("1" * place + "0" * (4 - place))]})]
        for task in ("QuickPair", "QuickRetrieval", "Other"):
            save(tmp_path / "results/latest", result(task, model, place / 4, cells=cells))
    (folder := tmp_path / "src" / "deep").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


def test_results_and_suites_are_the_projects(subfolder, earmark):
    (leaderboard,) = earmark("report", "--suite", "own", "--json")["leaderboards"]
    assert [row["model"] for row in leaderboard["models"]] == MODELS[::-1]
    assert len(earmark("compare", "a", "d", "--json")["items"]) == 3
    assert len(earmark("analyze", "correlate", "--json")) == 3
    assert len(earmark("export", "--to", "cache", "--json")["written"]) == 12
    assert len(load_results()) == 12
    assert len(load_results(suite="own")) == 8


def test_new_suites_and_schemas_go_to_the_project(subfolder, earmark, tmp_path):
    earmark("analyze", "select", "--suite", "own", "--write", "short")
    earmark("schema")
    assert not any(subfolder.iterdir())
    assert (tmp_path / "schemas/task.json").exists()
    assert "short" in earmark("list", "suites")


def test_a_typed_path_starts_at_the_current_folder(subfolder, earmark):
    for command in (["report"], ["compare", "a"]):
        assert "Did you mean ../../results/latest?" in earmark(*command, "results/latest", status=2)
    assert earmark("report", "../../results/latest") == earmark("report")


def test_results_in_the_current_folder_come_first(subfolder):
    save(subfolder / "results/latest", result("T", "nearer", 0.5))
    assert load_results().model.tolist() == ["nearer"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"setup.cfg": "[flake8]"}, "a/b"),
        ({"setup.cfg": "[tool:pytest]"}, "."),
        ({"a/pyproject.toml": ""}, "a"),
        ({"a/pyproject.toml": "", ".pytest.ini": ""}, "."),
        ({"a/pyproject.toml": "[tool.pytest.ini_options]", "tox.ini": "[pytest]"}, "a"),
        ({"a/models/m.yaml": "adapter: logmel", "pytest.ini": ""}, "a"),
        ({"named/models/m.yaml": "adapter: logmel", "pytest.ini": ""}, "named"),
    ],
)
def test_which_folder_is_the_project(tmp_path, files, expected):
    for name, text in files.items():
        write(tmp_path / name, text)
    assert project_folder(tmp_path / "a/b", tmp_path / "named/models") == tmp_path / expected
