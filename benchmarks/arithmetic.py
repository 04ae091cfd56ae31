"""For `against_mteb`: the arithmetic that earmark spends on a clip, and the machine's best rate."""

import csv
import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

from earmark.audio.clips import FileClip, Input
from earmark.encoders.encoder import Encoder
from earmark.specs.catalogue import Catalogue
from earmark.specs.model import EncoderSpec

SAMPLED = 24
SIDE = 2048


def _attention(query: list[int], key: list[int], *_: Any, **__: Any) -> int:
    return 4 * math.prod(query) * key[-2]


def _linear(rows: list[int], *_: Any, out_shape: list[int], **__: Any) -> int:
    return 2 * math.prod(rows) * out_shape[-1]


def per_clip(model: str, device: str) -> float:
    spec = Catalogue().models[model]
    assert isinstance(spec, EncoderSpec)
    encoder = Encoder(spec, device=device)
    encoder.adapter.thread_safe = False  # The counter sees one thread only.
    with Path("clips.csv").open(encoding="utf-8", newline="") as file:
        paths = [Path(row["audio"]) for row in csv.DictReader(file)]
    fixed_cost = encoder.adapter.window_seconds > 0
    sample = paths[:: max(len(paths) // (4 if fixed_cost else SAMPLED), 1)]
    unknown = {torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: _attention}
    if torch.backends.mkldnn.is_available():
        unknown[torch.ops.mkldnn._linear_pointwise] = _linear
    with FlopCounterMode(display=False, custom_mapping=unknown) as counter:
        encoder.embed([Input(path.name, FileClip(path, path.name)) for path in sample])
    return counter.get_total_flops() / len(sample)


def best_rate(device: str) -> float:
    """Of a large float32 product, by the faster of torch's two kernels."""
    matrices = [torch.rand(SIDE, SIDE, device=device)]
    if device == "cpu" and torch.backends.mkldnn.is_available():
        matrices.append(matrices[0].to_mkldnn())
    best = math.inf
    for matrix in matrices * 5:
        started = time.perf_counter()
        torch.nn.functional.linear(matrix, matrix).to_dense()[0, 0].item()
        best = min(best, time.perf_counter() - started)
    return 2 * SIDE**3 / best


if __name__ == "__main__":
    figures = {"per_clip": per_clip(*sys.argv[1:]), "rate": best_rate(sys.argv[2])}
    Path("arithmetic.json").write_text(json.dumps(figures))
