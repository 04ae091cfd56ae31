"""Small audio files for tests."""

from pathlib import Path

import numpy as np

from earmark.audio.clips import FileClip
from earmark.audio.samples import wav_bytes


def tone(hertz=1000, seconds=1.0, rate=16_000):
    return (0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def noise(seed=0, seconds=1.0, rate=16_000):
    return np.random.default_rng(seed).uniform(-0.5, 0.5, round(seconds * rate)).astype(np.float32)


def wav(path, samples, rate=16_000):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav_bytes(samples, rate))
    return FileClip(path, path.name)
