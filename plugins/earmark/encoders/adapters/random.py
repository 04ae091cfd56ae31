"""A baseline at chance level. The same input always gets the same random vector."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from earmark.encoders.adapters.specs import RandomSpec
from earmark.encoders.contract import Adapter, Runtime
from earmark.files import digest_bytes


class Random(Adapter):
    batching = "any"
    text_batching = True
    thread_safe = True
    batch_seconds = 120.0
    resamples_on_device = False  # The samples are the seed, so their rounding matters.

    def __init__(self, spec: RandomSpec, runtime: Runtime) -> None:
        self.spec = spec

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        return self._draw(clip.cpu().numpy().tobytes() for clip in clips)

    def embed_text(self, texts: list[str]) -> Tensor:
        return self._draw(text.encode() for text in texts)

    def _draw(self, contents: Iterable[bytes]) -> Tensor:
        seeds = ([self.spec.seed, int(digest_bytes(content), 16)] for content in contents)
        rows = [np.random.default_rng(seed).standard_normal(self.spec.width, np.float32) for seed in seeds]
        return torch.from_numpy(np.stack(rows))
