"""Runs a model that its owner goes on using, and gives it back as it was."""

import random
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from earmark.encoders.adapters.own.adapter import OwnAdapter
from earmark.encoders.adapters.own.parts import parts
from earmark.encoders.contract import Batch, Runtime
from earmark.specs.model import EncoderSpec


class BorrowedAdapter(OwnAdapter):
    """On `close`, restores each module's mode and buffers, and the generators that the model holds."""

    def __init__(self, model: Any, spec: EncoderSpec, runtime: Runtime) -> None:
        with ExitStack() as stack:
            found = list(parts(model))
            roots = [part for part in found if isinstance(part, torch.nn.Module)]
            # A ScriptModule's children are not among the parts.
            modules = list({id(module): module for root in roots for module in root.modules()}.values())
            stack.callback(_restore_modes, [(it, it.training) for it in modules if hasattr(it, "training")])
            for module in modules:
                for name, buffer in module.named_buffers(recurse=False):
                    if not torch.nn.parameter.is_lazy(buffer):
                        stack.callback(_restore_buffer, module, name, buffer, buffer.detach().clone())
            for part in found:
                _restore_generator_on_exit(part, stack)
            super().__init__(model, spec, runtime)
            self._restore = stack.pop_all()

    def embed(self, batch: Batch) -> Tensor:
        """Leaves inference mode, since a tensor that the model caches there could not be trained with."""
        with torch.inference_mode(False), torch.no_grad():
            return super().embed(replace(batch, clips=batch.clips and [clip.clone() for clip in batch.clips]))

    def close(self) -> None:
        self._restore.close()


def _restore_modes(modes: list[tuple[torch.nn.Module, bool]]) -> None:
    """Calls `train`, which a module may override, and then puts right the children that this reached."""
    for module, training in modes:
        if training and not module.training:
            module.train()
    for module, training in modes:
        if module.training and not training:
            module.train(False)
    for module, training in modes:
        module.training = training


def _restore_buffer(module: torch.nn.Module, name: str, buffer: Tensor, before: Tensor) -> None:
    """Some buffers change in eval mode too, such as those of quantisation observers."""
    if (now := getattr(module, name)) is not buffer:
        if getattr(now, "shape", None) != buffer.shape:
            return  # A cache has grown, such as a table of positions, and the module may have noted its size.
        setattr(module, name, buffer)
    if buffer.layout == torch.strided and not buffer.is_meta and not torch.equal(buffer, before):
        buffer.data = before


def _restore_generator_on_exit(part: object, stack: ExitStack) -> None:
    if isinstance(part, torch.Generator | np.random.RandomState):
        stack.callback(part.set_state, part.get_state())  # type: ignore[arg-type]
    elif isinstance(part, np.random.Generator):
        stack.callback(setattr, part.bit_generator, "state", part.bit_generator.state)
    elif type(part) is random.Random:
        stack.callback(part.setstate, part.getstate())
