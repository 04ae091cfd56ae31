"""`evaluate`, `embed` and `compare`."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from earmark.api.arguments import Location, ModelArgument, Request, TaskArgument, request
from earmark.api.results import Comparison, Embedded, Evaluation, results_store
from earmark.encoders import devices
from earmark.encoders.encoder import Encoder
from earmark.encoders.pipeline.process import preserved_state
from earmark.encoders.requirements import require
from earmark.errors import EarmarkError
from earmark.results import comparison
from earmark.results.record import Result
from earmark.results.store import is_stale, read_result
from earmark.run import runner
from earmark.run.loaded import LoadedTasks
from earmark.specs.model import EncoderSpec
from earmark.specs.task import TaskSpec
from earmark.task_types.context import Context

Progress = Callable[[str, int, int], None]

_TASKS = LoadedTasks(watch=True)
_log = logging.getLogger("earmark")


def evaluate(
    model: ModelArgument,
    task: TaskArgument,
    *,
    subsets: Sequence[str] | None = None,
    condition: str | None = None,
    device: str | None = None,
    save: Location | None = None,
    allow_remote: bool = False,
    progress: Progress | None = None,
    **keys: Any,
) -> Evaluation:
    """Scores a model on a task, and leaves the model and the process as they were.

    Args:
        model: A name, a YAML file, a dict of its keys, an object with `embed_audio`, or a module that maps
            waveforms of shape (batch, samples) to vectors of shape (batch, width).
        task: A name, a YAML file, or a dict of its keys.
        subsets: The subsets to score. By default, all.
        condition: The name of one of the task's conditions or controls.
        device: Such as "cpu" or "cuda:1". By default, the one that a model in memory is on, or the best.
        save: A folder of results to write this one to. By default, nothing is written.
        allow_remote: Lets a reasoning task send requests, which may cost money, to another machine.
        progress: Is called with what is under way, how much of it is done, and the total.
        keys: Keys of a model's YAML file, such as `sample_rate` or `precision`, and its `name`.
    """
    asked = request(model, task, keys, condition)
    case = asked.case
    if lacking := sorted(case.task.needs - case.model.abilities):
        raise EarmarkError(
            f"{case.task.name} needs a model that {_ABILITIES[lacking[0]]}. {case.model.name} does not."
        )
    if save is not None:
        results_store(save)
    with _running(asked, device, progress, allow_remote) as (encoder, context):
        data = _TASKS.get(case.task, _listed(subsets, case.task), context)
        evaluation = Evaluation(runner.run(case, data, encoder, context))
    if save is not None:
        evaluation.save(save)
    return evaluation


def embed(
    model: ModelArgument,
    task: TaskArgument,
    *,
    subsets: Sequence[str] | None = None,
    device: str | None = None,
    progress: Progress | None = None,
    **keys: Any,
) -> Embedded:
    """Returns the vectors of a task's clips and texts, with their rows. The arguments are `evaluate`'s."""
    asked = request(model, task, keys)
    with _running(asked, device, progress) as (encoder, context):
        if encoder is None:
            raise EarmarkError(f"{asked.case.model.name} answers questions, and gives no vectors.")
        data = _TASKS.get(asked.case.task, _listed(subsets, asked.case.task), context)
        return Embedded(*runner.embed(asked.case, data, encoder, context))


def compare(before: Evaluation | Location, after: Evaluation | Location) -> Comparison:
    """Pairs two results of one task, each given as what `evaluate` returned or as a stored JSON file."""
    sides = (before, after)
    old, new = map(_record, sides)
    units = next((it.units for it in reversed(sides) if isinstance(it, Evaluation)), ())
    return Comparison(**vars(comparison.compare(old, new, units)))


_ABILITIES = {"audio": "embeds audio", "text": "embeds text", "answers": "answers questions"}


def _record(side: object) -> Result:
    if isinstance(side, Evaluation):
        return side.record
    if not isinstance(side, str | os.PathLike) or (file := Path(side).expanduser()).is_dir():
        raise EarmarkError(
            "`compare` takes what `evaluate` returned, or the JSON file of one result. "
            "The command `earmark compare` takes whole folders."
        )
    if is_stale(file):
        raise EarmarkError(f"{file} is marked stale, since its item failed or did not finish. Run it again.")
    return read_result(file)


def _listed(subsets: Sequence[str] | None, task: TaskSpec) -> list[str]:
    listed = [subsets] if isinstance(subsets, str) else [] if subsets is None else list(subsets)
    if listed and "subsets" not in type(task).model_fields:
        raise EarmarkError(f"{task.name} has no subsets.")
    return listed


@contextmanager
def _torch_modes_kept(*, float32: bool) -> Iterator[None]:
    """Undoes the switches that a model's file may set as it is imported, such as turning gradients off."""

    def modes(torch: Any) -> tuple[bool, Any, bool, bool]:
        cudnn = torch.backends.cudnn
        return torch.is_grad_enabled(), torch.get_default_dtype(), cudnn.benchmark, cudnn.deterministic

    before = modes(sys.modules["torch"]) if "torch" in sys.modules else None
    try:
        if before and float32:  # Another default would change vectors that the cache then shares.
            sys.modules["torch"].set_default_dtype(sys.modules["torch"].float32)
        yield
    finally:
        if torch := sys.modules.get("torch"):
            cudnn = torch.backends.cudnn
            grad, dtype, cudnn.benchmark, cudnn.deterministic = before or (True, torch.float32, False, False)
            torch.set_grad_enabled(grad)
            torch.set_default_dtype(dtype)


@contextmanager
def _running(
    asked: Request, device: str | None, progress: Progress | None, allow_remote: bool = False
) -> Iterator[tuple[Encoder | None, Context]]:
    spec = asked.case.model
    require(spec)
    if progress and not callable(progress):
        raise EarmarkError("`progress` is a function of what is under way, how much is done, and the total.")
    if device is None and asked.live is not None:
        from earmark.api.live import device_of

        device = device_of(asked.live)
    context = Context(
        device=devices.choose(str(device or "auto")),
        precision=spec.precision,
        allow_remote=allow_remote,
        allow_flag="allow_remote=True",
        announce=_log.warning,
        progress=progress or Context.progress,
    )
    with ExitStack() as stack:
        stack.enter_context(preserved_state())  # A loading step may draw from a generator too.
        stack.enter_context(_torch_modes_kept(float32=asked.live is None))
        stack.callback(context.caching.clean_up)
        encoder = None
        if isinstance(spec, EncoderSpec):
            encoder = Encoder(spec, context.caching, context.device, model=asked.live)
            stack.enter_context(closing(encoder))
        yield encoder, context
