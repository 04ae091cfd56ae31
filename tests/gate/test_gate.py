import json
import shlex
import shutil

import pytest

from earmark.commands.main import main
from tests.support.workshop import tone, write, write_wav

GATE = "--earmark-baseline=results/baseline"


@pytest.fixture
def gated(shop):
    shop.run("--earmark-record").assert_outcomes(passed=1)
    return shop


def baseline_bytes(shop):
    return (shop.path / "results/baseline/mine/Tones.json").read_bytes()


def test_a_regression_fails_with_what_fell_and_leaves_the_baseline_alone(gated):
    recorded = baseline_bytes(gated)
    gated.run(GATE).assert_outcomes(passed=1)
    gated.edit("features.py", "mean(1)", "mean(1) * (torch.arange(16) == 0) > 0.5")
    gated.edit("features.py", "return ", "return 1.0 * (")
    gated.edit("features.py", "> 0.5", "> 0.5)")
    result = gated.run(GATE)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        [
            "Regression: accuracy fell by 0.* (tolerance 0.01).",
            "  baseline     1.0000",
            "  new score    0.*",
            "  difference  -0.*paired 95% interval [[]-0.*, -0.*]",
            "Classes that fell most*",
            "   1.00 ->  0.*",
            "Clips that fell most*",
            "   1.00 ->  0.*/*.wav",
        ]
    )
    assert baseline_bytes(gated) == recorded
    assert gated.result()["score"] < 0.8


def test_the_option_overrides_the_tasks_tolerance(gated):
    gated.set_weights(0)
    gated.task("Tones", "tolerance: 0.7")
    gated.run(GATE).assert_outcomes(passed=1)
    gated.run(GATE, "--earmark-tolerance=0").assert_outcomes(failed=1)


def test_a_floor_needs_no_baseline_and_a_failing_item_is_not_recorded(shop):
    shop.set_weights(0)
    shop.task("Tones", "min_score: 0.5")
    shop.run("--earmark-record").stdout.fnmatch_lines(
        ["accuracy 0.3333 is below the task's min_score of 0.5."]
    )
    assert not (shop.path / "results/baseline").exists()


@pytest.mark.parametrize(
    ("change", "args", "named"),
    [
        (lambda shop: write_wav(shop.path / "clips/low/0.wav", tone(310, 0.1)), [], "data changed (audio)"),
        (
            lambda shop: (shop.path / "clips/low").rename(shop.path / "clips/lower"),
            [],
            "data changed (labels)",
        ),
        (
            lambda shop: shop.task("Tones", "protocol: {examples_per_class: 4}"),
            [],
            "`examples_per_class` changed from 8 to 4",
        ),
        (lambda shop: None, ["--earmark-precision=bfloat16"], "precision changed from float32 to bfloat16"),
    ],
)
def test_what_is_not_comparable_is_named(gated, change, args, named):
    change(gated)
    result = gated.run(GATE, *args)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"Not comparable with the baseline: *{named}*"])


def test_an_item_without_a_baseline_gives_the_command_that_records_one(shop):
    result = shop.run(GATE)
    result.assert_outcomes(failed=1)
    command = shlex.split(next(line for line in result.outlines if line.startswith("  pytest ")))
    shop.run(*command[1:], select=None).assert_outcomes(passed=1)
    shop.run(GATE).assert_outcomes(passed=1)


@pytest.mark.parametrize(
    "lose",
    [
        lambda shop: (shop.path / "models/mine.yaml").unlink(),
        lambda shop: (shop.path / "tasks/Tones.yaml").unlink(),
        lambda shop: shop.task("Tones", "models: logmel"),
        lambda shop: shop.pytester.makeconftest(
            "import pytest\ndef pytest_runtest_call(): pytest.skip('no')"
        ),
    ],
)
def test_a_selected_baseline_item_that_does_not_run_fails(gated, lose):
    lose(gated)
    for select in ("Tones and mine", None):
        result = gated.run(GATE, select=select)
        result.assert_outcomes(failed=1)
        result.stdout.fnmatch_lines(["Tones[[]mine] has a baseline but did not run*"])


def test_a_baseline_item_that_is_not_selected_is_left_alone(gated):
    gated.run("--earmark-record", select="Tones and logmel")
    (gated.path / "models/mine.yaml").unlink()
    gated.run(GATE, select="Tones and logmel").assert_outcomes(passed=1)


def test_naming_only_a_model_keeps_to_the_baselines_tasks_and_the_projects_own(gated):
    gated.run("--earmark-baseline", "results/baseline", select="mine").assert_outcomes(passed=1)
    gated.task("Added")
    assert gated.ids(GATE, "-k", "mine") == ["Added[mine]", "Tones[mine]"]
    assert gated.ids(GATE, "-k", "FSDD and mine") == ["FSDD[mine]"]


def test_recording_again_from_elsewhere_changes_no_byte(gated, tmp_path, monkeypatch):
    moved = shutil.copytree(gated.path, tmp_path / "moved", ignore=shutil.ignore_patterns("results"))
    monkeypatch.chdir(moved)
    gated.run("--earmark-record", "--earmark-cache=another")
    assert (moved / "results/baseline/mine/Tones.json").read_bytes() == baseline_bytes(gated)
    assert len(baseline_bytes(gated)) < 3000


@pytest.mark.parametrize(
    "args", [["--earmark-results=results/baseline"], ["--earmark-baseline=results/latest"]]
)
def test_results_never_overwrite_a_baseline(gated, args):
    assert gated.run(*args).ret == pytest.ExitCode.USAGE_ERROR


def test_any_results_folder_serves_as_a_baseline(shop):
    shop.run("--earmark-results=yesterday")
    shop.run("--earmark-baseline", "yesterday").assert_outcomes(passed=1)


def test_published_or_damaged_files_are_no_baseline(gated):
    file = gated.path / "results/baseline/mine/Tones.json"
    write(file, json.dumps(json.loads(file.read_text()) | {"origin": "published"}))
    gated.run(GATE).stdout.fnmatch_lines(["Not comparable*published*"])
    write(file, "<<<<<<< HEAD")
    gated.run(GATE).stderr.fnmatch_lines(["*Tones.json cannot be read*"])


def test_an_older_result_never_passes_for_that_of_a_failed_item(gated):
    gated.edit("features.py", "return", "raise ValueError('broken helper') #")
    gated.run(GATE).assert_outcomes(failed=1)
    left = {file.name for file in (gated.path / "results/latest/mine").iterdir()}
    assert left == {"Tones.json.stale", "Tones.parquet.stale"}


def test_compare_takes_two_runs_or_two_models(gated, capsys):
    gated.set_weights(0)
    gated.run(select="Tones and (mine or logmel)")
    capsys.readouterr()

    assert main(["compare", "results/baseline", "results/latest", "--markdown"]) == 0
    markdown = capsys.readouterr().out
    assert r"| Tones\[mine\] | 100.0 | 33.3 | -66.7 |" in markdown and "| worse |" in markdown
    assert r"Only in B: Tones\[logmel\]" in markdown

    assert main(["compare", "mine", "logmel", "--json"]) == 0
    [item] = json.loads(capsys.readouterr().out)["items"]
    assert item["verdict"] == "better" and 0 < item["interval"][0] < item["difference"] <= item["interval"][1]

    assert main(["compare", "mine", "logmle"]) == 2
    assert "Did you mean 'logmel'" in capsys.readouterr().err


def test_a_folder_of_tasks_selects_the_one_that_was_deleted_from_it(gated):
    (gated.path / "tasks/Tones.yaml").rename(gated.path / "tasks/Other.yaml")
    gated.run("tasks", "--earmark-record", select="mine").assert_outcomes(passed=1)
    gated.run("tasks", GATE, select="mine").assert_outcomes(passed=1, failed=1)


def test_a_gate_that_selects_only_ordinary_tests_does_not_pass(gated):
    write(gated.path / "tests/test_plain.py", "def test_plain(): pass")
    result = gated.run("tests", GATE, select=None)
    assert result.ret == pytest.ExitCode.NO_TESTS_COLLECTED
    result.stdout.fnmatch_lines(["No benchmark item was selected*"])
    gated.pytester.makeini(f"[pytest]\naddopts = {GATE}")
    assert gated.run("tests", select=None).ret == pytest.ExitCode.OK


@pytest.mark.parametrize("ini", [True, False])
def test_the_project_is_found_from_a_subfolder_and_from_above(shop, ini, monkeypatch):
    if not ini:
        (shop.path / "tox.ini").unlink()
    write(shop.path / "src/models/other_tool.yaml", "layers: 3")
    monkeypatch.chdir(shop.path / "src")
    gate = ("--earmark-baseline", "../results/baseline")
    result = shop.run(*gate)
    command = shlex.split(next(line for line in result.outlines if line.startswith("  pytest ")))
    shop.run(*command[1:], select=None).assert_outcomes(passed=1)
    shop.run(*gate, select=None).assert_outcomes(passed=1)
    assert main(["check", "mine"]) == 0
    monkeypatch.chdir(shop.path.parent)
    shop.run(shop.path.name, f"--earmark-baseline={shop.path}/results/baseline").assert_outcomes(passed=1)


def test_a_conftest_that_pytest_would_pass_over_is_a_usage_error(shop, monkeypatch):
    (shop.path / "tox.ini").unlink()
    shop.pytester.makeconftest("")
    monkeypatch.chdir(shop.path / "clips")
    shop.run("--earmark").stderr.fnmatch_lines(["*pytest does not read*conftest.py from here*"])


def test_a_lost_model_leaves_the_ranking_of_the_others(gated):
    gated.run("--earmark-record", select="Tones and logmel")
    (gated.path / "models/mine.yaml").unlink()
    gated.run(GATE, select=None).assert_outcomes(passed=1, failed=1)


def test_a_path_after_a_space_cannot_turn_off_the_ini_files_gate(shop, private_cache):
    shop.pytester.makeini(f"[pytest]\naddopts =\n    -ra\n    {GATE}")
    shop.run("--earmark-cache", private_cache).stderr.fnmatch_lines(["*passed over*tox.ini*--option=PATH*"])
    shop.run(f"--earmark-cache={private_cache}").assert_outcomes(failed=1)
