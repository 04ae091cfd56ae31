"""The acoustic conditions under a task's or a suite's `conditions:` key."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationInfo, model_validator

from earmark.errors import suggest
from earmark.specs.base import OneOrMore, Record, beside
from earmark.specs.faults import fault

ConditionType = Literal["noise", "reverb", "codec"]
Controls = Annotated[tuple[Literal["no-audio", "shuffled"], ...], OneOrMore]
GENERATED: dict[ConditionType, tuple[str, ...]] = {
    "noise": ("white", "pink", "brown"),
    "reverb": ("synthetic",),
}
BIT_RATES = {
    "mp3": (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 192, 224, 256, 320),
    "opus": range(6, 257),
}


class Condition(Record):
    """One degradation at one level."""

    name: str
    """Part of the item's id and of the result's file name, as in `white-snr10db`."""
    family: str
    """Conditions of one family form a curve."""
    level: float | None = None
    unit: str = ""
    kind: ConditionType = "noise"
    source: str = "white"
    """A colour of noise, `synthetic`, a codec, or `files`."""
    path: Path | None = Field(None, exclude=True)
    """The file or folder of noises or responses. Only its content enters digests."""


class Levels(Record):
    """One item of the list in YAML: a degradation at each of its levels."""

    noise: str | None = None
    """`white`, `pink`, `brown`, or a file or folder of recorded noise."""
    snr: Annotated[tuple[Annotated[float, Field(ge=-40, le=80)], ...], OneOrMore] = ()
    """Signal-to-noise ratios, in dB."""
    reverb: str | None = None
    """`synthetic`, or a file or folder of impulse responses."""
    rt60: Annotated[tuple[Annotated[float, Field(ge=0.01, le=10)], ...], OneOrMore] = ()
    """The seconds that a synthetic room takes to fall by 60 dB."""
    codec: Literal["mp3", "opus", "telephone"] | None = None
    kbps: Annotated[tuple[int, ...], OneOrMore] = ()
    """Bit rates of MP3 or Opus."""
    name: str | None = Field(None, pattern=r"^\w[\w.-]*$")
    """What the items' names start with. By default: the colour, the codec, `reverb` or the folder's name."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if [self.noise, self.reverb, self.codec].count(None) != 2:
            raise ValueError("each item needs exactly one of `noise`, `reverb` and `codec`.")
        takes = {
            "snr": (self.noise is not None, "`noise`"),
            "rt60": (self.reverb == "synthetic", "`reverb: synthetic`"),
            "kbps": (self.codec in BIT_RATES, "`codec: mp3` or `codec: opus`"),
        }
        for key, (needed, owner) in takes.items():
            if needed != bool(getattr(self, key)):
                raise fault(f"{owner} needs `{key}`." if needed else f"only goes with {owner}.", key)
        if any(rate not in BIT_RATES[str(self.codec)] for rate in self.kbps):
            legal = ", ".join(map(str, BIT_RATES["mp3"])) if self.codec == "mp3" else "6 to 256"
            raise fault(f"{self.codec} has only these bit rates: {legal}.", "kbps")
        return self

    @property
    def kind(self) -> ConditionType:
        return "noise" if self.noise is not None else "reverb" if self.reverb is not None else "codec"

    def expand(self, file: Path, index: int) -> Iterator[Condition]:
        source, path = getattr(self, self.kind), None
        family = "reverb" if source == "synthetic" else source
        if self.kind != "codec" and source not in GENERATED[self.kind]:
            path = beside(file, source)
            if not path.exists():
                known = GENERATED[self.kind]
                hint = suggest(source, known)
                raise fault(
                    f"{source!r} is no file or folder, nor one of: {', '.join(known)}.{hint}",
                    index,
                    self.kind,
                )
            source, family = "files", re.sub(r"[^\w.]+", "-", path.stem)
        family = self.name or family
        levels: list[tuple[str, float | None, str]] = [
            *((f"-snr{snr:g}db", snr, "dB") for snr in self.snr),
            *((f"-{rt60 * 1000:g}ms", rt60, "s") for rt60 in self.rt60),
            *((f"-{kbps}kbps", kbps, "kbit/s") for kbps in self.kbps),
        ]
        for suffix, level, unit in levels or [("", None, "")]:
            name = family + suffix
            yield Condition(
                name=name, family=family, level=level, unit=unit, kind=self.kind, source=source, path=path
            )


def _expand(value: Any, info: ValidationInfo) -> Any:
    items = value if isinstance(value, list | tuple) else [value]
    if all(isinstance(item, Condition) for item in items):
        return items
    file = info.context["file"] if info.context else Path("in-memory.yaml")
    listed = TypeAdapter(list[Levels]).validate_python(items)
    conditions = [
        condition for index, levels in enumerate(listed) for condition in levels.expand(file, index)
    ]
    for name, count in Counter(condition.name.casefold() for condition in conditions).items():
        if count > 1:
            raise ValueError(f"two conditions are called {name!r}. Remove one, or give it a `name`.")
    return conditions


Conditions = Annotated[
    tuple[Condition, ...], BeforeValidator(_expand, json_schema_input_type=list[Levels] | Levels)
]
