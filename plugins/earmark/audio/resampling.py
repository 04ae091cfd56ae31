"""Resamples as torchaudio's default `Resample` does, at any pair of rates and on audio of any length."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torchaudio.transforms import Resample

from earmark.audio.clips import Samples

ZERO_CROSSINGS, ROLLOFF = 6, 0.99  # torchaudio's defaults.
MAX_DENSE_WEIGHTS = 2**20
STRETCH_SECONDS = 40


def resample(samples: Tensor, source: int, target: int) -> Tensor:
    if source == target:
        return samples
    down, up = _ratio(source, target)
    # torchaudio's kernel is `up` by `down`, nearly all zeros: gigabytes from 44,101 Hz to 16,000.
    # On a GPU its convolution would run in TF32, with three digits.
    if down * up > MAX_DENSE_WEIGHTS or samples.device.type != "cpu":
        return _banded(samples, down, up)
    resampled: Tensor = _dense(down, up)(samples.contiguous())
    return resampled


def resample_blocks(blocks: Iterable[Samples], source: int, target: int) -> Iterator[Samples]:
    """Resample a stream in stretches that overlap, so that the result equals resampling it whole."""
    down, up = _ratio(source, target)
    overlap = math.ceil(_reach(down, up) / down) * down  # Whole periods keep the filter's phase.
    held: list[Samples] = []
    length = start = 0

    def convert() -> Samples:
        return resample(torch.from_numpy(np.concatenate(held)), source, target).numpy()

    for block in blocks:
        held.append(block)
        length += len(block)
        if length >= STRETCH_SECONDS * source:
            end = (length - overlap) // down * down
            yield convert()[start // down * up : end // down * up]
            held = [np.concatenate(held)[end - overlap :]]
            length, start = len(held[0]), overlap
    yield convert()[start // down * up :]


def _ratio(source: int, target: int) -> tuple[int, int]:
    common = math.gcd(source, target)
    return source // common, target // common


def _reach(down: int, up: int) -> int:
    """Return how many input samples on each side an output sample depends on."""
    return math.ceil(ZERO_CROSSINGS * down / (ROLLOFF * min(down, up))) + 1


@lru_cache(maxsize=16)
def _dense(down: int, up: int) -> Resample:
    return Resample(down, up)


@lru_cache(maxsize=8)
def _band(down: int, up: int, device: torch.device) -> Tensor:
    """Return torchaudio's Hann-windowed sinc, with only the weights near each of the `up` phases."""
    reach, cutoff = _reach(down, up), ROLLOFF * min(down, up)
    phases = torch.arange(up)[:, None]
    inputs = phases * down // up + torch.arange(-reach, reach + 1)
    # The phase is rounded to float32 first, as torchaudio's is.
    distance = (inputs.double() / down - (phases / up).double()) * cutoff
    distance = distance.clamp(-ZERO_CROSSINGS, ZERO_CROSSINGS)
    window = torch.cos(distance * math.pi / ZERO_CROSSINGS / 2) ** 2
    return (torch.sinc(distance) * window * cutoff / down).float().to(device)


def _banded(samples: Tensor, down: int, up: int) -> Tensor:
    weights, reach = _band(down, up, samples.device), _reach(down, up)
    neighbours = torch.nn.functional.pad(samples, (reach, reach)).unfold(-1, 2 * reach + 1, 1)
    outputs = torch.arange(-(-samples.shape[-1] * up // down), device=samples.device)
    at_once = max(1, 2**22 // neighbours[..., 0, :].numel())
    pieces = [
        (neighbours[..., at * down // up, :] * weights[at % up]).sum(-1) for at in outputs.split(at_once)
    ]
    return torch.cat(pieces, dim=-1)
