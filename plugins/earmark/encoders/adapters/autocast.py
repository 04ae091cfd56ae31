"""The base of adapters whose model keeps its weights in float32."""

import torch
from torch import Tensor

from earmark.encoders.contract import Adapter, Batch, Runtime


class AutocastAdapter(Adapter):
    """Runs in bfloat16 through autocast, for code that makes float32 tensors of its own."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    def embed(self, batch: Batch) -> Tensor:
        if self.runtime.dtype == torch.float32:
            return super().embed(batch)
        # A caller's own autocast would go on using the cached weights, which carry no gradient.
        with torch.autocast(self.runtime.device.type, self.runtime.dtype, cache_enabled=False):
            return super().embed(batch)
