import errno
import json
import os
from xml.etree import ElementTree

import pytest

from earmark.encoders.adapters.extra_specs import EXTRAS
from tests.support.workshop import tone, write, write_clips, write_wav


def test_a_run_prints_its_plan_and_ranking_and_stores_each_result(shop):
    result = shop.run("--junitxml=report.xml", select="Tones and (mine or [random])")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["earmark: 2 items: 1 task, 2 models", "*1*mine*100.0*", "*2*random*"])
    stored = shop.result()
    assert (stored["format"], stored["task"], stored["model"]) == (2, "Tones", "mine")
    assert (stored["metric"], stored["score"], stored["metrics"]["f1"]) == ("accuracy", 1, 1)
    assert 0.5 < stored["interval"][0] < stored["interval"][1] == 1
    assert (
        ElementTree.parse(shop.path / "report.xml").find(".//property[@name='accuracy']").get("value")
        == "1.0"
    )


def test_cost_is_credited_only_to_a_model_that_did_the_work(shop):
    shop.run("--earmark-energy=deu")
    cold = shop.result()["cost"]
    shop.run("--earmark-energy=deu")
    assert cold["encoded"] == 30 and cold["peak_memory_mb"] > 10
    assert cold["real_time_factor"] > 0 and cold["energy_kwh"] >= cold["co2_kg"] >= 0
    assert shop.result()["cost"].keys() == {"seconds", "encoded", "cached"}


def test_clips_cut_at_the_limit_are_counted_from_the_cache_too(shop):
    write_wav(shop.path / "clips/low/long.wav", tone(300, 1))
    shop.model("mine", "max_seconds: 0.5")
    for _ in range(2):
        shop.run().stdout.fnmatch_lines(["Clips cut at the model's limit: 1 in Tones[[]mine]"])
        assert shop.result()["counts"] == {"inputs": 31, "clips_cut": 1}


@pytest.mark.parametrize("place", [[], ["--rootdir=.."]])
def test_a_conftest_can_override_the_encoder_whose_vectors_are_then_not_cached(shop, place):
    (shop.path / "tox.ini").unlink()
    shop.pytester.makeconftest("""
        import pytest, torch

        @pytest.fixture
        def earmark_encoder(earmark_device):
            class Constant:
                def embed_audio(self, clips):
                    return torch.ones(len(clips), 4, device=earmark_device)
            return Constant()
    """)
    for args in (["-k", "Tones and logmel"], ["tasks/Tones.yaml::Tones[logmel]"]):
        shop.run("--earmark", *place, *args, select=None).assert_outcomes(passed=1)
        assert shop.result(model="logmel")["score"] == pytest.approx(1 / 3)
    shop.run("--earmark", "--noconftest", select="Tones and logmel")
    assert shop.result(model="logmel")["score"] == 1


def test_an_override_that_returns_no_encoder_does_not_get_the_score_of_the_yamls_model(shop):
    shop.pytester.makeconftest("""
        import pytest

        @pytest.fixture
        def earmark_encoder():
            pass
    """)
    result = shop.run(select="Tones and logmel")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*earmark_encoder returned None for logmel*"])


def test_one_encoder_is_resident_at_a_time(shop):
    write(
        shop.path / "counted.py",
        """
        import gc, torch

        class OnlyOne:
            def embed_audio(self, clips):
                raise RuntimeError("a traceback holds on to the model")

        def build(device):
            print("resident:", sum(type(it).__name__ == "OnlyOne" for it in gc.get_objects()))
            return OnlyOne()
    """,
    )
    shop.task("TonesToo")
    for name in ("own1", "own2"):
        shop.model(name, factory="../counted.py:build")
    result = shop.pytester.runpytest_subprocess("-s", "--tb=line", "-k", "Tones and (own1 or own2)")
    assert [line[-1] for line in result.outlines if "resident: " in line] == ["0", "0"]


@pytest.mark.parametrize(
    "damage", [lambda path: path.write_text("no audio"), lambda path: write_wav(path, [])]
)
def test_a_bad_clip_fails_its_item_by_name_and_others_go_on(shop, damage):
    write_clips(shop.path / "other", seed=1)
    damage(shop.path / "other/low/3.wav")
    shop.task("TonesDamaged", data="../other")
    result = shop.run()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*low/3.wav*"])
    assert "Traceback" not in result.stdout.str()


def test_damaged_clips_of_every_split_are_named_in_one_run(shop):
    for seed, split in enumerate(("train", "test")):
        write_clips(shop.path / "split" / split, per_class=4, seed=seed)
        (shop.path / "split" / split / "low/1.wav").write_text(f"no audio in {split}")
    shop.task("Tones", data="../split")
    output = shop.run().stdout.str()
    assert "2 clips cannot be scored" in output and "train/low/1.wav" in output and "test/low/1.wav" in output


def test_rows_that_a_protocol_leaves_out_are_said(shop):
    rows = [f"{clip},{clip.parent.name}" for clip in (shop.path / "clips").rglob("*.wav")]
    write(shop.path / "list.csv", "\n".join(["audio,labels", *rows]))
    shop.task("Tones", "protocol: {max_test_rows: 24}", kind="multilabel", data="../list.csv")
    result = shop.pytester.runpytest_subprocess("-k", "logmel")
    result.stderr.fnmatch_lines(["*`max_test_rows` keeps about 24 of the 30 rows*"])


def test_a_vector_with_nan_names_the_clip(shop):
    write_wav(shop.path / "clips/low/silent.wav", [0] * 800)
    shop.edit("features.py", "mean(1)", "mean(1) / clip.abs().max()")
    shop.run().stdout.fnmatch_lines(["*NaN or infinity for low/silent.wav*"])


def test_bad_data_is_named_once_and_before_any_model_loads(shop):
    write(shop.path / "list.csv", "file,label\nclips/low/0.wav,a\n")
    shop.task("Tones", "columns: {audio: file, label: lable}", data="../list.csv")
    shop.model("mine", factory="../absent.py:build")
    result = shop.run(select="Tones and (mine or logmel)")
    result.assert_outcomes(errors=2)
    result.stdout.fnmatch_lines(["Tones: *lable*Did you mean 'label'*", "The same stopped 1 more item*"])
    assert result.stdout.str().count("ERROR at setup") == 1


def test_a_bad_yaml_file_is_a_collection_error(shop):
    shop.task("Tones", "colums: {}")
    result = shop.run()
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines(["*Tones.yaml:3: colums: unknown key. Did you mean 'columns'?"])


def test_a_missing_extra_skips_with_its_command_and_shows_as_missing_coverage(shop, monkeypatch):
    monkeypatch.setitem(EXTRAS, "msclap", ("msclap>=999",))  # Whether or not it is installed here.
    result = shop.run(select="Tones and (mine or msclap-2023)")
    result.assert_outcomes(passed=1, skipped=1)
    result.stdout.fnmatch_lines(["Skipped: msclap-2023 needs*pip install*msclap*", "*msclap-2023*0/1*"])


def test_stopping_early_names_what_did_not_run(shop):
    shop.model("broken", factory="../absent.py:build")
    result = shop.run("-x", select="Tones and (mine or broken)")
    result.stdout.fnmatch_lines(["1 item did not run: Tones[[]mine]"])


def test_a_run_that_ends_with_items_unrun_never_exits_zero(shop):
    shop.pytester.makeconftest(
        "import pytest\ndef pytest_runtest_call(): pytest.exit('enough', returncode=0)"
    )
    assert shop.run().ret == pytest.ExitCode.TESTS_FAILED


@pytest.mark.parametrize("full", ["results", "vectors"])
def test_a_full_disk_is_a_clear_error_and_harms_no_stored_result(shop, monkeypatch, full):
    shop.run()
    before = shop.result()
    shop.set_weights(2)
    real_open = type(shop.path).open

    def no_room(path, mode="r", *args, **kwargs):
        if "w" in mode and full in path.parts:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_open(path, mode, *args, **kwargs)

    monkeypatch.setattr(type(shop.path), "open", no_room)
    result = shop.run()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["Cannot write *No space left on device*"])
    assert shop.result() == before


def test_a_subset_runs_alone_and_never_replaces_the_whole_result(shop):
    clips = sorted((shop.path / "clips").rglob("*.wav"))
    write_clips(shop.path / "fr", seed=1)
    rows = [f"{clip},{clip.parent.name},en" for clip in clips]
    rows += [f"{clip},{clip.parent.name},fr" for clip in (shop.path / "fr").rglob("*.wav")]
    write(shop.path / "list.csv", "\n".join(["audio,label,language", *rows]))
    shop.task("Tones", "columns: {subset: language}", data="../list.csv")
    shop.run("--earmark-subset=fr").assert_outcomes(passed=1)
    assert shop.heard() == 30
    [stored] = (shop.path / "results/latest/mine").glob("*.json")
    assert stored.name == "Tones+only-fr.json" and json.loads(stored.read_text())["only"] == ["fr"]


def test_a_condition_degrades_only_the_evaluated_clips(shop):
    shop.task("Tones", "conditions: [{noise: white, snr: -30}]\nmin_score: 0.9")
    shop.run().assert_outcomes(passed=2)
    assert shop.heard() == 60  # Clean for training and for the plain item, and noisy for testing.
    noisy = shop.result("Tones+white-snr-30db")
    assert noisy["score"] < 0.9 < shop.result()["score"]
    assert noisy["condition"]["level"] == -30
