"""The result of one task and one model, as it is stored."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from earmark.files import digest_json

FORMAT = 2
VALUES_PER_LINE = 20
DIGEST_LENGTH = 12
USUAL_SECONDS = 30.0
"""How much of a large file its digest covers, so that models with different limits stay comparable."""

Score = Annotated[float, Field(allow_inf_nan=False)]
Interval = tuple[float, float]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Cell(Stored):
    """One split of one subset. A task's score is the plain mean of its cells."""

    subset: str = "default"
    split: str = "test"
    languages: tuple[str, ...] = ()
    score: Score
    interval: Interval | None = None
    metrics: dict[str, Score] = {}
    repeats: tuple[float, ...] = ()
    """The score of each random draw over all units."""
    folds: tuple[float, ...] = ()
    """Each fold's mean outcome. For a pooled metric, that is not the fold's own score."""
    fold_names: tuple[str, ...] = ()
    lowest: float = 0.0
    """The least that the score can be."""
    outcomes: dict[str, list[str]] = {}
    """The number that each clip, query or pair scored, by class. Lines of numbers keep a diff short."""
    digests: dict[str, list[str]] = {}
    """A short digest of each unit's content, laid out like `outcomes`. Format 1 had none."""
    blocks: dict[str, list[str]] = {}
    """Where units share a speaker or a recording, its number for each unit. A trial can have two: `3,7`."""

    def values(self) -> dict[str, list[float]]:
        return {group: list(map(float, " ".join(lines).split())) for group, lines in self.outcomes.items()}


class Units(NamedTuple):
    """The clips, queries or pairs behind one cell's outcomes."""

    names: Sequence[str]
    groups: Sequence[str]


def by_group(groups: Iterable[str]) -> dict[str, list[int]]:
    """The positions of each group's units, in the order in which outcomes are stored."""
    positions: dict[str, list[int]] = {}
    for position, group in enumerate(groups):
        positions.setdefault(group, []).append(position)
    return dict(sorted(positions.items()))


def pack_outcomes(groups: Iterable[str], values: Iterable[float]) -> dict[str, list[str]]:
    return _pack(groups, [f"{round(value, 3) + 0.0:g}" for value in values])


def pack_digests(groups: Iterable[str], contents: Iterable[object]) -> dict[str, list[str]]:
    return _pack(groups, [digest_json(content)[:DIGEST_LENGTH] for content in contents])


def pack_blocks(groups: Iterable[str], blocks: Sequence[tuple[Hashable, ...]]) -> dict[str, list[str]]:
    """Numbers the blocks. Nothing is stored if no two units share one, or if all do."""
    sizes = Counter(block for own in blocks for block in dict.fromkeys(own))
    if not 1 < max(sizes.values(), default=0) < len(blocks):
        return {}
    numbers = {block: str(number) for number, block in enumerate(sizes)}
    return _pack(groups, [",".join(sorted({numbers[block] for block in own})) for own in blocks])


def _pack(groups: Iterable[str], words: Sequence[str]) -> dict[str, list[str]]:
    return {
        group: [
            " ".join(words[position] for position in positions[start : start + VALUES_PER_LINE])
            for start in range(0, len(positions), VALUES_PER_LINE)
        ]
        for group, positions in by_group(groups).items()
    }


class Estimate(Stored):
    score: Score
    interval: Interval
    count: int


class Degradation(Stored):
    """The acoustic condition that a result was measured under."""

    name: str
    family: str
    level: float | None = None
    unit: str = ""


class Setup(Stored):
    """Two scores are comparable when their setups are equal."""

    data: dict[str, str] = {}
    """Digests, by what they cover: "audio", "texts", "labels" and so on."""
    beyond: str | None = None
    """Large files count in `data` by their first 30 s. This covers the rest, for a model that hears it."""
    protocol: dict[str, JsonValue] = {}
    precision: str = "float32"


class Cost(Stored):
    seconds: float
    """Wall time of the item, whatever came from the cache."""
    encoded: int = 0
    """Inputs that went through the model in this run. The figures below cover only these."""
    cached: int = 0
    encode_seconds: float | None = None
    audio_seconds: float | None = None
    real_time_factor: float | None = None
    """Seconds of encoding for a second of audio."""
    peak_memory_mb: float | None = None
    peak_gpu_memory_mb: float | None = None
    energy_kwh: float | None = None
    co2_kg: float | None = None


class Result(Stored):
    format: Literal[2] = 2
    task: str
    model: str
    type: str
    metric: str
    score: Score
    interval: Interval | None = None
    """95%. Only published results lack one."""
    metrics: dict[str, Score] = {}
    origin: Literal["measured", "published"] = "measured"
    audio_only: bool = True
    domain: str | None = None
    condition: Degradation | None = None
    only: tuple[str, ...] = ()
    """The subsets that were run, when they are not all of the task's."""
    counts: dict[str, int] = {}
    """Such as "clips", and "clips_cut" at the model's limit."""
    setup: Setup = Setup()
    breakdowns: dict[str, dict[str, Estimate]] = {}
    """The score for each value of a column: the task's `slices`, or a question's tags."""
    cells: tuple[Cell, ...] = ()
    cost: Cost | None = None
    provenance: dict[str, JsonValue] = {}
    """Versions, device and date; "checkpoint", "revision", "mteb_name", "parameters", "dataset_revision"."""

    @property
    def label(self) -> str:
        return variant_label(self.task, self.condition.name if self.condition else None, self.only)


def variant_label(task: str, condition: str | None, only: Iterable[str]) -> str:
    """A result's file stem: a degraded or partial run never takes the place of the whole one."""
    subsets = ",".join(sorted(only))
    return "+".join(filter(None, [task, condition, subsets and f"only-{subsets}"]))
