"""SpeechBrain's CNN14, which pools over time itself."""

import os
from pathlib import Path

import torch
from hyperpyyaml import load_hyperpyyaml
from torch import Tensor

from earmark.encoders.adapters.autocast import AutocastAdapter
from earmark.encoders.adapters.extra_specs import Cnn14Spec
from earmark.encoders.contract import Runtime
from earmark.errors import EarmarkError
from earmark.weights.packaged import fetch, restore

# Unless this variable forbids it, importing SpeechBrain turns on TF32 and changes the JIT for the process.
_was_set = "SB_DISABLE_QUIRKS" in os.environ
os.environ.setdefault("SB_DISABLE_QUIRKS", "allow_tf32,disable_jit_profiling")
try:
    from speechbrain.processing.features import spectral_magnitude
finally:
    if not _was_set:
        del os.environ["SB_DISABLE_QUIRKS"]

MIN_FRAMES = 32  # Five poolings halve the time axis.


class Cnn14(AutocastAdapter):
    thread_safe = True

    def __init__(self, spec: Cnn14Spec, runtime: Runtime) -> None:
        super().__init__(runtime)
        [checkpoint] = spec.checkpoints
        if not spec.trust_remote_code:
            raise EarmarkError(
                f"SpeechBrain runs the hyperparams.yaml of {checkpoint.location} as code. If you trust it, "
                "add `trust_remote_code: true` to the model's YAML."
            )
        recipe = load_hyperpyyaml(fetch(checkpoint, "hyperparams.yaml").read_text("utf-8"))
        self.stft, self.filterbank, self.network = (
            recipe["modules"][part].eval().to(runtime.device)
            for part in ("compute_stft", "compute_fbank", "embedding_model")
        )
        self.power = recipe["spec_mag_power"]
        # The recipe's path names a repository as well, which would lead a local copy back to the Hub.
        weights = Path(recipe["pretrainer"].paths.get("embedding_model", "embedding_model.ckpt")).name
        restore(self.network, fetch(checkpoint, weights), runtime)

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        frames = self.filterbank(spectral_magnitude(self.stft(torch.stack(clips)), power=self.power))
        frames = torch.nn.functional.pad(frames, (0, 0, 0, max(MIN_FRAMES - frames.shape[1], 0)))
        vectors: Tensor = self.network(frames)
        return vectors.flatten(1)
