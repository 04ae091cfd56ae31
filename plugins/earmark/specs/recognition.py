"""Tells earmark's YAML files from those that other tools keep in folders of the same names."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from earmark.errors import EarmarkError, suggest
from earmark.specs.base import Spec
from earmark.specs.model import ADAPTERS
from earmark.specs.reader import MAX_BYTES, Document
from earmark.specs.suite import SuiteSpec
from earmark.specs.task import TASK_TYPES

_CLASSES: dict[str, Mapping[str, type[Spec]]] = {
    "task": TASK_TYPES,
    "model": ADAPTERS,
    "suite": {"": SuiteSpec},
}
_REQUIRED = {"task": "type", "model": "adapter"}
# A file without one of these is not even a faulty one of ours. Any of a suite's keys will do.
_TELLING = {"task": {"type", "data"}, "model": {"adapter", "factory"}}


def yaml_files(folder: Path) -> Iterator[Path]:
    """The YAML files below `folder` that are not hidden, in a fixed order."""
    for file in sorted(folder.rglob("*.[yY]*[lL]")):
        hidden = any(part.startswith(".") for part in file.parts[len(folder.parts) :])
        if file.suffix.lower() in (".yaml", ".yml") and not hidden and not file.is_dir():
            yield file


def is_ours(file: Path, kind: str) -> bool:
    """Whether a file is meant as a task, a model or a suite, though it may have faults."""
    try:
        top = _top_level(file)
    except OSError:
        return True  # Reading it will say what is wrong.
    for key, value in top.items():
        if kind in _REQUIRED and suggest(key, [_REQUIRED[kind]]) and value.lower() in _CLASSES[kind]:
            return True
    familiar = [key for key in top if suggest(key, _keys(kind))]
    return 2 * len(familiar) > len(top) and (kind not in _TELLING or not _TELLING[kind].isdisjoint(top))


@cache
def _keys(kind: str) -> set[str]:
    return {key for cls in _CLASSES[kind].values() for key in cls.model_fields}


def _top_level(file: Path) -> dict[str, str]:
    """The keys at the top of a file with their first word, even if it is not valid YAML."""
    with suppress(EarmarkError):
        return {key: value if isinstance(value, str) else "" for key, value in Document(file).data.items()}
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return dict(re.findall(r"(?m)^(\w+) *:[ \t\"']*([\w-]*)", text.read(MAX_BYTES)))
