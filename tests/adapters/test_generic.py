"""Architectures with no recipe, through `AutoModel`."""

import pytest

from earmark.errors import EarmarkError
from tests.adapters.helpers import assert_same, build, describe, embed, sound
from tests.support import checkpoints
from tests.support.workshop import write


@pytest.fixture(scope="module")
def dac(tmp_path_factory):
    return checkpoints.dac(tmp_path_factory.mktemp("dac"))


def test_dac_is_scored_on_clips_of_unequal_length(dac, shop):
    write("models/dac.yaml", f"adapter: transformers\ncheckpoint: {dac}\noutput: quantized_representation")
    shop.pytester.runpytest("tasks/Tones.yaml::Tones[dac]").assert_outcomes(passed=1)
    assert shop.result(model="dac")["score"] > 0.5


@pytest.mark.parametrize("frames", [1, 16, 100], ids=["one-frame", "as-many-as-the-width", "many"])
@pytest.mark.parametrize(
    "keys",
    [{"output": "quantized_representation"}, {"submodule": "encoder", "output": "0"}],
    ids=["whole", "part"],
)
def test_a_codecs_frames_are_pooled_over_time(keys, frames, dac, tmp_path):
    import torch
    import transformers

    model = transformers.DacModel.from_pretrained(dac)
    clip = sound(frames * model.config.hop_length / 16000)
    wave = torch.from_numpy(clip)[None, None]
    with torch.no_grad():
        states = model.encoder(wave) if "submodule" in keys else model(wave).quantized_representation
    assert states.shape == (1, 16, frames)
    assert_same(embed(build(describe(tmp_path, checkpoint=dac, **keys)), [clip]), states.mean(2).numpy())


def test_a_model_that_gives_no_hidden_states_has_no_layers(dac, tmp_path):
    with pytest.raises(EarmarkError, match="no layers to choose from"):
        build(describe(tmp_path, checkpoint=dac, output="quantized_representation", layer=1))


def test_frames_that_come_first_stay_so(tmp_path):
    import torch
    import transformers

    folder, clip = checkpoints.waveform(tmp_path / "weights", "Wav2Vec2ConformerModel"), sound(0.5)
    inputs = transformers.Wav2Vec2FeatureExtractor()(clip, sampling_rate=16000, return_tensors="pt")
    with torch.no_grad():
        expected = transformers.AutoModel.from_pretrained(folder)(**inputs).last_hidden_state.mean(1)
    spec = describe(tmp_path, checkpoint=folder, output="last_hidden_state")
    assert_same(embed(build(spec), [clip]), expected.numpy())
