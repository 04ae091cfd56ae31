"""Describes a model that the caller holds in memory."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import chain, takewhile
from types import MethodType, ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from earmark.encoders.adapters.own.borrowed import reached, used_by
from earmark.encoders.adapters.own.parts import parts
from earmark.errors import EarmarkError, some


class _Waveforms:
    """Calls a module, or any function, on a batch of equally long waveforms."""

    def __init__(self, forward: Callable[[Tensor], Tensor]) -> None:
        self.forward = forward
        self.embed_text = getattr(forward, "embed_text", None)

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        if len({len(clip) for clip in clips}) > 1:
            raise EarmarkError('A module takes clips of one length. Pass batching="equal".')
        waves = torch.stack(clips)
        try:
            vectors = self.forward(waves)
        except Exception as error:
            error.add_note(
                f"earmark passed float32 waveforms of shape {tuple(waves.shape)}, on {waves.device}. If the "
                "model takes features or another precision, wrap it in a function that makes them, such as "
                "`lambda waves: model(waves.half())`."
            )
            raise
        if not isinstance(vectors, Tensor | np.ndarray):
            picked = f"[{next(iter(vectors), '')!r}]" if isinstance(vectors, Mapping) else "[0]"
            raise EarmarkError(
                f"The model returned a {type(vectors).__name__}. It must return a vector for each waveform: "
                "wrap it in a function that picks and pools them, such as "
                f"`lambda waves: model(waves){picked}.mean(1)`."
            )
        return vectors


def _unwrapped(model: object) -> Any:
    """Wrappers hide the model's attributes, wait for other processes, or compile anew for each length."""
    if isinstance(model, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        return _unwrapped(model.module)
    if isinstance(model, torch.nn.Module) and type(model).__name__ == "OptimizedModule":
        return _unwrapped(next(model.children()))
    return model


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
    owner = model.__self__ if isinstance(model, MethodType) else model
    keys["name"] = re.sub(r"\W", "", getattr(owner, "__name__", type(owner).__name__)) or "model"
    if hasattr(model, "embed_text"):
        keys["modalities"] = ["audio", "text"]
    if (rate := getattr(owner, "sample_rate", None)) is not None:
        keys["sample_rate"] = rate.tolist() if isinstance(rate, Tensor | np.generic | np.ndarray) else rate
    return keys


def device_of(model: object) -> str:
    """Finds the device of the model's first tensor. earmark sends clips there, and never moves the model."""
    for root in (model, *used_by(model)):  # A script's other globals may be models too, so they come last.
        if held := _devices(takewhile(lambda part: not isinstance(part, ModuleType), parts(root))):
            return held[0]
    if len(found := _devices(reached(model))) > 1:
        raise EarmarkError(f"The model's code can reach modules on {some(sorted(found))}. Pass `device`.")
    return found[0] if found else "cpu"


def _devices(found: Iterable[object]) -> list[str]:
    modules = (part for part in found if isinstance(part, torch.nn.Module))
    tensors = (tensor for module in modules for tensor in chain(module.parameters(), module.buffers()))
    return list(dict.fromkeys(str(tensor.device) for tensor in tensors if not tensor.is_meta))
