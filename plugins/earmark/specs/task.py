"""A task's YAML file."""

from operator import attrgetter
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from earmark.specs.base import LocalPath, Names, OneOrMore, Record, Spec
from earmark.specs.conditions import Condition, Conditions, Controls
from earmark.specs.faults import fault
from earmark.specs.model import ModelSpec
from earmark.specs.protocol import Conventions, EmbeddingType, ProtocolSettings, main_metric
from earmark.specs.steps import Step

Modality = Literal["audio", "text"]
Modalities = Annotated[tuple[Modality, ...], OneOrMore, Field(min_length=1)]
Domain = Literal["speech", "music", "environmental", "bioacoustics", "emotion"]


class Size(Record):
    samples: int | None = None
    hours: float | None = None


class TaskSpec(Spec):
    """What every task has, whatever its type."""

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


class Data(Record):
    path: LocalPath | None = None
    """A manifest, or a folder of audio."""
    audio_folder: LocalPath | None = None
    """Where a manifest's paths start. By default, its own folder."""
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
        for key in ("revision", "config", "layout") if self.path else ("audio_folder",):
            if getattr(self, key) != Data.model_fields[key].default:
                raise fault(f"only goes with `{'hub' if self.path else 'path'}`.", key)
        return self


class Columns(Record):
    """The column that plays each role. Columns with the usual names need not be listed."""

    audio: str | None = None
    audio2: str | None = None
    """The second clip of a pair, or the clip that a query should find."""
    label: str | None = None
    text: str | None = None
    candidates: str | None = None
    """Reranking: the files or texts that this row's query ranks."""
    split: str | None = None
    fold: str | None = None
    group: str | None = None
    """Rows with one value, such as a speaker, stay on one side of every fold."""
    subset: str | None = None
    """Each value is scored on its own, and the scores are averaged."""


_SEARCHES = ("retrieval", "reranking")
_PROBES = ("classification", "multilabel")
# Keys that any other type would have to ignore.
_ONLY_FOR = {
    ("query",): (*_SEARCHES, "zeroshot"),
    ("document",): (*_SEARCHES, "zeroshot"),
    ("template",): ("zeroshot",),
    ("separator",): ("multilabel", "reranking"),
    ("columns", "audio2"): ("pair", *_SEARCHES),
    ("columns", "text"): _SEARCHES,
    ("columns", "candidates"): ("reranking",),
    ("columns", "fold"): _PROBES,
    ("columns", "group"): _PROBES,
}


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
    """A task that is scored from vectors."""

    type: EmbeddingType
    data: Data
    columns: Columns = Columns()
    splits: Names = ()
    """The splits to score."""
    train_split: str = "train"
    subsets: Subsets = Field(default={})
    """The subsets to score: a list, or each with its languages."""
    steps: tuple[Step, ...] = ()
    query: Modalities | None = None
    """What retrieval and reranking embed for a query. By default, audio."""
    document: Modalities | None = None
    """What they embed for a document. By default, audio."""
    template: str | None = None
    """Zero-shot: the text for each class, such as "This is the sound of {label}"."""
    separator: str | None = Field(None, min_length=1)
    """What stands between several labels or candidates in one cell."""
    prompt: str | None = None
    """The instruction for models that take one."""
    metric: str | None = None
    """The main score, when it is not the protocol's usual one."""
    conventions: Conventions = "sound"
    protocol: ProtocolSettings = ProtocolSettings()

    @property
    def sides(self) -> tuple[tuple[Modality, ...], tuple[Modality, ...]]:
        """What is embedded for a query, and for a document."""
        return self.query or ("audio",), self.document or ("text" if self.type == "zeroshot" else "audio",)

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"audio"}).union(*self.sides)

    @property
    def learns(self) -> bool:
        """Whether the protocol fits something on a training split."""
        return self.type in _PROBES and not self.protocol.folds

    @property
    def has_fold_column(self) -> bool:
        """Whether the task names a column of folds."""
        return self.columns.fold is not None

    @property
    def clip_roles(self) -> tuple[str, ...]:
        """The roles, beside `audio`, whose cells name one clip."""
        return ("audio2",)

    @property
    def clip_list_roles(self) -> dict[str, str | None]:
        """The roles whose cells list several clips, each with its separator."""
        return (
            {"candidates": self.separator} if self.type == "reranking" and self.sides[1] == ("audio",) else {}
        )

    @property
    def shares_resampled_clips(self) -> bool:
        """Whether a clip that several rows name is still one input after a `resample` step."""
        return self.type != "pair"

    @property
    def as_published(self) -> bool:
        """Whether the data is taken as mteb takes it, since published scores rest on its faults too."""
        return self.data.hub is not None and self.conventions == "mteb"

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        for key, types in _ONLY_FOR.items():
            if self.type not in types and attrgetter(".".join(key))(self) is not None:
                raise fault(f"a {self.type} task has no use for this. It is for: {', '.join(types)}.", *key)
        try:
            main_metric(self.type, self.conventions, self.metric)
        except ValueError as error:
            raise fault(str(error), "metric") from None
        query, document = self.sides
        if "audio" not in query + document:
            raise fault("the query or the document must be audio.", "document")
        if self.type == "zeroshot" and self.sides != (("audio",), ("text",)):
            raise fault("a zeroshot task has `query: audio` and `document: text`.", "type")
        if self.template is not None and "{label}" not in self.template:
            raise fault("must hold {label}, which stands for each class.", "template")
        if self.data.path:
            self._check_local_keys()
        return self

    def _check_local_keys(self) -> None:
        query, document = self.sides
        if self.columns.text and "text" not in query + document:
            raise fault("add `query: text` or `document: text` to say which side it is.", "columns", "text")
        if self.columns.fold and self.protocol.folds and self.conventions == "sound":
            raise fault("the column under `columns.fold` already sets the folds.", "protocol", "folds")
