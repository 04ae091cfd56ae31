"""Downloads and loads weights for models that need a third-party package."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.error import URLError

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from torch import Tensor, nn

from earmark.errors import EarmarkError, UnreachableError
from earmark.specs.model import Checkpoint
from earmark.weights.completeness import refuse_random
from earmark.weights.revisions import download, resolve
from earmark.weights.runtime import Runtime

OTHER_RUNTIMES = ["onnx/*", "openvino/*", "*.gguf", "*.h5", "*.msgpack", "*.ot"]


def fetch(checkpoint: Checkpoint, *names: str, whole: bool = False) -> Path:
    """Get the first of the files `names` that the checkpoint has. With `whole`, get all its files."""
    location, commit = resolve(checkpoint)

    def first(folder: str | Path) -> Path:
        for name in names:
            if (file := Path(folder, name)).is_file():
                return file
        raise FileNotFoundError

    def online() -> Path:
        wanted = None if whole else list(names)
        return first(
            snapshot_download(
                str(location), revision=commit, allow_patterns=wanted, ignore_patterns=OTHER_RUNTIMES
            )
        )

    try:
        return first(location) if isinstance(location, Path) else download(location, commit, online, first)
    except FileNotFoundError:
        raise EarmarkError(f"{location} has no {' or '.join(names)}. Check the model's YAML.") from None


def released(url: str, instead: Path | None) -> Path:
    """Download a file of a package's release to where the package would put it, unless given `instead`."""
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
    """Load `file` into `model` for inference. Every learned tensor outside `unused` submodules must load."""
    weights = _read(file, under)
    try:
        missing = set(model.load_state_dict(weights, strict=False).missing_keys)
    except RuntimeError as error:
        cause = str(error).splitlines()[-1].strip()
        raise EarmarkError(f"{file} holds the weights of another model: {cause}") from error
    learned = [name for name, _ in model.named_parameters()]
    learned += [name for name, _ in model.named_buffers() if "running_" in name]
    refuse_random(file, (name for name in learned if name in missing), unused)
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
