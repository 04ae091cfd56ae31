"""The names that a package needs to add a task type, an adapter or a loading step."""

from earmark.audio.clips import Input
from earmark.data.checks import Findings
from earmark.data.steps.base import LoadingStep, TableStep
from earmark.data.tables import Table
from earmark.errors import EarmarkError
from earmark.specs.model import EncoderSpec
from earmark.specs.task import Columns, Settings
from earmark.task_types.embedding.protocol import Plan, Rules, Scores
from earmark.task_types.embedding.task import EmbeddingTask

__all__ = [
    "Columns",
    "EarmarkError",
    "EmbeddingTask",
    "EncoderSpec",
    "Findings",
    "Input",
    "LoadingStep",
    "Plan",
    "Rules",
    "Scores",
    "Settings",
    "Table",
    "TableStep",
]
