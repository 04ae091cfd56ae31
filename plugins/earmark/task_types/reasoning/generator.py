"""Runs a transformers checkpoint that writes text on this machine, with greedy decoding."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import JsonValue

from earmark.audio import waveforms
from earmark.encoders.cache.identity import version
from earmark.encoders.pipeline.process import computing_on
from earmark.errors import EarmarkError, suggest
from earmark.specs.model import Checkpoint
from earmark.task_types.context import Context
from earmark.task_types.reasoning.clips import check_clips
from earmark.task_types.reasoning.replies import Message, Reply
from earmark.task_types.reasoning.specs import Generator
from earmark.weights.revisions import Weights


class LocalGenerator:
    """A `ChatModel` that loads its checkpoint in each call of `reply`, and writes one reply at a time."""

    may_charge = False

    def __init__(self, spec: Generator, checkpoint: Checkpoint, context: Context) -> None:
        self.spec = spec
        self.checkpoint = checkpoint
        self.context = context
        self.name = spec.checkpoint
        self._weights = Weights([checkpoint])
        self._pinned = self._weights.resolved[checkpoint]
        self.identity: JsonValue = [
            *(*self._weights.digests, spec.model_class, spec.max_new_tokens),
            *(context.precision, version("transformers")),
        ]

    def describe(self) -> dict[str, JsonValue]:
        location, revision = self.checkpoint
        return {
            "checkpoint": location if isinstance(location, str) else location.name,
            "revision": revision,
            "max_new_tokens": self.spec.max_new_tokens,
            "transformers": version("transformers"),
        }

    def check_access(self, requests: int, *, at_most: bool = False) -> None:
        """A model in this process needs neither consent nor a key."""

    def probe(self) -> None:
        """Load the config and the processor. The weights may not fit in memory beside another model's."""
        self._class_and_processor()

    def reply(self, messages: Sequence[Message], on_reply: Callable[[int, Reply], None]) -> float:
        import torch
        from transformers.utils import logging

        check_clips([message.clip for message in messages if message.clip])
        model, processor = self._load(needs_audio=any(message.clip for message in messages))
        write = self._transcribe if model.config.model_type == "whisper" else self._chat
        verbosity, started = logging.get_verbosity(), time.perf_counter()
        logging.set_verbosity_error()  # `generate` repeats its advice on settings for every clip.
        try:
            with computing_on(self.context.device), torch.inference_mode():
                for position, message in enumerate(messages):
                    reply = write(model, processor, message)
                    self._weights.check_files()
                    on_reply(position, reply)
        finally:
            logging.set_verbosity(verbosity)
        return time.perf_counter() - started

    def _load(self, needs_audio: bool) -> tuple[Any, Any]:
        import torch
        from transformers import GenerationConfig

        from earmark.weights.checkpoints import load_model, load_processor
        from earmark.weights.runtime import Runtime

        cls, processor = self._class_and_processor()
        if needs_audio and not hasattr(processor, "feature_extractor"):
            raise EarmarkError(f"{self.spec.checkpoint} takes no audio. Give it a `captioner`.")
        runtime = Runtime(torch.device(self.context.device), getattr(torch, self.context.precision))
        model = load_model(cls, self._pinned, runtime)
        if model.config.model_type == "whisper" and isinstance(self.checkpoint.location, str):
            # A download of the encoder alone lacks this file, and the model loads without it.
            model.generation_config = load_processor(GenerationConfig, self._pinned)
        self._weights.after_loading()
        return model, processor

    def _class_and_processor(self) -> tuple[Any, Any]:
        import transformers

        from earmark.weights.checkpoints import load_processor

        config = load_processor(transformers.AutoConfig, self._pinned)
        name = self.spec.model_class or next(iter(config.architectures or ()), "")
        cls = getattr(transformers, name, None)
        if not hasattr(cls, "generate"):
            raise EarmarkError(
                f"{self.spec.checkpoint} loads as {name!r}, which is no transformers class that writes text. "
                f"Name one in `model_class`.{'' if cls else suggest(name, dir(transformers))}"
            )
        return cls, load_processor(transformers.AutoProcessor, self._pinned)

    def _transcribe(self, model: Any, processor: Any, message: Message) -> Reply:
        if message.clip is None:
            raise EarmarkError(f"{self.spec.checkpoint} only transcribes. Make it the `captioner` of an LLM.")
        features = processor.feature_extractor
        task = {"task": "transcribe"} if getattr(model.generation_config, "is_multilingual", False) else {}
        parts = []
        for window in waveforms.windows(message.clip, features.sampling_rate, features.chunk_length):
            inputs = features(
                window.samples, sampling_rate=window.rate, return_attention_mask=True, return_tensors="pt"
            )
            tokens = self._generate(model, inputs.to(model.device, model.dtype), **task)
            parts.append(processor.decode(tokens, skip_special_tokens=True).strip())
        return Reply(" ".join(parts))

    def _chat(self, model: Any, processor: Any, message: Message) -> Reply:
        multimodal = hasattr(processor, "tokenizer")
        turns: list[dict[str, Any]] = [
            {"role": role, "content": [{"type": "text", "text": text}] if multimodal else text}
            for role, text in (("system", message.system), ("user", message.text))
            if text
        ]
        if message.clip:
            samples = waveforms.load(message.clip, processor.feature_extractor.sampling_rate, None).samples
            turns[-1]["content"].insert(0, {"type": "audio", "audio": samples})
        inputs = processor.apply_chat_template(
            turns, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        )
        clip_cut = bool(message.clip) and _is_clip_cut(processor.feature_extractor, inputs, len(samples))
        inputs = {
            name: value.to(model.device, model.dtype if value.is_floating_point() else None)
            for name, value in inputs.items()
        }
        tokens = self._generate(model, inputs)
        if not model.config.is_encoder_decoder:
            tokens = tokens[inputs["input_ids"].shape[1] :]
        text = processor.decode(tokens, skip_special_tokens=True)
        return Reply(text, cut=len(tokens) >= self.spec.max_new_tokens, clip_cut=clip_cut)

    def _generate(self, model: Any, inputs: Any, **options: str) -> Any:
        limit = self.spec.max_new_tokens
        return model.generate(**inputs, **options, do_sample=False, num_beams=1, max_new_tokens=limit)[0]


def _is_clip_cut(extractor: Any, inputs: Any, samples: int) -> bool:
    """Whether the features cover less than the clip. Whisper's extractor drops what is beyond its window."""
    from transformers import WhisperFeatureExtractor

    if not isinstance(extractor, WhisperFeatureExtractor):
        return False
    frames = inputs["input_features"].numel() // extractor.feature_size
    return bool(samples > (frames + 1) * extractor.hop_length)
