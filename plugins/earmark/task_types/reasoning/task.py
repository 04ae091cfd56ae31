"""Registers reasoning as a type of task. The code that asks and judges is imported when an item runs."""

from collections.abc import Sequence
from typing import Any

from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.task_types.context import Context
from earmark.task_types.contract import Listing, Measurement, Model, Task, TaskData
from earmark.task_types.reasoning.specs import ReasoningSpec, local_parts


class ReasoningTask(ReasoningSpec, Task):
    def load(self, subsets: Sequence[str], context: Context) -> TaskData:
        from earmark.task_types.reasoning.loading import Questions

        return Questions(self, context.cache)

    def measure(self, data: Any, model: Model, context: Context) -> Measurement:
        from earmark.task_types.reasoning import measuring

        return measuring.measure(self, data, model.spec, context)

    def listing(self, data: Any, model: EncoderSpec) -> Listing:
        listing: Listing = data.listing()
        return listing

    def runs_here(self, model: ModelSpec) -> bool:
        return all(local_parts(model))
