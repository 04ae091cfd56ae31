"""A GPU gives the CPU's vectors, from files to vectors."""

from functools import partial

import pytest
import torch

from earmark.audio.clips import FileClip, Input
from earmark.encoders.encoder import Encoder
from earmark.specs.catalogue import Catalogue
from tests.adapters.helpers import AUDIO_MODELS, assert_same, describe, sound
from tests.support.workshop import write_wav

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def clips(folder, shapes):
    files = [
        write_wav(folder / f"{seed}.wav", sound(seconds, rate, seed), rate)
        for seed, (seconds, rate) in enumerate(shapes)
    ]
    return [Input(file.name, FileClip(file, file.name)) for file in files]


@pytest.mark.parametrize("name", [*AUDIO_MODELS, "logmel", "random"])
def test_mixed_lengths_and_rates(name, checkpoint, tmp_path):
    spec = (
        describe(tmp_path, checkpoint=checkpoint(name)) if name in AUDIO_MODELS else Catalogue().models[name]
    )
    inputs = clips(tmp_path, [(s, rate) for s in (0.02, 1, 1, 3.3, 12, 35) for rate in (8000, 16000, 44100)])
    assert_same(Encoder(spec, device="cuda:0").embed(inputs), Encoder(spec).embed(inputs), 2e-3)


@pytest.mark.parametrize("name", ["clap", "whisper", "ast", "wav2vec2"])
def test_the_largest_batch(name, checkpoint, tmp_path):
    spec = describe(tmp_path, checkpoint=checkpoint(name))
    inputs = clips(tmp_path, [(0.1, 16000)] * 1100)
    on_gpu = Encoder(spec, device="cuda:0")
    on_gpu.pipeline.budget.seconds = 1e6
    assert_same(on_gpu.embed(inputs)[::100], Encoder(spec).embed(inputs[::100]), 2e-3)


def test_the_callers_tf32_settings_change_no_vector(checkpoint, tmp_path, request):
    spec = describe(tmp_path, checkpoint=checkpoint("whisper"))
    inputs = clips(tmp_path, [(1, 16000)] * 3)
    expected = Encoder(spec).embed(inputs)
    for flags, precision in ((torch.backends.cuda.matmul, "tf32"), (torch.backends.cudnn.conv, "ieee")):
        request.addfinalizer(partial(setattr, flags, "fp32_precision", flags.fp32_precision))
        flags.fp32_precision = precision
    assert_same(Encoder(spec, device="cuda:0").embed(inputs), expected, 2e-5)
