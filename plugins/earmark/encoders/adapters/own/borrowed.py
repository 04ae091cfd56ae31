"""Runs a model that its owner goes on using, and gives it back as it was."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from earmark.encoders.adapters.own.adapter import OwnAdapter
from earmark.encoders.adapters.own.importing import file_of, is_library
from earmark.encoders.adapters.own.parts import parts
from earmark.encoders.contract import Batch, Runtime
from earmark.specs.model import EncoderSpec


class BorrowedAdapter(OwnAdapter):
    """On `close`, restores each module's mode and buffers, and the generators that the model holds."""

    def __init__(self, model: Any, spec: EncoderSpec, runtime: Runtime) -> None:
        with ExitStack() as stack:
            found = reached(model)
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
            for module in modules:
                if getattr(module, "training", False):
                    _set_mode(module, False)
            super().__init__(model, spec, runtime)
            self._restore = stack.pop_all()

    def embed(self, batch: Batch) -> Tensor:
        """Leaves inference mode, since a tensor that the model caches there could not be trained with."""
        with torch.inference_mode(False), torch.no_grad():
            return super().embed(replace(batch, clips=batch.clips and [clip.clone() for clip in batch.clips]))

    def close(self) -> None:
        self._restore.close()


def reached(model: object) -> list[object]:
    """Lists the model's `parts`, and also those behind code that is in no module's file, as in a notebook."""
    found: dict[int, object] = {}
    roots = [model]
    while roots:
        new = {id(part): part for part in parts(roots) if id(part) not in found}
        found |= new
        roots = [it for part in new.values() for it in used_by(part) if id(it) not in found]
    return list(found.values())


def used_by(part: object) -> Iterator[object]:
    """Yields the methods of a user's class, or the globals that a user's function names."""
    match part:
        case FunctionType() if not is_library(Path(part.__code__.co_filename)):
            yield from (part.__globals__.get(name) for name in _names(part.__code__))
        case type():
            for cls in part.__mro__:
                file = file_of(sys.modules.get(cls.__module__))
                if cls.__module__ != "builtins" and not (file and is_library(file)):
                    yield from vars(cls).values()
        case staticmethod() | classmethod():
            yield part.__func__
        case property():
            yield part.fget


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _set_mode(module: torch.nn.Module, training: bool) -> None:
    with suppress(NotImplementedError):  # An exported program keeps the mode that it was exported in.
        module.train() if training else module.eval()
    module.training = training


def _restore_modes(modes: list[tuple[torch.nn.Module, bool]]) -> None:
    """Calls `train`, which a module may override, and then puts right the children that this reached."""
    for module, training in modes:
        if training and not module.training:
            _set_mode(module, True)
    for module, training in modes:
        if module.training and not training:
            _set_mode(module, False)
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
