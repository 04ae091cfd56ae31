"""Loads a clip as a model's input: mono, at the model's rate, and cut at its length limit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from earmark.audio.clips import Clip, Samples
from earmark.audio.recordings import Source, opened
from earmark.errors import EarmarkError

if TYPE_CHECKING:
    from torch import Tensor

MAX_SECONDS = 3600
"""The longest audio that is held in memory at once. Above 48 kHz it shrinks in proportion."""


@dataclass(frozen=True)
class Audio:
    samples: Samples
    rate: int
    cut: bool = False
    """Whether the clip goes on after these samples and the rest is lost."""


def load(clip: Clip, rate: int | None, seconds: float | None) -> Audio:
    """Decode the first `seconds` of a clip, or all of it. Without a `rate`, it keeps its own."""
    with opened(clip) as source:
        rate = rate or clip.via_rate or source.rate
        limit = MAX_SECONDS * min(1, 48_000 / rate)
        may_exceed = seconds is None or seconds > limit
        if may_exceed and source.stated_seconds > limit:
            raise _too_long(clip, limit)
        samples = np.concatenate(list(_blocks(clip, source, rate, limit if may_exceed else seconds)))
    if may_exceed and len(samples) > limit * rate:
        raise _too_long(clip, limit)
    kept = samples if seconds is None else samples[: _length(seconds, rate)]
    return Audio(_degraded(clip, kept, rate, 0), rate, cut=len(kept) < len(samples))


def windows(clip: Clip, rate: int | None, seconds: float) -> Iterator[Audio]:
    """Yield the whole clip in windows of `seconds`, the last one shorter, in bounded memory."""
    with opened(clip) as source:
        rate = rate or clip.via_rate or source.rate
        for number, samples in enumerate(_regroup(_blocks(clip, source, rate, None), _length(seconds, rate))):
            yield Audio(_degraded(clip, samples, rate, number), rate)


def resample(samples: "Tensor", source: int, target: int) -> "Tensor":
    """Resample the last dimension of a float32 tensor, on its device."""
    from earmark.audio import resampling

    return resampling.resample(samples, source, target)


def _blocks(clip: Clip, source: Source, rate: int, seconds: float | None) -> Iterator[Samples]:
    blocks = source.blocks(seconds)
    for before, after in pairwise([source.rate, clip.via_rate or source.rate, rate]):
        if before != after:
            from earmark.audio.resampling import resample_blocks  # Imports torch.

            blocks = resample_blocks(blocks, before, after)
    return blocks


def _regroup(blocks: Iterable[Samples], size: int) -> Iterator[Samples]:
    held: list[Samples] = []
    length = 0
    for block in blocks:
        held.append(block)
        length += len(block)
        if length >= size:
            joined = np.concatenate(held)
            whole, length = divmod(length, size)
            yield from joined[: whole * size].reshape(whole, size)
            held = [joined[whole * size :].copy()]
    if length:
        yield np.concatenate(held)


def _length(seconds: float, rate: int) -> int:
    return max(1, round(seconds * rate))


def _degraded(clip: Clip, samples: Samples, rate: int, window: int) -> Samples:
    return clip.effect(samples, rate, window) if clip.effect else samples


def _too_long(clip: Clip, limit: float) -> EarmarkError:
    return EarmarkError(
        f"{clip.name} is longer than the limit of {limit / 60:g} minutes for audio that is heard at once. "
        "Set `max_seconds: 30` in the model's YAML, with `long_audio: windows` to hear all of it."
    )
