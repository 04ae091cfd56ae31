"""Digests what can be seen of code from outside earmark: its source, its watched files and its tensors.

Such code can read much else. So a gate never reuses its vectors, and other runs spot-check them.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from types import ModuleType

import numpy as np
import torch

from earmark.encoders.adapters.own.adapter import ImportedAdapter
from earmark.encoders.adapters.own.importing import is_own, package_sources
from earmark.encoders.adapters.own.parts import parts
from earmark.encoders.contract import Adapter
from earmark.files import digest_bytes, digest_file, digest_json, digest_tree
from earmark.specs.model import ADAPTERS, EncoderSpec

DEPTH_WITHOUT_SOURCE = 2
"""How many folders without Python files may lie on the way to one, so that data sets are not searched."""


def fingerprint(spec: EncoderSpec, adapter: Adapter) -> str:
    """Digest a user's own encoder, or an adapter that another package defines."""
    model: object = adapter
    digests: list[object] = []
    if isinstance(adapter, ImportedAdapter):
        model = adapter.model
        digests += [sorted(_digest_sources(source)) for source in dict.fromkeys(adapter.sources)]
        digests += map(digest_tree, adapter.watched)
    if spec.is_third_party:
        digests += _digest_package(spec, adapter)
    arrays = (part for part in parts(model) if isinstance(part, torch.Tensor | np.ndarray))
    return digest_json([*digests, *map(_digest_array, arrays)])


def _digest_package(spec: EncoderSpec, adapter: Adapter) -> Iterator[object]:
    """Digest the release that registers an adapter, and every file of the packages that hold its code."""
    for entry in metadata.entry_points(group=ADAPTERS.group, name=spec.adapter):
        yield entry.dist and (entry.dist.version, entry.dist.read_text("RECORD"))
    modules = {cls.__module__ for cls in (*type(spec).__mro__, *type(adapter).__mro__)}
    # The code of a package that is being edited can also lie in modules beside it.
    modules |= {it.__name__ for it in parts(adapter) if isinstance(it, ModuleType) and is_own(it)}
    others = {module.partition(".")[0] for module in modules} - {"earmark", "pydantic", "torch"}
    for package in sorted(others - sys.stdlib_module_names):
        yield from map(digest_tree, package_sources(package))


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
