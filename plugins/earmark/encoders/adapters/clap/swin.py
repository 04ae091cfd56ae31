"""A fast path for CLAP's Swin layers, which shifts the image and cuts it into windows by one fixed index."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from earmark.encoders.adapters.operations.layers import Block, joined

MAX_WINDOWS = 2**15  # A CUDA kernel takes at most 65,535 batches of attention.


class _WindowBlock(Block):
    bias: Tensor
    """Shaped (windows, heads, rows, rows), with one window if all share it."""

    def attend(self, frames: Tensor, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        bias = self.bias
        if 1 < len(bias) < len(query):
            bias = bias.repeat(len(query) // len(bias), 1, 1, 1)
        parts = (it.split(MAX_WINDOWS) for it in (query, key, value, bias.expand(len(query), -1, -1, -1)))
        return joined([functional.scaled_dot_product_attention(*part) for part in zip(*parts, strict=True)])


class _Layer(nn.Module):
    def __init__(self, stock: Any) -> None:
        super().__init__()
        height, width = stock.input_resolution
        stock.set_shift_and_window_size((height, width))
        side, shift, attention = stock.window_size, int(stock.shift_size), stock.attention.self
        table = attention.relative_position_bias_table

        rows = torch.arange(height * width, device=table.device).view(height, width)
        rows = rows.roll((-shift, -shift), (0, 1)).view(height // side, side, width // side, side)
        self.order = rows.transpose(1, 2).flatten()
        self.restore, self.area = self.order.argsort(), side * side

        linears = [attention.query, attention.key, attention.value, stock.attention.output.dense]
        linears += [stock.intermediate.dense, stock.output.dense]
        norms = (stock.layernorm_before, stock.layernorm_after)
        self.block = _WindowBlock(linears, norms, attention.num_attention_heads)
        bias = table[attention.relative_position_index].permute(2, 0, 1)[None]
        seams = stock.get_attn_mask(height, width, table.dtype, table.device)
        self.block.bias = (bias if seams is None else bias + seams[:, None]).contiguous()

    def forward(self, x: Tensor, *_: Any, **__: Any) -> tuple[Tensor]:
        rows = x.index_select(1, self.order).flatten(0, 1)
        rows = self.block(rows, [self.area] * (len(rows) // self.area))
        return (rows.view(x.shape).index_select(1, self.restore),)


def swap_swin_layers(encoder: Any) -> None:
    """Replace the encoder's layers, except those that pad their windows or do not use GELU."""
    for stage in encoder.layers:
        for index, layer in enumerate(stage.blocks):
            whole = not any(side % layer.window_size for side in layer.input_resolution)
            if whole and encoder.config.hidden_act == "gelu":
                stage.blocks[index] = _Layer(layer)
