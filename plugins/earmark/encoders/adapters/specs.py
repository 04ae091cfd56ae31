"""The YAML keys of the adapters that need no extra package."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from earmark.specs.base import Names, OneOrMore
from earmark.specs.model import Checkpoint, EncoderSpec, Modalities

Pooling = Literal["mean", "max", "std"]
AudioOnly = Annotated[tuple[Literal["audio"], ...], OneOrMore]


def _expand_ranges(layers: Any) -> Any:
    if layers == "all":
        return "all"
    numbers: list[int] = []
    for item in layers if isinstance(layers, list | tuple) else [layers]:
        span = re.fullmatch(r"(\d{1,3})(?: *- *(\d{1,3}))?", str(item))
        if not span or int(span[1]) > int(span[2] or span[1]):
            raise ValueError(f"{item!r} is not a layer such as 3, a range such as 0-12, or `all`.")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return sorted(set(numbers))


Layers = Annotated[
    tuple[int, ...] | Literal["all"],
    BeforeValidator(_expand_ranges, json_schema_input_type=int | str | list[int | str]),
]


class LogMelSpec(EncoderSpec):
    """The mean and deviation of each band of a log-mel spectrogram."""

    implementation = "earmark.encoders.adapters.logmel:LogMel"

    modalities: AudioOnly = ("audio",)
    bands: Annotated[int, Field(ge=1, le=128)] = 64


class RandomSpec(EncoderSpec):
    """A baseline at chance level: a random vector, seeded by the input's content."""

    implementation = "earmark.encoders.adapters.random:Random"

    modalities: Modalities = ("audio", "text")
    width: PositiveInt = 128
    seed: NonNegativeInt = 0


class CheckpointSpec(EncoderSpec):
    packages: ClassVar[tuple[str, ...]] = ("transformers",)

    checkpoint: str
    """A Hub name, or a local folder."""
    revision: str | None = None

    @property
    def checkpoints(self) -> tuple[Checkpoint, ...]:
        return (self.locate(self.checkpoint, self.revision),)


class ClapSpec(CheckpointSpec):
    implementation = "earmark.encoders.adapters.clap.adapter:Clap"

    modalities: Modalities = ("audio", "text")
    sample_rate: PositiveInt = 48000
    max_seconds: PositiveFloat | None = None
    """Longer clips are cut here. A checkpoint without fusion hears 10 s at most."""


class TextSideSpec(CheckpointSpec):
    """A model whose texts go to a second checkpoint."""

    text_checkpoint: str | None = None
    text_revision: str | None = None
    max_tokens: PositiveInt | None = None
    """Longer texts are cut here. By default, at the limit of the text checkpoint."""

    @property
    def abilities(self) -> frozenset[str]:
        both = self.text_checkpoint and "modalities" not in self.model_fields_set
        return frozenset(("audio", "text") if both else self.modalities)

    @property
    def checkpoints(self) -> tuple[Checkpoint, ...]:
        text = [self.locate(self.text_checkpoint, self.text_revision)] if self.text_checkpoint else []
        return (*super().checkpoints, *text)

    @model_validator(mode="after")
    def _has_a_text_side(self) -> Self:
        if "text" in self.modalities and not self.text_checkpoint:
            raise ValueError("embedding text needs `text_checkpoint`.")
        return self


class CascadeSpec(TextSideSpec):
    """A Whisper transcript, embedded by a sentence encoder."""

    implementation = "earmark.encoders.adapters.cascade:Cascade"

    text_checkpoint: str
    language: str | None = None
    """A code that Whisper knows, such as `en`. By default, it is detected in each clip."""


class TransformersSpec(TextSideSpec):
    """An encoder's frames, pooled. The recipe follows from `model_type` in the checkpoint's config."""

    implementation = "earmark.encoders.adapters.transformers.adapter:Pooled"

    output: str | None = None
    """The field of the model's output to take. An architecture without a recipe needs it."""
    submodule: str | None = None
    """For such an architecture, the part to run, such as `encoder`."""
    trust_remote_code: bool = False
    normalise: bool | None = None
    """Whether to scale vectors to length 1. By default, as the family does."""
    layer: NonNegativeInt | None = None
    """0 is the input of the first transformer layer. By default, the last."""
    pooling: Pooling = "mean"
    layers: Layers = ()
    """A sweep: each layer with each pooling is ranked as a row of its own."""
    poolings: Annotated[tuple[Pooling, ...], OneOrMore] = ()
    depth: PositiveInt | None = None
    """How many transformer layers there are, for `layers: all`."""
    needs: Names = ()
    """Further requirements of the checkpoint, such as `transformers<5`."""

    @model_validator(mode="after")
    def _is_one_sweep(self) -> Self:
        for one, many in (("layer", "layers"), ("pooling", "poolings")):
            if {one, many} <= self.model_fields_set:
                raise ValueError(f"set `{one}` or `{many}`, not both.")
        if self.layers == "all" and not self.depth:
            raise ValueError(
                "`layers: all` needs `depth`, the number of layers. Or give a range: `layers: 0-12`."
            )
        if self.readouts and self.text_checkpoint:
            raise ValueError("a sweep covers audio only. Remove `text_checkpoint`.")
        return self

    @property
    def requires(self) -> tuple[str, ...]:
        return self.needs

    @property
    def chosen_layers(self) -> tuple[int, ...]:
        """The layers to pool, in rising order. If there are none, the model's output is pooled."""
        if self.layers == "all":
            return tuple(range((self.depth or 0) + 1))
        return self.layers if self.layer is None else (self.layer,)

    @property
    def chosen_poolings(self) -> tuple[Pooling, ...]:
        return tuple(dict.fromkeys(self.poolings)) or (self.pooling,)

    @property
    def readouts(self) -> tuple[str, ...]:
        if not (self.layers or self.poolings):
            return ()
        layers = [f"L{layer}" for layer in self.chosen_layers] or ["last"]
        return tuple(f"{layer}-{pooling}" for layer in layers for pooling in self.chosen_poolings)
