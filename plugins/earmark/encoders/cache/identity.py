"""What a model's vectors depend on, as a digest."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from earmark.errors import EarmarkError, UnreachableError
from earmark.files import digest_json, digest_tree, visible_files
from earmark.specs.model import Checkpoint, EncoderSpec

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = ("av", "numpy", "torch", "torchaudio")
# Keys that only describe a model, or that stand for content which is digested instead.
_NOT_A_SETTING = {
    *("name", "file", "description", "licence", "parameters", "mteb_name", "similarity", "precision"),
    *("cache", "checkpoint", "revision", "watch", "weights"),
}


class Weights:
    """Digests some checkpoints, and later makes sure that what was loaded is what was digested."""

    def __init__(self, checkpoints: Sequence[Checkpoint]) -> None:
        self._checkpoints = checkpoints
        self._states = [_state(location) for location, _ in checkpoints]
        self.digests = [weights(checkpoint) for checkpoint in checkpoints]

    def check_loaded(self) -> None:
        """Call this after loading: a branch on the Hub may have moved since it was resolved."""
        for checkpoint, digest in zip(self._checkpoints, self.digests, strict=True):
            if not isinstance(checkpoint.location, Path) and weights(checkpoint) != digest:
                raise EarmarkError(
                    f"{checkpoint.location} moved to another commit during the run. Run again."
                )
        self.check_files()

    def check_files(self) -> None:
        """Call this before storing results too: loaded weights can be a memory map of their file."""
        for (location, _), state in zip(self._checkpoints, self._states, strict=True):
            if _state(location) != state:
                raise EarmarkError(
                    f"{location} changed during the run. Run again when it is written, or score a copy."
                )


def _state(location: str | Path) -> list[tuple[Path, int, int, int]] | None:
    """What any write to a local checkpoint changes."""
    if isinstance(location, Path):
        with suppress(FileNotFoundError):
            files = {
                file: file.stat() for file in (visible_files(location) if location.is_dir() else [location])
            }
            return [(file, it.st_size, it.st_mtime_ns, it.st_ctime_ns) for file, it in files.items()]
    return None


def identity(spec: EncoderSpec, precision: str, content: Sequence[str] | None = None) -> str:
    """`content` holds digests of the model's weights and code. By default, those of its checkpoints."""
    settings = spec.model_dump(mode="json", exclude=_NOT_A_SETTING)
    return digest_json(
        [
            settings,
            precision,
            Weights(spec.checkpoints).digests if content is None else content,
            [version(package) for package in (*_LIBRARIES, *spec.packages)],
            _earmark_source(),
        ]
    )


def weights(checkpoint: Checkpoint) -> str:
    """The content of a local checkpoint, or the commit of one on the Hub."""
    location, revision = checkpoint
    if isinstance(location, Path):
        return digest_tree(location)
    if revision is None or not re.fullmatch(r"[0-9a-f]{40}", revision):
        revision = _commit(location, revision)
    return f"{location}@{revision}"


def _commit(name: str, revision: str | None) -> str:
    """Where a branch or a tag points now, or pointed when it was downloaded if the Hub is out of reach."""
    from huggingface_hub import try_to_load_from_cache

    from earmark.hub.errors import current_commit

    try:
        return current_commit("model", name, revision)
    except UnreachableError:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
        if not isinstance(config, str):
            raise
        return Path(config).parent.name


@cache
def version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


@cache
def _earmark_source() -> list[str]:
    """A change to how earmark decodes or encodes retires old vectors, with no number to remember to raise."""
    return [digest_tree(_PACKAGE / part) for part in ("audio", "encoders", "weights")]
