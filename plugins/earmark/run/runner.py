"""Scores one model on one task, of any type. This is the one place where a result is put together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from statistics import fmean

import numpy as np
import pyarrow as pa

from earmark.arrays import Vectors
from earmark.audio import conditions
from earmark.encoders.encoder import Encoder
from earmark.encoders.pipeline.process import preserved_state
from earmark.encoders.prompt import Prompt
from earmark.errors import EarmarkError
from earmark.results import store
from earmark.results.comparison import ROUNDING
from earmark.results.intervals import interval
from earmark.results.predictions import as_parquet, as_table
from earmark.results.record import Degradation, Result, Units
from earmark.run.cost import Meter
from earmark.run.provenance import provenance
from earmark.specs.case import Case
from earmark.task_types.context import Context
from earmark.task_types.contract import Measurement, Model, TaskData, Work, as_task


@dataclass(frozen=True)
class Finished:
    """A result, and what goes with it but is not stored in it."""

    result: Result
    units: Sequence[Units]
    predictions: pa.Table
    replies: str | None
    work: Work

    def files(self) -> dict[str, bytes]:
        """The files to save beside the result, by suffix."""
        replies = {store.REPLIES: self.replies.encode()} if self.replies else {}
        return {store.PREDICTIONS: as_parquet(self.predictions), **replies}


def run(case: Case, data: TaskData, encoder: Encoder | None, context: Context) -> Finished:
    task, condition = as_task(case.task), case.condition
    context = replace(context, condition=condition)
    with preserved_state(), Meter(context.device, context.country, local=task.runs_here(case.model)) as meter:
        measured = task.measure(data, Model(case.model, encoder, case.readout), context)
    _check(measured, task.type)
    cells, setup = measured.cells, measured.setup
    if condition:
        setup = setup.model_copy(update={"data": {**setup.data, "condition": conditions.digest(condition)}})
    shared = [name for name in cells[0].metrics if all(name in cell.metrics for cell in cells)]
    result = Result(
        task=task.name,
        model=case.key.model,
        type=task.type,
        metric=measured.metric,
        score=fmean(cell.score for cell in cells),
        interval=interval(cells) if len(cells) > 1 else cells[0].interval,
        metrics={name: fmean(cell.metrics[name] for cell in cells) for name in shared},
        audio_only=task.needs == {"audio"},
        domain=task.domain,
        condition=condition and Degradation.model_validate(condition, from_attributes=True),
        only=data.only,
        counts=dict(measured.counts),
        setup=setup,
        breakdowns=measured.breakdowns,
        cells=tuple(cells),
        cost=meter.cost(measured.work),
        provenance=provenance(case, measured.provenance, context.device),
    )
    return Finished(result, measured.units, as_table(measured.predictions), measured.replies, measured.work)


def _check(measured: Measurement, task_type: str) -> None:
    """A type from another package may break the contract, which intervals and tolerances rest on."""
    for cell in measured.cells:
        if abs(cell.score) > 1 + ROUNDING:  # A score that is adjusted for chance can fall below 0.
            raise EarmarkError(
                f"The type {task_type} gave a score of {cell.score:g}. It must be from 0 to 1."
            )
    count = sum(len(units.names) for units in measured.units)
    for name, column in measured.predictions.items():
        if len(column) != count:
            raise EarmarkError(
                f"The type {task_type} gave {len(column)} of {name!r} for {count} scored rows."
            )


def embed(case: Case, data: TaskData, encoder: Encoder, context: Context) -> tuple[Vectors, pa.Table]:
    """Embeds every input of a task, and returns the vectors with their rows."""
    inputs, prompts, rows = as_task(case.task).listing(data, encoder.spec)
    if "text" not in encoder.spec.abilities and any(source.text is not None for source in inputs):
        raise EarmarkError(f"{case.task.name} has texts, and {case.model.name} embeds only audio.")
    positions: dict[Prompt, list[int]] = {}
    for position, prompt in enumerate(prompts):
        positions.setdefault(prompt, []).append(position)
    requests = [([inputs[at] for at in each], prompt) for prompt, each in positions.items()]
    with preserved_state():
        encoder.spot_check(requests)
        blocks = [encoder.embed(*each, progress=partial(context.progress, "inputs")) for each in requests]
    vectors = (
        blocks[0] if len(blocks) == 1 else np.concatenate(blocks)[np.argsort([*chain(*positions.values())])]
    )
    return Model(case.model, encoder, case.readout).read_out(vectors), as_table(rows)
