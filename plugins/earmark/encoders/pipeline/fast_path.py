"""Switches an adapter to its fast path, if that gives the stock model's vectors on a short probe."""

import json
import warnings
from contextlib import suppress
from pathlib import Path

import torch
from torch import Tensor

from earmark.encoders.contract import Adapter
from earmark.files import write_atomically
from earmark.specs.model import EncoderSpec

TOLERANCE = {"float32": 1e-3, "bfloat16": 0.15}
"""How far a fast vector may be from the stock one, as a share of its length."""
PROBE_SECONDS = (0.4, 0.25)


class FastPathError(Exception):
    """A fast path has failed, and the stock model must be loaded in its place."""


def speed_up(adapter: Adapter, spec: EncoderSpec, device: str, precision: str, cache: Path | None) -> None:
    """Call `adapter.use_fast_path`. The verdict is kept in `cache`, so that each cache key is probed once."""
    # The kernels depend on the processor, and several kinds of host can share a cache.
    verdict = cache and cache / f"fast-path-{torch.backends.cpu.get_cpu_capability()}.json"
    fault = _read(verdict)
    if fault:
        raise FastPathError(fault)
    clips = [clip.to(device) for clip in _probe_clips(adapter, spec)] if fault is None else []
    expected = _embed(adapter, [[clip] for clip in clips])
    try:
        adapter.use_fast_path()
        calls = [clips] if clips and adapter.batching == "any" else [[clip] for clip in clips]
        fault = _difference(_embed(adapter, calls), expected, spec, precision) if clips else ""
    except (torch.OutOfMemoryError, MemoryError):
        raise  # This says nothing about the fast path, so it is no verdict.
    except Exception as error:
        fault = f"raised {error!r}"
    if verdict and (clips or fault):
        write_atomically(verdict, json.dumps(fault), durable=False)
    if fault:
        raise FastPathError(fault)


def _read(verdict: Path | None) -> str | None:
    """The fault that an earlier probe found: empty if it found none, and None if there was no probe."""
    with suppress(OSError, ValueError):
        return str(json.loads(verdict.read_bytes())) if verdict else None
    return None


def _probe_clips(adapter: Adapter, spec: EncoderSpec) -> list[Tensor]:
    """Make noise of two lengths, to test padding. A model that fills a fixed window gets one clip."""
    rate, generator = adapter.sample_rate or spec.sample_rate, torch.Generator().manual_seed(0)
    lengths = [max(round(seconds * rate), spec.min_samples) for seconds in PROBE_SECONDS]
    lengths = lengths[: 1 if adapter.window_seconds else 2]
    return [(torch.rand(n, generator=generator) - 0.5) * torch.linspace(0.1, 1, n) for n in lengths]


def _embed(adapter: Adapter, calls: list[list[Tensor]]) -> list[Tensor]:
    with torch.inference_mode(), warnings.catch_warnings(action="ignore"):  # Stock WavLM warns.
        return [vector.float().cpu() for clips in calls for vector in adapter.probe(clips)]


def _difference(fast: list[Tensor], stock: list[Tensor], spec: EncoderSpec, precision: str) -> str:
    """Describe a difference that is beyond rounding. Each row of a sweep is compared on its own."""
    ours, theirs = (torch.stack(it).unflatten(1, (len(spec.readouts) or 1, -1)) for it in (fast, stock))
    distance = float(((ours - theirs).norm(dim=2) / theirs.norm(dim=2).clamp(min=1e-12)).max())
    return "" if distance <= TOLERANCE[precision] else f"differs from the stock model by {distance:.1%}"
