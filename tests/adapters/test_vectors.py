"""A vector depends on its clip alone, on any device and in any thread."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from earmark.errors import EarmarkError
from earmark.specs.catalogue import Catalogue
from tests.adapters.helpers import AUDIO_MODELS, assert_same, build, describe, embed, one_by_one, sound
from tests.support import checkpoints

FAST = ["wav2vec2", "wavlm-large", "whisper", "ast", "clap"]


def test_fused_clap_neither_reads_nor_moves_the_global_generator(checkpoint, tmp_path):
    adapter = build(describe(tmp_path, checkpoint=checkpoint("clap-fused")))
    short, other, long = sound(3, 48000), sound(2, 48000, seed=1), sound(25, 48000)
    np.random.seed(1)
    alone = one_by_one(adapter, [short, long])
    assert np.random.random() == np.random.RandomState(1).random_sample()
    assert_same(embed(adapter, [other, short])[1:], alone[:1])
    assert_same(embed(adapter, [long, short])[::-1], alone)
    assert np.array_equal(embed(adapter, [long]), alone[1:])


@pytest.mark.parametrize("name", [*FAST, "sew-d", "speecht5", "encodec"])
def test_calls_may_overlap(name, checkpoint, tmp_path):
    adapter = build(describe(tmp_path, checkpoint=checkpoint(name)))
    assert adapter.thread_safe
    clips = [sound(0.1 + 0.2 * seed, seed=seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = np.concatenate(list(pool.map(lambda clip: embed(adapter, [clip]), clips)))
    assert_same(together, one_by_one(adapter, clips))


@pytest.mark.parametrize("name", AUDIO_MODELS)
def test_silence_one_sample_and_bfloat16(name, checkpoint, tmp_path):
    spec = describe(tmp_path, checkpoint=checkpoint(name))
    adapter = build(spec)
    assert np.isfinite(one_by_one(adapter, [np.zeros(800, np.float32), np.ones(1, np.float32)])).all()
    if name == "mctct":
        with pytest.raises(EarmarkError, match="float32 only"):
            build(spec, dtype="bfloat16")
        return
    exact, rounded = embed(adapter, [sound(0.5)]), embed(build(spec, dtype="bfloat16"), [sound(0.5)])
    assert not np.array_equal(exact, rounded)
    assert_same(rounded, exact, 0.15)


def test_nan_is_passed_on_and_stays_in_its_clip(checkpoint, tmp_path):
    adapter = build(describe(tmp_path, checkpoint=checkpoint("wav2vec2")))
    good, bad = sound(0.5), np.full(4000, np.nan, np.float32)
    vectors = embed(adapter, [bad, good])
    assert np.isnan(vectors[0]).all()
    assert_same(vectors[1:], embed(adapter, [good]))


@pytest.mark.parametrize(
    ("name", "seconds"), [("ast", 10.255), ("sew-d", 20.48), ("clap", 10), ("clap-fused", None)]
)
def test_a_checkpoint_states_its_own_limit(name, seconds, checkpoint, tmp_path):
    assert build(describe(tmp_path, checkpoint=checkpoint(name))).max_seconds == seconds


@pytest.mark.parametrize("name", ["wav2vec2", "xls-r"])
def test_an_accelerators_way_through_the_convolutions(name, checkpoint, tmp_path):
    """It pads clips to one length, which must not reach the group norm."""
    import torch

    convolutions = build(describe(tmp_path, checkpoint=checkpoint(name))).encoder.convolutions
    clips = [torch.from_numpy(sound(seconds)) for seconds in (0.025, 1.3, 0.4)]
    for padded, alone in zip(convolutions._convolve(clips, 7), convolutions.frames(clips), strict=True):
        assert_same(padded[: len(alone)].numpy(), alone.numpy())


def test_packing_a_weight_spares_its_file_and_tied_layers(tmp_path, onednn):
    import torch
    from safetensors.torch import load_file, save_file

    from earmark.encoders.adapters.operations.kernels import Linear, swap_linears

    model = torch.nn.Sequential(*(torch.nn.Linear(128, 128) for _ in range(3))).requires_grad_(False)
    save_file(model.state_dict(), tmp_path / "weights")
    stored = (tmp_path / "weights").read_bytes()
    model.load_state_dict(load_file(tmp_path / "weights"), assign=True)
    model[2].weight = model[1].weight
    expected = model(rows := torch.eye(128))
    swap_linears(model)
    assert [type(layer) for layer in model] == [Linear, torch.nn.Linear, torch.nn.Linear]
    assert model[0].weight.is_mkldnn
    assert_same(model(rows).numpy(), expected.numpy())
    assert (tmp_path / "weights").read_bytes() == stored


def test_another_activation_or_output_runs_the_stock_model(checkpoint, tmp_path):
    import torch
    import transformers

    clip = sound(0.5)
    inputs = transformers.Wav2Vec2FeatureExtractor()(clip, sampling_rate=16000, return_tensors="pt")
    relu = checkpoints.waveform(tmp_path / "relu", hidden_act="relu")
    for folder, output in ((relu, "last_hidden_state"), (checkpoint("wav2vec2"), "extract_features")):
        with torch.no_grad():
            expected = transformers.Wav2Vec2Model.from_pretrained(folder)(**inputs)[output].mean(1).numpy()
        assert_same(embed(build(describe(tmp_path, checkpoint=folder, output=output)), [clip]), expected)


@pytest.mark.parametrize("name", [*AUDIO_MODELS, "logmel", "random"])
def test_cuda_equals_the_cpu(name, checkpoint, tmp_path, monkeypatch):
    import torch

    if not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    spec = (
        describe(tmp_path, checkpoint=checkpoint(name)) if name in AUDIO_MODELS else Catalogue().models[name]
    )
    cpu, gpu = build(spec), build(spec, "cuda")
    rate = cpu.sample_rate or 16000
    lengths = (0.02, 1, 1, 12) if gpu.batching == "any" else (1, 1)
    clips = [sound(seconds, rate, seed) for seed, seconds in enumerate(lengths)]
    expected = one_by_one(cpu, clips)
    assert_same(embed(gpu, clips, "cuda"), expected, 2e-3)
    if name != "mctct":
        assert_same(embed(build(spec, "cuda", "bfloat16"), clips, "cuda"), expected, 0.2)


def test_logmel_finds_a_tone_and_its_steadiness():
    time = np.arange(16000, dtype=np.float32) / 16000
    tones = [np.sin(2 * np.pi * hertz * time) for hertz in (500, 4000)]
    vectors = embed(build(Catalogue().models["logmel"]), [*tones, tones[0] * (time < 0.5), time[:1]])
    mels = [2595 * np.log10(1 + hertz / 700) for hertz in (500, 4000, 8000)]
    low, high = (round(65 * mel / mels[2]) - 1 for mel in mels[:2])
    assert list(vectors[:2, :64].argmax(1)) == [low, high]
    assert vectors[2, 64 + low] > 10 * vectors[0, 64 + low]
    assert np.isfinite(vectors).all()


def test_random_vectors_follow_content_and_seed(tmp_path):
    usual, other = (build(describe(tmp_path, adapter="random", seed=seed)) for seed in (0, 1))
    for first, second in ((sound(1), sound(1, seed=1)), ("a dog", "a cat")):
        vectors = embed(usual, [first, second, first])
        assert np.array_equal(vectors[0], vectors[2])
        assert np.array_equal(vectors[1], embed(usual, [second])[0])
        assert abs(np.corrcoef([*vectors[:2], embed(other, [first])[0]]) - np.eye(3)).max() < 0.4


def test_the_baselines_do_not_import_transformers():
    code = "from earmark.encoders.adapters import logmel, random\n"
    code += "import sys; sys.exit('transformers' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
