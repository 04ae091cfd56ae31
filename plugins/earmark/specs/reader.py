"""Reads a YAML file into a spec. Each fault names its file, line and key."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from earmark.errors import EarmarkError, suggest
from earmark.specs.base import Plain, Spec

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000  # With aliases expanded.
MAX_DEPTH = 32
NAME = re.compile(r"\w[\w.-]*")

S = TypeVar("S", bound=Spec)
Location = tuple[str | int, ...]


class SpecError(EarmarkError):
    def __init__(self, file: Path, line: int, message: str) -> None:
        super().__init__(f"{file}:{line}: {message}" if line else f"{file.stem}: {message}")


class Document:
    """A YAML mapping as plain data, with the line of each key."""

    def __init__(self, file: Path, keys: Mapping[str, Any] | None = None) -> None:
        """Reads `file`, unless the `keys` that it would hold are given."""
        self.file = file
        self.lines: dict[Location, int] = {(): 1} if keys is None else dict.fromkeys(_locations(keys), 0)
        self.data: dict[str, Any] = self._parse(file) if keys is None else dict(keys)

    def _parse(self, file: Path) -> Any:
        try:
            if file.stat().st_size > MAX_BYTES:
                raise SpecError(file, 1, f"the file is over the limit of {MAX_BYTES:,} bytes.")
            source = file.read_bytes()
            self._refuse_deep_nesting(source)
            root = yaml.compose(source, yaml.CBaseLoader)
        except OSError as error:
            raise SpecError(file, 1, f"{error.strerror}.") from error
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            raise SpecError(
                file, mark.line + 1 if mark else 1, f"not valid YAML: {error.problem}."
            ) from error
        except yaml.YAMLError as error:
            raise SpecError(file, 1, "not text that YAML allows. Save the file as UTF-8.") from error
        if not isinstance(root, yaml.MappingNode):
            raise SpecError(file, 1, "expected `key: value` lines.")
        return self._read(root, ())

    def _refuse_deep_nesting(self, source: bytes) -> None:
        """libyaml's composer recurses on the C stack, so look at the events first."""
        depth = 0
        for event in yaml.parse(source, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise SpecError(self.file, 1, f"nested deeper than the limit of {MAX_DEPTH} levels.")

    def _read(self, node: yaml.Node, at: Location) -> Any:
        self.lines.setdefault(at, node.start_mark.line + 1)
        if len(self.lines) > MAX_VALUES or len(at) > MAX_DEPTH:
            raise SpecError(
                self.file, 1, f"aliases expand past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels."
            )
        if isinstance(node, yaml.SequenceNode):
            return [self._read(item, (*at, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            if node.style:
                return node.value
            return None if node.value in ("", "~", "null") else Plain(node.value)
        mapping = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise SpecError(self.file, line, "a key must be text. Quote values that start with { or [.")
            here = (*at, key.value)
            if key.value in mapping:
                raise SpecError(self.file, line, f"{key.value}: already set on line {self.lines[here]}.")
            self.lines[here] = line
            mapping[key.value] = self._read(value, here)
        return mapping

    def fault(self, location: Sequence[str | int], message: str) -> SpecError:
        at: Location = ()
        for part in location:  # Passes over the names that pydantic gives to a union's branches.
            if (*at, part) in self.lines:
                at = (*at, part)
        key = ".".join(map(str, at))
        return SpecError(self.file, self.lines[at], f"{key}: {message}" if key else message)

    def pick(self, key: str, classes: Mapping[str, type[S]]) -> type[S]:
        """The class that this file's `type:` or `adapter:` names."""
        choices = f"Choose from: {', '.join(classes)}."
        if key not in self.data:
            for other in self.data:
                if hint := suggest(other, [key]):
                    raise self.fault([other], f"unknown key.{hint}")
            raise self.fault([], f"{key}: required. {choices}")
        value = str(self.data[key])
        if value not in classes:
            raise self.fault([key], f"{value!r} is not known.{suggest(value, classes)} {choices}")
        return classes[value]

    def validate(self, cls: type[S], others: Mapping[str, type[S]] | None = None) -> S:
        """`others` are the types to look in for a key that `cls` lacks."""
        for key in ("name", "file"):
            if key in self.data:
                raise self.fault([key], "unknown key. The name is that of the YAML file.")
        if not NAME.fullmatch(self.file.stem):
            raise self.fault([], "name the file with letters, digits, _, . and -, so that -k can select it.")
        try:
            return cls.model_validate(
                {**self.data, "name": self.file.stem, "file": self.file}, context={"file": self.file}
            )
        except ValidationError as error:
            faults = (
                str(self.fault(fault["loc"], self._misplaced(fault, others or {}) or _explain(fault, cls)))
                for fault in error.errors()[:10]
            )
            raise EarmarkError("\n".join(dict.fromkeys(faults))) from None

    def _misplaced(self, fault: ErrorDetails, others: Mapping[str, type[S]]) -> str | None:
        if fault["type"] != "extra_forbidden":
            return None
        owners = ", ".join(name for name, cls in others.items() if fault["loc"][-1] in _known(cls, fault))
        return owners and f"a {self.data['type']} task has no use for this. It is for: {owners}."


def _locations(value: object, at: Location = ()) -> Iterator[Location]:
    yield at
    if isinstance(value, Mapping | list | tuple) and len(at) < MAX_DEPTH:
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _locations(item, (*at, key))


def _known(cls: type[Spec], fault: ErrorDetails) -> set[str]:
    """The keys that `cls` allows where the fault is."""
    schema = cls.model_json_schema()
    return set(_keys(schema, fault["loc"][:-1], schema.get("$defs", {})))


def _explain(fault: ErrorDetails, cls: type[Spec]) -> str:
    context = fault.get("ctx", {})
    match fault["type"]:
        case "extra_forbidden":
            key = str(fault["loc"][-1])
            return f"unknown key.{suggest(key, _known(cls, fault) - {key})}"
        case "missing":
            return f"{fault['loc'][-1]}: required."
        case "value_error":
            return str(context["error"])
        case "literal_error" | "union_tag_invalid":
            choices = re.findall(r"'([^']*)'", context.get("expected") or context["expected_tags"])
            given = str(context.get("tag", fault["input"]))
            return f"{given!r} is not known.{suggest(given, choices)} Choose from: {', '.join(choices)}."
        case "model_type" | "dict_type":
            return "expected `key: value` pairs."
    return f"{fault['msg']}."


def _keys(schema: dict[str, Any], location: Location, records: dict[str, Any]) -> Iterator[str]:
    """The keys of the records that can stand at `location` below a JSON Schema."""
    if "$ref" in schema:
        schema = records[schema["$ref"].rpartition("/")[2]]
    fields = schema.get("properties", {})
    step = next((index for index, part in enumerate(location) if part in fields), None)
    yield from fields if step is None else _keys(fields[location[step]], location[step + 1 :], records)
    for inner in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), schema.get("items")):
        if inner:
            yield from _keys(inner, location, records)
