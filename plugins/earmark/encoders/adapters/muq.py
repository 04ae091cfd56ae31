"""MuQ-MuLan, assembled from the package's layers.

The package's own class would download both encoders unpinned and trust their code, only to overwrite them.
"""

import json
from dataclasses import fields
from typing import Any

import torch
from muq import MuQ, MuQConfig
from muq.muq_mulan.modules.transformer import Transformer
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import AutoConfig, AutoTokenizer, XLMRobertaModel

from earmark.encoders.adapters.autocast import AutocastAdapter
from earmark.encoders.adapters.extra_specs import MuqSpec
from earmark.encoders.contract import Runtime
from earmark.specs.model import Checkpoint
from earmark.weights.checkpoints import load_processor
from earmark.weights.packaged import fetch, restore

LAYER_OPTIONS = ("dim_head", "heads", "ff_mult")
TRAINING_ONLY = ("pooler", "rvq", "model.linear", "cls_token")


class MuqMuLan(AutocastAdapter):
    def __init__(self, spec: MuqSpec, runtime: Runtime) -> None:
        super().__init__(runtime)
        checkpoint, text, audio = spec.checkpoints
        weights = fetch(checkpoint, "model.safetensors", "pytorch_model.bin")
        config, known = _config(checkpoint), {field.name for field in fields(MuQConfig)}
        self.piece = round(config["mulan"]["sr"] * config["mulan"]["clip_secs"])
        self.layer = config["audio_model"]["use_layer_idx"]
        self.tokenizer = load_processor(AutoTokenizer, text)
        music = MuQ({key: value for key, value in _config(audio).items() if key in known})
        self.parts: Any = nn.ModuleDict()
        for side, model in (("audio", music), ("text", XLMRobertaModel(load_processor(AutoConfig, text)))):
            sizes, model_width = config[f"{side}_transformer"], config[f"{side}_model"]["model_dim"]
            width, options = sizes["dim"], {key: sizes[key] for key in LAYER_OPTIONS if key in sizes}
            projects = side == "audio" or model_width not in (None, width)
            projection = nn.Linear(model_width, width) if projects else nn.Identity()
            layers = Transformer(width, sizes["tf_depth"], **options)
            self.parts[side] = nn.ModuleDict({"model": model, "proj": projection, "transformer": layers})
            self.parts[f"{side}_to_latents"] = nn.Linear(width, config["mulan"]["dim_latent"])
        restore(nn.ModuleDict({"mulan": self.parts}), weights, runtime, unused=TRAINING_ONLY)

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        """Average the vectors of a clip's 10 s pieces. The last piece is filled from the clip's start."""
        filled = (torch.cat([clip, clip[: -len(clip) % self.piece]]) for clip in clips)
        pieces = (torch.cat([self._embed_piece(it) for it in clip.split(self.piece)]) for clip in filled)
        return torch.stack([vectors.mean(0) for vectors in pieces])

    def embed_text(self, texts: list[str]) -> Tensor:
        """Embed each text alone, because the mean over tokens would include padding."""
        tokens = (self.tokenizer([text], truncation=True, return_tensors="pt") for text in texts)
        outputs = (self.parts.text.model(**it.to(self.runtime.device)) for it in tokens)
        return torch.cat([self._pool("text", output.last_hidden_state) for output in outputs])

    def _embed_piece(self, piece: Tensor) -> Tensor:
        output = self.parts.audio.model(piece[None], output_hidden_states=True)
        return self._pool("audio", output.hidden_states[self.layer])

    def _pool(self, side: str, states: Tensor) -> Tensor:
        head = self.parts[side]
        return normalize(self.parts[f"{side}_to_latents"](head.transformer(head.proj(states)).mean(1)))


def _config(checkpoint: Checkpoint) -> Any:
    return json.loads(fetch(checkpoint, "config.json").read_bytes())
