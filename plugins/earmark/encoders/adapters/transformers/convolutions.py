"""The convolutions that turn a waveform into frames in wav2vec2 and its relatives.

Time is the leading axis, so each layer is one matrix product over a view of its input. A CPU takes half a
second of audio through all the layers at once: that fits its cache, and bounds memory for any clip.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from earmark.encoders.adapters.operations.kernels import Linear, gelu_
from earmark.encoders.adapters.operations.layers import joined

CPU_FRAMES = 32
ACCELERATOR_FRAMES = 8192


class Convolutions(nn.Module):
    """Stands in for a transformers `*FeatureEncoder` whose activation is GELU."""

    def __init__(self, stock: Any) -> None:
        super().__init__()
        first, *rest = stock.conv_layers
        self.first, self.first_norm = first.conv, getattr(first, "layer_norm", None)
        self.rest = [_Layer(layer.conv, getattr(layer, "layer_norm", None)) for layer in rest]
        self.span, self.stride = 1, 1
        for layer in stock.conv_layers:
            self.span += (layer.conv.kernel_size[0] - 1) * self.stride
            self.stride *= layer.conv.stride[0]

    def forward(self, waves: Tensor) -> Tensor:
        return torch.stack(self.frames(list(waves))).transpose(1, 2)

    def frames(self, clips: list[Tensor]) -> list[Tensor]:
        """Return a (frames, channels) matrix for each clip."""
        if clips[0].is_cpu:
            return [self._convolve([clip], CPU_FRAMES)[0] for clip in clips]
        padded = self._convolve(clips, max(1, ACCELERATOR_FRAMES // len(clips)))
        return [frames[: self._count(clip)] for frames, clip in zip(padded, clips, strict=True)]

    def _count(self, clip: Tensor) -> int:
        return (len(clip) - self.span) // self.stride + 1

    def _convolve(self, clips: list[Tensor], at_once: int) -> Tensor:
        waves = pad_sequence(clips, batch_first=True)
        weight, bias = self._first_layer(waves, [len(clip) for clip in clips])
        count = self._count(waves[0])
        step = -(-count // -(-count // at_once)) * self.stride  # Blocks of even size.
        end, overlap = count * self.stride, self.span - self.stride
        blocks = []
        for start in range(0, end, step):
            block = waves[:, start : min(start + step, end) + overlap]
            x = torch.baddbmm(bias, self._patches(block).to(weight.dtype), weight)
            x = gelu_(self.first_norm(x) if isinstance(self.first_norm, nn.LayerNorm) else x)
            for layer in self.rest:
                x = layer(x)
            blocks.append(x)
        return joined(blocks, 1)

    def _patches(self, waves: Tensor) -> Tensor:
        return waves.unfold(1, self.first.kernel_size[0], self.first.stride[0])

    def _first_layer(self, waves: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
        """Return the first layer's weight and bias for each clip, with any group norm folded in.

        That norm needs each channel's mean and variance over the clip. The convolution is linear, so both
        follow from the mean and covariance of its ten inputs.
        """
        weight, norm = self.first.weight[:, 0].T, self.first_norm
        if not isinstance(norm, nn.GroupNorm):
            bias = torch.zeros_like(weight[0]) if self.first.bias is None else self.first.bias
            return weight.expand(len(waves), -1, -1), bias
        # The variance of a quiet channel is a small difference of large terms. Apple's GPUs lack float64.
        patches = self._patches((waves.cpu() if waves.is_mps else waves).double())
        counts = [(length - patches.shape[2]) // self.first.stride[0] + 1 for length in lengths]
        count = patches.new_tensor(counts)[:, None, None]
        patches = patches * (torch.arange(patches.shape[1], device=patches.device)[:, None] < count)
        mean = patches.sum(1, keepdim=True) / count
        covariance = patches.mT @ patches / count - mean.mT * mean
        kernel, gain, shift = (part.to(patches.device).double() for part in (weight, norm.weight, norm.bias))
        variance = (covariance @ kernel * kernel).sum(1, keepdim=True).clamp(min=0)
        kernel = kernel * gain * (variance + norm.eps).rsqrt()
        kernel, shift = kernel.to(weight.dtype), (shift - mean @ kernel).to(weight.dtype)
        return kernel.to(weight.device), shift.to(weight.device)


class _Layer:
    def __init__(self, conv: nn.Conv1d, norm: nn.LayerNorm | None) -> None:
        self.size, self.stride, self.norm = conv.kernel_size[0], conv.stride[0], norm
        self.linear = Linear(conv.weight.transpose(1, 2).flatten(1), conv.bias, gelu=norm is None)

    def __call__(self, x: Tensor) -> Tensor:
        channels = x.shape[2]
        windows = x.flatten(1).unfold(1, self.size * channels, self.stride * channels)
        x = self.linear(windows.contiguous())
        return gelu_(self.norm(x)) if self.norm else x


def swap_convolutions(model: nn.Module) -> None:
    for module in list(model.modules()):
        for name, child in module.named_children():
            if hasattr(child, "conv_layers"):
                setattr(module, name, Convolutions(child))
