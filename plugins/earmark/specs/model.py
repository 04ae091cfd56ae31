"""A model's YAML file: the keys that all adapters share."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import PositiveFloat, PositiveInt

from earmark.specs.base import OneOrMore, Spec, beside
from earmark.specs.registry import Registry

Precision = Literal["float32", "bfloat16"]
Similarity = Literal["cosine", "dot"]


class Checkpoint(NamedTuple):
    location: str | Path
    """A Hub name, or a local file or folder."""
    revision: str | None = None


class ModelSpec(Spec):
    """What every model has, whatever its adapter."""

    adapter: str
    licence: str | None = None
    parameters: PositiveInt | None = None
    mteb_name: str | None = None
    """The model's name in mteb's results, when that is not its checkpoint."""
    precision: Precision = "float32"
    cache: bool = True
    """`false`: every run encodes or asks afresh."""

    @property
    def abilities(self) -> frozenset[str]:
        """Some of "audio", "text" and "answers"."""
        raise NotImplementedError

    @property
    def requires(self) -> tuple[str, ...]:
        """Requirements beyond earmark's own. Without them the model's items are skipped."""
        return ()

    @property
    def extra(self) -> str | None:
        """The extra of earmark that installs them."""
        return None

    def locate(self, checkpoint: str, revision: str | None) -> Checkpoint:
        """A checkpoint is local if it exists beside this file, or is written as a path."""
        local = beside(self.file, checkpoint)
        is_path = checkpoint.startswith((".", "/", "~")) or local.exists()
        return Checkpoint(local) if is_path else Checkpoint(checkpoint, revision)


class EncoderSpec(ModelSpec):
    """A model that gives vectors."""

    modalities: Annotated[tuple[Literal["audio", "text"], ...], OneOrMore] = ("audio",)
    sample_rate: PositiveInt = 16000
    max_seconds: PositiveFloat | None = 30.0
    """Longer clips are cut here. `null` sets no limit."""
    long_audio: Literal["truncate", "windows"] = "truncate"
    """`windows`: embed every stretch of `max_seconds`, and average them by duration."""
    min_samples: PositiveInt = 1
    """Shorter clips are padded with zeros."""
    similarity: Similarity = "cosine"

    @property
    def abilities(self) -> frozenset[str]:
        return frozenset(self.modalities)

    @property
    def checkpoints(self) -> tuple[Checkpoint, ...]:
        """All the weights that the adapter loads. The vector cache is keyed by their content."""
        return ()

    @property
    def packages(self) -> tuple[str, ...]:
        """The distributions, beside torch, whose version can change a vector."""
        return ()

    @property
    def takes_prompts(self) -> bool:
        """Whether a vector depends on the task's instruction, or on being a query."""
        return False

    @property
    def readouts(self) -> tuple[str, ...]:
        """Names for the rows of a sweep, whose equally wide vectors the adapter returns side by side."""
        return ()


ADAPTERS = Registry("earmark.adapters", ModelSpec)
