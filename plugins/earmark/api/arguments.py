"""Turns the models and tasks that callers pass into specs."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from earmark.errors import EarmarkError, some, suggest
from earmark.specs.case import Case, variants
from earmark.specs.catalogue import Catalogue, SpecFolder, read_model, read_task
from earmark.specs.conditions import Condition
from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.specs.reader import NAME, Document
from earmark.specs.task import TaskSpec


class EmbedsAudio(Protocol):
    def embed_audio(self, clips: Any, /) -> Any: ...


Location = str | os.PathLike[str]
TaskArgument = Location | Mapping[str, Any]
ModelArgument = Location | Mapping[str, Any] | EmbedsAudio | Callable[..., Any]


_INSTEAD = {
    "task": 'To score data, pass a dict such as {"type": "classification", "data": {"path": ...}}.',
    "model": "To score weights, load them into a model and pass that.",
}


class Request(NamedTuple):
    case: Case
    live: object = None
    """The caller's own object, if the model is one."""


def request(
    model: ModelArgument, task: TaskArgument, keys: dict[str, Any], condition: str | None = None
) -> Request:
    """`keys` override those of the model's YAML file. They may also hold its `name` and a `readout`."""
    catalogue, keys = Catalogue(), {key: it for key, it in keys.items() if key != "name" or it is not None}
    readout, live = keys.pop("readout", None), None
    if isinstance(model, str) and model not in catalogue.models and not _is_path(model):
        sweep, _, rest = model.rpartition(".")
        model, readout = (sweep, rest) if sweep in catalogue.models else (model, readout)
    if isinstance(model, str | os.PathLike):
        file = _file(model, catalogue.models)
        spec = read_model(*_named(Document(file).data | keys, file)) if keys else read_model(file)
    elif isinstance(model, Mapping):
        spec = read_model(*_named({**model, **keys}, Path.cwd() / "model.yaml"))
    else:
        from earmark.api.live import describe, encoder_of  # Imports torch.

        live = encoder_of(model)
        spec = read_model(*_named(describe(model) | keys, Path.cwd() / "model.yaml"))
    if isinstance(task, Mapping):
        task_spec = read_task(*_named(task, Path.cwd() / "Task.yaml"))
    elif isinstance(task, str | os.PathLike):
        task_spec = read_task(_file(task, catalogue.tasks))
    else:
        raise EarmarkError(f"A task is a name, a YAML file or a dict, not a {type(task).__name__}.")
    under = _condition(task_spec, spec, condition, catalogue) if condition else None
    return Request(Case(task_spec, spec, _readout(spec, readout), under, task_spec.suites), live)


def _is_path(given: Location) -> bool:
    return not isinstance(given, str) or given.lower().endswith((".yaml", ".yml"))


def _file(given: Location, folder: SpecFolder[Any]) -> Path:
    file = Path(given).expanduser().absolute()
    is_name = not _is_path(given) and (given in folder or str(given).isidentifier())
    if not is_name and not _is_path(file.name) and file.exists():
        raise EarmarkError(f"{given} is not a YAML file. {_INSTEAD[folder.kind]}")
    return file if _is_path(given) else folder.file(str(given))


def _named(keys: Mapping[str, Any], file: Path) -> tuple[Path, dict[str, Any]]:
    """A spec takes its name from its file, and starts its paths beside it."""
    rest = dict(keys)
    name = str(rest.pop("name", file.stem))
    if not NAME.fullmatch(name):
        raise EarmarkError(f"name: {name!r} may hold only letters, digits, _, . and -.")
    return file.with_name(name + file.suffix), rest


def _readout(model: ModelSpec, readout: str | None) -> str | None:
    known = model.readouts if isinstance(model, EncoderSpec) else ()
    if readout not in (known or [None]):
        choices = f"Pass one of these as `readout`: {some(known, 30)}." if known else "It is no sweep."
        raise EarmarkError(f"{model.name} has no readout {readout!r}. {choices}")
    return readout


def _condition(task: TaskSpec, model: ModelSpec, name: str, catalogue: Catalogue) -> Condition:
    suites = [suite for suite in catalogue.suites.values() if task.name in suite.tasks]
    known = {it.name: it for it in variants(task, model, suites)}
    if name not in known:
        choices = f"Choose from: {some(known, 30)}." if known else "List it under the task's `conditions`."
        raise EarmarkError(f"{task.name} has no condition {name!r}.{suggest(name, known)} {choices}")
    return known[name]
