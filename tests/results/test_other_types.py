"""Results of task types that earmark does not ship."""

import csv
import io

import pytest

from earmark import load_results
from earmark.report import charts, text
from tests.support.results import result, save
from tests.support.workshop import write


@pytest.fixture
def run(tmp_path):
    """Two models on a built-in type, and on one that no installed package provides."""
    for model, score in {"a": 0.8, "b": 0.4}.items():
        own = result("Pitch", model, score, "melody", metric="overlap")
        save(tmp_path / "results/latest", own, result("Dogs", model, 0.5))


def test_a_type_that_is_not_installed_is_ranked_in_every_format(run, earmark):
    out = " ".join(earmark("report").split())
    assert "Mean Clf Melody Tasks" in out and "1 a 1.5 65.0 50.0 80.0 2/2" in out
    assert "| Classification | Melody |" in earmark("report", "--markdown", "-")
    assert "& Classification & Melody &" in earmark("report", "--latex", "-")
    assert "<button>Melody</button>" in earmark("report", "--html", "-")
    assert next(csv.DictReader(io.StringIO(earmark("report", "--csv", "-"))))["mean_melody"] == "0.8"
    assert earmark("report", "--json")["leaderboards"][0]["models"][0]["type_means"]["melody"] == 0.8
    assert set(load_results().type) == {"classification", "melody"}


def test_its_task_file_does_not_stop_the_report(run, earmark, tmp_path, caplog):
    write(tmp_path / "tasks/Pitch.yaml", "type: melody\ndata: {path: pitch.csv}")
    assert "Melody" in earmark("report")
    assert "Pitch.yaml" in caplog.text


def test_a_type_that_is_not_ranked_gets_its_own_table(run, earmark, monkeypatch):
    monkeypatch.setattr("earmark.leaderboard.ranking.is_ranked", lambda name: name != "melody")
    out = " ".join(earmark("report").split())
    assert "Borda ranking: Dogs" in out
    assert "Melody: Pitch (%) # Model Overlap 95% interval" in out and "1 a 80.0 77.0 to 83.0" in out
    assert "## Melody: Pitch" in earmark("report", "--markdown", "-")
    assert "<h2>Melody: Pitch</h2>" in earmark("report", "--html", "-")


def test_charts_and_tables_show_negative_correlations():
    low = result("Pitch", "a", -0.6, "regression", metric="spearman")
    assert "\N{MINUS SIGN}60" in charts.curves(["clean"], [(0, [low])], "spearman")
    assert charts.radar.__wrapped__("abc", [{"a": -0.6, "b": 0.2, "c": 0.5}]).axes[0].get_ylim()[0] < -60
    assert text.percent(-1e-9) == "0.0"
