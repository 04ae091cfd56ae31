"""MS-CLAP, assembled from the package's layers, because its own loader ignores missing weights."""

from importlib.resources import files
from pathlib import Path

import torch
import yaml
from msclap.models.clap import AudioEncoder, Projection
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import AutoConfig, AutoModel, AutoTokenizer

from earmark.encoders.adapters.autocast import AutocastAdapter
from earmark.encoders.adapters.extra_specs import MsClapSpec
from earmark.encoders.contract import Runtime
from earmark.weights.checkpoints import load_processor
from earmark.weights.packaged import fetch, restore

AUDIO_SETTINGS = (
    *("audioenc_name", "out_emb", "d_proj", "sampling_rate", "window_size"),
    *("hop_size", "mel_bins", "fmin", "fmax", "num_classes"),
)


class MsClap(AutocastAdapter):
    batching = "any"

    def __init__(self, spec: MsClapSpec, runtime: Runtime) -> None:
        super().__init__(runtime)
        checkpoint, text = spec.checkpoints
        weights = checkpoint.location
        if not (isinstance(weights, Path) and weights.is_file()):
            weights = fetch(checkpoint, f"CLAP_weights_{spec.version}.pth")
        config = yaml.safe_load(files("msclap").joinpath(f"configs/config_{spec.version}.yml").read_bytes())
        self.window_seconds = config["duration"]
        self.window = config["duration"] * spec.sample_rate
        self.is_gpt = config["text_model"] == "gpt2"
        self.tokenizer = load_processor(AutoTokenizer, text)
        if self.is_gpt:
            self.tokenizer.add_special_tokens({"pad_token": "!"})
        self.audio = AudioEncoder(*(config[key] for key in AUDIO_SETTINGS))
        self.text = AutoModel.from_config(load_processor(AutoConfig, text), trust_remote_code=False)
        self.projection = Projection(self.text.config.hidden_size, config["d_proj"])
        captions = nn.ModuleDict({"base": self.text, "projection": self.projection})
        whole = nn.ModuleDict({"audio_encoder": self.audio, "caption_encoder": captions})
        restore(whole, weights, runtime, under="model", unused=["pooler"])

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        tiled = [clip.repeat(-(-self.window // len(clip)))[: self.window] for clip in clips]
        return normalize(self.audio(torch.stack(tiled))[0].float())

    def embed_text(self, texts: list[str]) -> Tensor:
        return normalize(torch.stack([self._embed_text(text) for text in texts]).float())

    def _embed_text(self, text: str) -> Tensor:
        ending = " <|endoftext|>" if self.is_gpt else ""
        tokens = self.tokenizer(text + ending, truncation=True, return_tensors="pt").to(self.runtime.device)
        # The model was trained to take every "!", which is token 0, for padding.
        position = tokens.input_ids.count_nonzero() - 1 if self.is_gpt else 0
        vector: Tensor = self.projection(self.text(**tokens).last_hidden_state[0, position])
        return vector
