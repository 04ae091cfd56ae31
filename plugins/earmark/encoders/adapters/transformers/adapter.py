"""`adapter: transformers`: pools the frames of any audio encoder of the transformers library."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoConfig, AutoFeatureExtractor, AutoModel

from earmark.encoders.adapters.specs import Pooling, TransformersSpec
from earmark.encoders.adapters.transformers.families import family_of
from earmark.encoders.adapters.transformers.frames import FrameEncoder, Generic, Stock
from earmark.encoders.adapters.transformers.text import MeanOfTokens
from earmark.encoders.contract import Adapter, Runtime
from earmark.errors import EarmarkError
from earmark.weights.checkpoints import checked_rate, load_model, load_processor

POOLINGS: dict[Pooling, Callable[[Tensor], Tensor]] = {
    "mean": lambda frames: frames.mean(0),
    "max": lambda frames: frames.amax(0),
    "std": lambda frames: (frames - frames.mean(0)).square().mean(0).sqrt(),
}


class Pooled(Adapter):
    text_batching = True

    def __init__(self, spec: TransformersSpec, runtime: Runtime) -> None:
        self.spec = spec
        checkpoint, *text = spec.checkpoints
        config = load_processor(AutoConfig, checkpoint, trust_remote_code=spec.trust_remote_code)
        family, config = (None, config) if spec.trust_remote_code or spec.submodule else family_of(config)
        if family:
            extractor = family.load_extractor(checkpoint)
            model = family.load(checkpoint, config, runtime)
            self._use(family.stock_encoder(model, extractor, spec.output))
        else:
            extractor = load_processor(
                AutoFeatureExtractor, checkpoint, trust_remote_code=spec.trust_remote_code
            )
            self._use(_without_recipe(spec, extractor, runtime))
        self.family, self.has_fast_path = family, family is not None
        self.text = MeanOfTokens(text[0], spec.max_tokens, runtime) if text else None

        self.normalise = bool(family and family.normalise) if spec.normalise is None else spec.normalise
        self.sample_rate = rate = checked_rate(spec, extractor)
        self.min_samples = family.min_samples if family else 1
        self.max_samples = family.max_samples(config) if family else None
        self.max_seconds = self.max_samples / rate if self.max_samples else None
        if spec.chosen_layers:
            self._check_layers()

    def use_fast_path(self) -> None:
        assert self.family and isinstance(self.encoder, Stock)
        self._use(self.family.fast_encoder(self.encoder))

    def _use(self, encoder: FrameEncoder) -> None:
        self.encoder = encoder
        self.batching, self.thread_safe = encoder.batching, encoder.thread_safe
        self.batch_seconds, self.window_seconds = encoder.batch_seconds, encoder.window_seconds

    def _check_layers(self) -> None:
        spec, depth = self.spec, self.encoder.depth
        if not depth:
            raise EarmarkError(f"{spec.file}: {spec.checkpoint} has no layers to choose from.")
        if spec.chosen_layers[-1] > depth or spec.depth not in (None, depth):
            raise EarmarkError(f"{spec.file}: {spec.checkpoint} has a depth of {depth}: layers 0 to {depth}.")

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        clips = [self._fitted(clip) for clip in clips]
        readouts = [
            self._scaled(torch.stack([POOLINGS[pooling](frames.float()) for frames in states]))
            for states in self.encoder.states(clips, self.spec.chosen_layers)
            for pooling in self.spec.chosen_poolings
        ]
        if len({readout.shape[1] for readout in readouts}) > 1:
            raise EarmarkError(f"{self.spec.file}: these layers differ in width. Sweep the last one apart.")
        return torch.cat(readouts, 1)

    def embed_text(self, texts: list[str]) -> Tensor:
        assert self.text
        return self._scaled(self.text(texts))

    def _fitted(self, clip: Tensor) -> Tensor:
        missing = self.min_samples - len(clip)
        return functional.pad(clip, (0, missing)) if missing > 0 else clip[: self.max_samples]

    def _scaled(self, vectors: Tensor) -> Tensor:
        return functional.normalize(vectors) if self.normalise else vectors


def _without_recipe(spec: TransformersSpec, extractor: Any, runtime: Runtime) -> FrameEncoder:
    """Load a model of an unknown family. It gets one clip and one call at a time."""
    used = f"{spec.submodule}." if spec.submodule else ""
    model = load_model(
        AutoModel, spec.checkpoints[0], runtime, used=used, trust_remote_code=spec.trust_remote_code
    )
    parts = dict(model.named_modules())
    if (spec.submodule or "") not in parts:
        known = ", ".join(name for name, _ in model.named_children())
        raise EarmarkError(f"{spec.file}: there is no submodule {spec.submodule!r}. Choose from: {known}.")
    return Generic(parts[spec.submodule or ""], extractor, spec.output)
