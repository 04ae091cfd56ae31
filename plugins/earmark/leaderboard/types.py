"""Looks up what ranking and reports need to know about a task type.

A stored result may be of a type whose package is not installed, so every name has an answer.
"""

from contextlib import suppress

from earmark.results.record import Result
from earmark.specs.task import TASK_TYPES


def is_ranked(name: str) -> bool:
    """Whether tasks of this type enter the Borda count. Those of an unknown type do."""
    return name not in TASK_TYPES or TASK_TYPES[name].RANKED


def heading(name: str) -> str:
    """The short heading of a type's column. A type without one is spelled out."""
    return (name in TASK_TYPES and TASK_TYPES[name].HEADING) or name.capitalize()


def customary(result: Result) -> dict[str, str]:
    """The figure that the result's field reports, such as the equal error rate, by its heading."""
    if result.type in TASK_TYPES and (shown := TASK_TYPES[result.type].CUSTOMARY):
        with suppress(KeyError):  # A published result has no metrics.
            return {shown[0]: shown[1].format_map(result.metrics)}
    return {}
