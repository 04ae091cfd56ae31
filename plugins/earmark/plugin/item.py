"""The test function behind every item. Heavy modules are imported when it runs, never at collection."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from earmark.errors import EarmarkError
from earmark.plugin.settings import PROGRESS, SETTINGS
from earmark.results.record import variant_label
from earmark.specs.case import Case, ItemKey
from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.specs.task import TaskSpec
from earmark.task_types.context import Context

FOR_REPORT = pytest.StashKey[dict[str, object]]()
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
    from earmark.encoders.encoder import Encoder
    from earmark.gate import verdicts
    from earmark.run.runner import run

    settings, key = request.config.stash[SETTINGS], earmark_case.key
    record_command = settings.record_command(request.node.nodeid)
    baseline = None
    if settings.gate:
        label = variant_label(key.task, key.condition, earmark_data.only)
        baseline = settings.gate.get(key.model, label)
        if baseline is None:
            raise verdicts.NoBaselineError(key, record_command)

    run_context = context(request.config, earmark_model, earmark_device)
    encoder = earmark_encoder if isinstance(earmark_model, EncoderSpec) else None
    if isinstance(earmark_model, EncoderSpec) and not isinstance(encoder, Encoder):
        if encoder is None:
            raise EarmarkError(f"earmark_encoder returned None for {key.model}. Return the model from it.")
        encoder = Encoder(earmark_model, None, earmark_device, settings.precision, encoder)
        request.addfinalizer(encoder.close)
    with request.config.stash[PROGRESS].showing(str(key)):
        case = replace(earmark_case, task=earmark_task, model=earmark_model)
        finished = run(case, earmark_data, encoder, run_context)
    # A fixture may have renamed the model, but the item's result is stored under the item's name.
    result = finished.result.model_copy(update={"model": key.model})
    request.node.stash[FOR_REPORT] = {
        "result": result.model_dump_json(),
        "files": {suffix: b64encode(content).decode() for suffix, content in finished.files().items()},
        "work": {"computed": finished.work.computed, "reused": finished.work.reused},
    }
    request.node.user_properties.append((result.metric, result.score))

    if baseline:
        tolerances = (settings.tolerance, earmark_task.tolerance, verdicts.DEFAULT_TOLERANCE)
        tolerance = next(value for value in tolerances if value is not None)
        verdicts.check_baseline(baseline, result, finished.units, tolerance, record_command)
    if earmark_case.condition is None:  # A floor is set for clean audio.
        verdicts.check_floor(result, earmark_task.min_score)


def context(config: pytest.Config, model: ModelSpec | None = None, device: str = "cpu") -> Context:
    """Gather the settings of this pytest run for one model."""
    settings, progress = config.stash[SETTINGS], config.stash[PROGRESS]
    return Context(
        cache=settings.cache,
        device=device,
        precision=settings.precision or (model.precision if model else "float32"),
        allow_remote=settings.allow_remote,
        announce=progress.say,
        progress=progress.update,
        country=settings.country,
        run_id=settings.run_id,
        uses_baseline=settings.uses_baseline,
    )


def removed_test(key: ItemKey, baseline: Path) -> Callable[[], None]:
    """Make a failing test for an item that is in the baseline, but no longer in the YAML files."""

    def test_removed() -> None:
        raise EarmarkError(
            f"{key} has a baseline but did not run: its task, model or condition is gone. "
            f"Restore it, or delete {baseline}."
        )

    return test_removed


test_task.__test__ = True  # type: ignore[attr-defined]
