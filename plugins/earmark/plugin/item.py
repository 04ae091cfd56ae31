"""The test function behind every item. Heavy modules are imported when it runs, never at collection."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from earmark.errors import EarmarkError
from earmark.plugin.progress import PROGRESS
from earmark.plugin.settings import SETTINGS
from earmark.results.record import variant_label
from earmark.specs.case import Case, ItemKey
from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.specs.task import EmbeddingSpec, TaskSpec
from earmark.task_types.reasoning.specs import ReasoningTask

if TYPE_CHECKING:
    from earmark.run.runner import Evaluation

FOR_REPORT = pytest.StashKey[dict[str, str | int | None]]()
"""The result and what goes with it, as built-in types: xdist can send nothing else."""


def test_task(
    request: pytest.FixtureRequest,
    earmark_case: Case,
    earmark_task: TaskSpec,
    earmark_model: ModelSpec,
    earmark_device: str,
    earmark_data: Any,
    earmark_encoder: Any,
) -> None:
    from earmark.gate import verdicts as gate
    from earmark.run.provenance import stamp

    settings, key = request.config.stash[SETTINGS], earmark_case.key
    record_command = settings.record_command(request.node.nodeid)
    baseline = None
    if settings.gate:
        label = variant_label(key.task, key.condition, getattr(earmark_data, "only", ()))
        baseline = settings.gate.get(key.model, label)
        if baseline is None:
            raise gate.NoBaselineError(key, record_command)

    with request.config.stash[PROGRESS].showing(str(key)):
        if isinstance(earmark_task, ReasoningTask):
            from earmark.plugin.reasoning_item import answer

            evaluation = answer(
                request, earmark_case, earmark_task, earmark_data, earmark_model, earmark_device
            )
        else:
            assert isinstance(earmark_task, EmbeddingSpec) and isinstance(earmark_model, EncoderSpec)
            encoder = request.getfixturevalue("_earmark_resident").adopt(
                earmark_encoder, earmark_model, earmark_device
            )
            evaluation = _embed(request, earmark_case, earmark_task, earmark_data, encoder)
    result = stamp(evaluation.result, earmark_case, earmark_device)
    request.node.stash[FOR_REPORT] = {
        "result": result.model_dump_json(),
        "replies": evaluation.replies,
        "computed": evaluation.computed,
        "reused": evaluation.reused,
    }
    request.node.user_properties.append((result.metric, result.score))

    if baseline:
        tolerances = (settings.tolerance, earmark_task.tolerance, gate.DEFAULT_TOLERANCE)
        tolerance = next(value for value in tolerances if value is not None)
        gate.check_baseline(baseline, result, evaluation.units, tolerance, record_command)
    if earmark_case.condition is None:  # A floor is set for clean audio.
        gate.check_floor(result, earmark_task.min_score)


def _embed(
    request: pytest.FixtureRequest, case: Case, task: EmbeddingSpec, data: Any, encoder: Any
) -> "Evaluation":
    from earmark.run.runner import evaluate

    stash = request.config.stash
    return evaluate(
        task, data, encoder, case.condition, case.readout, stash[PROGRESS].update, stash[SETTINGS].country
    )


def lost_test(key: ItemKey, baseline: Path) -> Callable[[], None]:
    """The test of an item that the baseline has and the YAML files no longer make."""

    def test_lost() -> None:
        raise EarmarkError(
            f"{key} has a baseline but did not run: its task, model or condition is gone. "
            f"Restore it, or delete {baseline}."
        )

    return test_lost


test_task.__test__ = True  # type: ignore[attr-defined]
