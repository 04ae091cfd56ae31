"""Wav2CLIP's audio encoder, with CLIP for texts."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import AutoTokenizer, CLIPModel
from wav2clip import MODEL_URL
from wav2clip.model.encoder import MLPLayers, ResNetExtractor

from earmark.encoders.adapters.autocast import AutocastAdapter
from earmark.encoders.adapters.extra_specs import Wav2ClipSpec
from earmark.encoders.contract import Runtime
from earmark.weights.checkpoints import load_model, load_processor
from earmark.weights.packaged import released, restore


class Wav2Clip(AutocastAdapter):
    text_batching = True

    def __init__(self, spec: Wav2ClipSpec, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.audio = nn.Sequential()
        self.audio.add_module("audio_encoder", ResNetExtractor().encoder)
        self.audio.add_module("audio_transform", MLPLayers())
        restore(self.audio, released(MODEL_URL, spec.weights), runtime)
        self.clip = load_model(CLIPModel, spec.checkpoints[-1], runtime, used="text_")
        self.tokenizer = load_processor(AutoTokenizer, spec.checkpoints[-1], padding_side="right")

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        # The network standardises whatever it is given as a whole, so clips go in alone.
        return normalize(torch.cat([self.audio(clip[None]) for clip in clips]).float())

    def embed_text(self, texts: list[str]) -> Tensor:
        limit = self.clip.config.text_config.max_position_embeddings
        tokens = self.tokenizer(texts, padding=True, truncation=True, max_length=limit, return_tensors="pt")
        pooled = self.clip.text_model(**tokens.to(self.runtime.device)).pooler_output
        return normalize(self.clip.text_projection(pooled).float())
