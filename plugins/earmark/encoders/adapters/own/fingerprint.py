"""Digests what can be seen of a user's encoder: its source, its watched files and its tensors.

Code can read much else, so this only keys the cache of ordinary runs, which spot-check what they reuse.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from earmark.encoders.adapters.own.parts import parts
from earmark.files import digest_bytes, digest_file, digest_json, digest_tree

DEPTH_WITHOUT_SOURCE = 2
"""How many folders without Python files may lie on the way to one, so that data sets are not searched."""


def fingerprint(model: object, sources: Iterable[Path], watched: Iterable[Path]) -> str:
    """`sources` are Python files, or folders of them."""
    return digest_json(
        [
            [sorted(_digest_sources(source)) for source in sources],
            [digest_tree(path) for path in watched],
            [_digest_array(part) for part in parts(model) if isinstance(part, torch.Tensor | np.ndarray)],
        ]
    )


def _digest_sources(source: Path) -> Iterator[tuple[str, str]]:
    for file in _python_files(source, 0) if source.is_dir() else [source]:
        with suppress(OSError):  # Python cannot import it either.
            yield file.relative_to(source).as_posix(), digest_file(file)


def _python_files(folder: Path, bare_levels: int) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as scan:
        entries = [entry for entry in scan if not entry.name.startswith(".")]
        if {"pyvenv.cfg", "conda-meta"}.isdisjoint(entry.name for entry in entries):
            files = [Path(entry) for entry in entries if entry.name.endswith(".py")]
            yield from files
            for entry in entries if files or bare_levels < DEPTH_WITHOUT_SOURCE else ():
                if entry.is_dir(follow_symlinks=False):
                    yield from _python_files(Path(entry), 1 if files else bare_levels + 1)


def _digest_array(array: torch.Tensor | np.ndarray) -> str:
    if isinstance(array, np.ndarray):
        if array.dtype.hasobject:
            return "objects"
        raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    elif array.is_meta or torch.nn.parameter.is_lazy(array):
        return "no values yet"
    else:
        dense = array.detach().dequantize() if array.is_quantized else array.detach().to_dense()
        raw = dense.cpu().contiguous().reshape(-1).view(torch.uint8).numpy()
    return f"{array.dtype}{tuple(array.shape)}{digest_bytes(raw.data)}"
