"""Whisper's fast path. Real frames attend to the padding, so all 30 s pass through the transformer."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from earmark.encoders.adapters.operations.kernels import gelu_
from earmark.encoders.adapters.operations.layers import Block, Stack, projections
from earmark.encoders.adapters.operations.spectra import log_mel, stacked
from earmark.encoders.adapters.transformers.frames import FrameEncoder


class Whisper(FrameEncoder):
    batching = "any"
    batch_seconds = window_seconds = 30.0

    def __init__(self, encoder: Any, extractor: Any) -> None:
        self.size, self.hop = extractor.n_fft, extractor.hop_length
        self.filters = torch.from_numpy(extractor.mel_filters).float().to(encoder.device)
        self.convolutions, self.positions = (encoder.conv1, encoder.conv2), encoder.embed_positions.weight
        blocks = [
            Block(
                [*projections(layer.self_attn), layer.fc1, layer.fc2],
                (layer.self_attn_layer_norm, layer.final_layer_norm),
                layer.self_attn.num_heads,
            )
            for layer in encoder.layers
        ]
        self.stack, self.depth = Stack(blocks, encoder.layer_norm), len(blocks)

    def states(self, clips: list[Tensor], layers: Sequence[int]) -> Iterator[list[Tensor]]:
        real = [max(1, -(-len(clip) // self.hop) // 2) for clip in clips]
        return self._run(clips, real, layers or [self.depth])

    def window(self, clip: Tensor) -> Tensor:
        """Return all frames of the last layer, padding included, as the decoder needs them."""
        return next(self._run([clip], [len(self.positions)], [self.depth]))[0]

    def _run(self, clips: list[Tensor], wanted: list[int], layers: Sequence[int]) -> Iterator[list[Tensor]]:
        x = self._frames(clips).add_(self.positions)
        return self.stack(x.flatten(0, 1), [len(self.positions)] * len(clips), wanted, layers)

    def _frames(self, clips: list[Tensor]) -> Tensor:
        """Run the convolutions. All frames of the padding but the last are equal, so one is computed."""
        stride, total = 2 * self.hop, len(self.positions)
        count = min(total, (max(map(len, clips)) + self.size) // stride + 4)
        mel = log_mel(stacked(clips, count * stride), self.size, self.hop, self.filters)[:, :-1]
        mel = (mel.maximum(mel.amax((1, 2), keepdim=True) - 8) + 4) / 4
        x = mel.mT.to(self.positions.dtype)
        for convolution in self.convolutions:
            x = gelu_(convolution(x))
        source = torch.arange(total, device=x.device).clamp(max=count - 2)
        source[-1] = count - 1
        return x.mT.contiguous()[:, source]
