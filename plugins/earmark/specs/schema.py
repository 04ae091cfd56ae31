"""JSON Schemas of the YAML files, for editors."""

from collections.abc import Mapping
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from earmark.specs.base import Spec
from earmark.specs.model import ADAPTERS
from earmark.specs.suite import SuiteSpec
from earmark.specs.task import TASK_TYPES


class _AsWritten(GenerateJsonSchema):
    """An editor types scalars by YAML's rules, where earmark leaves that to the field."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {**super().str_schema(schema), "type": ["string", "number", "boolean"]}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        described = super().function_before_schema(schema)
        return {"anyOf": [described, described["items"]]} if "items" in described else described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schemas() -> dict[str, dict[str, Any]]:
    suite = SuiteSpec.model_json_schema(schema_generator=_AsWritten)
    found = {"task": _by_key("type", TASK_TYPES), "model": _by_key("adapter", ADAPTERS), "suite": suite}
    return {kind: {"$schema": _AsWritten.schema_dialect, **schema} for kind, schema in found.items()}


def _by_key(key: str, classes: Mapping[str, type[Spec]]) -> dict[str, Any]:
    """A schema whose branch is chosen by the value of `key`."""
    distinct = dict.fromkeys(classes.values())
    references, definitions = models_json_schema(
        [(cls, "validation") for cls in distinct], schema_generator=_AsWritten
    )
    branches = [
        {
            "if": {"properties": {key: {"enum": [name for name in classes if classes[name] is cls]}}},
            "then": references[cls, "validation"],
        }
        for cls in distinct
    ]
    return {"required": [key], "properties": {key: {"enum": list(classes)}}, "allOf": branches, **definitions}
