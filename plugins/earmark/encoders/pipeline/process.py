"""Sets and restores the state that a whole process shares: generators, threads and float32 precision."""

import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np


@contextmanager
def preserved_state() -> Iterator[None]:
    """Restore the global generators, torch's thread count and precision flags, and the current GPU on exit.

    It neither imports torch nor initialises CUDA. If the block does, they are left with their defaults.
    """
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
        _preserve_generators(stack)
        stack.callback(_set_precision, _get_precision() if torch else _Precision())
        if torch and torch.cuda.is_initialized():
            stack.callback(torch.cuda.set_device, torch.cuda.current_device())
        else:
            stack.callback(_reset_cuda, torch.initial_seed() if torch else None)
        yield


@contextmanager
def computing_on(device: str, *, restores_generators: bool = True) -> Iterator[None]:
    """Run a model on `device` in exact float32, with no autocast. Generators and flags are then restored."""
    import torch

    with ExitStack() as stack:
        if device.startswith("cuda"):
            torch.cuda.init()
            stack.enter_context(torch.cuda.device(device))
        for kind in {"cpu", torch.device(device).type}:
            if torch.is_autocast_enabled(kind):
                stack.enter_context(torch.autocast(kind, enabled=False))
        if restores_generators:
            _preserve_generators(stack)
        stack.enter_context(exact_float32(cudnn=torch.cuda.is_initialized()))
        yield


def seed_everything(device: str) -> None:
    import torch

    random.seed(0)
    np.random.seed(0)
    torch.default_generator.manual_seed(0)
    if device != "cpu":
        torch.manual_seed(0)


def _preserve_generators(stack: ExitStack) -> None:
    stack.callback(random.setstate, random.getstate())
    stack.callback(np.random.set_state, np.random.get_state(legacy=False))
    if torch := sys.modules.get("torch"):
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        if torch.cuda.is_initialized():
            stack.callback(torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all())
        if torch.backends.mps.is_available():
            stack.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())


def _reset_cuda(seed: int | None) -> None:
    """If the block initialised CUDA, go back to the first GPU and rewind the generators to their seeds."""
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        if torch.cuda.current_device():
            torch.cuda.set_device(0)
        for generator in torch.cuda.default_generators:
            # `torch.manual_seed` in the block has replaced the seed of every device.
            replaced = seed is not None and torch.initial_seed() != seed
            generator.manual_seed(seed if replaced else generator.initial_seed())


@contextmanager
def exact_float32(*, cudnn: bool) -> Iterator[None]:
    """Keep products, convolutions and RNNs from rounding float32 to TF32 or bfloat16.

    The older flags are set as well, because reading one raises an error if it contradicts `fp32_precision`.
    """
    torch = sys.modules["torch"]
    before, backends = _get_precision(), torch.backends
    try:
        torch.set_float32_matmul_precision("highest")
        backends.mkldnn.conv.fp32_precision = backends.mkldnn.rnn.fp32_precision = "ieee"
        # Only on request: once cuDNN's flags are written, they no longer follow `backends.fp32_precision`.
        if cudnn and "tf32" in (backends.cudnn.conv.fp32_precision, backends.cudnn.rnn.fp32_precision):
            backends.cudnn.allow_tf32 = False
            backends.cudnn.fp32_precision = "ieee"
        yield
    finally:
        _set_precision(before)


class _Precision(NamedTuple):
    """torch's precision flags, in the order of `_precision_flags`. The defaults are torch's own."""

    groups: tuple[str, ...] = ("none",) * 3
    operations: tuple[str, ...] = ("tf32", "tf32", "none", "none", "none", "none")
    in_effect: tuple[str, ...] = operations
    """What each operation uses. One that is set to "none" follows its group."""
    matmul: str = "highest"
    cudnn_allows_tf32: bool = True


def _precision_flags() -> tuple[list[Any], list[Any]]:
    """The objects that have an `fp32_precision`: the groups from the top down, and the single operations."""
    backends = sys.modules["torch"].backends
    cudnn, mkldnn = backends.cudnn, backends.mkldnn
    operations = [cudnn.conv, cudnn.rnn, backends.cuda.matmul, mkldnn.matmul, mkldnn.conv, mkldnn.rnn]
    return [backends, cudnn, mkldnn], operations


def _get_precision() -> _Precision:
    """Read what each flag was set to. A flag shows its group's value, so the groups are cleared meanwhile."""
    import torch

    groups, operations = _precision_flags()
    in_effect = tuple(operation.fp32_precision for operation in operations)
    of_groups = []
    for group in groups:
        of_groups.append(group.fp32_precision)
        group.fp32_precision = "none"
    own = tuple(operation.fp32_precision for operation in operations)
    for product in operations[2:4]:  # With these two exact, reading the older flag cannot raise.
        product.fp32_precision = "ieee"
    with warnings.catch_warnings(action="ignore"):  # torch 2.9 warns once that the older flags were used.
        older = torch.get_float32_matmul_precision(), _cudnn_allows_tf32()
    precision = _Precision(tuple(of_groups), own, in_effect, *older)
    _set_precision(precision)
    return precision


def _cudnn_allows_tf32() -> bool:
    cudnn = sys.modules["torch"].backends.cudnn
    with suppress(RuntimeError):
        return bool(cudnn.allow_tf32)
    return not cudnn.conv.fp32_precision == cudnn.rnn.fp32_precision == "tf32"  # It contradicts them.


def _set_precision(precision: _Precision) -> None:
    """Write the older flags first, since they overwrite the newer. A flag that is right is not written."""
    if not (torch := sys.modules.get("torch")):
        return
    groups, operations = _precision_flags()
    for group in groups:
        group.fp32_precision = "none"
    torch.set_float32_matmul_precision(precision.matmul)
    if _cudnn_allows_tf32() != precision.cudnn_allows_tf32:
        torch.backends.cudnn.allow_tf32 = precision.cudnn_allows_tf32
    for operation, value in zip(operations, precision.operations, strict=True):
        if operation.fp32_precision != value:
            operation.fp32_precision = value
    for group, value in zip(groups[::-1], precision.groups[::-1], strict=True):
        group.fp32_precision = value
    for operation, value in zip(operations, precision.in_effect, strict=True):
        if operation.fp32_precision != value:
            operation.fp32_precision = "none"
