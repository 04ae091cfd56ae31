"""Tokenizes and embeds texts, for the models that take them."""

from threading import Lock
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer

from earmark.encoders.adapters.transformers.families import SPEECHT5_TEXT
from earmark.encoders.contract import Runtime
from earmark.specs.model import Checkpoint
from earmark.weights.checkpoints import load_model, load_processor


def never_empty(text: str, tokenizer: Any) -> str:
    """Replace a text that has no token by the tokenizer's closing token, because a model needs one."""
    # A letter or a digit always gives a token, so ordinary texts are not tokenized here.
    if any(map(str.isalnum, text)) or tokenizer(text, verbose=False)["input_ids"]:
        return text
    return str(tokenizer.eos_token or tokenizer.pad_token)


class Tokenizer:
    def __init__(self, checkpoint: Checkpoint, limit: int | None, device: torch.device) -> None:
        self.tokenizer = load_processor(AutoTokenizer, checkpoint, padding_side="right")
        self.limit, self.device = limit, device
        self.lock = Lock()  # Each call writes its options into the tokenizer.

    def __call__(self, texts: list[str]) -> tuple[Tensor, Tensor]:
        """Return the token ids, and a mask of those that are not padding."""
        with self.lock:
            texts = [never_empty(text, self.tokenizer) for text in texts]
            tokens = self.tokenizer(
                texts, padding=True, truncation=True, max_length=self.limit, return_tensors="pt"
            )
        return tokens["input_ids"].to(self.device), tokens["attention_mask"].to(self.device)


class MeanOfTokens:
    def __init__(self, checkpoint: Checkpoint, limit: int | None, runtime: Runtime) -> None:
        config = load_processor(AutoConfig, checkpoint)
        self.tokenizer = Tokenizer(checkpoint, limit, runtime.device)
        self.model: Any
        if config.model_type == "speecht5":
            self.model = SPEECHT5_TEXT.load(checkpoint, config, runtime)
        else:
            self.model = load_model(AutoModel, checkpoint, runtime, unused=["pooler"])

    def __call__(self, texts: list[str]) -> Tensor:
        ids, mask = self.tokenizer(texts)
        states: Tensor = self.model(ids, attention_mask=mask).last_hidden_state.float()
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
