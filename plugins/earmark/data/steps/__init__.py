"""Runs a task's loading steps, on tables from the Hub and from disk alike.

The step classes are imported when tasks are collected, so their modules import NumPy, PyAV and `datasets`
only inside functions.
"""

from functools import partial

from earmark.data.checks import Findings
from earmark.data.steps.base import LoadingStep, StepContext, TableStep
from earmark.data.tables import Subsets
from earmark.errors import EarmarkError, UnreachableError
from earmark.specs.task import EmbeddingSpec

__all__ = ["LoadingStep", "StepContext", "TableStep", "apply"]


def apply(task: EmbeddingSpec, subsets: Subsets, findings: Findings) -> Subsets:
    """Run the task's steps in order, and count in `findings` the rows that each leaves out."""
    for number, step in enumerate(task.steps, 1):
        drop = partial(findings.drop, f"Rows left out by step {number} ({step.step_name})")
        try:
            if not isinstance(step, LoadingStep):
                raise EarmarkError("Its class must extend TableStep or LoadingStep of earmark.data.steps.")
            subsets = step.apply_to_subsets(subsets, StepContext(task, drop))
        except UnreachableError:
            raise
        except EarmarkError as error:
            raise EarmarkError(f"Step {number} ({step.step_name}) of {task.name}: {error}") from error
    return subsets
