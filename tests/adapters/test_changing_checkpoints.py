"""What is loaded is what was digested, so no vector is cached under the key of other weights."""

import shutil

import pytest

from earmark.audio.clips import Input
from earmark.encoders.cache.folders import Caching
from earmark.encoders.encoder import Encoder
from earmark.errors import EarmarkError
from tests.adapters.helpers import describe
from tests.support import hub


def embed(encoder, text):
    return encoder.embed([Input(text, text=text)])


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_folder_that_is_overwritten_during_a_run_is_refused(checkpoint, tmp_path, is_loaded):
    folder = shutil.copytree(checkpoint("clap"), tmp_path / "clap")
    spec, cache = describe(tmp_path, checkpoint=folder), tmp_path / "cache"
    embed(Encoder(spec, Caching(cache, "first")), "a dog")
    encoder = Encoder(spec, Caching(cache, "second"))
    embed(encoder, "rain" if is_loaded else "a dog")
    stored = set(cache.rglob("*.npz"))
    with (folder / "model.safetensors").open("r+b") as weights:
        weights.seek(-4, 2)
        weights.write(bytes([0, 0, 128, 62]))
    with pytest.raises(EarmarkError, match="changed during the run"):
        embed(encoder, "a cat")
    assert set(cache.rglob("*.npz")) == stored


def test_a_branch_that_moves_before_the_first_miss_is_refused(checkpoint, tmp_path, monkeypatch):
    files = {file.name: file.read_bytes() for file in checkpoint("clap").iterdir()}
    with hub.serving() as server:
        hub.point_at(server.url, tmp_path / "home", monkeypatch)
        server.add("model", "org/clap", "1" * 40, files)
        spec = describe(tmp_path, checkpoint="org/clap")
        embed(Encoder(spec, Caching(tmp_path / "cache", "first")), "a dog")
        encoder = Encoder(spec, Caching(tmp_path / "cache", "second"))
        embed(encoder, "a dog")
        server.add("model", "org/clap", "2" * 40, files)
        with pytest.raises(EarmarkError, match="moved to another commit"):
            embed(encoder, "a cat")
