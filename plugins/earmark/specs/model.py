"""A model's YAML file: the keys that all adapters share."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import PositiveFloat, PositiveInt

from earmark.errors import EarmarkError
from earmark.specs.base import OneOrMore, Spec, beside
from earmark.specs.registry import Registry

Precision = Literal["float32", "bfloat16"]
Similarity = Literal["cosine", "dot"]
Modalities = Annotated[tuple[Literal["audio", "text"], ...], OneOrMore]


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
    _resolved: Mapping[Checkpoint, Checkpoint] = {}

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
        """Find a checkpoint. It is local if it exists beside this file or is written as a path."""
        local = beside(self.file, checkpoint)
        is_path = checkpoint.startswith((".", "/", "~")) or local.exists()
        found = Checkpoint(local) if is_path else Checkpoint(checkpoint, revision)
        return self._resolved.get(found, found)

    def pinned(self, resolved: Mapping[Checkpoint, Checkpoint]) -> Self:
        """A copy whose checkpoints are at the commits that their branches were resolved to."""
        copy = self.model_copy()
        copy._resolved = resolved
        return copy


class EncoderSpec(ModelSpec):
    """A model that gives vectors. A subclass adds its YAML keys as fields, and says how to build it."""

    implementation: ClassVar[str | None] = None
    """What `build` imports and calls with `(spec, runtime)`, as `package.module:name`."""
    packages: ClassVar[tuple[str, ...]] = ()
    """The distributions, beside torch, whose version can change a vector."""
    takes_prompts: ClassVar[bool] = False
    """Whether a vector depends on the task's instruction, or on being a query."""

    modalities: Modalities = ("audio",)
    sample_rate: PositiveInt = 16000
    max_seconds: PositiveFloat | None = 30.0
    """Longer clips are cut here. `null` sets no limit."""
    long_audio: Literal["truncate", "windows"] = "truncate"
    """`windows`: embed every stretch of `max_seconds`, and average them by duration."""
    min_samples: PositiveInt = 1
    """Shorter clips are padded with zeros."""
    similarity: Similarity = "cosine"
    fast_path: bool = True
    """`false`: always run the stock model, even where earmark has a faster way to the same vectors."""

    def build(self, runtime: Any) -> Any:
        """Load the model for a `Runtime`, and return it as an `earmark.encoders.contract.Adapter`."""
        if self.implementation is None:
            raise EarmarkError(f"{self.file}: {type(self).__name__} must define `build(self, runtime)`.")
        return resolve_name(self.implementation)(self, runtime)

    @property
    def is_third_party(self) -> bool:
        """Whether a package other than earmark defines this adapter."""
        return type(self).__module__.partition(".")[0] != "earmark"

    @property
    def abilities(self) -> frozenset[str]:
        return frozenset(self.modalities)

    @property
    def checkpoints(self) -> tuple[Checkpoint, ...]:
        """All the weights that the adapter loads. The vector cache is keyed by their content."""
        return ()

    @property
    def readouts(self) -> tuple[str, ...]:
        """The names of a sweep's rows. The adapter returns their equally wide vectors side by side."""
        return ()


ADAPTERS = Registry("earmark.adapters", ModelSpec)
