"""A user's object as an adapter."""

import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from earmark.encoders.adapters.own.fingerprint import fingerprint
from earmark.encoders.adapters.own.importing import file_of, import_file, importable
from earmark.encoders.adapters.own.parts import parts
from earmark.encoders.adapters.own.specs import OwnCode
from earmark.encoders.contract import Adapter, Batch, Runtime
from earmark.errors import EarmarkError
from earmark.specs.base import beside
from earmark.specs.model import EncoderSpec


class OwnAdapter(Adapter):
    def __init__(self, model: Any, spec: EncoderSpec, runtime: Runtime) -> None:
        for modality in spec.modalities:
            if not callable(getattr(model, f"embed_{modality}", None)):
                raise EarmarkError(f"{spec.file}: a {type(model).__name__} has no `embed_{modality}` method.")
        self.model = model
        self.runtime = runtime
        self.batching = spec.batching if isinstance(spec, OwnCode) else "single"
        self.text_batching = self.batching == "any"
        for part in parts(model):
            if isinstance(part, torch.nn.Module) and getattr(part, "training", False):
                part.eval()

    def embed(self, batch: Batch) -> Tensor:
        with ExitStack() as stack:
            if self.runtime.dtype != torch.float32:
                stack.enter_context(torch.autocast(self.runtime.device.type, self.runtime.dtype))
            return super().embed(batch)

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        return _as_tensor(self.model.embed_audio(clips), "embed_audio")

    def embed_text(self, texts: list[str]) -> Tensor:
        return _as_tensor(self.model.embed_text(texts), "embed_text")


def _as_tensor(output: object, method: str) -> Tensor:
    if not isinstance(output, Tensor | np.ndarray):
        raise EarmarkError(
            f"`{method}` returned a {type(output).__name__}. Return one tensor, a row an input."
        )
    return torch.as_tensor(output)


class ImportedAdapter(OwnAdapter):
    """Imports `target`, a file or a module's name, and gets the model by calling `make` on it."""

    def __init__(
        self, target: str, make: Callable[[ModuleType], Any], spec: OwnCode, runtime: Runtime
    ) -> None:
        project = _project(spec.file)
        files = [beside(spec.file, target)] if target.endswith(".py") else []
        folders = [*(file.parent for file in files), spec.file.parent, project]
        wrappers = [*files, *(spec.file.parent.glob("*.py") if spec.file.parent.resolve() != project else ())]
        with ExitStack() as cleanup:
            cleanup.enter_context(importable(folders, project, wrappers))
            with _no_exit(spec.file):
                module = _import_file(files[0], spec) if files else _import_module(target, spec)
                super().__init__(make(module), spec, runtime)
            self._cleanup = cleanup.pop_all()
        self._sources = [project, *([files[0].parent] if files else _package_sources(target))]
        self._watched = spec.watch

    def fingerprint(self) -> str:
        return fingerprint(self.model, dict.fromkeys(self._sources), self._watched)

    def close(self) -> None:
        self._cleanup.close()


def _project(yaml: Path) -> Path:
    """The folder that holds `models/`."""
    return next((folder.parent for folder in yaml.parents if folder.name == "models"), yaml.parent).resolve()


def _import_file(file: Path, spec: OwnCode) -> ModuleType:
    if not file.is_file():
        raise EarmarkError(f"{spec.file}: {file} does not exist. Paths are relative to the YAML file.")
    return import_file(file)


def _import_module(name: str, spec: OwnCode) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):  # One of its own imports failed.
            raise
        raise EarmarkError(
            f"{spec.file}: there is no module {name!r}. Install it, or name a .py file."
        ) from None


def _package_sources(module: str) -> list[Path]:
    """The folders or the file of a module's top-level package, wherever it is installed."""
    package = sys.modules[module.partition(".")[0]]
    return [*map(Path, getattr(package, "__path__", ()))] or [*filter(None, [file_of(package)])]


@contextmanager
def _no_exit(yaml: Path) -> Iterator[None]:
    try:
        yield
    except SystemExit as exit:
        raise EarmarkError(
            f"{yaml}: the model's code called sys.exit({exit.code!r}) as it was imported or built. Put a "
            'script\'s own steps, such as parsing arguments, under `if __name__ == "__main__":`.'
        ) from None
