"""Outside a gate, own code's vectors are reused until its key changes or a spot check fails."""

import os
import shutil

import pytest

from earmark.commands.main import main
from tests.support.workshop import tone, write, write_wav

SCALED = """
import os
from pathlib import Path

import torch
from safetensors.torch import load_file

HERE = Path(__file__).parent


class Scaled:
    def __init__(self):
        self._scale = {at_build}

    def embed_audio(self, clips):
        {imports}
        return clips[0][None, :64].abs() * self._scale * {at_call}


def build(device):
    return Scaled()
"""


def save_scale(shop, scale):
    import torch
    from safetensors.torch import save_file

    save_file({"scale": torch.tensor(float(scale))}, shop.path / "scale.safetensors")
    write(shop.path / "scale.txt", str(scale))
    if "from pack" in (shop.path / "bands.py").read_text():
        write(shop.path / "pack/__init__.py", "from .inner import SCALE")
        write(shop.path / "pack/inner.py", f"SCALE = {scale}")
    os.environ["TEST_SCALE"] = str(scale)


def encoded(shop):
    shop.run().assert_outcomes(passed=1)
    return shop.result()["cost"]["encoded"]


def scaled(shop, source, monkeypatch, *scales):
    """How many clips are encoded in a run at each scale."""
    monkeypatch.setenv("TEST_SCALE", "")
    write(shop.path / "bands.py", SCALED.format(**{"at_build": 1, "at_call": 1, "imports": ""} | source))
    return [save_scale(shop, scale) or encoded(shop) for scale in scales]


@pytest.mark.parametrize(
    "change",
    [
        lambda shop: shop.set_weights(2),
        lambda shop: shop.edit("bands.py", "@ self.weights", "@ self.weights + 1"),
        lambda shop: shop.edit("features.py", "mean(1)", "amax(1)"),
        lambda shop: shop.model("mine", "args: {gain: 2}"),
        lambda shop: shop.model("mine", "sample_rate: 8000"),
        lambda shop: shop.model("mine", "max_seconds: 0.04"),
        lambda shop: shop.model("mine", "precision: bfloat16"),
    ],
)
def test_a_change_to_the_model_misses(shop, change):
    assert encoded(shop) == 30
    change(shop)
    assert encoded(shop) == 30


@pytest.mark.parametrize(
    "source",
    [
        {"at_build": "load_file(HERE / 'scale.safetensors')['scale']"},
        {"at_call": "SCALE", "imports": "from pack import SCALE"},
    ],
    ids=["a tensor", "source"],
)
def test_what_is_in_the_key_misses_and_restoring_it_hits(shop, source, monkeypatch):
    assert scaled(shop, source, monkeypatch, 1, 2, 1) == [30, 30, 0]


@pytest.mark.parametrize(
    "source",
    [
        {"at_build": "float(os.environ['TEST_SCALE'])"},
        {"at_call": "float((HERE / 'scale.txt').read_text())"},
        {"at_call": "load_file(HERE / 'scale.safetensors')['scale']"},
    ],
    ids=["a variable", "a text file", "weights"],
)
def test_what_is_not_in_the_key_fails_the_spot_check(shop, source, monkeypatch):
    assert scaled(shop, source, monkeypatch, 1, 1, 1.001, 1.001) == [30, 0, 30, 0]


@pytest.mark.parametrize("touched", ["len(clips[0]) > 8000", "len(clips[0]) < 200"])
def test_the_spot_check_covers_the_longest_and_the_shortest_clip(shop, touched, monkeypatch):
    write_wav(shop.path / "clips/low/long.wav", tone(300, 1))
    write_wav(shop.path / "clips/low/short.wav", tone(300, 0.01))
    source = {"at_call": f"(float(os.environ['TEST_SCALE']) if {touched} else 1)"}
    assert scaled(shop, source, monkeypatch, 1, 2) == [32, 32]


def test_a_model_whose_width_changed_unseen_is_encoded_again(shop, monkeypatch):
    shop.edit("bands.py", "@ self.weights", "@ self.weights[:, : int(__import__('os').environ['WIDTH'])]")
    for width in ("16", "12"):
        monkeypatch.setenv("WIDTH", width)
        write_wav(shop.path / f"clips/low/new{width}.wav", tone(290 + int(width), 0.1))
        count = encoded(shop)
    assert count == 32


def test_an_edited_clip_misses_alone(shop):
    encoded(shop)
    clip = write_wav(shop.path / "clips/low/0.wav", tone(300, 0.1))
    encoded(shop)
    dates = clip.stat()
    write_wav(clip, tone(310, 0.1))
    os.utime(clip, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert encoded(shop) == 1


def test_names_places_and_unrelated_files_do_not_matter(shop, tmp_path, monkeypatch):
    encoded(shop)
    shop.task("TonesGrouped", kind="clustering")
    shop.model("mine", "description: the same")
    write(shop.path / "notes.txt", "unrelated")
    write(shop.path / "env/pyvenv.cfg", "")
    write(shop.path / "env/installed.py", "")
    (shop.path / "clips/low/0.wav").rename(shop.path / "clips/low/zero.wav")
    moved = shutil.copytree(shop.path, tmp_path / "moved")
    monkeypatch.chdir(moved)
    shop.run().stdout.fnmatch_lines(["Vectors: 0 new, 60 reused*", "*2 passed*"])


def test_two_models_that_differ_only_in_what_they_read_share_no_vectors(shop):
    source = SCALED.format(at_build="float((HERE / 'scale.txt').read_text())", at_call=1, imports="")
    for name, scale in (("mine-good", "1"), ("mine-ruined", "0")):
        write(shop.path / name / "encoder.py", source)
        write(shop.path / name / "scale.txt", scale)
        write(
            shop.path / f"models/{name}/{name}.yaml",
            f"adapter: python\nfactory: ../../{name}/encoder.py:build",
        )
    shop.run(select="mine-").assert_outcomes(passed=2)
    assert shop.result(model="mine-good")["score"] > 0.9 > shop.result(model="mine-ruined")["score"]


def test_watch_adds_what_cannot_be_seen(shop):
    shop.model("mine", "watch: [../native]")
    for content in ("a", "b"):
        write(shop.path / "native/table.dat", content)
        assert encoded(shop) == 30


def test_two_models_keep_their_own_helpers_of_one_name(shop):
    (shop.path / "other").mkdir()
    for name in ("bands.py", "features.py", "weights.pt"):
        shutil.copy(shop.path / name, shop.path / "other")
    shop.edit("other/features.py", "mean(1)", "mean(1) * 0")
    shop.model("mine2", factory="../other/bands.py:build")
    shop.run().assert_outcomes(passed=2)
    assert shop.result()["score"] == 1 > shop.result(model="mine2")["score"]


def test_a_factory_in_a_package_is_followed_too(shop):
    shop.model("mine", factory="bands:build")
    assert [encoded(shop), encoded(shop)] == [30, 0]
    shop.edit("features.py", "mean(1)", "amax(1)")
    assert encoded(shop) == 30


def test_a_module_that_was_imported_earlier_and_by_a_computed_name_counts(shop):
    write(shop.path / "wrapper.py", "def build(device):\n    return __import__('ban' + 'ds').Bands(1)")
    shop.model("mine", factory="../wrapper.py:build")
    shop.pytester.makeconftest("import bands")
    assert [encoded(shop), encoded(shop)] == [30, 0]
    shop.edit("features.py", "mean(1)", "sum(1)")
    assert encoded(shop) == 30


def test_a_hear_module_runs_and_its_weights_count(shop):
    write(
        shop.path / "heary.py",
        """
        import torch, features

        def load_model(path):
            model = torch.nn.Linear(16, 16, bias=False)
            model.weight.data = torch.load(path)
            model.sample_rate = 16000
            return model

        def get_scene_embeddings(audio, model):
            return model(torch.stack([features.bands(clip) for clip in audio]))
    """,
    )
    yaml = write(
        shop.path / "models/mine.yaml", "adapter: hear\nmodule: ../heary.py\nweights: ../weights.pt\n"
    )
    shop.run()
    assert shop.result()["score"] == 1
    shop.set_weights(0)
    shop.run()
    assert shop.result()["score"] == pytest.approx(1 / 3)
    write(yaml, yaml.read_text() + "sample_rate: 8000")
    shop.run().stdout.fnmatch_lines(["*Set `sample_rate: 16000`*"])


@pytest.mark.parametrize(
    ("held", "call"), [("{'a': [torch.nn.Dropout(1)]}", "self.held['a'][0]"), (0, "DROP")]
)
def test_torch_modules_are_in_eval_wherever_they_are_held(shop, held, call):
    shop.edit("bands.py", "class Bands:", "DROP = torch.nn.Dropout(1)\nclass Bands:")
    shop.edit("bands.py", "* gain", f"* gain; self.held = {held}")
    shop.edit("bands.py", "@ self.weights", f"@ {call}(self.weights)")
    shop.run()
    assert shop.result()["score"] == 1


def test_code_that_exits_is_a_message_and_no_pass(shop, capsys):
    write(shop.path / "features.py", "raise SystemExit(0)")
    assert main(["check", "mine"]) == 2
    assert "called sys.exit(0)" in capsys.readouterr().err


def test_a_traceback_starts_in_the_users_code(shop):
    shop.edit("features.py", "return", "raise ValueError('broken helper') #")
    output = shop.run().stdout.str()
    assert "bands.py:" in output and "ValueError: broken helper" in output and "runner.py" not in output
    assert "runner.py" in shop.run("--full-trace").stdout.str()


def test_pruning_by_model_and_age_spares_what_has_only_one_of_them(shop, private_cache):
    shop.run(select="Tones and (mine or logmel)")
    assert main(["cache", "prune", "--model=mine", "--older-than=1"]) == 0
    assert len(list(private_cache.glob("vectors/*"))) == 2
    assert main(["cache", "prune", "--model=mine", "--older-than=0"]) == 0
    assert len(list(private_cache.glob("vectors/*"))) == 1
