"""Sentence Transformers checkpoints that take audio."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any
from unittest.mock import patch

import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor
from transformers import PreTrainedModel

from earmark.encoders.adapters.extra_specs import SentenceTransformersSpec
from earmark.encoders.contract import Adapter, Batch, Prompt, Runtime
from earmark.encoders.text import never_empty
from earmark.errors import EarmarkError, some
from earmark.specs.model import Checkpoint
from earmark.weights.checkpoints import quietly
from earmark.weights.packaged import fetch

# For each task type: the name under which a checkpoint files its prompts, and the instruction for a task
# that has none. Both are mteb's, to the letter, since other words give other scores.
TASK_TYPES = {
    "classification": ("AudioClassification", "Classify user passages."),
    "multilabel": ("AudioMultilabelClassification", "Classify user passages."),
    "zeroshot": ("AudioZeroshotClassification", "Retrieve text based on user query."),
    "clustering": ("AudioClustering", "Identify categories in user passages."),
    "pair": ("AudioPairClassification", "Retrieve text that are semantically similar to the given text."),
    "retrieval": ("Any2AnyRetrieval", "Retrieve text based on user query."),
    "reranking": ("AudioReranking", "Retrieve text based on user query."),
}
UNUSED = {"lm_head", "masked_spec_embed", "pooler"}


class SentenceEncoder(Adapter):
    """Inputs go in alone, since nothing says how an unknown architecture treats padding."""

    def __init__(self, spec: SentenceTransformersSpec, runtime: Runtime) -> None:
        self.spec = spec
        [checkpoint] = spec.checkpoints
        folder = fetch(checkpoint, "modules.json", whole=True).parent
        with quietly(checkpoint), _refusing_random_layers(checkpoint):
            self.model = SentenceTransformer(
                str(folder),
                device=str(runtime.device),
                trust_remote_code=spec.trust_remote_code,
                model_kwargs={"dtype": runtime.dtype},
            )
        if spec.prompts is not None:
            self.model.prompts, self.model.default_prompt_name = dict(spec.prompts), None

    def embed(self, batch: Batch) -> Tensor:
        rows = zip_longest(batch.clips or (), batch.texts or ())
        return torch.cat([self._embed(clip, text, batch.prompt) for clip, text in rows])

    def _embed(self, clip: Tensor | None, text: str | None, prompt: Prompt) -> Tensor:
        item: dict[str, Any] = {}
        options: dict[str, Any] = {"convert_to_tensor": True, "show_progress_bar": False}
        if clip is not None:
            item["audio"] = {"array": clip.cpu().numpy(), "sampling_rate": self.spec.sample_rate}
        elif self.spec.max_tokens:
            options["processing_kwargs"] = {"text": {"truncation": True, "max_length": self.spec.max_tokens}}
        if text is not None:
            item["text"] = text if clip is not None else self._never_empty(text, prompt)
        encode = getattr(self.model, f"encode_{prompt.side}" if prompt.side else "encode")
        vectors: Tensor = encode([item], prompt=self._prompt(prompt), **options)
        return vectors

    def _never_empty(self, text: str, prompt: Prompt) -> str:
        """An empty text needs a stand-in only if neither a prompt nor a chat template gives it a token."""
        if (opening := self._prompt(prompt)) is None:
            opening = self.model.prompts.get(prompt.side or self.model.default_prompt_name)
        if text.strip() or opening or self.model.supports("message"):
            return text
        return never_empty(text, self.model.tokenizer)

    def _prompt(self, prompt: Prompt) -> str | None:
        """None leaves the choice to the checkpoint: its prompt for the side, or its default one."""
        name, fallback = TASK_TYPES.get(prompt.task_type, ("", ""))
        if (template := self.spec.instruction_template) is None:
            keys = (key for kind in (prompt.task_type, name) for key in (f"{kind}-{prompt.side}", kind))
            return next((self.model.prompts[key] for key in keys if key in self.model.prompts), None)
        if prompt.side == "document" and not self.spec.instruct_documents:
            return ""
        return template.replace("{instruction}", prompt.instruction or fallback)


@contextmanager
def _refusing_random_layers(checkpoint: Checkpoint) -> Iterator[None]:
    """The library only logs weights that are missing, and has no way to ask for the list."""
    load = vars(PreTrainedModel)["from_pretrained"].__func__

    def load_whole(cls: Any, /, *args: Any, output_loading_info: bool = False, **options: Any) -> Any:
        model, report = load(cls, *args, output_loading_info=True, **options)
        if random := sorted(name for name in report["missing_keys"] if UNUSED.isdisjoint(name.split("."))):
            raise EarmarkError(
                f"{checkpoint.location} has no weights for {some(random, 3)}, so these layers would be "
                "random. Check that its weights and config.json belong together."
            )
        return (model, report) if output_loading_info else model

    with patch.object(PreTrainedModel, "from_pretrained", classmethod(load_whole)):
        yield


def build(spec: SentenceTransformersSpec, runtime: Runtime) -> Adapter:
    return SentenceEncoder(spec, runtime)
