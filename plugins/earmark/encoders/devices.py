"""Chooses the device that a process computes on."""

import re
import sys
from pathlib import Path

from earmark.errors import EarmarkError

DEVICE = re.compile(r"auto|cpu|mps|cuda(:\d+)?")
_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL.


def choose(requested: str, slot: int = 0) -> str:
    """Choose a device for worker number `slot` on this host. Workers take the visible GPUs in turn."""
    no_gpu = sys.platform == "linux" and not any(Path(driver).exists() for driver in _GPU_DRIVERS)
    if requested == "cpu" or (requested == "auto" and no_gpu):
        return "cpu"  # Without importing torch, which a run from the cache never needs.

    import torch

    gpus = torch.cuda.device_count()
    available = [f"cuda:{index}" for index in range(gpus)] + ["mps"] * torch.backends.mps.is_available()
    if requested in ("auto", "cuda") and gpus:
        return available[slot % gpus]
    if requested == "auto":
        return available[0] if available else "cpu"
    if requested not in available:
        raise EarmarkError(f"There is no device {requested!r} here, only: {', '.join([*available, 'cpu'])}.")
    return requested
