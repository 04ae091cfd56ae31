"""Sentence Transformers checkpoints that take audio."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor, nn
from transformers import PreTrainedModel

from earmark.encoders.adapters.extra_specs import SentenceTransformersSpec
from earmark.encoders.adapters.transformers.text import never_empty
from earmark.encoders.contract import Adapter, Batch, Prompt, Runtime
from earmark.weights.checkpoints import quietly
from earmark.weights.completeness import refuse_random
from earmark.weights.packaged import fetch

# For each of mteb's task types: the key of a checkpoint's prompts, and the instruction for a task that
# has none. The words must be exactly mteb's, because others give other scores.
MTEB_PROMPTS = {
    "classification": ("AudioClassification", "Classify user passages."),
    "multilabel": ("AudioMultilabelClassification", "Classify user passages."),
    "zeroshot": ("AudioZeroshotClassification", "Retrieve text based on user query."),
    "clustering": ("AudioClustering", "Identify categories in user passages."),
    "pair": ("AudioPairClassification", "Retrieve text that are semantically similar to the given text."),
    "retrieval": ("Any2AnyRetrieval", "Retrieve text based on user query."),
    "reranking": ("AudioReranking", "Retrieve text based on user query."),
}
OTHER_INSTRUCTION = "Represent the input."
UNUSED = ("lm_head", "pooler")


class SentenceEncoder(Adapter):
    """Embeds one input at a time, because padding may change the vectors of an unknown architecture."""

    def __init__(self, spec: SentenceTransformersSpec, runtime: Runtime) -> None:
        self.spec = spec
        [checkpoint] = spec.checkpoints
        modules = fetch(checkpoint, "modules.json", whole=True)
        with quietly(checkpoint):
            self.model = SentenceTransformer(
                str(modules.parent),
                device=str(runtime.device),
                trust_remote_code=spec.trust_remote_code,
                model_kwargs={"dtype": runtime.dtype},
            )
            refuse_random(checkpoint.location, _missing_weights(self.model, modules), UNUSED)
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
        if opening or self.model.supports("message"):
            return text
        return never_empty(text, self.model.tokenizer)

    def _prompt(self, prompt: Prompt) -> str | None:
        """Choose the prompt. With None, the checkpoint uses its prompt for the side, or its default one."""
        name, fallback = MTEB_PROMPTS.get(prompt.task_type, (prompt.task_type, OTHER_INSTRUCTION))
        if (template := self.spec.instruction_template) is None:
            keys = (key for kind in (prompt.task_type, name) for key in (f"{kind}-{prompt.side}", kind))
            return next((self.model.prompts[key] for key in keys if key in self.model.prompts), None)
        if prompt.side == "document" and not self.spec.instruct_documents:
            return ""
        return template.replace("{instruction}", prompt.instruction or fallback)


def _saved_models(module: nn.Module, folder: Path) -> Iterator[tuple[PreTrainedModel, Path]]:
    """Find the transformers models in a module, each with the folder that the module was saved in."""
    if isinstance(module, PreTrainedModel):
        yield module, folder
    elif (router := folder / "router_config.json").exists() and hasattr(module, "sub_modules"):
        for route, paths in json.loads(router.read_bytes())["structure"].items():
            for child, path in zip(
                module.get_submodule(f"sub_modules.{route}").children(), paths, strict=True
            ):
                yield from _saved_models(child, folder / path)
    else:
        for child in module.children():
            yield from _saved_models(child, folder)


def _missing_weights(whole: nn.Module, modules: Path) -> Iterator[str]:
    """Load each transformers model again for its list of missing weights, which the library only logs.

    The copy stays on the CPU. It is a memory map of the files if they hold bfloat16, as large models' do.
    """
    for entry in json.loads(modules.read_bytes()):
        for model, folder in _saved_models(
            whole.get_submodule(entry["name"]), modules.parent / entry["path"]
        ):
            if source := model.name_or_path:  # A module with code of its own can load it from elsewhere.
                options = {"config": model.config, "dtype": torch.bfloat16, "output_loading_info": True}
                _, report = model.from_pretrained(
                    folder if Path(source) == modules.parent else source, **options
                )
                yield from sorted(report["missing_keys"])
