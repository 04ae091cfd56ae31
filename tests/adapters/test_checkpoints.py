"""Loading: whole weights or an error, no needless request, no code that the YAML did not ask for."""

import json
import shutil
import sys
import textwrap
from contextlib import nullcontext

import numpy as np
import pytest

from earmark.errors import EarmarkError, UnreachableError
from earmark.hub import downloads
from tests.adapters.helpers import assert_same, build, describe, embed, sound
from tests.support import checkpoints, hub

COMMIT = "1" * 40
CLIPS = [sound(0.5)]


def rewritten(source, folder, change):
    """A copy of a checkpoint, with `change` applied to the dict of its weights."""
    from safetensors.torch import load_file, save_file

    shutil.copytree(source, folder)
    save_file(change(load_file(source / "model.safetensors")), folder / "model.safetensors", {"format": "pt"})
    return folder


def without(part):
    return lambda weights: {name: weight for name, weight in weights.items() if part not in name}


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("wav2vec2", "layers.1.attention"),
        ("whisper", "conv2"),
        ("hubert", "running_var"),
        ("clap", "text_proj"),
    ],
)
def test_missing_weights_are_an_error(name, part, checkpoint, tmp_path):
    folder = rewritten(checkpoint(name), tmp_path / name, without(part))
    with pytest.raises(EarmarkError, match=f"{part}.*would be random"):
        build(describe(tmp_path, checkpoint=folder))


def test_weights_of_another_shape_are_an_error(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint("wav2vec2"), tmp_path / "copy")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps({**config, "intermediate_size": 40}))
    with pytest.raises(EarmarkError, match=r"intermediate_dense.*would be random"):
        build(describe(tmp_path, checkpoint=folder))


@pytest.mark.parametrize(
    ("name", "part"),
    [("wav2vec2", "masked_spec"), ("whisper", "decoder"), ("encodec", "decoder"), ("seamless-v2", "t2u")],
)
def test_weights_that_are_never_used_may_be_missing(name, part, checkpoint, tmp_path):
    folder = rewritten(checkpoint(name), tmp_path / name, without(part))
    whole, partial = (
        embed(build(describe(tmp_path, checkpoint=f)), CLIPS) for f in (checkpoint(name), folder)
    )
    assert np.array_equal(whole, partial)


@pytest.mark.parametrize("name", ["wav2vec2", "xls-r-translator", "speecht5", "encodec"])
def test_older_checkpoints_load(name, checkpoint, tmp_path):
    """Most of the real ones are pytorch_model.bin files, with the old names of weight norm."""
    import torch
    from safetensors.torch import load_file

    folder = shutil.copytree(
        checkpoint(name), tmp_path / name, ignore=shutil.ignore_patterns("*.safetensors")
    )
    old = "parametrizations.weight.original"
    weights = {
        key.replace(f"{old}0", "weight_g").replace(f"{old}1", "weight_v"): weight
        for key, weight in load_file(checkpoint(name) / "model.safetensors").items()
    }
    torch.save(weights, folder / "pytorch_model.bin")
    new, older = (embed(build(describe(tmp_path, checkpoint=f)), CLIPS) for f in (checkpoint(name), folder))
    assert_same(older, new)


@pytest.mark.parametrize("head", ["WhisperModel", "WhisperForAudioClassification"])
def test_whisper_under_any_head(head, tmp_path):
    import torch
    import transformers

    folder = checkpoints.whisper(tmp_path / "whisper", head)
    features = transformers.WhisperFeatureExtractor()(CLIPS, sampling_rate=16000, return_tensors="pt")
    with torch.no_grad():
        frames = getattr(transformers, head).from_pretrained(folder).encoder(**features).last_hidden_state
    assert_same(embed(build(describe(tmp_path, checkpoint=folder)), CLIPS), frames[:, :25].mean(1).numpy())


def test_weights_stored_in_half_precision_run_in_float32(checkpoint, tmp_path):
    import transformers

    half = shutil.copytree(checkpoint("whisper"), tmp_path / "half")
    full = shutil.copytree(half, tmp_path / "full")
    model = transformers.WhisperModel.from_pretrained(checkpoint("whisper"))
    model.half().save_pretrained(half)
    model.float().save_pretrained(full)
    assert_same(*(embed(build(describe(tmp_path, checkpoint=folder)), CLIPS) for folder in (half, full)))


def test_damaged_folders_are_named(checkpoint, tmp_path):
    with pytest.raises(EarmarkError, match="nowhere is not a folder"):
        build(describe(tmp_path, checkpoint="./nowhere"))
    folder = shutil.copytree(checkpoint("clap"), tmp_path / "clap")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(EarmarkError, match=r"Cannot load .*clap"):
        build(describe(tmp_path, checkpoint=folder))
    for name in ("tokenizer.json", "vocab.json", "merges.txt"):
        (folder / name).unlink(missing_ok=True)
    with pytest.raises(
        EarmarkError, match=r"Cannot load .*clap: (its tokenizer needs|expected str|requires)"
    ):
        build(describe(tmp_path, checkpoint=folder))


def test_a_wrong_sample_rate_is_an_error(checkpoint, tmp_path):
    with pytest.raises(EarmarkError, match="takes 24000 Hz"):
        build(describe(tmp_path, checkpoint=checkpoint("encodec"), sample_rate=16000))


@pytest.fixture
def server(checkpoint, tmp_path, monkeypatch):
    with hub.serving() as server:
        hub.point_at(server.url, tmp_path / "home", monkeypatch)
        files = {file.name: file.read_bytes() for file in checkpoint("clap").iterdir()}
        server.add("model", "org/clap", COMMIT, files)
        yield server


def test_a_download_of_weights_shows_its_progress(server, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(downloads, "displays", [lambda what: shown.append(what) or nullcontext(max)])
    build(describe(tmp_path, checkpoint="org/clap", revision=COMMIT))
    assert set(shown) == {"org/clap"}


def test_a_pinned_download_loads_again_in_silence_with_no_request(server, tmp_path, capfd):
    spec = describe(tmp_path, checkpoint="org/clap", revision=COMMIT)
    first = embed(build(spec), ["a dog"])
    server.requests.clear()
    capfd.readouterr()
    assert np.array_equal(embed(build(spec), ["a dog"]), first)
    assert not server.requests
    assert capfd.readouterr() == ("", "")


def test_a_partial_download_is_completed(server, checkpoint, tmp_path):
    from huggingface_hub import snapshot_download

    snapshot_download("org/clap", revision=COMMIT, allow_patterns=["*config.json", "*.safetensors"])
    vectors = embed(build(describe(tmp_path, checkpoint="org/clap", revision=COMMIT)), ["a dog"])
    assert np.array_equal(vectors, embed(build(describe(tmp_path, checkpoint=checkpoint("clap"))), ["a dog"]))


def test_the_cascade_completes_a_download_of_whispers_encoder(server, tmp_path):
    from huggingface_hub import snapshot_download

    files = {file.name: file.read_bytes() for file in checkpoints.transcriber(tmp_path / "speech").iterdir()}
    server.add("model", "org/whisper", COMMIT, files)
    snapshot_download("org/whisper", revision=COMMIT, ignore_patterns="generation_config.json")
    text = checkpoints.language_model(tmp_path / "text")
    spec = describe(
        tmp_path, adapter="cascade", checkpoint="org/whisper", revision=COMMIT, text_checkpoint=text
    )
    assert embed(build(spec), CLIPS).shape == (1, 32)


def test_weights_out_of_reach(server, tmp_path):
    with pytest.raises(UnreachableError, match="no model org/other"):
        build(describe(tmp_path, checkpoint="org/other", revision=COMMIT))


OWN_CODE = """
    from pathlib import Path
    import torch
    from transformers import PretrainedConfig, PreTrainedModel

    Path({marker!r}).touch()

    class OwnConfig(PretrainedConfig):
        model_type = "own"

    class OwnModel(PreTrainedModel):
        config_class = OwnConfig

        def __init__(self, config):
            super().__init__(config)
            self.gain = torch.nn.Parameter(torch.zeros(2))
            self.post_init()

        def forward(self, input_values):
            states = input_values[..., None].square() * self.gain
            return dict(logits=states.mean(1).sigmoid(), hidden=states, scalar=states.sum())
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    """A checkpoint with code of its own, whose outputs are logits and hidden states."""
    import torch
    import transformers
    from safetensors.torch import save_file

    monkeypatch.setattr(transformers.dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.syspath_prepend(tmp_path / "modules")
    for name in [name for name in sys.modules if name.startswith("transformers_modules")]:
        monkeypatch.delitem(sys.modules, name)
    folder = tmp_path / "own"
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    (folder / "own.py").write_text(textwrap.dedent(OWN_CODE.format(marker=str(tmp_path / "ran"))))
    classes = {"AutoConfig": "own.OwnConfig", "AutoModel": "own.OwnModel"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    save_file({"gain": torch.tensor([2.0, 3.0])}, folder / "model.safetensors", {"format": "pt"})
    return folder


def test_remote_code_runs_only_where_the_yaml_asks(own, tmp_path):
    with pytest.raises(EarmarkError, match="trust_remote_code: true"):
        build(describe(tmp_path, checkpoint=own, output="hidden"))
    assert not (tmp_path / "ran").exists()


def test_the_declared_output_is_taken_and_none_is_guessed(own, tmp_path):
    def vectors(**keys):
        return embed(build(describe(tmp_path, checkpoint=own, trust_remote_code=True, **keys)), CLIPS)

    assert_same(vectors(output="hidden"), np.array([[2, 3]]))
    assert_same(vectors(output="logits"), 1 / (1 + np.exp([[-2, -3]])))
    assert_same(vectors(output="hidden", normalise=True), np.array([[2, 3]]) / 13**0.5)
    with pytest.raises(EarmarkError, match=r"must be named.*logits \(2,\), hidden \(8000, 2\)"):
        vectors()
    with pytest.raises(EarmarkError, match="Did you mean 'hidden'"):
        vectors(output="hiden")
    with pytest.raises(EarmarkError, match="no submodule 'encoder'"):
        vectors(output="hidden", submodule="encoder")
