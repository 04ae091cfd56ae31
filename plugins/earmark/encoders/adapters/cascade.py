"""`adapter: cascade`: transcribes a clip with Whisper, and embeds the text with a sentence encoder."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional
from transformers import (
    AutoTokenizer,
    GenerationConfig,
    WhisperFeatureExtractor,
    WhisperForConditionalGeneration,
)

from earmark.encoders.adapters.specs import CascadeSpec
from earmark.encoders.adapters.transformers.families import uses_gelu
from earmark.encoders.adapters.transformers.text import MeanOfTokens
from earmark.encoders.adapters.transformers.whisper import Whisper
from earmark.encoders.contract import Adapter, Runtime
from earmark.errors import EarmarkError
from earmark.weights.checkpoints import checked_rate, load_model, load_processor

# This is more than speech needs. On other sounds Whisper tends to repeat itself until it is stopped.
TOKENS_A_SECOND = 20


class Cascade(Adapter):
    """Takes one clip at a time, because rounding in a batch could change a close choice of token."""

    text_batching = True
    thread_safe = True
    window_seconds = 30.0

    def __init__(self, spec: CascadeSpec, runtime: Runtime) -> None:
        speech, text = spec.checkpoints
        extractor = load_processor(WhisperFeatureExtractor, speech)
        self.rate = self.sample_rate = checked_rate(spec, extractor)
        self.max_seconds, self.max_samples = extractor.chunk_length, extractor.n_samples
        self.tokenizer = load_processor(AutoTokenizer, speech, clean_up_tokenization_spaces=False)
        model = load_model(WhisperForConditionalGeneration, speech, runtime)
        self.extractor, self.encoder = extractor, model.model.encoder
        self.has_fast_path = uses_gelu(model.config)
        self.encode: Callable[[Tensor], Tensor] = self._encode_with_stock
        self.decoder, self.head = model.model.decoder, model.proj_out
        # A download of the encoder alone lacks this file, and the model loads without it.
        self.rules = load_processor(GenerationConfig, speech)
        self.languages = self._languages(spec)
        self.text = MeanOfTokens(text, spec.max_tokens, runtime)

    def use_fast_path(self) -> None:
        self.encode = Whisper(self.encoder, self.extractor).window

    def _encode_with_stock(self, clip: Tensor) -> Tensor:
        features = self.extractor(clip.cpu().numpy(), sampling_rate=self.rate, return_tensors="pt")
        frames: Tensor = self.encoder(features.input_features.to(clip.device, self.encoder.dtype))[0][0]
        return frames

    def probe(self, clips: list[Tensor]) -> Tensor:
        """Compare the encoder's frames, since rounding alone can change a transcript of noise."""
        return torch.stack([self.encode(clip).flatten() for clip in clips])

    def _languages(self, spec: CascadeSpec) -> list[int]:
        """List the language tokens to choose from. An English-only checkpoint has none."""
        multilingual = getattr(self.rules, "is_multilingual", None)
        if multilingual is None:
            raise EarmarkError(f"{spec.checkpoint} needs Whisper's generation_config.json to transcribe.")
        known = (
            {token.strip("<|>"): at for token, at in self.rules.lang_to_id.items()} if multilingual else {}
        )
        if spec.language not in (None, "en", *known):
            choices = ", ".join(sorted(known)) or "en"
            raise EarmarkError(
                f"{spec.file}: language {spec.language!r} is not known. Choose from: {choices}."
            )
        return [at for code, at in known.items() if spec.language in (None, code)]

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        return self.embed_text([self.transcribe(clip) for clip in clips])

    def embed_text(self, texts: list[str]) -> Tensor:
        return functional.normalize(self.text(texts))

    def transcribe(self, clip: Tensor) -> str:
        """Decode greedily. This avoids `generate`, which writes to the model and so is not thread-safe."""
        clip, rules = clip[: self.max_samples], self.rules
        frames = self.encode(clip)[None]
        memory: dict[str, object] = {}

        def scores_after(tokens: list[int]) -> Tensor:
            nonlocal memory
            ids = torch.tensor([tokens], device=frames.device)
            step = self.decoder(ids, encoder_hidden_states=frames, use_cache=True, **memory)
            memory = {name: part for name, part in step.items() if name != "last_hidden_state"}
            scores: Tensor = self.head(step.last_hidden_state[0, -1])
            return scores

        pending = [rules.decoder_start_token_id]
        if self.languages:
            language = self.languages[int(scores_after(pending)[self.languages].argmax())]
            pending = [language, rules.task_to_id["transcribe"]]
        pending.append(rules.no_timestamps_token_id)

        words: list[int] = []
        limit = min(int(TOKENS_A_SECOND * (1 + len(clip) / self.rate)), self.decoder.max_target_positions - 4)
        while len(words) < limit:
            scores = scores_after(pending)
            banned = [*(rules.suppress_tokens or ()), *(() if words else rules.begin_suppress_tokens or ())]
            scores[banned] = -torch.inf
            pending = [int(scores.argmax())]
            if pending == [rules.eos_token_id]:
                break
            words += pending
        return str(self.tokenizer.decode(words, skip_special_tokens=True)).strip()
