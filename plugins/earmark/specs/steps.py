"""Reads the items under a task's `steps:` key. The steps themselves are in `earmark.data.steps`."""

from functools import cache
from typing import Annotated, Any, ClassVar

from pydantic import (
    GetJsonSchemaHandler,
    GetPydanticSchema,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    TypeAdapter,
    ValidationInfo,
)

from earmark.errors import EarmarkError, suggest
from earmark.specs.base import Record
from earmark.specs.faults import fault
from earmark.specs.registry import Registry


class StepSpec(Record):
    """A loading step's YAML keys, as fields, and what the readers need to know before the step runs."""

    makes_subsets: ClassVar[bool] = False
    """If true, the task's `subsets` come from this step, and are not configs of a Hub dataset."""
    makes_collection: ClassVar[bool] = False
    """If true, this step builds queries and a corpus, so a manifest needs no column for the `audio` role."""
    _name: str = ""

    @property
    def step_name(self) -> str:
        """The key that names this step in YAML."""
        return self._name or type(self).__name__

    def audio_columns(self) -> list[str]:
        """Return the columns of a manifest whose cells this step needs as clips."""
        return []

    def hub_configs(self) -> tuple[str | None, str | None] | None:
        """Return the configs that hold the queries and the corpus. None stands for the task's own config."""
        return None

    def renamed_splits(self) -> dict[str, str]:
        """Return the new name of each split that this step renames, so that the right ones are downloaded."""
        return {}


STEPS = Registry("earmark.steps", StepSpec)


@cache
def _adapter(cls: Any) -> TypeAdapter[dict[str, StepSpec]]:
    """Validate `{name: keys}` as a whole, so that the location of a fault includes the step's name."""
    return TypeAdapter(dict[str, cls])


def _read(item: Any, info: ValidationInfo) -> StepSpec:
    if isinstance(item, StepSpec):
        return item
    if not isinstance(item, dict):
        raise ValueError("expected `key: value` pairs.")
    for name in item:
        if name not in STEPS:
            raise fault(f"unknown key.{suggest(str(name), STEPS)}", name)
    given = {name: keys for name, keys in item.items() if keys is not None}
    if len(given) != 1:
        raise ValueError(f"each item is one step, with its settings: {', '.join(STEPS)}.")
    [name] = given
    try:
        step = _adapter(STEPS[name]).validate_python(given, context=info.context)[name]
    except EarmarkError as error:
        raise fault(str(error), name) from None
    step._name = name
    return step


def _write(step: StepSpec, info: SerializationInfo) -> dict[str, Any]:
    keys = step.model_dump(mode=info.mode, by_alias=True, exclude_defaults=info.exclude_defaults)
    return {step.step_name: keys}


def _json_schema(_: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
    classes: dict[str, Any] = dict(STEPS)
    return {
        "description": "One of these keys, with its settings.",
        "type": "object",
        "properties": {name: handler(TypeAdapter(cls | None).core_schema) for name, cls in classes.items()},
        "additionalProperties": False,
    }


Step = Annotated[
    StepSpec,
    PlainValidator(_read),
    PlainSerializer(_write),
    GetPydanticSchema(get_pydantic_json_schema=_json_schema),
]
"""One item of `steps:`. It is written `name: {keys}`, and read as an instance of the class of that name."""
