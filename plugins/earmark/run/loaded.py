"""What one process keeps between items: the one model in use, and the tasks' tables."""

import sys
from collections.abc import Callable
from typing import Any

from earmark.encoders.encoder import Encoder
from earmark.errors import EarmarkError, UnreachableError
from earmark.plugin.settings import Settings
from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.specs.task import EmbeddingSpec, TaskSpec
from earmark.task_types.embedding.loading import TaskData, load
from earmark.task_types.reasoning.specs import ReasoningTask

MAX_ROWS = 500_000


class Resident:
    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self._settings = settings
        self._say = say
        self._encoder: Encoder | None = None
        self._tables: dict[str, Any] = {}
        self._rows = 0

    def data(self, task: TaskSpec, subsets: tuple[str, ...]) -> Any:
        key = repr(task)  # Not its name: a fixture may have changed it.
        if (data := self._tables.get(key)) is None:
            try:
                data = self._load(task, subsets)
            except UnreachableError as error:  # Every other model would wait for the same failure.
                data = error
            except EarmarkError as error:
                data = EarmarkError(f"{task.name}: {error}")
            rows = sum(len(part.inputs) for part in data.parts) if isinstance(data, TaskData) else 0
            if self._rows + rows <= MAX_ROWS:
                self._tables[key] = data
                self._rows += rows
        if isinstance(data, EarmarkError):
            raise data
        return data

    def _load(self, task: TaskSpec, subsets: tuple[str, ...]) -> Any:
        data: Any
        if isinstance(task, EmbeddingSpec):
            data = load(task, subsets)
        else:
            from earmark.task_types.reasoning import run

            assert isinstance(task, ReasoningTask)
            data = run.load(task, self._settings.cache)
        for note in data.notes:
            self._say(f"{task.name}: {note}")
        return data

    def encoder(self, spec: ModelSpec, device: str) -> Encoder | None:
        if self._encoder is None or (self._encoder.spec, self._encoder.device) != (spec, device):
            self.evict(make_room=True)
            if isinstance(spec, EncoderSpec):
                self._encoder = Encoder(spec, self._settings.caching, device, self._settings.precision)
        return self._encoder

    def adopt(self, model: object, spec: EncoderSpec, device: str) -> Encoder:
        """Whatever the `earmark_encoder` fixture gave, as an encoder."""
        if isinstance(model, Encoder):
            return model
        return Encoder(spec, None, device, self._settings.precision, model)

    def evict(self, *, make_room: bool = False) -> None:
        if self._encoder:
            for name in ("last_exc", "last_value", "last_traceback"):  # Where pytest keeps the last failure.
                vars(sys).pop(name, None)
            self._encoder.close(make_room=make_room)
        self._encoder = None
