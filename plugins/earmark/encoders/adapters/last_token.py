"""Audio language models. The vector is the final hidden state at the input's last token."""

from itertools import zip_longest
from typing import Any

import torch
import transformers
from torch import Tensor

from earmark.encoders.adapters.extra_specs import LastTokenSpec
from earmark.encoders.adapters.transformers.text import never_empty
from earmark.encoders.contract import Adapter, Batch, Runtime
from earmark.weights.checkpoints import load_model, load_processor

CLASSES = {
    "qwen2-audio": ("Qwen2AudioForConditionalGeneration", "Qwen2AudioProcessor"),
    "qwen2.5-omni": ("Qwen2_5OmniThinkerForConditionalGeneration", "Qwen2_5OmniProcessor"),
    "qwen3-omni": ("Qwen3OmniMoeThinkerForConditionalGeneration", "Qwen3OmniMoeProcessor"),
}
# The weights that must load: all but the vocabulary head, as transformers 5 and 4 name them.
USED = ("model.", "audio_tower.", "language_model.model.", "multi_modal_projector.")


class LastToken(Adapter):
    """Embeds one input at a time, because in bfloat16 the shape of a batch changes the rounding."""

    def __init__(self, spec: LastTokenSpec, runtime: Runtime) -> None:
        self.spec = spec
        self.runtime = runtime
        [checkpoint] = spec.checkpoints
        model, processor = (getattr(transformers, name) for name in CLASSES[spec.family])
        self.processor = load_processor(processor, checkpoint)
        self.model = load_model(model, checkpoint, runtime, used=USED)
        # With no head the "logits" are the final hidden states, and no other layer's need be kept.
        self.model.set_output_embeddings(torch.nn.Identity())

    def embed(self, batch: Batch) -> Tensor:
        rows = zip_longest(batch.clips or (), batch.texts or ())
        vectors = torch.stack([self._embed(clip, text) for clip, text in rows]).float()
        return torch.nn.functional.normalize(vectors) if self.spec.normalise else vectors

    def _embed(self, clip: Tensor | None, text: str | None) -> Tensor:
        prompt = self._prompt(clip is not None, self._shorten(text or ""))
        audio = {} if clip is None else self._audio(clip)
        inputs = self.processor(text=[prompt], return_tensors="pt", **audio)
        inputs = inputs.to(self.runtime.device, dtype=self.runtime.dtype)
        states: Tensor = self.model(**inputs, use_cache=False).logits
        return states[0, -1]

    def _audio(self, clip: Tensor) -> dict[str, Any]:
        settings = {"sampling_rate": self.spec.sample_rate}
        if self.spec.family != "qwen2-audio":
            # The extractor pads to 300 s, and the encoder then drops the padding. One window of it is enough.
            hop, window = self.processor.feature_extractor.hop_length, self.processor.feature_extractor.n_fft
            settings["max_length"] = (len(clip) + window) // hop * hop
        return {"audio": [clip.cpu().numpy()], "audio_kwargs": settings}

    def _shorten(self, text: str) -> str:
        tokenizer, limit = self.processor.tokenizer, self.spec.max_tokens
        if limit and len(tokens := tokenizer(text).input_ids) > limit:
            return str(tokenizer.decode(tokens[:limit]))
        return text

    def _prompt(self, has_audio: bool, text: str) -> str:
        processor, chat = self.processor, self.spec.chat
        if chat is None:
            audio = processor.audio_bos_token + processor.audio_token + processor.audio_eos_token
            return f"{audio}{text}" if has_audio else never_empty(text, processor.tokenizer)
        request = (chat.request or "").replace("{modality}", "audio" if has_audio else "text")
        content = [{"type": "audio", "audio": "clip"}] if has_audio else []
        messages = [{"role": "user", "content": [*content, {"type": "text", "text": text + request}]}]
        if chat.system is not None:
            messages.insert(0, {"role": "system", "content": [{"type": "text", "text": chat.system}]})
        return str(processor.apply_chat_template(messages, add_generation_prompt=chat.generation_prompt))
