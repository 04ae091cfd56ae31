"""A task's YAML file."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, field_validator, model_validator

from earmark.errors import suggest
from earmark.specs.base import LocalPath, Names, OneOrMore, Record, Spec
from earmark.specs.conditions import Condition, Conditions, Controls
from earmark.specs.faults import fault
from earmark.specs.model import ModelSpec
from earmark.specs.registry import Registry
from earmark.specs.steps import Step

Modality = Literal["audio", "text"]
Modalities = Annotated[tuple[Modality, ...], OneOrMore, Field(min_length=1)]
Domain = Literal["speech", "music", "environmental", "bioacoustics", "emotion"]


class Size(Record):
    samples: int | None = None
    hours: float | None = None


class TaskSpec(Spec):
    """What every task has, whatever its type."""

    HEADING: ClassVar[str] = ""
    """Heads the type's column in narrow tables. By default, its name does."""
    METRICS: ClassVar[tuple[str, ...]]
    """The metrics that can be the main score, the usual one first."""
    CUSTOMARY: ClassVar[tuple[str, str] | None] = None
    """The heading and format of a figure to show beside the score, such as `("EER", "{eer:.2%}")`."""
    RANKED: ClassVar[bool] = True
    """Whether results count in the Borda ranking."""
    CACHES: ClassVar[str] = "Vectors"
    """What a run keeps for the next one."""

    type: str
    suites: Names = ()
    domain: Domain | None = None
    languages: Names = ()
    licence: str | None = None
    source: str | None = None
    size: Size = Size()
    models: Names = ()
    """Run only these models. By default, every model that can do the task."""
    tolerance: float | None = Field(None, ge=0, json_schema_extra={"exclusiveMaximum": 1})
    """How far the score may drop below its baseline. 0.01 means one point."""
    min_score: float | None = Field(None, ge=0, le=1)
    """An item that scores less than this fails."""
    conditions: Conditions = ()

    @property
    def needs(self) -> frozenset[str]:
        """What a model must be able to do: some of "audio", "text" and "answers"."""
        raise NotImplementedError

    def variants(
        self, model: ModelSpec, conditions: tuple[Condition, ...], controls: Controls = ()
    ) -> tuple[Condition, ...]:
        """Those of the conditions and controls that `model` runs under, beside the plain task."""
        return conditions

    @field_validator("tolerance")
    @classmethod
    def _can_fail(cls, tolerance: float | None) -> float | None:
        if tolerance is not None and not tolerance < 1:
            raise ValueError(
                "must be below 1, or no model could fail. Scores run to 1: 0.01 means one point."
            )
        return tolerance


BySplit = Annotated[dict[str, LocalPath], Field(min_length=1)]
Paths = Annotated[
    Annotated[LocalPath, Tag("one path")] | Annotated[BySplit, Tag("by split")],
    Discriminator(lambda value: "by split" if isinstance(value, dict) else "one path"),
]


class Join(Record):
    """A second table, whose columns are added to the rows that have the same key."""

    path: LocalPath
    on: str
    """The column that holds the key."""
    key: str | None = None
    """That column's name in the second table, if it has another there."""
    header: Names = ()
    """The names of the second table's columns, if it has no header."""


class Data(Record):
    path: Paths | None = None
    """A manifest, a folder or a glob, or one for each split."""
    audio_folder: Paths | None = None
    """Where a manifest's paths start, or that for each split. By default, the manifest's own folder."""
    header: Names = ()
    """The names of the columns of a list that has no header. `_` passes over a column."""
    pattern: str | None = None
    """Takes columns from the end of each clip's path, as in "{label}/{speaker}_*.wav"."""
    held_out: dict[str, LocalPath] = Field(default={})
    """For each split, a file that lists its clips. The other clips are for training."""
    join: Annotated[tuple[Join, ...], OneOrMore] = ()
    missing_audio: Literal["error", "drop"] = "error"
    """`drop` leaves out, and counts, the rows whose files do not exist."""
    hub: str | None = None
    """A dataset on the Hugging Face Hub."""
    revision: str | None = None
    config: str | None = None
    layout: Literal["table", "configs"] = "table"
    """`configs`: the corpus, the queries and the judgements are separate configs on the Hub."""
    channel: int | None = Field(None, ge=1)
    """The one channel to hear: 1 is the left. By default, the channels are averaged."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.hub is None):
            raise ValueError("give either `path` or `hub`.")
        local = ("audio_folder", "header", "pattern", "held_out", "join", "missing_audio")
        for key in ("revision", "config", "layout") if self.path else local:
            if getattr(self, key) != Data.model_fields[key].default:
                raise fault(f"only goes with `{'hub' if self.path else 'path'}`.", key)
        return self


_BETWEEN_NAMES = "\x1f"


class Times(Record):
    """The columns that say which stretch of its file a row is, in seconds."""

    start: str | None = None
    """`null` means whole files."""
    end: str | None = None
    duration: str | None = None

    def given(self, role: str) -> list[str]:
        """The columns or templates that the task names for a role."""
        value: str | None = getattr(self, role, None)
        return value.split(_BETWEEN_NAMES) if value else []


class Columns(Times):
    """The column that plays each role, or a template over columns. Usual names need not be listed."""

    audio: str | None = None
    label: str | None = None
    split: str | None = None
    subset: str | None = None
    """Each value is scored on its own, and the scores are averaged."""
    group: str | None = None
    """Rows with one value, such as a speaker, stay on one side of every fold and count once in intervals."""

    @field_validator(
        *("audio", "label", "text", "candidates"),
        mode="before",
        check_fields=False,
        json_schema_input_type=str | list[str] | None,
    )
    @classmethod
    def _as_one_text(cls, value: Any) -> Any:
        """These roles take a list of columns too. It is kept as text, so that every role has one type."""
        if isinstance(value, list | tuple) and value and all(isinstance(name, str) for name in value):
            return _BETWEEN_NAMES.join(value)
        return value


class Settings(Record):
    """The keys under `protocol:`. A type that has any declares them in a subclass."""


def _without_languages(value: Any) -> Any:
    if isinstance(value, str):
        return {value: ()}
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return dict.fromkeys(value, ())
    return value


Subsets = Annotated[
    dict[str, Names],
    BeforeValidator(_without_languages, json_schema_input_type=dict[str, Names] | list[str] | str),
]


class EmbeddingSpec(TaskSpec):
    """The keys of every task that is scored from vectors."""

    PROBED: ClassVar[bool] = False
    """Whether the protocol fits something on labelled clips before it scores others."""
    CUTS_SEGMENTS: ClassVar[bool] = True
    """Whether a row with times stands for that stretch. If not, its clip is the whole recording."""

    data: Data
    columns: Columns = Columns()
    splits: Names = ()
    """The splits to score."""
    train_split: str = "train"
    subsets: Subsets = Field(default={})
    """The subsets to score: a list, or each with its languages."""
    slices: Names = ()
    """Columns for each of whose values the same predictions are scored again."""
    steps: tuple[Step, ...] = ()
    prompt: str | None = None
    """The instruction for models that take one."""
    metric: str | None = None
    """The main score, when it is not the protocol's usual one."""
    conventions: Literal["default", "mteb"] = "default"
    protocol: Settings = Settings()

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"audio"})

    @property
    def main_metric(self) -> str:
        return self.metric or self.METRICS[0]

    @property
    def as_published(self) -> bool:
        """Whether the data is taken as mteb takes it, since published scores rest on its faults too."""
        return self.data.hub is not None and self.conventions == "mteb"

    @property
    def cross_validates(self) -> bool:
        """Whether the task asks for a number of folds, and so uses no training split."""
        return False

    @property
    def learns(self) -> bool:
        """Whether the training split is used, if there is one."""
        return self.PROBED and not self.cross_validates

    @property
    def has_fold_column(self) -> bool:
        return False

    @property
    def clip_roles(self) -> tuple[str, ...]:
        """The roles, beside `audio`, whose cells name one clip."""
        return ()

    @property
    def clip_list_roles(self) -> dict[str, str | None]:
        """The roles whose cells list several clips, each with its separator."""
        return {}

    @property
    def shares_resampled_clips(self) -> bool:
        """Whether a clip that several rows name is still one input after a `resample` step."""
        return True

    @classmethod
    def metric_choices(cls) -> str:
        return ", ".join(cls.METRICS)

    @model_validator(mode="after")
    def _has_the_metric(self) -> Self:
        if self.main_metric not in self.METRICS:
            hint = f"{suggest(self.main_metric, self.METRICS)} Choose from {self.metric_choices()}."
            raise fault(f"{self.metric!r} cannot be the main score of a {self.type} task.{hint}", "metric")
        return self


TASK_TYPES = Registry("earmark.task_types", TaskSpec)
