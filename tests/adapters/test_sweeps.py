import numpy as np
import pytest

from earmark.errors import EarmarkError
from tests.adapters.helpers import assert_same, build, describe, embed, sound

CLIPS = [sound(0.5), sound(0.5, seed=1)]


@pytest.mark.parametrize(
    ("keys", "readouts"),
    [
        ({}, ()),
        ({"layer": 3, "pooling": "max"}, ()),
        ({"layers": 3}, ("L3-mean",)),
        ({"layers": [6, "0-1", 6], "pooling": "std"}, ("L0-std", "L1-std", "L6-std")),
        (
            {"layers": "all", "depth": 1, "poolings": ["max", "mean"]},
            ("L0-max", "L0-mean", "L1-max", "L1-mean"),
        ),
        ({"layer": 0, "poolings": ["mean", "max"]}, ("L0-mean", "L0-max")),
        ({"poolings": ["mean", "max"]}, ("last-mean", "last-max")),
    ],
)
def test_rows_are_named_without_loading_anything(keys, readouts, tmp_path):
    assert describe(tmp_path, checkpoint="org/absent", **keys).readouts == readouts


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"layers": "all"}, "needs `depth`"),
        ({"layers": "5-2"}, "not a layer"),
        ({"layers": [-1]}, "not a layer"),
        ({"layers": "0-99999999"}, "not a layer"),
        ({"layers": [1], "layer": 1}, "not both"),
        ({"poolings": ["men"]}, "Did you mean 'mean'"),
        ({"layers": [1], "text_checkpoint": "org/text"}, "audio only"),
        ({"modalities": ["audio", "text"]}, "needs `text_checkpoint`"),
    ],
)
def test_faults_in_the_yaml(keys, message, tmp_path):
    with pytest.raises(EarmarkError, match=message):
        describe(tmp_path, checkpoint="org/absent", **keys)


@pytest.mark.parametrize("name", ["wav2vec2", "xls-r", "wavlm", "whisper", "ast", "sew-d", "seamless-v2"])
def test_each_row_equals_that_choice_alone_and_the_last_is_the_plain_model(name, checkpoint, tmp_path):
    def vectors(**keys):
        return embed(build(describe(tmp_path, checkpoint=checkpoint(name), **keys)), CLIPS)

    rows = np.split(vectors(layers="all", depth=2, poolings=["mean", "max"]), 6, axis=1)
    assert_same(rows[4], vectors())
    assert_same(rows[3], vectors(layer=1, pooling="max"))
    assert_same(rows[0], vectors(layer=0))


@pytest.mark.parametrize("name", ["wav2vec2", "xls-r"])
def test_layers_are_numbered_as_in_transformers(name, checkpoint, tmp_path):
    import torch
    import transformers

    inputs = transformers.Wav2Vec2FeatureExtractor()(CLIPS, sampling_rate=16000, return_tensors="pt")
    with torch.no_grad():
        model = transformers.Wav2Vec2Model.from_pretrained(checkpoint(name))
        states = [state.numpy() for state in model(**inputs, output_hidden_states=True).hidden_states[:2]]
    spec = describe(tmp_path, checkpoint=checkpoint(name), layers="0-1", poolings=["mean", "max", "std"])
    expected = [pool(state, axis=1) for state in states for pool in (np.mean, np.max, np.std)]
    assert_same(embed(build(spec), CLIPS), np.concatenate(expected, axis=1))


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("wav2vec2", {"layer": 3}, "layers 0 to 2"),
        ("sew-d", {"layers": "all", "depth": 1}, "depth of 2"),
        ("encodec", {"layer": 0}, "no layers"),
        ("xls-r-translator", {"layers": "1-2"}, "differ in width"),
    ],
)
def test_layers_that_the_checkpoint_cannot_give(name, keys, message, checkpoint, tmp_path):
    with pytest.raises(EarmarkError, match=message):
        embed(build(describe(tmp_path, checkpoint=checkpoint(name), **keys)), CLIPS)
