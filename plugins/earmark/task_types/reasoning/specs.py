"""The keys of reasoning tasks, and of the models that answer them."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    Discriminator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    Tag,
    field_validator,
    model_validator,
)

from earmark.errors import suggest
from earmark.specs.base import LocalPath, Record, Value
from earmark.specs.conditions import Condition, Controls
from earmark.specs.model import ModelSpec
from earmark.specs.task import TaskSpec, Times

PLACEHOLDER = re.compile(r"\{(\w+)\}")
CHOICE_FORMS = ("choices", "lettered_choices", "choice_list")
DEFAULT_JUDGE = "gpt-6.2-sol"


def check_template(template: str, *, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> set[str]:
    """Return the placeholders that a prompt uses. Raise if one is unknown, or a required one is absent."""
    known, used = required + optional, set(PLACEHOLDER.findall(template))
    for name in sorted(used.difference(known)):
        raise ValueError(f"{{{name}}} is not known.{suggest(name, known)} Choose from: {', '.join(known)}.")
    for name in sorted(set(required) - used):
        raise ValueError(f"the prompt needs {{{name}}}.")
    return used


def check_url(url: str) -> str:
    """Refuse a URL that is not HTTP, or that may hold a secret: URLs are printed and stored."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("expected a URL such as http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("a URL may hold no password or query. Name the key's variable in `api_key_env`.")
    return url.rstrip("/")


Url = Annotated[str, AfterValidator(check_url)]


class Endpoint(Record):
    """An OpenAI-compatible chat API."""

    model: str
    url: Url | None = None
    """The base URL. By default OPENAI_BASE_URL or else OpenAI's, with the key in OPENAI_API_KEY."""
    api_key_env: str | None = Field(None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    """The name of the environment variable that holds this endpoint's key."""
    revision: str | None = None
    """Any label. Replies that were cached under another one are not used."""
    request: dict[str, Value] = Field({"temperature": 0})
    """More fields for the body of each request. With `stream: true`, the reply is read as a stream."""
    audio_encoding: Literal["base64", "data-url"] = "base64"
    """How a clip is written in `input_audio.data`. DashScope takes only `data-url`."""
    qps: PositiveFloat = 8
    """Requests a second, at most."""
    concurrency: PositiveInt = 4
    timeout: PositiveFloat = 300
    retries: PositiveInt = 8
    """Attempts for each request, the first included."""
    retry_interval: NonNegativeFloat = 1

    @field_validator("request")
    @classmethod
    def _has_no_reserved_field(cls, request: dict[str, Any]) -> dict[str, Any]:
        if ours := sorted(request.keys() & {"model", "messages", "n"}):
            raise ValueError(f"earmark sets {', '.join(ours)} itself.")
        return request


class Generator(Record):
    """A transformers checkpoint that writes text: an audio LLM, a text LLM or Whisper."""

    checkpoint: str
    revision: str | None = None
    model_class: str | None = None
    """The transformers class, when it is not the one that the checkpoint's config names."""
    max_new_tokens: PositiveInt = 256


class Captioning(Record):
    prompt: str = (
        "Describe this audio in detail: any speech word for word, the voices, the music, the sounds."
    )
    """What the captioner is asked. Whisper ignores it, and transcribes."""


class EndpointCaptioner(Captioning, Endpoint):
    pass


class LocalCaptioner(Captioning, Generator):
    pass


def _captioner_kind(value: Any) -> str:
    keys = value if isinstance(value, dict) else dir(value)
    return "on this machine" if "checkpoint" in keys else "at an endpoint"


Captioner = Annotated[
    Annotated[LocalCaptioner, Tag("on this machine")] | Annotated[EndpointCaptioner, Tag("at an endpoint")],
    Discriminator(_captioner_kind),
]


class AnsweringModel(ModelSpec):
    category: Literal["LALM", "LARM", "OLM", "LLM", "LRM"] | None = None
    """MMAR's category for the model."""

    @property
    def abilities(self) -> frozenset[str]:
        return frozenset({"answers"})


class PromptedModel(AnsweringModel):
    """A model that earmark asks, as opposed to a file of predictions."""

    captioner: Captioner | None = None
    """Turns each clip into the prompt's {caption}. The model then gets no audio."""
    system: str | None = None
    prompt: str
    """With {question}, and one of {choices}, {lettered_choices} and {choice_list}."""

    @field_validator("prompt")
    @classmethod
    def _shows_the_choices(cls, prompt: str) -> str:
        used = check_template(prompt, required=("question",), optional=(*CHOICE_FORMS, "caption"))
        if used.isdisjoint(CHOICE_FORMS):
            raise ValueError("the prompt needs {choices}, {lettered_choices} or {choice_list}.")
        return prompt

    @model_validator(mode="after")
    def _uses_its_captions(self) -> Self:
        if ("{caption}" in self.prompt) != (self.captioner is not None):
            raise ValueError("`captioner` and a {caption} in the prompt go together.")
        return self


class EndpointModel(PromptedModel, Endpoint):
    pass


class LocalModel(PromptedModel, Generator):
    pass


class PredictionsModel(AnsweringModel):
    predictions: LocalPath
    """JSON or JSON Lines, with `id`, `answer_prediction` and, for the rubrics, `thinking_prediction`."""


def local_parts(model: ModelSpec) -> list[bool]:
    """Return, for the model and for its captioner if it has one, whether it runs in this process."""
    return [isinstance(part, Generator) for part in (model, getattr(model, "captioner", None)) if part]


class Judge(Endpoint):
    """Rates reasoning against each question's rubric. The defaults are MMAR's, except `model`."""

    model: str = DEFAULT_JUDGE
    request: dict[str, Value] = Field({"temperature": 0, "seed": 42})
    """More fields for the body of each request. The default model is sent none."""
    concurrency: PositiveInt = 80
    timeout: PositiveFloat = 120
    retries: PositiveInt = 20
    prompt_file: LocalPath | None = None
    """Your own prompt, in place of earmark's."""

    @model_validator(mode="before")
    @classmethod
    def _no_temperature_for_the_default(cls, keys: Any) -> Any:
        """Send the default judge no fields, since OpenAI's reasoning models refuse a temperature."""
        is_default = isinstance(keys, dict) and keys.get("model", DEFAULT_JUDGE) == DEFAULT_JUDGE
        return {"request": {}, **keys} if is_default else keys


class QuestionData(Record):
    path: LocalPath | None = None
    """A JSON or JSON Lines file of questions, or a folder with MMAR-meta.jsonl."""
    url: Url | None = None
    """Where to download that file instead."""
    sha256: str | None = Field(None, pattern=r"^[0-9a-f]{64}$")
    audio_folder: LocalPath | None = None
    """The folder that the questions' audio paths start from. By default, that of their file."""
    hub: str | None = None
    """A dataset on the Hugging Face Hub whose `archive` holds the audio instead."""
    revision: str | None = Field(None, pattern=r"^[0-9a-f]{40}$")
    archive: str | None = None
    channel: int | None = Field(None, ge=1)
    """Use only this channel of each clip: 1 is the left."""

    @model_validator(mode="after")
    def _one_source_each(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("give either `path` or `url`.")
        if (self.url is None) != (self.sha256 is None):
            raise ValueError("`url` and `sha256` go together.")
        if len({self.hub is None, self.revision is None, self.archive is None}) > 1:
            raise ValueError("`hub`, `revision` and `archive` go together.")
        if (self.hub and self.audio_folder) or not (self.hub or self.audio_folder or self.path):
            raise ValueError("give either `audio_folder` or `hub`.")
        return self


class Control(Condition):
    """A change to how the questions are asked. It is run and stored like a condition on the audio."""


class ReasoningSpec(TaskSpec):
    METRICS = ("accuracy", "rubrics")
    RANKED = False
    CACHES = "Replies"

    data: QuestionData
    columns: Times = Times()
    judge: Judge | None = None
    """With a judge, the score is the rating of the reasoning instead of the accuracy."""
    official_rule: bool = False
    """Score by MMAR's official rule, which ignores signs, word order and negation. MMAR always uses it."""
    controls: Controls = ()
    """Ask each model again with silence for the audio, or with the choices in another order."""

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"answers"})

    def variants(
        self, model: ModelSpec, conditions: tuple[Condition, ...], controls: Controls = ()
    ) -> tuple[Condition, ...]:
        """List the conditions and controls to run. A file of predictions gets none: it cannot be asked."""
        if not isinstance(model, PromptedModel):
            return ()
        names = dict.fromkeys(self.controls + controls)
        return (*conditions, *(Control(name=name, family=name) for name in names))
