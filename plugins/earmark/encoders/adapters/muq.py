"""MuQ-MuLan, which averages a clip's 10 s pieces itself."""

import json
from dataclasses import fields
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from muq import MuQ, MuQConfig, MuQMuLan
from muq.muq_mulan.models.audio import AudioSpectrogramTransformerPretrained as AudioTower
from muq.muq_mulan.models.text import TextTransformerPretrained as TextTower
from torch import Tensor
from transformers import AutoConfig, AutoTokenizer, XLMRobertaModel

from earmark.encoders.adapters.extra_specs import MuqSpec
from earmark.encoders.contract import Adapter, Runtime
from earmark.specs.model import Checkpoint
from earmark.weights.checkpoints import load_processor
from earmark.weights.packaged import PackagedAdapter, fetch, restore

TRAINING_ONLY = (".aggregator.", ".contrast.", ".pooler.", ".rvq.", ".model.linear.", ".cls_token")


class MuqMuLan(PackagedAdapter):
    def __init__(self, spec: MuqSpec, runtime: Runtime) -> None:
        super().__init__(runtime)
        checkpoint, text, audio = spec.checkpoints
        weights = fetch(checkpoint, "model.safetensors", "pytorch_model.bin")
        known = {field.name for field in fields(MuQConfig)}
        music = MuQ({key: value for key, value in _config(audio).items() if key in known})
        words = XLMRobertaModel(load_processor(AutoConfig, text))
        # The package would fetch both towers unpinned and trusting their code, only to overwrite them.
        with (
            patch.object(
                AudioTower, "_init_pretrained_model", lambda tower, _: setattr(tower, "model", music)
            ),
            patch.object(TextTower, "_init_pretrained_model", lambda _: words),
        ):
            self.model = MuQMuLan(_config(checkpoint))
        self.model.mulan.text._tokenizer = partial(load_processor(AutoTokenizer, text), truncation=True)
        restore(self.model, weights, runtime, unused=TRAINING_ONLY)

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        return torch.cat([self.model(wavs=clip[None]) for clip in clips])

    def embed_text(self, texts: list[str]) -> Tensor:
        # The text tower averages padding too, so texts go in alone.
        return torch.cat([self.model(texts=[text]) for text in texts])


def _config(checkpoint: Checkpoint) -> Any:
    return json.loads(fetch(checkpoint, "config.json").read_bytes())


def build(spec: MuqSpec, runtime: Runtime) -> Adapter:
    return MuqMuLan(spec, runtime)
