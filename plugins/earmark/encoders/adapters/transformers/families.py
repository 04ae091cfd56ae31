"""How to load and run each architecture, by the `model_type` of its config. The recipes are mteb's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from math import prod
from typing import Any, cast

import transformers

from earmark.encoders.adapters.operations.kernels import fold_weight_norm, release_file, swap_linears
from earmark.encoders.adapters.transformers.ast import Ast
from earmark.encoders.adapters.transformers.convolutions import swap_convolutions
from earmark.encoders.adapters.transformers.frames import Encodec, FrameEncoder, Mctct, Stock, StockAst
from earmark.encoders.adapters.transformers.wav2vec2 import Wav2Vec2
from earmark.encoders.adapters.transformers.whisper import Whisper
from earmark.encoders.contract import Runtime
from earmark.specs.model import Checkpoint
from earmark.weights.checkpoints import load_model, load_processor


@dataclass(frozen=True)
class Family:
    model: str
    """The transformers class that holds only the encoder."""
    extractor: str = "Wav2Vec2FeatureExtractor"
    part: str | None = None
    """The encoder's name in a checkpoint that holds more. The rest is never read."""
    used: str = ""
    """The prefix of the weights that must load."""
    fast: Callable[[Any, Any], FrameEncoder] | None = None
    stock: type[Stock] = Stock
    output: str = "last_hidden_state"
    by_ratio: bool = True
    """Whether frames are counted by `frames_by_ratio`. Otherwise all are pooled."""
    normalise: bool = False
    min_samples: int = 400
    max_samples: Callable[[Any], int | None] = lambda config: None
    thread_safe: bool = True

    def load(self, checkpoint: Checkpoint, config: Any, runtime: Runtime) -> Any:
        module = import_module(type(config).__module__.replace(".configuration_", ".modeling_"))
        cls = getattr(module, self.model)
        # Under a head, names also start with the base model's prefix, which transformers strips itself.
        renaming = {rf"(?:^|(?<=^{cls.base_model_prefix}\.)){self.part}\.": ""} if self.part else None
        return load_model(cls, checkpoint, runtime, used=self.used, config=config, key_mapping=renaming)

    def load_extractor(self, checkpoint: Checkpoint) -> Any:
        return load_processor(getattr(transformers, self.extractor), checkpoint)

    def stock_encoder(self, model: Any, extractor: Any, output: str | None) -> Stock:
        # Encodec's class reads the encoder alone, so it has no other output to give.
        stock = Stock if self.stock is Encodec and output not in (None, self.output) else self.stock
        encoder = stock(model, extractor, output or self.output, by_ratio=self.by_ratio)
        encoder.thread_safe = self.thread_safe
        if self.fast:
            encoder.depth = model.config.num_hidden_layers  # For other families, it takes a call to count.
            encoder.window_seconds = getattr(self.fast, "window_seconds", 0.0)  # Both pad to one window.
        return encoder

    def fast_encoder(self, stock: Stock) -> FrameEncoder:
        """Rebuild a stock encoder, or replace its slowest layers. It cannot be used as before afterwards."""
        model, encoder = stock.model, cast(FrameEncoder, stock)
        fold_weight_norm(model)
        if self.fast and uses_gelu(model.config) and stock.output == self.output:
            encoder = self.fast(model, stock.extractor)
        elif not self.fast and self.stock is not Encodec:  # Of the others, WavLM reads its layers' weights.
            swap_linears(model)
        release_file(model)
        if encoder is stock and uses_gelu(model.config):
            swap_convolutions(model)
        return encoder


def uses_gelu(config: Any) -> bool:
    keys = ("hidden_act", "feat_extract_activation", "activation_function")
    return all(getattr(config, key, "gelu") == "gelu" for key in keys)


def _waveform(model: str, *, by_ratio: bool = True) -> Family:
    return Family(model, fast=partial(Wav2Vec2, by_ratio=by_ratio), by_ratio=by_ratio)


def _seamless(model: str) -> Family:
    """SeamlessM4T's extractor needs two frames for a variance. Its position table grows during a call."""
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
        stock=StockAst,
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
        stock=Encodec,
        normalise=True,
        min_samples=320,
    ),
}
SPEECHT5_TEXT = replace(FAMILIES["speecht5"], model="SpeechT5EncoderWithTextPrenet")


def family_of(config: Any) -> tuple[Family | None, Any]:
    """Find the recipe for a config, if there is one, and return it with the encoder's own config."""
    if config.model_type == "speech-encoder-decoder":
        family, config = family_of(config.encoder)
        return family and replace(family, part="encoder"), config
    if config.model_type == "wav2vec2" and config.adapter_attn_dim:
        return MMS, config
    return FAMILIES.get(config.model_type), config
