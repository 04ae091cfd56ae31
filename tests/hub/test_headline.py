"""`pytest -k "ESC50 and clap"`, as the README has it."""

import csv
import json
import socket

import pytest

from earmark.encoders.adapters.extra_specs import EXTRAS
from earmark.specs.catalogue import BUILTIN, Catalogue
from tests.support import checkpoints
from tests.support.hub import dataset_files, point_at

CATALOGUE = Catalogue(BUILTIN)
TASKS = [name for name in CATALOGUE.tasks if "ESC50" in name]
MODELS = [model for model in CATALOGUE.models.values() if model.adapter == "clap"]


def esc10_in_each_layout(folder):
    """Ten real clips, of two classes and all five folds, in the layout of each ESC-50 repository."""
    with (folder / "metadata.csv").open(encoding="utf-8") as file:
        chosen = {
            (row["target"], row["fold"]): row for row in csv.DictReader(file) if row["target"] in ("0", "10")
        }
    rows = [row for _, row in sorted(chosen.items())]
    clips = [(folder / row["file_name"]).read_bytes() for row in rows]
    classes = [row["category"] for row in rows]
    ids = [f"clip{number}" for number in range(10)]
    table = {"audio": clips, **{key: [int(row[key]) for row in rows] for key in ("target", "fold")}}
    same = [int(classes[row] == classes[row - 2]) for row in range(10)]
    prompts = sorted(set(classes))
    reranking = {
        "queries": {"id": ["dog", "rain"], "audio": [clips[0], clips[5]]},
        "corpus": {"id": ids, "audio": clips},
        "qrels": {"query-id": ["dog", "rain"], "corpus-id": [ids[1], ids[6]], "score": [1, 1]},
        "top_ranked": {"query-id": ["dog", "rain"], "corpus-ids": [[ids[1], *ids[6:]], [ids[6], *ids[1:5]]]},
    }
    zeroshot = {
        "queries": {"id": ids, "audio": clips},
        "corpus": {"id": prompts, "text": [f"This is a sound of {name}" for name in prompts]},
        "qrels": {"query-id": ids, "corpus-id": classes, "score": [1] * 10},
    }
    return {
        "ESC50": {"default": table},
        "ESC50PairClassification": {
            "default": {"audio1": clips, "audio2": clips[-2:] + clips[:-2], "label": same}
        },
        "ESC50AudioReranking": reranking,
        "ESC50_Zeroshot": zeroshot,
    }


def test_runs_to_a_borda_table(hub, project, shared, tmp_path, monkeypatch):
    monkeypatch.setitem(EXTRAS, "msclap", ("not-installed",))  # Where it is, `-k clap` runs MS-CLAP too.
    for name, configs in esc10_in_each_layout(shared / "data" / "esc10").items():
        task = CATALOGUE.tasks[name]
        files = dataset_files({config: {task.splits[0]: table} for config, table in configs.items()})
        hub.add("dataset", task.data.hub, task.data.revision, files)
    for model in MODELS:
        checkpoints.clap(tmp_path / model.name, fused=model.name.endswith("-fused"))
        files = {file.name: file.read_bytes() for file in (tmp_path / model.name).iterdir()}
        hub.add("model", str(model.checkpoint), model.revision, files)

    run = project.runpytest("-k", "ESC50 and clap")

    assert run.ret == pytest.ExitCode.OK
    assert run.parseoutcomes()["passed"] == len(TASKS) * len(MODELS) == 30
    run.stdout.fnmatch_lines(["*Borda ranking*", "*clap-htsat-unfused*"])
    results = [json.loads(file.read_text()) for file in project.path.glob("results/latest/*/*.json")]
    assert {(result["task"], result["model"]) for result in results} == {
        (task, model.name) for task in TASKS for model in MODELS
    }


def test_with_no_network_gives_one_cause(project, tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(f"http://127.0.0.1:{closed.getsockname()[1]}", tmp_path, monkeypatch)
        run = project.runpytest("-k", "ESC50 and clap")
    assert run.ret == pytest.ExitCode.TESTS_FAILED
    assert run.stdout.str().partition("short test summary")[0].count("Check the network") == 1
    run.stdout.no_fnmatch_line("*Traceback*")
    assert not list(project.path.glob("results/**/*.json"))
