from pathlib import Path

import pytest

from earmark.specs.catalogue import read_task
from tests.support.scoring import load
from tests.support.sounds import noise, wav


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The working folder, with twelve different clips: 0.wav to 11.wav."""
    monkeypatch.chdir(tmp_path)
    for number in range(12):
        wav(f"{number}.wav", noise(number, 0.05))
    return tmp_path


@pytest.fixture
def loaded(here):
    """Loads a task of this type, whose manifest has this content."""

    def run(type, manifest=None, keys="", path="data.csv"):
        if manifest is not None:
            Path(path).write_bytes(manifest.encode())
        Path("Task.yaml").write_text(f"type: {type}\ndata: {{path: {path}}}\n{keys}")
        return load(read_task(here / "Task.yaml"))

    return run
