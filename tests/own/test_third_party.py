"""An adapter that another package defines."""

import sys

import pytest

from earmark.audio.clips import Input
from earmark.encoders.cache.folders import Caching
from earmark.encoders.encoder import Encoder, Usage
from earmark.errors import EarmarkError
from tests.support.workshop import write

SPEC = """
import os
from earmark.specs.model import EncoderSpec

class Mine(EncoderSpec):
    gain: float = 1
    weights: str = "a"

    def build(self, runtime):
        from theirs.model import Model
        return Model(self.gain * float(os.environ.get("GAIN", 1)))
"""
MODEL = """
import torch
import their_helper
from earmark.encoders.contract import Adapter

class Model(Adapter):
    def __init__(self, gain):
        self.gain = gain

    def embed_text(self, texts):
        return torch.tensor([[self.gain * len(text)] for text in texts])
"""


@pytest.fixture
def encoded(tmp_path, monkeypatch):
    """Installs the package. Each call stands for a new run, and says whether it encoded its text."""
    site = tmp_path / "site"
    write(site / "theirs/__init__.py", SPEC)
    write(site / "theirs/model.py", MODEL)
    write(site / "their_helper.py", "")
    write(site / "theirs-1.dist-info/METADATA", "Name: theirs\nVersion: 1")
    write(site / "theirs-1.dist-info/entry_points.txt", "[earmark.adapters]\nmine = theirs:Mine")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    runs = iter(range(100))

    def forget():
        for name in ("theirs", "theirs.model", "their_helper"):
            sys.modules.pop(name, None)

    def run(gated=False, **keys):
        forget()
        spec = __import__("theirs").Mine(name="mine", file=tmp_path / "mine.yaml", adapter="mine", **keys)
        encoder = Encoder(spec, Caching(tmp_path / "cache", f"run{next(runs)}", exact_only=gated))
        inputs = [Input("text", text="rain")]
        encoder.spot_check([(inputs, None)])
        encoder.embed(inputs, usage=(usage := Usage()))
        return bool(usage.encoded)

    yield run
    forget()


def test_every_key_counts_whatever_its_name(encoded):
    assert encoded() and encoded(gain=2) and encoded(weights="b")
    assert not encoded() and not encoded(description="the same")


@pytest.mark.parametrize(
    "file",
    [
        "theirs/__init__.py",
        "theirs/model.py",
        "theirs/table.dat",
        "their_helper.py",
        "theirs-1.dist-info/RECORD",
    ],
)
def test_a_change_to_the_package_misses(encoded, file, tmp_path):
    assert encoded() and not encoded()
    with (tmp_path / "site" / file).open("a") as text:
        text.write("\nUNSEEN = 1\n")
    assert encoded() and not encoded()


def test_an_upgrade_misses(encoded, tmp_path):
    assert encoded()
    write(tmp_path / "site/theirs-1.dist-info/METADATA", "Name: theirs\nVersion: 2")
    assert encoded()


def test_a_gate_reuses_nothing_and_other_runs_spot_check(encoded, monkeypatch):
    assert encoded() and encoded(gated=True) and encoded(gated=True) and not encoded()
    monkeypatch.setenv("GAIN", "2")
    assert encoded()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return Model", "return str", "Mine.build returned a str"),
        ("def build", "def make", "must define `build"),
    ],
)
def test_a_spec_that_builds_no_adapter_is_a_message(encoded, old, new, message, tmp_path):
    write(tmp_path / "site/theirs/__init__.py", SPEC.replace(old, new))
    with pytest.raises(EarmarkError, match=message):
        encoded()
