"""What models with packages of their own share: fetching their weights, and loading them whole."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.error import URLError

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from torch import Tensor, nn

from earmark.encoders.contract import Adapter, Batch, Runtime
from earmark.errors import EarmarkError, UnreachableError, some
from earmark.hub import downloads
from earmark.hub.errors import current_commit
from earmark.specs.model import Checkpoint

OTHER_RUNTIMES = ["onnx/*", "openvino/*", "*.gguf", "*.h5", "*.msgpack", "*.ot"]


class PackagedAdapter(Adapter):
    """These packages make float32 tensors of their own, so a lower precision is reached by autocast."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    def embed(self, batch: Batch) -> Tensor:
        device, dtype = self.runtime.device, self.runtime.dtype
        with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
            return super().embed(batch)


def fetch(checkpoint: Checkpoint, *names: str, whole: bool = False) -> Path:
    """The first of the files `names` that the checkpoint has. With `whole`, the others lie beside it."""
    location, revision = checkpoint
    if isinstance(location, Path):
        file = _first(location, names)
    else:
        wanted = None if whole else list(names)
        download = partial(snapshot_download, location, allow_patterns=wanted, ignore_patterns=OTHER_RUNTIMES)
        try:
            commit = current_commit("model", location, revision)
        except UnreachableError:
            with suppress(OSError):
                if file := _first(download(revision=revision, local_files_only=True), names):
                    return file
            raise
        file = _first(downloads.fetch("model", location, commit, lambda: download(revision=revision)), names)
    if file is None:
        raise EarmarkError(f"{location} has no {' or '.join(names)}. Check the model's YAML.")
    return file


def _first(folder: str | Path, names: Sequence[str]) -> Path | None:
    return next((file for name in names if (file := Path(folder, name)).is_file()), None)


def released(url: str, instead: Path | None) -> Path:
    """A file from a package's release, kept where the package itself would keep it."""
    if instead:
        return instead
    file = Path(torch.hub.get_dir(), "checkpoints", url.rpartition("/")[2])
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            torch.hub.download_url_to_file(url, str(file), progress=False)
        except (URLError, ConnectionError, TimeoutError) as error:
            raise UnreachableError(
                f"Cannot download {url} ({error}). Fetch it on another machine, then save it as {file} "
                "or name it under `weights:` in the model's YAML."
            ) from error
    return file


def restore(
    model: nn.Module, file: Path, runtime: Runtime, *, under: str | None = None, unused: Sequence[str] = ()
) -> None:
    """Readies `model` for inference. Every learned tensor must load, unless `unused` has part of its name."""
    weights = _read(file, under)
    try:
        missing = set(model.load_state_dict(weights, strict=False).missing_keys)
    except RuntimeError as error:
        cause = str(error).splitlines()[-1].strip()
        raise EarmarkError(f"{file} holds the weights of another model: {cause}") from error
    learned = [name for name, _ in model.named_parameters()]
    learned += [name for name, _ in model.named_buffers() if "running_" in name]
    if random := [name for name in learned if name in missing and not any(part in name for part in unused)]:
        raise EarmarkError(
            f"{file} has no weights for {some(random, 3)}, so these layers would be random. "
            "Check that it belongs to this model."
        )
    model.requires_grad_(False).eval().to(runtime.device)


def _read(file: Path, under: str | None) -> Mapping[str, Tensor]:
    try:
        if file.suffix == ".safetensors":
            return load_file(file)
        content: Any = torch.load(file, map_location="cpu", weights_only=True)
        return dict(content[under] if under else content)
    except Exception as error:  # Each way of being broken has its own exception.
        raise EarmarkError(
            f"Cannot read {file} as this model's weights ({type(error).__name__}). "
            "Check the path or, if the file was downloaded, delete it and run again."
        ) from error
