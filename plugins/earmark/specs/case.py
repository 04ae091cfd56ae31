"""One item of a run: a task, a model, and perhaps a layer of it or an acoustic condition."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earmark.specs.conditions import Condition
from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.specs.suite import SuiteSpec
from earmark.specs.task import TaskSpec


class ItemKey(NamedTuple):
    task: str
    model: str
    condition: str | None = None

    @property
    def id(self) -> str:
        """What stands between the brackets of an item's name."""
        return f"{self.model}+{self.condition}" if self.condition else self.model

    def __str__(self) -> str:
        return f"{self.task}[{self.id}]"

    @classmethod
    def parse(cls, name: str) -> "ItemKey":
        task, _, rest = name.removesuffix("]").partition("[")
        model, _, condition = rest.partition("+")
        return cls(task, model, condition or None)


@dataclass(frozen=True, slots=True)
class Case:
    task: TaskSpec
    model: ModelSpec
    readout: str | None = None
    condition: Condition | None = None
    suites: tuple[str, ...] = ()

    @property
    def key(self) -> ItemKey:
        model = f"{self.model.name}.{self.readout}" if self.readout else self.model.name
        return ItemKey(self.task.name, model, self.condition.name if self.condition else None)


def variants(task: TaskSpec, model: ModelSpec, suites: Sequence[SuiteSpec]) -> tuple[Condition, ...]:
    """Lists the conditions and controls that a task or its suites put a model under."""
    declared = [*(it for suite in suites for it in suite.conditions), *task.conditions]
    controls = tuple(control for suite in suites for control in suite.controls)
    return task.variants(model, tuple({it.name: it for it in declared}.values()), controls)


def cases(task: TaskSpec, models: Iterable[ModelSpec], suites: Sequence[SuiteSpec]) -> Iterator[Case]:
    """Pairs a task with every model that can do it, plain and in each variant."""
    needs, names = task.needs, tuple(suite.name for suite in suites)
    for model in models:
        if needs <= model.abilities and (not task.models or model.name in task.models):
            for readout in (isinstance(model, EncoderSpec) and model.readouts) or (None,):
                for condition in (None, *variants(task, model, suites)):
                    yield Case(task, model, readout, condition, names)
