"""The Audio Spectrogram Transformer's fast path. Its frames are the two tokens before the patches."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torchaudio.compliance.kaldi import get_mel_banks

from earmark.encoders.adapters.operations.layers import Block, Stack
from earmark.encoders.adapters.operations.spectra import mel_power, stacked
from earmark.encoders.adapters.transformers.frames import FrameEncoder

# Kaldi's filterbank at its defaults, as the stock extractor calls it.
SIZE, HOP, FFT_SIZE, PREEMPHASIS, LOWEST_HZ = 400, 160, 512, 0.97, 20.0
TOKENS = 2


class Ast(FrameEncoder):
    batching = "any"
    batch_seconds = window_seconds = 10.0

    def __init__(self, model: Any, extractor: Any) -> None:
        self.extractor, self.embeddings, self.dtype = extractor, model.embeddings, model.dtype
        bands = get_mel_banks(
            extractor.num_mel_bins, FFT_SIZE, extractor.sampling_rate, LOWEST_HZ, 0, 0, 0, 1
        )
        self.filters = nn.functional.pad(bands[0], (0, 1)).T.to(model.device)
        self.window = torch.hann_window(SIZE, periodic=False, device=model.device)
        # Releases of transformers name these modules differently, and keep them in one order.
        blocks = [
            Block(
                [module for module in layer.modules() if isinstance(module, nn.Linear)],
                (layer.layernorm_before, layer.layernorm_after),
                model.config.num_attention_heads,
            )
            for layer in model.modules()
            if hasattr(layer, "layernorm_before")
        ]
        self.stack, self.depth = Stack(blocks, model.layernorm), len(blocks)

    def states(self, clips: list[Tensor], layers: Sequence[int]) -> Iterator[list[Tensor]]:
        x = self.embeddings(self._filterbank(clips).to(self.dtype))
        count = len(clips)
        return self.stack(x.flatten(0, 1), [x.shape[1]] * count, [TOKENS] * count, layers or [self.depth])

    def _filterbank(self, clips: list[Tensor]) -> Tensor:
        frames = stacked(clips, SIZE + (self.extractor.max_length - 1) * HOP).unfold(1, SIZE, HOP)
        frames = frames - frames.mean(2, keepdim=True)
        frames = frames - PREEMPHASIS * torch.cat([frames[..., :1], frames[..., :-1]], 2)
        mel = mel_power(frames * self.window, self.filters).clamp_(min=torch.finfo().eps).log_()
        for row, clip in zip(mel, clips, strict=True):
            row[(len(clip) - SIZE) // HOP + 1 :] = 0
        return self.extractor.normalize(mel) if self.extractor.do_normalize else mel
