"""Describes a model that the caller holds in memory."""

import re
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from earmark.encoders.adapters.own.parts import parts
from earmark.errors import EarmarkError


class _Waveforms:
    """Calls a module, or any function, on a batch of equally long waveforms."""

    def __init__(self, forward: Callable[[Tensor], Tensor]) -> None:
        self.forward = forward

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        if len({len(clip) for clip in clips}) > 1:
            raise EarmarkError('A module takes clips of one length. Pass batching="equal".')
        vectors = self.forward(torch.stack(clips))
        if not isinstance(vectors, Tensor | np.ndarray):
            raise EarmarkError(
                f"The model returned a {type(vectors).__name__}. It must return a vector for each waveform: "
                "wrap it in a function that picks and pools them."
            )
        return vectors


def _unwrapped(model: object) -> Any:
    """A forward pass through DistributedDataParallel would wait for the other processes."""
    return model.module if isinstance(model, torch.nn.parallel.DistributedDataParallel) else model


def encoder_of(model: object) -> object:
    """Gives a model the method `embed_audio`, if it lacks one."""
    if isinstance(model, type):
        raise EarmarkError(f"{model.__name__} is a class. Pass an instance of it.")
    if hasattr(inner := _unwrapped(model), "embed_audio"):
        return inner
    if not callable(inner):
        raise EarmarkError(
            "A model is a name, a YAML file, a dict, an object with `embed_audio`, or a module that maps "
            f"waveforms to vectors. This is a {type(model).__name__}."
        )
    return _Waveforms(inner)


def describe(model: object) -> dict[str, Any]:
    """Returns the keys that a YAML file for this model would have."""
    model = _unwrapped(model)
    keys: dict[str, Any] = {"adapter": "python", "factory": "memory:model"}
    keys["name"] = re.sub(r"\W", "", getattr(model, "__name__", type(model).__name__)) or "model"
    if hasattr(model, "embed_text"):
        keys["modalities"] = ["audio", "text"]
    if isinstance(rate := getattr(model, "sample_rate", None), int):
        keys["sample_rate"] = rate
    return keys


def device_of(model: object) -> str:
    """Finds the device of the model's first tensor. earmark sends clips there, and never moves the model."""
    modules = (part for part in parts(model) if isinstance(part, torch.nn.Module))
    tensors = (tensor for module in modules for tensor in chain(module.parameters(), module.buffers()))
    return next((str(tensor.device) for tensor in tensors), "cpu")
