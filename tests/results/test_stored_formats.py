"""Results and baselines that an earlier earmark wrote still open, whole."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from earmark import EarmarkError, load_results
from earmark.results.store import Store, read_result
from tests.support.chat import ChatServer, rating
from tests.support.workshop import write

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
FORMAT_2 = FORMAT_1.with_name("format-2")
STORED = {
    (file.parent.name, file.stem): json.loads(file.read_bytes())
    for file in sorted(FORMAT_1.glob("results/latest/*/*.json"))
}
ITEMS = 14
# Format 1 stored these with every type of task, also one that refused any other value.
IDLE = {
    "examples_per_class": 8,
    "repeats": 10,
    "folds": None,
    "max_test_rows": None,
    "skip_first_result": False,
}


@pytest.fixture
def old_project(earmark, pytester, monkeypatch):
    shutil.copytree(FORMAT_1, pytester.path, dirs_exist_ok=True)
    monkeypatch.chdir(pytester.path)
    return pytester


@pytest.fixture
def server(monkeypatch):
    """The model and the judge, which reply as they did for the stored results."""

    def reply(request):
        if request.body["model"] == "stand-in-judge":
            return rating(3)
        return "<think>It barks.</think>" + ("Rain" if "clip 0" in request.text else "A dog barking")

    with ChatServer(reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        yield server


def leaves(value, path=()):
    if isinstance(value, dict):
        return {place: leaf for key in value for place, leaf in leaves(value[key], (*path, key)).items()}
    return leaves(dict(enumerate(value)), path) if isinstance(value, list) else {path: value}


@pytest.mark.parametrize("folder", ["baseline", "latest"])
def test_no_field_is_lost(folder):
    files = Store(FORMAT_1 / "results" / folder).files()
    assert len(files) == ITEMS
    for file in files:
        stored, opened = json.loads(file.read_bytes()), read_result(file).model_dump(mode="json")
        assert (stored.pop("format"), opened["format"]) == (1, 2)
        was, now = stored["setup"].pop("protocol"), opened["setup"]["protocol"]
        assert all(was[key] == IDLE[key] for key in was.keys() - now.keys())
        assert now == {key: "default" if was[key] == "sound" else was[key] for key in now}
        assert leaves(stored).items() <= leaves(opened).items(), file


def test_compare_pairs_every_item(old_project, earmark):
    found = earmark("compare", "results/baseline", "results/latest", "--json")
    assert [item["verdict"] for item in found["items"]] == ["same"] * ITEMS
    assert found["only_in_a"] == found["only_in_b"] == []


@pytest.mark.parametrize("folder", ["results/baseline", "results/latest"])
def test_report_shows_every_item_and_not_the_stale_one(folder, old_project, earmark):
    changes = earmark("report", folder, "--baseline", "results/baseline", "--json")["changes"]
    assert [change["difference"] for change in changes] == pytest.approx([0] * ITEMS, abs=1e-6)
    text = earmark("report", folder, "--markdown", "-", "--html", "report.html")
    for shown in (text, Path("report.html").read_text(encoding="utf-8")):
        assert all(name in shown for name in ("logmel", "random", "sweep.L1-mean", "served", "white-snr0db"))
        assert "broken" not in shown


@pytest.mark.parametrize("folder", ["results/baseline", "results/latest"])
def test_load_results_gives_the_stored_figures(folder, old_project):
    frame = load_results(folder)
    for row, stored in zip(frame.itertuples(), STORED.values(), strict=True):
        assert (row.model, row.task, row.type) == (stored["model"], stored["task"], stored["type"])
        assert [row.score, row.low, row.high] == pytest.approx(
            [stored["score"], *stored["interval"]], abs=1e-6
        )
    assert frame.type.nunique() == 8
    assert set(frame.condition.dropna()) == {"white-snr0db", "shuffled"}
    assert set(frame.only.dropna()) == {"a"}
    assert len(load_results(folder, by_subset=True)) == ITEMS + 1


def test_stored_replies_score_as_they_did(old_project, earmark):
    replies = "results/latest/served/Quiz.jsonl"
    assert "75.0" in earmark("score", replies, "--meta", "clips/questions.jsonl")


@pytest.mark.parametrize("folder", ["baseline", "latest"])
def test_the_same_models_pass_the_gate_unless_their_protocol_moved(folder, old_project, server):
    gate = [f"--earmark-baseline=results/{folder}", "--earmark-results=results/new", "--earmark-device=cpu"]
    whole = [f"tasks/{it['task']}.yaml::{item_name(it)}" for it in STORED.values() if not it["only"]]
    assert_only_moved_defaults_fail(old_project.runpytest(*gate, *whole), passed=ITEMS - 5, failed=4)
    partial = ["tasks/Rooms.yaml::Rooms[logmel]", "--earmark-subset=a"]
    assert_only_moved_defaults_fail(old_project.runpytest(*gate, *partial), passed=0, failed=1)


def test_gating_leaves_an_old_baseline_as_it_is_and_recording_renews_it(old_project):
    item, file = "tasks/Clusters.yaml::Clusters[logmel]", Path("results/baseline/logmel/Clusters.json")
    old = file.read_bytes()
    assert json.loads(old)["setup"]["protocol"]["conventions"] == "mteb"
    old_project.runpytest(item, "--earmark-baseline=results/baseline").assert_outcomes(passed=1)
    assert file.read_bytes() == old
    old_project.runpytest(item, "--earmark-record").assert_outcomes(passed=1)
    new = json.loads(file.read_bytes())
    assert (new["format"], new["score"]) == (2, json.loads(old)["score"]) and new["cells"][0]["digests"]


@pytest.mark.parametrize("version", [3, "2", [1]])
def test_an_unknown_format_is_refused(version, tmp_path):
    stored = next(iter(STORED.values())) | {"format": version}
    with pytest.raises(EarmarkError, match="Upgrade earmark"):
        read_result(write(tmp_path / "result.json", json.dumps(stored)))


def test_worse_models_fail_it(old_project, server):
    write("models/logmel.yaml", "adapter: random")
    server.script = lambda request: "Rain"
    items = ["tasks/Search.yaml::Search[logmel]", "tasks/Quiz.yaml::Quiz[served]"]
    outcome = old_project.runpytest("--earmark-baseline=results/baseline", *items)
    outcome.assert_outcomes(failed=2)
    outcome.stdout.fnmatch_lines(["Regression: ndcg_at_10 fell*", "Clips that fell most*"])
    outcome.stdout.fnmatch_lines(["Regression: accuracy fell by 0.7500*"])


@pytest.mark.parametrize("folder", ["baseline", "latest"])
def test_format_2_opens_whole(folder):
    files = Store(FORMAT_2 / "results" / folder).files()
    assert len({read_result(file).type for file in files}) == len(files) == 8
    for file in files:
        stored, opened = json.loads(file.read_bytes()), read_result(file).model_dump(mode="json")
        assert stored.pop("format") == 2 and all(cell["digests"] for cell in stored["cells"])
        assert leaves(stored).items() <= leaves(opened).items(), file


def test_format_2_gates_and_a_new_run_keeps_its_digests_and_columns(old_project, server):
    stored = Store(FORMAT_2 / "results/latest")
    items = [f"tasks/{it.task}.yaml::{it.task}[{it.model}]" for it in stored.load()]
    baseline = shutil.copytree(FORMAT_2 / "results/baseline", "format-2")
    outcome = old_project.runpytest(f"--earmark-baseline={baseline}", *items)
    assert_only_moved_defaults_fail(outcome, passed=5, failed=3)
    for old in stored.files():
        new = Path("results/latest", old.relative_to(stored.folder))
        assert [it.digests for it in read_result(new).cells] == [it.digests for it in read_result(old).cells]
        was, now = (pd.read_parquet(file.with_suffix(".parquet")) for file in (old, new))
        assert {*was.dtypes.items()} <= {*now.dtypes.items()} and was.name.equals(now.name)


def assert_only_moved_defaults_fail(outcome, passed, failed):
    """The default probe, draws and folds have changed since these were stored."""
    outcome.assert_outcomes(passed=passed, failed=failed)
    assert sum(line.startswith("Not comparable") for line in outcome.outlines) == failed
    outcome.stdout.fnmatch_lines(["*an older earmark*moves default scores once*", "*--earmark-record*"])


def item_name(stored):
    condition = f"+{stored['condition']['name']}" if "condition" in stored else ""
    return f"{stored['task']}[{stored['model']}{condition}]"
