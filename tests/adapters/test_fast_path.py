"""A fast path runs only while it gives the stock model's vectors."""

import json

import numpy as np
import pytest

from earmark.encoders.cache.folders import Caching
from earmark.encoders.cache.store import ABOUT
from earmark.encoders.encoder import Encoder
from tests.adapters.helpers import AUDIO_MODELS, assert_same, build, describe, embed, sound
from tests.extras.oracle import ours
from tests.support import checkpoints

CLIPS = [sound(0.5), sound(1.5, seed=1)]
BLOCK = "earmark.encoders.adapters.operations.layers.Block"


def fail(*args, **options):
    raise TypeError("a new release")


@pytest.fixture
def stock_calls(monkeypatch):
    """Has an entry for each call of a stock model."""
    from earmark.encoders.adapters.transformers.frames import Stock

    calls, states = [], Stock.states
    monkeypatch.setattr(Stock, "states", lambda *args: calls.append(None) or states(*args))
    return calls


def test_the_check_runs_once_for_each_cache_key(checkpoint, tmp_path, stock_calls):
    def probes(run, **keys):
        stock_calls.clear()
        spec = describe(tmp_path, checkpoint=checkpoint("whisper"), **keys)
        ours(Encoder(spec, Caching(tmp_path / "cache", str(run))), [sound(0.5, seed=run)])
        return len(stock_calls)

    assert [probes(1), probes(2), probes(3, pooling="max"), probes(4, pooling="max")] == [1, 0, 1, 0]
    for verdict in tmp_path.glob("cache/vectors/*/fast-path-*"):
        verdict.write_bytes(b"")
    assert probes(5) == 1


def test_a_verdict_is_listed_under_its_model_before_any_vector_is_stored(checkpoint, tmp_path):
    encoder = Encoder(
        describe(tmp_path, checkpoint=checkpoint("wav2vec2")), Caching(tmp_path / "cache", "run")
    )
    assert encoder.pipeline.is_fast
    [verdict] = tmp_path.glob("cache/vectors/*/fast-path-*")
    assert json.loads(verdict.with_name(ABOUT).read_bytes()) == {"model": "model"}


@pytest.mark.parametrize("name", ["wav2vec2", "whisper", "ast", "clap"])
@pytest.mark.parametrize(
    ("part", "sabotage", "message"),
    [
        ("_feed_forward", lambda self, x: x, "differs from the stock model by"),
        ("_feed_forward", lambda self, x: x * np.nan, "differs from the stock model by"),
        ("__call__", fail, "raised TypeError('a new release')"),
        ("__init__", fail, "raised TypeError('a new release')"),
    ],
    ids=["wrong", "nan", "fails-to-run", "fails-to-build"],
)
def test_a_faulty_one_gives_way(name, part, sabotage, message, checkpoint, tmp_path, monkeypatch, caplog):
    spec = describe(tmp_path, checkpoint=checkpoint(name))
    expected = ours(Encoder(spec), CLIPS)
    with monkeypatch.context() as patch:
        patch.setattr(f"{BLOCK}.{part}", sabotage)
        assert_same(ours(Encoder(spec, Caching(tmp_path / "cache", "first")), CLIPS), expected)
    assert caplog.text.count(f"The fast path of model {message}") == 1
    assert not Encoder(spec, Caching(tmp_path / "cache", "second")).pipeline.is_fast
    assert caplog.text.count("so the stock model runs instead") == 2


@pytest.mark.parametrize("is_cached", [False, True])
def test_one_that_fails_on_a_later_clip_gives_way(is_cached, checkpoint, tmp_path, monkeypatch, caplog):
    spec = describe(tmp_path, checkpoint=checkpoint("wav2vec2"))
    expected = ours(Encoder(spec), CLIPS)
    encoder = Encoder(spec, Caching(tmp_path / "cache", "run") if is_cached else None)
    assert encoder.pipeline.is_fast
    monkeypatch.setattr(f"{BLOCK}.__call__", fail)
    assert_same(ours(encoder, CLIPS), expected)
    assert "raised TypeError('a new release'), so the stock model runs instead" in caplog.text


def test_the_cascade_compares_its_frames(tmp_path, monkeypatch, caplog):
    speech, text = checkpoints.transcriber(tmp_path / "speech"), checkpoints.language_model(tmp_path / "text")
    spec = describe(tmp_path, adapter="cascade", checkpoint=speech, text_checkpoint=text)
    expected = ours(Encoder(spec), CLIPS[:1])
    assert "fast path" not in caplog.text
    monkeypatch.setattr(f"{BLOCK}._feed_forward", lambda self, x: x)
    assert_same(ours(Encoder(spec), CLIPS[:1]), expected)
    assert "differs from the stock model" in caplog.text


def test_it_can_be_switched_off(checkpoint, tmp_path, monkeypatch, caplog):
    expected = ours(Encoder(describe(tmp_path, checkpoint=checkpoint("whisper"))), CLIPS)
    monkeypatch.setattr(f"{BLOCK}.__init__", fail)
    spec = describe(tmp_path, checkpoint=checkpoint("whisper"), fast_path=False)
    assert_same(ours(Encoder(spec), CLIPS), expected)
    assert "fast path" not in caplog.text


@pytest.mark.parametrize("name", [name for name in AUDIO_MODELS if name != "mctct"])
def test_the_rounding_of_bfloat16_passes(name, checkpoint, tmp_path):
    assert Encoder(describe(tmp_path, checkpoint=checkpoint(name)), precision="bfloat16").pipeline.is_fast


@pytest.mark.parametrize("name", ["wav2vec2", "xls-r", "wavlm", "whisper", "ast"])
def test_each_row_of_a_sweep_passes(name, checkpoint, tmp_path):
    spec = describe(tmp_path, checkpoint=checkpoint(name), layers="0-2", poolings=["mean", "max", "std"])
    assert Encoder(spec).pipeline.is_fast


def test_clap_splits_more_windows_than_a_gpu_takes(checkpoint, tmp_path, monkeypatch):
    adapter = build(describe(tmp_path, checkpoint=checkpoint("clap")))
    expected = embed(adapter, CLIPS)
    monkeypatch.setattr("earmark.encoders.adapters.clap.swin.MAX_WINDOWS", 5)
    assert_same(embed(adapter, CLIPS), expected)


@pytest.mark.parametrize("name", ["xls-r", "whisper", "ast", "speecht5"])
def test_packed_weights_release_their_file(name, checkpoint, tmp_path, onednn):
    import gc
    import shutil

    import psutil

    if not psutil.LINUX:
        pytest.skip("memory maps are listed on Linux only")
    folder = shutil.copytree(checkpoint(name), tmp_path / "weights")
    adapter = build(describe(tmp_path, checkpoint=folder))
    gc.collect()
    assert not [it.path for it in psutil.Process().memory_maps() if it.path.startswith(str(folder))]
    assert np.isfinite(embed(adapter, CLIPS[:1])).all()
