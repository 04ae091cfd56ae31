"""Runs a user's object as an adapter."""

import importlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from earmark.encoders.adapters.autocast import AutocastAdapter
from earmark.encoders.adapters.own.importing import import_file, importable, package_sources
from earmark.encoders.adapters.own.parts import parts
from earmark.encoders.adapters.own.specs import OwnCode
from earmark.encoders.contract import Runtime
from earmark.errors import EarmarkError
from earmark.specs.base import beside
from earmark.specs.model import EncoderSpec


class OwnAdapter(AutocastAdapter):
    def __init__(self, model: Any, spec: EncoderSpec, runtime: Runtime) -> None:
        for modality in spec.modalities:
            if not callable(getattr(model, f"embed_{modality}", None)):
                raise EarmarkError(f"{spec.file}: a {type(model).__name__} has no `embed_{modality}` method.")
        super().__init__(runtime)
        self.model = model
        self.batching = spec.batching if isinstance(spec, OwnCode) else "single"
        self.text_batching = self.batching == "any"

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
                for part in parts(self.model):
                    if isinstance(part, torch.nn.Module) and getattr(part, "training", False):
                        part.eval()
            self._cleanup = cleanup.pop_all()
        self.sources = [project, *([files[0].parent] if files else package_sources(target))]
        self.watched = spec.watch

    def close(self) -> None:
        self._cleanup.close()


def _project(yaml: Path) -> Path:
    """Find the folder that holds `models/`."""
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


@contextmanager
def _no_exit(yaml: Path) -> Iterator[None]:
    try:
        yield
    except SystemExit as exit:
        raise EarmarkError(
            f"{yaml}: the model's code called sys.exit({exit.code!r}) as it was imported or built. Put a "
            'script\'s own steps, such as parsing arguments, under `if __name__ == "__main__":`.'
        ) from None
