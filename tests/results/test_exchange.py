import json
import math

import pytest

import earmark as package
from earmark.leaderboard import sources
from earmark.results.record import Cost, Degradation, Setup
from tests.support.results import result, save, write_mteb

TRAIN = ("train", "default")


@pytest.fixture
def load(catalogue):
    return lambda *folders: sources.load(folders, catalogue)


@pytest.fixture
def ours(catalogue):
    """A result as a run of a catalogue task leaves it."""

    def build(task, model, score, **more):
        provenance = {"dataset_revision": catalogue.tasks[task].data.revision, "revision": "abc"}
        provenance |= {"mteb_name": "openai/whisper-tiny"}
        made = result(task, model, score, **{"provenance": provenance} | more)
        split = catalogue.tasks[task].splits[0]
        cells = tuple(
            cell.model_copy(update={"split": split, "languages": ("eng-Latn",)}) for cell in made.cells
        )
        return made.model_copy(update={"cells": cells})

    return build


@pytest.mark.parametrize("level", [".", "results", "results/org__m", "results/org__m/r1"])
@pytest.mark.parametrize("with_meta", [True, False])
def test_any_level_of_an_mteb_cache_is_read(tmp_path, load, level, with_meta):
    file = write_mteb(tmp_path, "org/m", "ESC50", {TRAIN: 0.5})
    if not with_meta:
        file.with_name("model_meta.json").unlink()
    (found,) = load(tmp_path / level)
    assert (found.model, found.origin, found.score, found.interval) == ("org/m", "published", 0.5, None)


@pytest.mark.parametrize("held", [{"accuracy": 0.7, "evaluation_time": 3}, {"default": {"main_score": 0.7}}])
def test_the_format_before_mteb_1_11(tmp_path, load, held):
    old = {"mteb_dataset_name": "ESC50", "mteb_version": "1.1.0", "train": held}
    write_mteb(tmp_path, "org/m", "ESC50", {}).write_text(json.dumps(old))
    assert load(tmp_path)[0].score == 0.7


def test_a_task_that_changed_its_main_metric_is_read_by_todays(tmp_path, load):
    file = write_mteb(tmp_path, "org/m", "FSD50K", {("test", "default"): 0.01})
    file.write_text(file.read_text().replace('"main_score"', '"lrap": 0.6, "main_score"'))
    assert load(tmp_path)[0].score == 0.6


def test_revisions_are_chosen_as_mteb_chooses(tmp_path, load, catalogue):
    best_last = [
        ("r0", None),
        ("no_revision_available", "2.20.0"),
        ("r1", "2.9.0"),
        ("r2", "2.10.0"),
        (catalogue.models["whisper-tiny"].revision, None),
    ]
    for number, (revision, version) in enumerate(best_last):
        write_mteb(
            tmp_path, "openai/whisper-tiny", "ESC50", {TRAIN: number / 10}, revision, mteb_version=version
        )
        assert [found.score for found in load(tmp_path)] == [number / 10]


@pytest.mark.parametrize("noisy", [{}, {("test", "noisy"): math.nan}, {("test", "noisy"): None}])
def test_a_missing_cell_makes_a_result_partial(tmp_path, load, noisy):
    write_mteb(
        tmp_path, "org/m", "FSD2019Kaggle", {("test", "curated"): 0.6, ("other", "curated"): 0, **noisy}
    )
    (found,) = load(tmp_path)
    assert (found.only, found.score) == (("curated",), 0.6)


def test_what_cannot_be_used_is_named(tmp_path, load, caplog):
    write_mteb(tmp_path, "org/m", "ESC50", {TRAIN: 0.5})
    write_mteb(tmp_path, "org/m", "GTZANGenre", {TRAIN: math.nan})
    write_mteb(tmp_path, "org/m", "STS12", {TRAIN: 0.5})
    assert [found.task for found in load(tmp_path)] == ["ESC50"]
    assert "STS12" in caplog.text and "GTZANGenre.json" in caplog.text


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"scores": {"train": [3]}}'])
def test_a_damaged_file_is_named(tmp_path, earmark, content):
    write_mteb(tmp_path, "org/m", "ESC50", {}).write_text(content)
    assert "ESC50.json" in earmark("report", tmp_path, status=2)


def test_one_model_on_both_sides_has_two_rows(tmp_path, earmark, ours):
    write_mteb(tmp_path / "theirs", "openai/whisper-tiny", "ESC50", {TRAIN: 0.5})
    save(tmp_path / "ours", ours("ESC50", "whisper-tiny", 0.6))
    out = earmark("report", "ours", "theirs")
    assert [line.split()[1] for line in out.splitlines()[3:5]] == ["whisper-tiny", "whisper-tiny*"]
    assert "* Published scores" in out
    assert r"openai/whisper-tiny\*" in earmark("report", "ours", "theirs", "--markdown", "-")
    assert "openai/whisper-tiny,published" in earmark("report", "ours", "theirs", "--csv", "-")
    (change,) = earmark("report", "ours", "--baseline", "theirs", "--json")["changes"]
    assert (change["difference"], change["note"]) == (pytest.approx(0.1), "published baseline")


def test_shards_merge_and_conflicts_are_refused(tmp_path, earmark):
    save(tmp_path / "a", result("T", "x", 0.5), result("T", "y", 0.6))
    save(tmp_path / "b", result("T", "y", 0.6), result("U", "y", 0.1))
    (leaderboard,) = earmark("report", "a", "b", "--json")["leaderboards"]
    assert [(row["model"], row["scored"]) for row in leaderboard["models"]] == [("y", 2), ("x", 1)]
    save(tmp_path / "c", result("T", "y", 0.7))
    assert "0.600000 and 0.700000 differ" in earmark("report", "a", "c", status=2)


def test_a_wrong_folder_is_explained(tmp_path, earmark):
    assert "is not a folder" in earmark("report", status=2)
    save(tmp_path / "results" / "latest", result("T", "x", 0.5))
    assert "Did you mean" in earmark("report", "results", status=2)


def test_mteb_loads_an_export(tmp_path, earmark, ours, load):
    mteb = pytest.importorskip("mteb")
    save(
        tmp_path / "run",
        ours("ESC50", "whisper-tiny", 0.61, cost=Cost(seconds=12, encoded=2000)),
        ours("FSD2019Kaggle", "whisper-tiny", {"curated": 0.5, "noisy": 0.3}, cost=Cost(seconds=1, cached=9)),
        ours("ESC50", "whisper-tiny.layer2", 0.4),
    )
    earmark("export", "run", "--to", "cache")
    loaded = mteb.ResultCache(tmp_path / "cache").load_results(
        tasks=mteb.get_tasks(tasks=["ESC50", "FSD2019Kaggle"]), include_remote=False, validate_and_filter=True
    )
    scores = {
        (model.model_name, task.task_name): (task.get_score(), task.evaluation_time)
        for model in loaded.model_results
        for task in model.task_results
    }
    assert scores == {
        ("openai/whisper-tiny", "ESC50"): (0.61, 12),
        ("openai/whisper-tiny", "FSD2019Kaggle"): (0.4, None),
        ("earmark/whisper-tiny.layer2", "ESC50"): (0.4, None),
    }
    (task,) = next(model.task_results for model in loaded.model_results if "layer2" in model.model_name)
    task.to_disk(write_mteb(tmp_path / "theirs", "org/m", "ESC50", {}))
    assert [found.score for found in load(tmp_path / "theirs")] == [0.4], "what mteb writes is read back"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"condition": Degradation(name="telephone", family="telephone")}, "degraded by telephone"),
        ({"setup": Setup(protocol={"conventions": "default"})}, "not scored by mteb's conventions"),
        ({"setup": Setup(protocol={"conventions": "mteb", "examples_per_class": 99})}, "not mteb's protocol"),
        ({"provenance": {}}, "not mteb's data"),
    ],
)
def test_only_what_mteb_would_measure_is_exported(tmp_path, earmark, ours, change, reason):
    save(tmp_path / "run", ours("ESC50", "whisper-tiny", 0.6, **change))
    assert reason in earmark("export", "run", "--to", "cache", status=2)
    assert not (tmp_path / "cache").exists()


def test_an_export_is_for_local_use_and_claims_no_mteb_version(tmp_path, earmark, ours):
    save(tmp_path / "run", ours("ESC50", "whisper-tiny", 0.6))
    assert "for local use" in earmark("export", "run", "--to", "cache")
    (file,) = (tmp_path / "cache").rglob("ESC50.json")
    stored = json.loads(file.read_text())
    assert (stored["mteb_version"], stored["written_by"]) == (None, "earmark")


def test_an_export_replaces_its_own_files_but_not_mtebs(tmp_path, earmark, ours):
    save(tmp_path / "run", ours("ESC50", "whisper-tiny", 0.6))
    assert earmark("export", "run", "--to", "cache", "--json") == earmark(
        "export", "run", "--to", "cache", "--json"
    )
    theirs = write_mteb(tmp_path / "cache", "openai/whisper-tiny", "ESC50", {TRAIN: 0.5}, "abc")
    before = theirs.read_bytes()
    assert "mteb's own" in earmark("export", "run", "--to", "cache", status=2)
    assert theirs.read_bytes() == before


def test_results_as_a_data_frame(tmp_path):
    save(
        tmp_path,
        result("FSD2019Kaggle", "a", {"curated": 0.6, "noisy": 0.2}, interval=None),
        result("T", "a", 0.5),
    )
    frame = package.load_results(tmp_path).set_index("task")
    assert frame.loc["T", ["model", "score", "low", "high"]].tolist() == ["a", 0.5, 0.47, 0.53]
    assert package.load_results(tmp_path, suite="maeb").score.tolist() == [0.6]
    assert package.load_results(tmp_path, by_subset=True).subset.tolist() == ["curated", "noisy", "default"]
