"""What the user tells `earmark new task`, where the data does not."""

from dataclasses import dataclass
from pathlib import Path

DRAFTED_TYPES = (
    *("classification", "multilabel", "regression", "zeroshot", "clustering", "anomaly", "detection"),
    *("pair", "verification", "retrieval", "reranking", "reasoning"),
)
NO_GROUP = "none"


@dataclass(frozen=True)
class Options:
    type: str | None
    label: list[str]
    group: str | None
    audio: str | None
    audio_folder: Path | None
    header: list[str]
    pattern: str | None
