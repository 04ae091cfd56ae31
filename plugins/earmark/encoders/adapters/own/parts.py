"""Finds the torch modules, tensors and arrays that a built encoder refers to."""

import logging
import sys
from collections.abc import Iterator
from functools import partial
from types import CellType, FunctionType, MethodType, ModuleType

import numpy as np
import torch

from earmark.encoders.adapters.own.importing import is_own

_PLAIN = (str, bytes, int, float, type(None), np.generic, logging.Logger)


def parts(model: object) -> Iterator[object]:
    """Yield each object that `model` can reach, through attributes and the globals of the user's code."""
    seen: dict[int, object] = {}
    stack = [model]
    while stack:
        value = stack.pop()
        if not isinstance(value, _PLAIN) and id(value) not in seen:
            seen[id(value)] = value
            yield value
            if not isinstance(value, torch.Tensor | np.ndarray):
                stack.extend(_children(value))


def _children(value: object) -> Iterator[object]:
    defined = value if isinstance(value, type | FunctionType) else type(value)
    module = value if isinstance(value, ModuleType) else sys.modules.get(str(defined.__module__))
    if is_own(module):
        yield module
    attributes: dict[str, object] = {}
    match value:
        case ModuleType() | type():
            attributes = dict(vars(value)) if is_own(module) else {}
        case FunctionType():
            yield from (cell.cell_contents for cell in value.__closure__ or () if cell != CellType())
            yield from (value.__defaults__, value.__kwdefaults__)
        case MethodType():
            yield value.__self__
        case partial():
            yield from (value.func, value.args, value.keywords)
        case torch.jit.ScriptModule():
            yield value.state_dict()
        case dict():
            yield from value.values()
        case list() | tuple():
            yield from value
        case _:
            yield type(value)
            slots = {name: getattr(value, name, None) for name in getattr(type(value), "__slots__", ())}
            attributes = slots | dict(getattr(value, "__dict__", {}))
    yield from (attribute for name, attribute in attributes.items() if not name.startswith("__"))
