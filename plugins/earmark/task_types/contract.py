"""What every type of task offers to `run/`: it loads its data, and measures a model on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pydantic import JsonValue

from earmark.arrays import Vectors
from earmark.audio.clips import Input
from earmark.encoders.prompt import Prompt
from earmark.errors import EarmarkError
from earmark.results.predictions import Columns
from earmark.results.record import Cell, Estimate, Setup, Units
from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.specs.task import TASK_TYPES, TaskSpec
from earmark.task_types.context import Context

if TYPE_CHECKING:
    from earmark.encoders.encoder import Encoder


class TaskData:
    """A task's rows, checked. Their audio is not decoded yet."""

    only: tuple[str, ...] = ()
    """The subsets that are here, or nothing when all of the task's are."""

    @property
    def notes(self) -> list[str]:
        """Findings that do not stop the task, and counts of what was left out."""
        raise NotImplementedError

    def __len__(self) -> int:
        raise NotImplementedError

    def files(self) -> Iterable[Path]:
        """The local audio files that the rows name."""
        raise NotImplementedError


class Model(NamedTuple):
    spec: ModelSpec
    encoder: "Encoder | None" = None
    """Gives the vectors, for a model that has any."""
    readout: str | None = None
    """The layer and pooling to score, for a sweep."""

    def read_out(self, vectors: Vectors) -> Vectors:
        """Picks this model's columns. A sweep gives the vectors of all its readouts side by side."""
        if self.readout is None or self.encoder is None:
            return vectors
        names = self.encoder.spec.readouts
        return np.ascontiguousarray(np.split(vectors, len(names), axis=1)[names.index(self.readout)])


class Work(NamedTuple):
    """How much of a measurement was computed, and how much came from a cache."""

    inputs: int
    encoded: int
    """How many of the inputs went through the model."""
    seconds: float
    audio_seconds: float
    computed: int
    """How many vectors or replies are new, a judge's included."""
    reused: int
    """How many came from earlier runs."""


@dataclass(frozen=True)
class Measurement:
    """All that a type of task contributes to a result."""

    metric: str
    cells: Sequence[Cell]
    units: Sequence[Units]
    predictions: Columns
    setup: Setup
    work: Work
    counts: Mapping[str, int]
    provenance: Mapping[str, JsonValue]
    breakdowns: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    replies: str | None = None
    """JSON Lines to save beside the result."""


class Listing(NamedTuple):
    """A task's inputs, each with its prompt and its row of the data."""

    inputs: Sequence[Input]
    prompts: Sequence[Prompt]
    rows: Columns


class Task(TaskSpec):
    """A type of task. Its fields are its YAML keys."""

    def load(self, subsets: Sequence[str], context: Context) -> TaskData:
        """Reads and checks the data, without a model. With no `subsets`, all of it."""
        raise NotImplementedError

    def measure(self, data: Any, model: Model, context: Context) -> Measurement:
        """Scores a model on what `load` returned."""
        raise NotImplementedError

    def listing(self, data: Any, model: EncoderSpec) -> Listing:
        """Lists the clips and texts that `earmark.embed` embeds."""
        raise NotImplementedError

    def runs_here(self, model: ModelSpec) -> bool:
        """Whether the model computes in this process, whose memory and energy then count as its cost."""
        return True


def as_task(spec: TaskSpec) -> Task:
    """Gives a spec the class of its `type`, which a copy with another `type` does not have yet."""
    if (cls := TASK_TYPES[spec.type]) is not type(spec):
        nested = spec.model_dump(include={"columns", "protocol"}, exclude_unset=True)
        spec = cls.model_validate({key: getattr(spec, key) for key in spec.model_fields_set} | nested)
    if not isinstance(spec, Task):
        raise EarmarkError(f"{cls.__name__}, the class of {spec.type} tasks, must extend earmark's Task.")
    return spec
