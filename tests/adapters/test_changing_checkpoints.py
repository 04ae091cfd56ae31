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


@pytest.fixture
def server(checkpoint, tmp_path, monkeypatch):
    with hub.serving() as server:
        hub.point_at(server.url, tmp_path / "home", monkeypatch)
        server.add(
            "model", "org/clap", "1" * 40, {it.name: it.read_bytes() for it in checkpoint("clap").iterdir()}
        )
        yield server


def test_a_branch_that_moves_before_the_first_miss_is_loaded_at_the_commit_in_the_key(server, tmp_path):
    spec = describe(tmp_path, checkpoint="org/clap")
    expected = embed(Encoder(spec), "a cat")
    assert sum(path.endswith("/api/models/org/clap") for path in server.requests) == 1
    embed(Encoder(spec, Caching(tmp_path / "cache", "first")), "a dog")
    encoder = Encoder(spec, Caching(tmp_path / "cache", "second"))
    embed(encoder, "a dog")
    server.add("model", "org/clap", "2" * 40, {"config.json": b"of another model"})
    server.requests.clear()
    assert (embed(encoder, "a cat") == expected).all() and not server.requests
    with pytest.raises(EarmarkError, match="Cannot load org/clap"):
        embed(Encoder(spec, Caching(tmp_path / "cache", "third")), "a dog")


def test_without_the_hub_a_branch_is_where_it_was_last_downloaded(server, tmp_path):
    spec = describe(tmp_path, checkpoint="org/clap")
    expected = embed(Encoder(spec), "a cat")
    server.failure = 503
    assert (embed(Encoder(spec), "a cat") == expected).all()
