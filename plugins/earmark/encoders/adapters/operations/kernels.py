"""Matrix products and attention, through oneDNN where that is faster. No other file calls oneDNN."""

from collections import Counter
from itertools import chain, product

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

# With AVX-512, oneDNN on a packed weight beats torch's default BLAS, which leaves AMD's wide registers
# idle. With AVX2 the default is ahead.
ONEDNN = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()
# How many queries are scored at a time, so that the scores stay in the CPU's cache.
QUERY_BLOCK = 256


def _suits_onednn(tensor: Tensor) -> bool:
    return ONEDNN and tensor.is_cpu


class Linear(nn.Module):
    """A linear layer with an optional GELU. It calls torch's private oneDNN operators where they suit."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None, *, gelu: bool = False) -> None:
        super().__init__()
        self.weight, self.bias, self.gelu = weight.detach(), bias, gelu
        if _suits_onednn(weight):
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight.contiguous(), QUERY_BLOCK)

    @classmethod
    def of(cls, layer: nn.Linear, *, gelu: bool = False) -> "Linear":
        """Replace `layer`, and delete its weight, so that the packed copy is the only one."""
        linear = cls(layer.weight, layer.bias, gelu=gelu)
        del layer.weight
        return linear

    def forward(self, x: Tensor) -> Tensor:
        if self.weight.is_mkldnn:
            fused, variant = ("gelu", "none") if self.gelu else ("none", "")
            packed: Tensor = torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, fused, [], variant)
            return packed
        y = functional.linear(x, self.weight, self.bias)
        return gelu_(y) if self.gelu else y


def release_file(model: nn.Module) -> None:
    """Copy the weights that were not packed, so that the checkpoint's memory map is closed.

    Loaded weights are views of that map. While any is in use, the originals of packed weights stay in memory.
    """
    for tensor in chain(model.parameters(), model.buffers()):
        if _suits_onednn(tensor):
            tensor.data = tensor.data.clone()


def gelu_(x: Tensor) -> Tensor:
    torch.ops.aten.gelu_(x)
    return x


def attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """Compute attention without a mask. All three are shaped (clips, heads, frames, width)."""
    if not (_suits_onednn(query) and query.shape[2] >= 2 * QUERY_BLOCK):
        return functional.scaled_dot_product_attention(query, key, value)
    mixed = torch.empty_like(query)
    for clip, head in product(range(query.shape[0]), range(query.shape[1])):
        score, mix = Linear(key[clip, head] * query.shape[3] ** -0.5), Linear(value[clip, head].T)
        blocks = (tensor[clip, head].split(QUERY_BLOCK) for tensor in (query, mixed))
        for queries, out in zip(*blocks, strict=True):
            out.copy_(mix(score(queries).softmax(-1)))
    return mixed


def fold_weight_norm(model: nn.Module) -> None:
    """Compute each normalised weight once, instead of in every call."""
    for module in list(model.modules()):
        if parametrize.is_parametrized(module, "weight"):
            parametrize.remove_parametrizations(module, "weight")


def swap_linears(model: nn.Module) -> None:
    """Replace the linear layers that share no weight. The model must not read their weights itself."""
    users = Counter(weight.data_ptr() for _, weight in model.named_parameters(remove_duplicate=False))
    for module in list(model.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Linear and users[child.weight.data_ptr()] == 1:
                setattr(module, name, Linear.of(child))
