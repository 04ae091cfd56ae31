"""The fast path of wav2vec2, XLS-R, MMS, HuBERT, WavLM, data2vec and UniSpeech-SAT.

It batches clips of any lengths. Padding changes these models' vectors, even with a mask, so none of it
reaches a frame.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from earmark.encoders.adapters.operations.kernels import QUERY_BLOCK, gelu_
from earmark.encoders.adapters.operations.layers import Block, Stack, joined, projections
from earmark.encoders.adapters.transformers.convolutions import Convolutions
from earmark.encoders.adapters.transformers.frames import FrameEncoder, frames_by_ratio


class Wav2Vec2(FrameEncoder):
    batching = "any"
    batch_seconds = 15.0

    def __init__(self, model: Any, extractor: Any, *, by_ratio: bool) -> None:
        encoder = model.encoder
        norm_first = type(encoder).__name__.endswith("StableLayerNorm")
        self.standardise, self.by_ratio = extractor.do_normalize, by_ratio
        self.convolutions = Convolutions(model.feature_extractor)
        self.projection = model.feature_projection
        positions = encoder.pos_conv_embed
        self.positions = [_Positions(layer) for layer in getattr(positions, "layers", [positions])]
        self.opening_norm = nn.Identity() if norm_first else encoder.layer_norm
        bias = _RelativeBias(encoder.layers[0].attention) if model.config.model_type == "wavlm" else None
        blocks = [_block(layer, norm_first, bias) for layer in encoder.layers]
        self.stack = Stack(blocks, encoder.layer_norm if norm_first else nn.Identity())
        self.depth = len(blocks)
        self.adapter = getattr(model, "adapter", None)

    def states(self, clips: list[Tensor], layers: Sequence[int]) -> Iterator[list[Tensor]]:
        if self.standardise:
            clips = [functional.layer_norm(clip, clip.shape, eps=1e-7) for clip in clips]
        frames = self.convolutions.frames(clips)
        lengths = [len(clip) for clip in frames]
        x = self.projection(torch.cat(frames))
        x = x[0] if isinstance(x, tuple) else x
        x = self.opening_norm(x + self._position_vectors(x, lengths))
        layers = layers or [self.depth]
        for layer, states in zip(layers, self.stack(x, lengths, lengths, layers), strict=True):
            if self.adapter and layer == self.depth:
                states = [self.adapter(state[None])[0] for state in states]
            yield [
                state[: frames_by_ratio(len(clip), len(clip), len(state))] if self.by_ratio else state
                for clip, state in zip(clips, states, strict=True)
            ]

    def _position_vectors(self, x: Tensor, lengths: list[int]) -> Tensor:
        """Run the positional convolutions. In each, zeros follow a clip, as they would if it were alone."""
        x = pad_sequence(list(x.split(lengths)), batch_first=True)
        real = torch.arange(x.shape[1], device=x.device) < torch.tensor(lengths, device=x.device)[:, None]
        for layer in self.positions:
            x = layer(x, real[..., None])
        return x[real]


class _Positions:
    """A grouped convolution over time. Channels-last kernels skip its 64 frames of padding a side."""

    def __init__(self, stock: Any) -> None:
        conv = stock.conv
        self.weight = conv.weight[:, :, None].contiguous(memory_format=torch.channels_last)
        self.bias, self.padding, self.groups = conv.bias, (0, conv.padding[0]), conv.groups
        self.batch_norm = getattr(stock, "batch_norm", None)
        self.norm = getattr(stock, "layer_norm", nn.Identity())

    def __call__(self, x: Tensor, real: Tensor) -> Tensor:
        x = (self.batch_norm(x.mT).mT if self.batch_norm else x) * real
        y = functional.conv2d(x.mT[:, :, None], self.weight, self.bias, 1, self.padding, 1, self.groups)
        return gelu_(self.norm(y[:, :, 0, : x.shape[1]].mT.contiguous()))


class _RelativeBias:
    """WavLM's bias for each head and each distance between two frames. It is constant past a limit."""

    def __init__(self, attention: Any) -> None:
        self.reach = attention.max_distance
        behind = attention.compute_bias(self.reach + 1, 1)[:, 1:, 0]
        self.table = torch.cat([behind.flip(1), attention.compute_bias(1, self.reach + 1)[:, 0]], 1)

    def __call__(self, queries: range, frames: int) -> Tensor:
        keys = torch.arange(frames, device=self.table.device)
        distance = keys - keys[queries.start : queries.stop, None]
        return self.table[:, distance.clamp(-self.reach, self.reach) + self.reach]


class _GatedBlock(Block):
    """A layer of WavLM. Its bias is made for a block of queries at a time, to keep memory linear."""

    def __init__(self, stock: Any, bias: Callable[[range, int], Tensor], *parts: Any, **options: Any) -> None:
        super().__init__(*parts, **options)
        self.gates, self.gain, self.bias = stock.gru_rel_pos_linear, stock.gru_rel_pos_const, bias

    def attend(self, frames: Tensor, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        update, reset = self.gates(frames).unflatten(-1, (2, 4)).sum(-1).sigmoid().chunk(2, -1)
        gate = update * (reset * self.gain - 1) + 2
        count, mixed = query.shape[2], []
        for start in range(0, count, QUERY_BLOCK):
            stop = start + QUERY_BLOCK
            bias = gate[:, :, start:stop] * self.bias(range(start, stop), count)
            mixed.append(functional.scaled_dot_product_attention(query[:, :, start:stop], key, value, bias))
        return joined(mixed, 2)


def _block(layer: Any, norm_first: bool, bias: _RelativeBias | None) -> Block:
    attention, dense = layer.attention, layer.feed_forward
    linears = [*projections(attention), dense.intermediate_dense, dense.output_dense]
    parts = (linears, (layer.layer_norm, layer.final_layer_norm), attention.num_heads)
    if bias:
        return _GatedBlock(attention, bias, *parts, norm_first=norm_first)
    return Block(*parts, norm_first=norm_first, adapter=getattr(layer, "adapter_layer", None))
