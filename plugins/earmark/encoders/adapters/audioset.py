"""VGGish and YAMNet. Both read patches of 96 log-mel frames, and a clip's vector is their mean."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch_vggish_yamnet.vggish.model import VGGish, model_urls
from torch_vggish_yamnet.yamnet.model import YAMNet, ckpt_url

from earmark.encoders.adapters.autocast import AutocastAdapter
from earmark.encoders.adapters.extra_specs import AudioSetSpec
from earmark.encoders.contract import Adapter, Runtime
from earmark.weights.packaged import released, restore

WINDOW, HOP, FFT, BANDS, PATCH = 400, 160, 512, 64, 96
PATCH_SAMPLES = WINDOW + (PATCH - 1) * HOP
PATCHES_A_CALL = 64  # Bounds the memory of a long clip.


def vggish(spec: AudioSetSpec, runtime: Runtime) -> Adapter:
    """Build VGGish, without its last ReLU and its PCA."""
    weights, network = released(model_urls["vggish"], spec.weights), VGGish()
    del network.embeddings[-1]
    restore(network, weights, runtime)
    return PatchMean(network, runtime, offset=0.01, step=96, pad_end=False)


def yamnet(spec: AudioSetSpec, runtime: Runtime) -> Adapter:
    """Build YAMNet, and take the input of its classifier."""
    weights, network = released(ckpt_url, spec.weights), YAMNet()
    restore(network, weights, runtime, unused=["classifier"])
    return PatchMean(lambda it: network(it)[0].flatten(1), runtime, offset=0.001, step=48, pad_end=True)


class PatchMean(AutocastAdapter):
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
    """Make filters that are triangles on the mel scale. Those of torchaudio are triangles in hertz."""

    def mel(hertz: Tensor) -> Tensor:
        return torch.log1p(hertz.double() / 700)

    low, high = mel(torch.tensor([125, 7500]))
    width = (high - low) / (BANDS + 1)
    centres = low + width * torch.arange(1, BANDS + 1)
    bins = mel(torch.linspace(0, 8000, FFT // 2 + 1))
    return torch.clamp(1 - (bins[:, None] - centres).abs() / width, min=0)
