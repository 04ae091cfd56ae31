"""How each architecture becomes a tower, by the `model_type` of its config. The recipes are mteb's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from math import prod
from typing import Any

import transformers

from earmark.encoders.contract import Runtime
from earmark.encoders.fast.ast import Ast
from earmark.encoders.fast.convolutions import swap_convolutions
from earmark.encoders.fast.kernels import fold_weight_norm, swap_linears
from earmark.encoders.fast.wav2vec2 import Wav2Vec2
from earmark.encoders.fast.whisper import Whisper
from earmark.encoders.towers import Encodec, Mctct, Stock, Tower
from earmark.specs.model import Checkpoint
from earmark.weights.checkpoints import load_model, load_processor


@dataclass(frozen=True)
class Family:
    model: str
    """The class that holds the encoder and no more."""
    extractor: str = "Wav2Vec2FeatureExtractor"
    part: str | None = None
    """The submodule that it is, in a checkpoint that holds more. The rest is never read."""
    used: str = ""
    """The start of the names of those weights that must load."""
    fast: Callable[[Any, Any], Tower] | None = None
    stock: type[Stock] = Stock
    output: str = "last_hidden_state"
    by_ratio: bool = True
    """Whether frames are counted by `frames_by_ratio`. Otherwise all are pooled."""
    normalise: bool = False
    min_samples: int = 400
    max_samples: Callable[[Any], int | None] = lambda config: None
    thread_safe: bool = True

    def load(self, checkpoint: Checkpoint, config: Any, runtime: Runtime) -> Any:
        cls = getattr(
            import_module(type(config).__module__.replace(".configuration_", ".modeling_")), self.model
        )
        # Under a head, names also start with the base model's prefix, which transformers strips itself.
        renaming = {rf"(?:^|(?<=^{cls.base_model_prefix}\.)){self.part}\.": ""} if self.part else None
        model = load_model(cls, checkpoint, runtime, used=self.used, config=config, key_mapping=renaming)
        fold_weight_norm(model)
        return model

    def load_extractor(self, checkpoint: Checkpoint) -> Any:
        return load_processor(getattr(transformers, self.extractor), checkpoint)

    def tower(self, model: Any, extractor: Any, output: str | None) -> Tower:
        output = output or self.output
        if self.fast and uses_gelu(model.config) and output == self.output:
            return self.fast(model, extractor)
        if not self.fast:  # Of the others, WavLM reads its linear layers' weights.
            swap_linears(model)
        if uses_gelu(model.config):
            swap_convolutions(model)
        tower = self.stock(model, extractor, output, by_ratio=self.by_ratio)
        tower.thread_safe = self.thread_safe
        return tower


def uses_gelu(config: Any) -> bool:
    keys = ("hidden_act", "feat_extract_activation", "activation_function")
    return all(getattr(config, key, "gelu") == "gelu" for key in keys)


def _waveform(model: str, *, by_ratio: bool = True) -> Family:
    return Family(model, fast=partial(Wav2Vec2, by_ratio=by_ratio), by_ratio=by_ratio)


def _seamless(model: str) -> Family:
    """Its extractor needs two frames for a variance, and its position table grows during a call."""
    return Family(model, "SeamlessM4TFeatureExtractor", "speech_encoder", min_samples=560, thread_safe=False)


def _kaldi_samples(frames: int) -> int:
    return 400 + 160 * (frames - 1)


MMS = _waveform("Wav2Vec2Model")
FAMILIES = {
    "wav2vec2": _waveform("Wav2Vec2Model", by_ratio=False),
    "hubert": _waveform("HubertModel"),
    "wavlm": _waveform("WavLMModel"),
    "data2vec-audio": _waveform("Data2VecAudioModel"),
    "unispeech-sat": _waveform("UniSpeechSatModel"),
    "sew-d": Family(
        "SEWDModel",
        part="sew_d",  # transformers 4 misspells this prefix, and so does not strip it.
        min_samples=720,
        max_samples=lambda config: (
            config.max_position_embeddings * prod(config.conv_stride) * config.squeeze_factor
        ),
    ),
    "speecht5": Family(
        "SpeechT5EncoderWithSpeechPrenet",
        "SpeechT5FeatureExtractor",
        "encoder",
        max_samples=lambda config: config.max_speech_positions * prod(config.conv_stride),
    ),
    "whisper": Family(
        "WhisperEncoder",
        "WhisperFeatureExtractor",
        "encoder",
        fast=Whisper,
        min_samples=1,
        max_samples=lambda config: config.max_source_positions * 320,
    ),
    "audio-spectrogram-transformer": Family(
        "ASTModel",
        "ASTFeatureExtractor",
        fast=Ast,
        output="pooler_output",
        by_ratio=False,
        min_samples=401,
        max_samples=lambda config: _kaldi_samples(config.max_length),
    ),
    "seamless_m4t": _seamless("SeamlessM4TSpeechEncoder"),
    "seamless_m4t_v2": _seamless("SeamlessM4Tv2SpeechEncoder"),
    "mctct": Family(
        "MCTCTModel",
        "MCTCTFeatureExtractor",
        stock=Mctct,
        min_samples=560,
        max_samples=lambda config: _kaldi_samples(config.max_position_embeddings * prod(config.conv_stride)),
    ),
    "encodec": Family(
        "EncodecModel",
        "EncodecFeatureExtractor",
        used="encoder.",
        fast=Encodec,
        normalise=True,
        min_samples=320,
    ),
}
SPEECHT5_TEXT = replace(FAMILIES["speecht5"], model="SpeechT5EncoderWithTextPrenet")


def family_of(config: Any) -> tuple[Family | None, Any]:
    """The recipe, if there is one, and the config of the encoder."""
    if config.model_type == "speech-encoder-decoder":
        family, config = family_of(config.encoder)
        return family and replace(family, part="encoder"), config
    if config.model_type == "wav2vec2" and config.adapter_attn_dim:
        return MMS, config
    return FAMILIES.get(config.model_type), config
