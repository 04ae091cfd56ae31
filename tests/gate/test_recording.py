"""What a gated or recording run selects, and what it says about it."""

import json

import pytest

from tests.support.workshop import write

GATE = "--earmark-baseline=results/baseline"
RECORD = "--earmark-record"


@pytest.fixture
def gated(shop):
    shop.run(RECORD, select="mine").assert_outcomes(passed=1)
    return shop


@pytest.mark.parametrize("args", [(), ("tasks",), ("-k", "mine"), ("-m", "not slow"), (".",)])
def test_recording_selects_exactly_what_the_gate_does(gated, args):
    gated.task("Added")
    expected = ["Added[mine]", "Tones[mine]"]
    assert gated.ids(GATE, *args) == gated.ids(GATE, RECORD, *args) == gated.ids(RECORD, *args) == expected


def test_recording_prints_old_and_new_scores_with_the_falls_first(gated):
    gated.task("Added")
    gated.set_weights(0)
    gated.run(GATE, RECORD, select=None).stdout.re_match_lines(
        [r"Tones\[mine\] +100.0 +33.3 +-66.7 +FELL$", r"Added\[mine\] +- +33.3 +- +new$"], consecutive=True
    )


def test_a_new_task_fails_a_bare_gate_and_a_new_model_is_named(gated):
    gated.task("Added")
    result = gated.run(GATE, select=None)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["Added[[]mine] has no baseline*"])
    (gated.path / "tasks/Added.yaml").unlink()
    gated.model("draft")
    result = gated.run(GATE, select=None)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["Not in the baseline, and not run: Tones[[]draft]*"])


def test_a_gated_folder_of_tasks_runs_the_baselines_models_and_the_projects_own(gated):
    gated.run(RECORD, select="logmel")
    gated.model("draft")
    assert gated.ids("tasks", GATE) == ["Tones[draft]", "Tones[logmel]", "Tones[mine]"]
    assert gated.ids("tasks", GATE, "-k", "[whisper-tiny]") == ["Tones[whisper-tiny]"]


def test_a_baseline_of_one_model_on_the_quick_suite_gates_that_model(shop):
    (shop.path / "tasks/Tones.yaml").unlink()
    shop.run(RECORD, select="mine").assert_outcomes(passed=10)
    shop.run(GATE, select=None).assert_outcomes(passed=10)


def test_recording_replaces_a_damaged_file_and_names_an_item_that_is_gone(gated):
    gated.task("Added")
    gated.run(RECORD, select=None).assert_outcomes(passed=2)
    (gated.path / "tasks/Added.yaml").unlink()
    write(gated.path / "results/baseline/mine/Tones.json", "<<<<<<< HEAD")
    result = gated.run(GATE, RECORD, select=None)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*no longer exist*Delete results/baseline/mine/Added.json."])
    assert gated.result(folder="baseline")["score"] == 1


def test_a_setting_that_the_baseline_lacks_counts_as_its_default(gated):
    stored = gated.result(folder="baseline")
    del stored["setup"]["protocol"]["repeats"]
    write(gated.path / "results/baseline/mine/Tones.json", json.dumps(stored))
    gated.run(GATE).assert_outcomes(passed=1)
    gated.task("Tones", "protocol: {repeats: 3}")
    gated.run(GATE).stdout.fnmatch_lines(["*`repeats` changed from 10 to 3*"])


def test_a_baseline_with_one_of_a_suites_models_is_held_to_all_of_them(shop):
    shop.run(RECORD, select="QuickPair and logmel").assert_outcomes(passed=1)
    assert {"QuickPair[whisper-tiny]", "QuickClustering[logmel]"} < set(shop.ids(GATE))


def test_shards_that_record_in_turn_cover_their_selection(shop):
    write(shop.path / "suites/ci.yaml", "tasks: [Tones]\nmodels: [logmel, random]")
    for shard in ("1/2", "2/2"):
        shop.run("-o", "earmark_suite=ci", RECORD, f"--earmark-shard={shard}", select=None).assert_outcomes(1)
    assert {file.parent.name for file in shop.path.glob("results/baseline/*/*")} == {"logmel", "random"}
    shop.run(GATE, RECORD, "--earmark-shard=1/2", select=None).stderr.fnmatch_lines(
        ["*Shards cannot record*"]
    )


def test_a_new_task_that_no_gated_model_can_do_is_named(gated):
    gated.task("Prompts", kind="zeroshot")
    gated.run(GATE, select=None).stdout.fnmatch_lines(["Not run, since no model *: Prompts."])


def test_a_gate_in_addopts_means_the_same_baseline_in_a_subfolder(gated, monkeypatch):
    gated.pytester.makeini(f"[pytest]\naddopts = {GATE}")
    monkeypatch.chdir(gated.path / "clips")
    gated.run(select=None).assert_outcomes(passed=1)


def test_recording_fails_if_it_skips_an_item_of_the_baseline(gated):
    gated.pytester.makeconftest("import pytest\ndef pytest_runtest_call(): pytest.skip('no')")
    gated.run(RECORD).assert_outcomes(failed=1)
