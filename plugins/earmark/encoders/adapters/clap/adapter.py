"""CLAP, whose audio encoder and text encoder give vectors in one space.

The stock extractor crops long clips at random, and marks a random clip of a batch as long. The features
made here depend on the clip alone, and equal those that mteb gets with its fixed seed.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import ClapFeatureExtractor, ClapModel

from earmark.encoders.adapters.clap.swin import swap_swin_layers
from earmark.encoders.adapters.operations.spectra import log_mel, stacked
from earmark.encoders.adapters.specs import ClapSpec
from earmark.encoders.adapters.transformers.text import Tokenizer
from earmark.encoders.contract import Adapter, Runtime
from earmark.weights.checkpoints import checked_rate, load_model, load_processor

MAX_TOKENS = 77
INT16 = 32767


class Clap(Adapter):
    batching = "any"
    text_batching = True
    thread_safe = has_fast_path = True
    batch_seconds = window_seconds = 10.0

    def __init__(self, spec: ClapSpec, runtime: Runtime) -> None:
        (checkpoint,) = spec.checkpoints
        self.extractor = extractor = load_processor(ClapFeatureExtractor, checkpoint)
        self.sample_rate = checked_rate(spec, extractor)
        self.tokenizer = Tokenizer(checkpoint, MAX_TOKENS, runtime.device)
        self.model = load_model(ClapModel, checkpoint, runtime, used=("audio_", "text_"))
        self.fused = extractor.truncation == "fusion"
        self.window: int = extractor.nb_max_samples
        self.max_seconds = None if self.fused else extractor.max_length_s
        filters = extractor.mel_filters if self.fused else extractor.mel_filters_slaney
        self.filters = torch.from_numpy(filters).float().to(runtime.device)

    def use_fast_path(self) -> None:
        swap_swin_layers(self.model.audio_model.audio_encoder)

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        # CLAP was trained on audio that had passed through 16 bits.
        clips = [(clip.clamp(-1, 1) * INT16).trunc() / INT16 for clip in clips]
        mels = self._decibels(stacked([self._tiled(clip) for clip in clips], self.window))[:, None]
        long = [self.fused and len(clip) > self.window for clip in clips]
        if any(long):  # The model reads the other three channels of long clips only.
            mels = mels.repeat(1, 4, 1, 1)
            for row in np.flatnonzero(long).tolist():
                mels[row] = _fusion(self._decibels(clips[row][None])[0], mels.shape[2])
        is_longer = torch.tensor(long, device=mels.device)[:, None]
        pooled = self.model.audio_model(mels.to(self.model.dtype), is_longer).pooler_output
        return functional.normalize(self.model.audio_projection(pooled).float())

    def embed_text(self, texts: list[str]) -> Tensor:
        ids, mask = self.tokenizer(texts)
        pooled = self.model.text_model(ids, attention_mask=mask).pooler_output
        return functional.normalize(self.model.text_projection(pooled).float())

    def _tiled(self, clip: Tensor) -> Tensor:
        whole = self.window // len(clip)
        repeats = {"repeatpad": whole, "repeat": whole + 1}.get(self.extractor.padding, 1)
        return clip[: self.window].repeat(max(1, repeats))[: self.window]

    def _decibels(self, waves: Tensor) -> Tensor:
        return 10 * log_mel(waves, self.extractor.fft_window_size, self.extractor.hop_length, self.filters)


def _fusion(mel: Tensor, frames: int) -> Tensor:
    """Stack the whole spectrogram, shrunk to `frames`, with an excerpt from each third of it."""
    draw = np.random.RandomState(0)
    thirds = np.array_split(np.arange(len(mel) - frames + 1), 3)
    offsets = [draw.choice(third) if len(third) else 0 for third in thirds]
    whole = functional.interpolate(mel[None, None], (frames, mel.shape[1]), mode="bilinear")[0, 0]
    return torch.stack([whole, *(mel[offset : offset + frames] for offset in offsets)])
