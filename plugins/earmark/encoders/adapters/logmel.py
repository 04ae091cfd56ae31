"""A baseline without weights: the mean and deviation over time of each log-mel band."""

import torch
from torch import Tensor
from torchaudio.functional import melscale_fbanks

from earmark.encoders.adapters.specs import LogMelSpec
from earmark.encoders.contract import Adapter, Runtime

WINDOW_SECONDS = 0.032
HOP_SECONDS = 0.010
FLOOR = 1e-6


class LogMel(Adapter):
    batching = "any"
    thread_safe = True
    batch_seconds = 60.0

    def __init__(self, spec: LogMelSpec, runtime: Runtime) -> None:
        rate, device = spec.sample_rate, runtime.device
        self.hop = round(HOP_SECONDS * rate)
        self.window = torch.hann_window(round(WINDOW_SECONDS * rate), device=device)
        self.filters = melscale_fbanks(len(self.window) // 2 + 1, 0, rate / 2, spec.bands, rate).to(device)

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        return torch.stack([self._statistics(clip) for clip in clips])

    def _statistics(self, clip: Tensor) -> Tensor:
        size = len(self.window)
        frames = torch.nn.functional.pad(clip, (size // 2, size - size // 2)).unfold(0, size, self.hop)
        spectrum = torch.fft.rfft(frames * self.window)
        bands = ((spectrum.real.square() + spectrum.imag.square()) @ self.filters + FLOOR).log()
        mean = bands.mean(0)
        return torch.cat([mean, (bands - mean).square().mean(0).sqrt()])
