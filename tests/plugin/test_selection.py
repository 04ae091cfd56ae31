import os
import random
import re
import shlex
from itertools import combinations
from pathlib import Path

import pytest

from earmark.plugin.expressions import Expression
from tests.support.workshop import write

QUICK = {"logmel", "whisper-tiny", "wav2vec2-base-960h", "cascade-whisper-tiny-minilm"}


def models(ids):
    return {name.partition("[")[2][:-1] for name in ids}


def tasks(ids):
    return {name.partition("[")[0] for name in ids}


@pytest.mark.parametrize(
    "args", [(), ("-m", "not slow"), ("-k", "not nothing"), (".",), ("--lf",), ("-m", "quick")]
)
def test_no_selector_means_the_quick_suite_with_the_projects_own_models(shop, args):
    ids = shop.ids(*args)
    assert len(tasks(ids)) == 11 and all(name.startswith("Quick") for name in ids)
    assert models(ids) == QUICK | {"mine"}


def test_a_keyword_slices_the_whole_catalogue(shop):
    ids = shop.ids("-k", "ESC50 and clap")
    assert "ESC50[clap-htsat-unfused]" in ids and "ESC50_Zeroshot[msclap-2023]" in ids
    assert all("ESC50" in name and "clap" in name for name in ids)


def test_a_suites_models_give_way_to_those_that_are_named(shop):
    assert models(shop.ids("-k", "QuickPair")) == QUICK | {"mine"}
    assert models(shop.ids("--earmark-suite", "quick", "-k", "whisper-small or logmel")) == {
        "whisper-small",
        "logmel",
    }


def test_markers_select_by_type_domain_and_suite(shop):
    assert len(shop.ids("-m", "maeb-audio", "-k", "[logmel]", "--strict-markers")) == 19
    assert shop.ids("-m", "maeb and reranking and music", "-k", "[logmel]") == ["GTZANAudioReranking[logmel]"]


def test_a_model_gets_only_the_tasks_that_it_can_do(shop):
    assert len(shop.ids("--earmark-suite", "maeb", "-k", "[logmel]")) == 20
    assert len(shop.ids("--earmark-suite", "maeb", "-k", "[clap-htsat-fused]")) == 30


def test_the_file_ending_matches_no_keyword(shop):
    assert models(shop.ids("-k", "yam")) == {"yamnet"}


def test_node_ids_and_paths_work_for_built_in_and_own_tasks(shop):
    built_in = "tasks/classification/ESC50.yaml::ESC50[logmel]"
    assert shop.ids(built_in, "tasks/Tones.yaml::Tones[mine]") == ["ESC50[logmel]", "Tones[mine]"]
    assert shop.ids("tasks/Tones.yaml", "-k", "mine") == ["Tones[mine]"]
    assert tasks(shop.ids("tasks")) == {"Tones"}
    assert shop.run("tasks/Tones.yaml::Nope", select=None).ret == pytest.ExitCode.USAGE_ERROR
    assert shop.ids("tasks/Tones.yaml::Tones", "-k", "mine") == ["Tones[mine]"]
    wrong = shop.run("tasks/Tones.yaml::Tones[mien]", select=None)
    assert wrong.ret == pytest.ExitCode.USAGE_ERROR
    wrong.stderr.fnmatch_lines(["*Did you mean 'Tones[[]mine]'*"])


def test_items_run_model_by_model(shop):
    shop.task("TonesToo")
    order = ["Tones[logmel]", "TonesToo[logmel]", "Tones[mine]", "TonesToo[mine]"]
    assert shop.ids("-k", "Tones and (mine or logmel)", "--ff") == order


def test_an_own_file_shadows_a_built_in_and_testpaths_cannot_hide_it(shop):
    shop.pytester.makeini("[pytest]\nearmark = true\ntestpaths = tests\ncollect_imported_tests = false\n")
    write(shop.path / "tests/test_plain.py", "def test_plain(): pass")
    shop.task("FSDD")
    shop.run(select="FSDD and mine").assert_outcomes(passed=1)


def test_a_suite_can_be_named_in_a_task_or_be_a_file(shop):
    shop.task("Tones", "suites: nightly\nmodels: [mine, logmel]")
    write(
        shop.path / "suites/noisy.yaml",
        "tasks: [FSDD]\nmodels: logmel\nconditions: [{noise: white, snr: 10}]",
    )
    assert shop.ids("--earmark-suite", "nightly") == ["Tones[logmel]", "Tones[mine]"]
    assert shop.ids("--earmark-suite", "noisy") == ["FSDD[logmel]", "FSDD[logmel+white-snr10db]"]
    assert shop.ids("--earmark-suite", "noisy", "-k", "snr10") == ["FSDD[logmel+white-snr10db]"]
    shop.run("--earmark-suite", "nigthly").stderr.fnmatch_lines(["*Did you mean 'nightly'*"])


def test_shards_cover_each_item_once(shop):
    args = ("--earmark-suite", "maeb", "-k", "whisper")
    shards = [shop.ids(*args, f"--earmark-shard={number}/3") for number in (1, 2, 3)]
    assert all(shards)
    assert sorted(name for shard in shards for name in shard) == sorted(shop.ids(*args))


def test_last_failed_reruns_a_built_in_beside_an_ordinary_test(shop):
    write(shop.path / "test_plain.py", "def test_plain(): assert 0")
    shop.model("broken", factory="../absent.py:build")
    shop.run(select="plain or (QuickPair and broken)").assert_outcomes(failed=2)
    assert sorted(shop.ids("--lf")) == ["QuickPair[broken]", "test_plain"]


@pytest.mark.parametrize(
    "option", ["--earmark-device=gpu", "--earmark-shard=0/2", "--earmark-tolerance=5", "--earmark-baseline="]
)
def test_a_bad_option_is_a_usage_error(shop, option):
    result = shop.run(option)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*{option.partition('=')[0]}*"])


@pytest.mark.parametrize("model", ["logmel", "mine", "whisper-small"])
def test_a_filter_that_names_no_task_stays_with_the_projects_own_or_the_default_suite(shop, model):
    assert shop.ids("-k", model) == shop.ids("-k", f"{model} and not ESC50") == [f"Tones[{model}]"]
    assert shop.ids("-k", model, "-m", "not slow", "--earmark-record") == [f"Tones[{model}]"]
    (shop.path / "tasks/Tones.yaml").unlink()
    ids = shop.ids("-k", model)
    assert len(ids) == 10 and all(name.startswith("Quick") for name in ids)


def test_each_branch_of_a_filter_names_its_own_tasks(shop):
    assert shop.ids("-k", "FSDD[logmel] or mine") == ["FSDD[logmel]", "Tones[mine]"]
    assert shop.ids("-k", "not (not FSDD or not mine)") == ["FSDD[mine]"]


def test_a_word_for_a_model_names_no_task_that_happens_to_contain_it(shop):
    shop.model("voice")
    for word in ("voice", "ast", "v2"):
        assert tasks(shop.ids("-k", word)) == {"Tones"}
    assert "CommonVoiceMini21T2ARetrieval" in tasks(shop.ids("-k", "voice and clap"))
    assert "ESC50Clustering" in tasks(shop.ids("-k", "ESC"))


def test_a_model_with_no_task_at_home_says_how_to_name_one(shop):
    result = shop.run(select="captions-smollm2")
    assert result.ret == pytest.ExitCode.NO_TESTS_COLLECTED
    result.stdout.fnmatch_lines(["-k names no task*"])


def test_the_readmes_filters_select_what_it_says(shop):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    [command] = re.findall(r"(?m)^pytest (--earmark-suite maeb .*) -n 4", readme)
    assert models(shop.ids(*shlex.split(command))) == {"whisper-tiny"}


@pytest.mark.parametrize("seed", range(3))
def test_a_filter_means_what_it_means_to_pytest(pytester, seed):
    chance = random.Random(seed)

    def expression(depth):
        if not depth:
            return chance.choice(["red", "green", "blue"])
        left, right = (expression(chance.randrange(depth)) for _ in range(2))
        return chance.choice([f"not {left}", f"({left} or {right})", f"{left} and {right}", f"not ({left})"])

    names = [
        "_".join(("test", *words)) for n in range(4) for words in combinations(["red", "green", "blue"], n)
    ]
    pytester.makepyfile(test_all="\n".join(f"def {name}(): pass" for name in names))
    for text in (expression(4) for _ in range(5)):
        lines = pytester.runpytest("--collect-only", "-q", "-k", text).outlines
        ours = [name for name in names if Expression(text).selecting(name.__contains__) is not None]
        assert ours == [line.partition("::")[2] for line in lines if "::" in line], text


@pytest.fixture
def unfetched(shop, monkeypatch, tmp_path):
    """Nothing is in Hugging Face's cache, and no item gets as far as asking for it."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path))
    shop.pytester.makeconftest(
        "import pytest\n@pytest.fixture(autouse=True)\ndef stop(): pytest.exit('started', returncode=9)"
    )
    return shop


@pytest.mark.parametrize(
    "args", [("-k", "ESC50"), ("-m", "speech", "-k", "logmel"), ("tasks",), ("tasks", "-n1")]
)
def test_a_large_download_stops_first_with_its_plan_and_the_option(unfetched, args):
    result = unfetched.run(*args, select=None)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*would download about * GB*", "For *GB", "*--earmark-allow-download*"])


@pytest.mark.parametrize(
    "args",
    [
        ("-k", "ESC50 and clap"),
        ("-k", "ESC50", "--earmark-allow-download"),
        ("--earmark-suite", "maeb"),
        ("-m", "maeb", "-k", "logmel"),
        ("-o", "earmark_suite=maeb"),
    ],
)
def test_a_small_download_or_a_named_suite_starts(unfetched, args):
    assert unfetched.run(*args, select=None).ret == 9


def test_what_is_already_downloaded_does_not_count(unfetched, tmp_path):
    select = "Tones and Qwen3-Omni-30B-A3B-Instruct"
    assert unfetched.run(select=select).ret == pytest.ExitCode.USAGE_ERROR
    weights = write(tmp_path / "models--Qwen--Qwen3-Omni-30B-A3B-Instruct/snapshots/abc/weights", "")
    os.truncate(weights, 60 * 10**9)  # Sparse.
    assert unfetched.run(select=select).ret == 9
