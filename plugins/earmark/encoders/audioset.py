"""The front end that VGGish and YAMNet share: patches of 96 log-mel frames, averaged after the network."""

from collections.abc import Callable

import torch
from torch import Tensor

from earmark.encoders.contract import Runtime
from earmark.weights.packaged import PackagedAdapter

WINDOW, HOP, FFT, BANDS, PATCH = 400, 160, 512, 64, 96
PATCH_SAMPLES = WINDOW + (PATCH - 1) * HOP
PATCHES_A_CALL = 64  # Bounds the memory of a long clip.


class PatchMean(PackagedAdapter):
    thread_safe = True

    def __init__(
        self,
        network: Callable[[Tensor], Tensor],
        runtime: Runtime,
        *,
        offset: float,
        step: int,
        pad_end: bool,
    ) -> None:
        """Patches start every `step` frames. The rest of a clip is dropped or, with `pad_end`, completed."""
        super().__init__(runtime)
        self.network = network
        self.offset = offset
        self.stride = step * HOP
        self.pad_end = pad_end
        self.window = torch.hann_window(WINDOW, dtype=torch.float64)
        self.filters = _mel_filters()

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        return torch.stack([self._embed(clip) for clip in clips])

    def _embed(self, clip: Tensor) -> Tensor:
        clip = clip.cpu()  # The front end is in float64, which not every accelerator has.
        clip = clip / clip.abs().max().clamp(min=1)
        lacking = PATCH_SAMPLES - len(clip)
        if lacking < 0:
            lacking = lacking % self.stride if self.pad_end else 0
        stretches = torch.nn.functional.pad(clip, (0, lacking)).unfold(0, PATCH_SAMPLES, self.stride)
        vectors = [self.network(self._log_mel(group)) for group in stretches.split(PATCHES_A_CALL)]
        return torch.cat(vectors).float().mean(0)

    def _log_mel(self, stretches: Tensor) -> Tensor:
        spectra: Tensor = torch.fft.rfft(stretches.unfold(1, WINDOW, HOP) * self.window, FFT).abs()
        return (spectra @ self.filters + self.offset).log().float()[:, None].to(self.runtime.device)


def _mel_filters() -> Tensor:
    """Triangles that are straight on the mel scale, where torchaudio's are straight in hertz."""

    def mel(hertz: Tensor) -> Tensor:
        return torch.log1p(hertz.double() / 700)

    low, high = mel(torch.tensor([125, 7500]))
    width = (high - low) / (BANDS + 1)
    centres = low + width * torch.arange(1, BANDS + 1)
    bins = mel(torch.linspace(0, 8000, FFT // 2 + 1))
    return torch.clamp(1 - (bins[:, None] - centres).abs() / width, min=0)
