"""The prompt that goes with the inputs, for models that take instructions."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Prompt:
    instruction: str | None = None
    """The task's own instruction, if it has one."""
    task_type: str = ""
    side: Literal["query", "document"] | None = None
