"""Applies noise, reverberation or a codec to clips. Random choices are seeded by a clip's content."""

import math
import weakref
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.random import Generator

from earmark.audio import codecs, waveforms
from earmark.audio.clips import Clip, FileClip, Samples
from earmark.audio.folders import all_files, is_audio
from earmark.errors import EarmarkError
from earmark.files import digest_json
from earmark.specs.conditions import Condition

VERSION = 1
"""Raise this whenever a condition's output changes. It is part of each clip's digest."""
SEED_SECONDS = 30.0
RECORDING_SECONDS = 300.0
RESPONSE_SECONDS = 10.0
SLOPES = {"white": 0.0, "pink": 0.5, "brown": 1.0}
LOWEST_HZ = 20
"""Coloured noise is flat below this, or inaudible rumble would hold most of its power."""


class DegradedClip(Clip):
    def __init__(self, clean: Clip, condition: Condition) -> None:
        self.clean = clean
        self.condition = condition
        self.name = clean.name
        self.via_rate, self.channel, self.strict = clean.via_rate, clean.channel, clean.strict
        self.effect, self.stretch = self._apply, clean.stretch
        self._recordings = _files(condition).clips

    @property
    def recording(self) -> Clip | None:
        return self.clean.recording

    def open(self) -> BinaryIO:
        return self.clean.open()

    def _digest(self, seconds: float | None) -> str:
        return digest_json(
            [self.clean.digest(seconds), self.clean.digest(SEED_SECONDS), digest(self.condition)]
        )

    def _apply(self, samples: Samples, rate: int, window: int) -> Samples:
        kind, source, level = self.condition.kind, self.condition.source, self.condition.level or 0
        if kind == "codec":
            return codecs.round_trip(samples, rate, source, round(level))
        # The level is not in the seed: along a curve, a clip keeps its noise or its room.
        random = np.random.default_rng([int(self.clean.digest(SEED_SECONDS), 16), window])
        if kind == "noise":
            if self._recordings:
                noise = _excerpt(self._pick(random, rate, RECORDING_SECONDS), len(samples), random)
            else:
                noise = _coloured(SLOPES[source], len(samples), rate, random)
            return samples + _scaled(noise, _power(samples) / 10 ** (level / 10))
        response = (
            self._pick(random, rate, RESPONSE_SECONDS) if self._recordings else _room(level, rate, random)
        )
        return _reverberate(samples, response)

    def _pick(self, random: Generator, rate: int, seconds: float) -> Samples:
        return _load_recording(self._recordings[random.integers(len(self._recordings))], rate, seconds)


def degrade(clip: Clip, condition: Condition) -> Clip:
    return DegradedClip(clip, condition)


def digest(condition: Condition) -> str:
    """Digest a condition's settings and the content of its files. Names and paths do not count."""
    return digest_json([VERSION, condition.kind, condition.source, condition.level, _files(condition).digest])


class _Files:
    """A condition's noises or impulse responses, in an order that renaming them does not change."""

    def __init__(self, path: Path | None) -> None:
        clips: list[Clip] = []
        if path:
            names = [*filter(is_audio, all_files(path))] if path.is_dir() else [""]
            if not names:
                raise EarmarkError(f"{path} holds no audio files for its condition.")
            clips = [FileClip(path / name, str(Path(path.name, name))) for name in names]
        self.clips = sorted(clips, key=lambda clip: clip.digest(RECORDING_SECONDS))
        self.digest = digest_json([clip.digest(RECORDING_SECONDS) for clip in self.clips])


_listed: dict[int, _Files] = {}


def _files(condition: Condition) -> _Files:
    """List a condition's files once for each reading of its YAML, so that a later run sees edited files."""
    if id(condition) not in _listed:
        _listed[id(condition)] = _Files(condition.path)
        weakref.finalize(condition, _listed.pop, id(condition), None)
    return _listed[id(condition)]


@lru_cache(maxsize=16)
def _load_recording(recording: Clip, rate: int, seconds: float) -> Samples:
    samples = waveforms.load(recording, rate, seconds).samples
    if not _power(samples):
        raise EarmarkError(f"{recording.name} is silent, so it cannot degrade a clip. Remove it.")
    return samples


def _power(samples: Samples) -> float:
    return float(np.square(samples, dtype=np.float64).mean())


def _scaled(samples: Samples, power: float) -> Samples:
    present = _power(samples)
    return samples * math.sqrt(power / present) if present else samples


def _coloured(slope: float, length: int, rate: int, random: Generator) -> Samples:
    if not slope:
        return random.standard_normal(length, np.float32)
    size = 1 << length.bit_length()
    gains = np.maximum(np.fft.rfftfreq(size, 1 / rate), LOWEST_HZ) ** -slope
    return np.fft.irfft(np.fft.rfft(random.standard_normal(size)) * gains)[:length].astype(np.float32)


def _excerpt(recording: Samples, length: int, random: Generator) -> Samples:
    """Cut a random excerpt that does not start in silence, and loop it if it is too short."""
    start = random.choice(np.flatnonzero(np.abs(recording) >= math.sqrt(_power(recording)) / 10))
    return np.resize(np.roll(recording, -start), length)


def _room(rt60: float, rate: int, random: Generator) -> Samples:
    """Make an impulse response: a pulse, then noise that decays by 60 dB. At 0.5 s their energy is equal."""
    length = max(2, round(rt60 * rate))
    tail = random.standard_normal(length, np.float32) * np.logspace(0, -3, length, dtype=np.float32)
    return np.concatenate([np.ones(1, np.float32), _scaled(tail, rt60 / 0.5 / length)])


def _reverberate(samples: Samples, response: Samples) -> Samples:
    """Convolve with an impulse response, keeping the clip's length, power and timing."""
    from scipy.signal import oaconvolve

    strength = np.abs(response)
    direct = int(np.argmax(strength >= strength.max() / 2))
    return _scaled(oaconvolve(samples, response)[direct : direct + len(samples)], _power(samples))
