"""The settings of a run, as a type of task sees them."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from earmark.encoders.cache.folders import Caching
from earmark.files import default_cache
from earmark.specs.conditions import Condition


@dataclass(frozen=True)
class Context:
    cache: Path = field(default_factory=default_cache)
    device: str = "cpu"
    precision: str = "float32"
    allow_remote: bool = False
    announce: Callable[[str], None] = lambda message: None
    """Must reach the user at once: it gives the number of requests before they are paid for."""
    progress: Callable[[str, int, int], None] = lambda what, done, total: None
    condition: Condition | None = None
    country: str | None = None
    """The grid for which a model that runs in this process has its energy tracked."""
    allow_flag: str = "--earmark-allow-remote"
    request_setting: str = "`request: {}` in the YAML"
    """How the user sends no more fields than the model and the messages."""
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """The same in all processes of one run."""
    uses_baseline: bool = False
    """Whether the run is gated or recorded."""

    @property
    def caching(self) -> Caching:
        return Caching(self.cache, self.run_id, exact_only=self.uses_baseline)
