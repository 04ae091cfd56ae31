"""Keeps loaded tasks, and the one model in use, from one item to the next."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from earmark.encoders.encoder import Encoder
from earmark.errors import EarmarkError, UnreachableError
from earmark.files import file_states
from earmark.specs.base import Record
from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.specs.task import TaskSpec
from earmark.task_types.context import Context
from earmark.task_types.contract import TaskData, as_task

MAX_ROWS = 500_000


class _Kept(NamedTuple):
    data: TaskData | EarmarkError
    states: object


class LoadedTasks:
    def __init__(self, *, watch: bool) -> None:
        """With `watch`, a task is loaded again if its files have changed, or if it failed last time."""
        self._watch = watch
        self._kept: dict[str, _Kept] = {}

    def get(self, task: TaskSpec, subsets: Sequence[str], context: Context) -> TaskData:
        key = repr((task, tuple(subsets)))  # Not its name: a fixture may have changed it.
        kept = self._kept.get(key)
        if kept is None or (self._watch and not _is_current(kept, task)):
            self._kept.pop(key, None)
            kept = self._load(task, subsets, context)
            # Each model goes through the tasks in the same order, so the first ones are those to keep.
            while self._kept and sum(_rows(it) for it in self._kept.values()) > MAX_ROWS:
                self._kept.popitem()
            self._kept[key] = kept
        if isinstance(kept.data, EarmarkError):
            raise kept.data
        return kept.data

    def _load(self, task: TaskSpec, subsets: Sequence[str], context: Context) -> _Kept:
        before = self._watch and file_states(_named_files(task))
        try:
            data = as_task(task).load(subsets, context)
        except UnreachableError as error:  # Every other model would wait for the same failure.
            return _Kept(error, None)
        except EarmarkError as error:
            return _Kept(EarmarkError(f"{task.name}: {error}"), None)
        for note in data.notes:
            context.announce(f"{task.name}: {note}")
        return _Kept(data, self._watch and (before, file_states(data.files())))


def _rows(kept: _Kept) -> int:
    return len(kept.data) if isinstance(kept.data, TaskData) else 0


def _is_current(kept: _Kept, task: TaskSpec) -> bool:
    data = kept.data
    return isinstance(data, TaskData) and kept.states == (
        file_states(_named_files(task)),
        file_states(data.files()),
    )


def _named_files(value: object) -> Iterator[Path]:
    """Yields the files and folders that a task's keys name."""
    match value:
        case Path():
            yield next(it for it in (value, *value.parents) if it.exists())  # For a glob, its folder.
        case dict():
            yield from _named_files([*value.values()])
        case Record():
            yield from _named_files([it for key, it in value if key not in ("file", "audio_folder")])
        case list() | tuple():
            for item in value:
                yield from _named_files(item)


class LoadedModel:
    """Holds one encoder, and lets go of it before the next is made."""

    def __init__(self) -> None:
        self._encoder: Encoder | None = None

    def get(self, spec: ModelSpec, context: Context) -> Encoder | None:
        if self._encoder is None or (self._encoder.spec, self._encoder.device) != (spec, context.device):
            self.close(make_room=True)
            if isinstance(spec, EncoderSpec):
                self._encoder = Encoder(spec, context.caching, context.device, context.precision)
        return self._encoder

    def close(self, *, make_room: bool = False) -> None:
        if self._encoder:
            for name in ("last_exc", "last_value", "last_traceback"):  # Where pytest keeps the last failure.
                vars(sys).pop(name, None)
            self._encoder.close(make_room=make_room)
        self._encoder = None
