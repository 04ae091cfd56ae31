"""Runs a reasoning item with the settings of the pytest session."""

from typing import Any

import pytest

from earmark.plugin.progress import PROGRESS
from earmark.plugin.settings import SETTINGS
from earmark.results.comparison import Units
from earmark.run.runner import Evaluation
from earmark.specs.case import Case
from earmark.specs.model import ModelSpec
from earmark.task_types.reasoning.run import Context, evaluate
from earmark.task_types.reasoning.specs import ReasoningTask


def answer(
    request: pytest.FixtureRequest,
    case: Case,
    task: ReasoningTask,
    questions: Any,
    model: ModelSpec,
    device: str,
) -> Evaluation:
    settings, progress = request.config.stash[SETTINGS], request.config.stash[PROGRESS]
    context = Context(
        cache=settings.cache,
        device=device,
        precision=settings.precision or model.precision,
        allow_remote=settings.allow_remote,
        announce=progress.say,
        progress=progress.update,
        condition=case.condition,
        country=settings.country,
        run_id=settings.run_id,
        uses_baseline=settings.uses_baseline,
    )
    outcome = evaluate(task, questions, model, context)
    units = [Units(questions.names, questions.groups)]
    return Evaluation(
        outcome.result, units, reused=outcome.reused, computed=outcome.computed, replies=outcome.replies
    )
