"""`evaluate` and `embed` leave the model and the process as they were."""

import copy
import pickle
import random
import sys
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_info
from torch import nn

import earmark
from tests.support.workshop import tone, write, write_wav

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


class Restless(nn.Module):
    """Draws from every generator, counts its calls in a buffer, and caches a tensor."""

    def __init__(self, fails=False):
        super().__init__()
        self.filters, self.frozen, self.drop = nn.Conv1d(1, 8, 64, 32), nn.BatchNorm1d(8).eval(), nn.Dropout()
        self.register_buffer("calls", torch.zeros(()))
        self.generators = torch.Generator().manual_seed(3), np.random.default_rng(3), random.Random(3)
        self.window, self.fails, self.seen = None, fails, set()

    def forward(self, waves):
        self.seen.add((self.drop.training, torch.is_grad_enabled(), waves.device.type))
        self.calls += 1
        random.random(), np.random.random(), torch.rand(1), torch.rand(1, device=waves.device)
        torch.rand(1, generator=self.generators[0]), self.generators[1].random(), self.generators[2].random()
        if self.fails:
            raise RuntimeError("broken")
        if self.window is None:
            self.window = torch.ones(8, device=waves.device)
        return self.drop(self.frozen(self.filters(waves[:, None]))).abs().mean(-1) * self.window


def world(model):
    tensors = [*model.state_dict().values(), *(it.grad for it in model.parameters()), torch.get_rng_state()]
    tensors += [model.generators[0].get_state(), *(torch.cuda.get_rng_state_all())]
    return {
        "modes": [module.training for module in model.modules()],
        "tensors": [(it.device, it.tolist()) for it in tensors],
        "generators": pickle.dumps([random.getstate(), np.random.get_state(), model.generators[1:]]),
        "threads": torch.get_num_threads(),
        "pools": {it["filepath"]: it["num_threads"] for it in threadpool_info()},
        "flags": (torch.backends.cuda.matmul.allow_tf32, torch.backends.cudnn.allow_tf32),
        "path": list(sys.path),
    }


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.parametrize("function", [earmark.evaluate, earmark.embed])
def test_nothing_changes(digits, function, fails, device, request):
    earmark.evaluate("logmel", "Digits")  # Loads the libraries that have thread pools.
    torch.set_float32_matmul_precision("high")
    request.addfinalizer(lambda: torch.set_float32_matmul_precision("highest"))
    model = Restless(fails).to(device)
    sum(it.sum() for it in model.parameters()).backward()
    before = world(model)
    with pytest.raises(RuntimeError, match="broken") if fails else nullcontext():
        function(model, "Digits")
    assert world(model) == before
    assert model.seen == {(False, False, device)}
    model.fails = False
    model(torch.randn(2, 800, device=device)).sum().backward()  # What it cached can be trained with.


@pytest.mark.parametrize("device", DEVICES)
def test_training_ends_with_the_same_weights(digits, device, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)

    def trained(evaluate):
        torch.manual_seed(0)
        model = Restless().to(device)
        optimizer = torch.optim.Adam(model.parameters())
        for step in range(100):
            with torch.autocast(device, torch.bfloat16):
                loss = model(torch.randn(4, 800, device=device)).float().var()
                if evaluate and step % 20 == 0:  # At the worst moment: between forward and backward.
                    earmark.evaluate(model, "Digits")
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        return [it.tolist() for it in model.state_dict().values()]

    assert trained(True) == trained(False)


def test_the_callers_autocast_does_not_reach_the_vectors(digits):
    model = Restless()
    exact = earmark.embed(copy.deepcopy(model), "Digits").vectors
    with torch.autocast("cpu"):
        assert np.array_equal(earmark.embed(model, "Digits").vectors, exact)


def test_a_model_from_yaml_leaves_no_path_flag_or_module_behind(shop):
    shop.edit(
        "bands.py", "def build(device, gain=1):", "def build(device, gain=1):\n    torch.set_num_threads(7)"
    )
    before = list(sys.path), torch.get_num_threads(), torch.get_rng_state().tolist()
    assert earmark.evaluate("mine", "Tones").score == 1
    assert (sys.path, torch.get_num_threads(), torch.get_rng_state().tolist()) == before
    assert "features" not in sys.modules


def test_each_clip_is_encoded_once_a_call_and_never_taken_from_an_earlier_call(digits):
    calls = []

    def spectrum(waves):
        calls.append(len(waves))
        return torch.fft.rfft(waves, 64).abs()

    earmark.evaluate(spectrum, "Digits"), earmark.evaluate(spectrum, "Digits")
    assert calls == [1] * 60


def test_the_data_is_loaded_again_only_when_it_changes(digits, monkeypatch):
    from earmark.data.local import manifests

    reads, read = [], manifests.read
    monkeypatch.setattr(manifests, "read", lambda *args: reads.append(1) or read(*args))
    first = earmark.embed("logmel", "Digits")
    earmark.evaluate("random", "tasks/Digits.yaml")
    assert len(reads) == 1
    write_wav("digits/low/0.wav", tone(5000, 0.1))
    changed = (earmark.embed("logmel", "Digits").vectors != first.vectors).any(axis=1)
    assert first.rows.name[changed].tolist() == ["low/0.wav"]
    manifest = digits.path / "digits/metadata.csv"
    write(manifest, manifest.read_text().replace("speaker0", "speaker7"))
    assert "speaker7" in set(earmark.evaluate("logmel", "Digits").predictions.speaker)


def test_a_mended_task_is_loaded_again(digits):
    (digits.path / "digits/low/0.wav").rename("aside.wav")
    with pytest.raises(earmark.EarmarkError, match=r"low/0\.wav"):
        earmark.evaluate("logmel", "Digits")
    (digits.path / "aside.wav").rename("digits/low/0.wav")
    assert len(earmark.evaluate("logmel", "Digits").predictions) == 30


NOTEBOOK = """
import torch

def helper(waves):
    return torch.cat([model(wave[None]) for wave in waves])

class Base:
    def embed_audio(self, clips):
        return torch.cat([self.run(clip[None]) for clip in clips])

class Static(Base):
    run = staticmethod(helper)

class Lazy(Base):
    run = property(lambda self: model)
"""


@pytest.mark.parametrize(
    "given", ["lambda w: model(w)", "lambda w: helper(w)", "torch.no_grad()(helper)", "Static()", "Lazy()"]
)
def test_a_model_among_a_notebooks_globals_runs_in_eval_mode(digits, given):
    model = Restless().train()
    expected = earmark.embed(copy.deepcopy(model), "Digits").vectors
    before = copy.deepcopy(model.state_dict())
    exec(NOTEBOOK, cells := {"__name__": "notebook", "model": model})
    assert np.array_equal(earmark.embed(eval(given, cells), "Digits").vectors, expected)
    assert model.seen == {(False, False, "cpu")} and all(it.training for it in model.modules())
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)


def test_an_exported_program_which_has_no_modes(digits):
    model = nn.Sequential(nn.Unflatten(0, (1, 1)), nn.Conv1d(1, 4, 64), nn.AdaptiveAvgPool1d(1), nn.Flatten())
    shapes = ({1: torch.export.Dim.AUTO},)
    exported = torch.export.export(model, (torch.randn(1, 4000),), dynamic_shapes=shapes).module()
    vectors = [earmark.embed(it, "Digits").vectors for it in (exported, model)]
    np.testing.assert_allclose(*vectors, atol=1e-6)


def test_switches_that_a_models_file_sets_are_undone(shop):
    switches = "torch.set_grad_enabled(False)\ntorch.backends.cudnn.benchmark = True\n"
    shop.edit("bands.py", "def build(", f"{switches}def build(")
    earmark.evaluate("mine", "Tones")
    assert torch.is_grad_enabled() and not torch.backends.cudnn.benchmark


def test_the_callers_default_dtype_does_not_reach_a_named_model(digits, request):
    exact = earmark.embed("logmel", "Digits", cache=False).vectors
    request.addfinalizer(lambda: torch.set_default_dtype(torch.float32))
    torch.set_default_dtype(torch.float64)
    assert np.array_equal(earmark.embed("logmel", "Digits", cache=False).vectors, exact)
    assert torch.get_default_dtype() == torch.float64
