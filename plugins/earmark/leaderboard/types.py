"""Looks up what ranking and reports need to know about a task type.

A stored result may be of a type whose package is not installed, so every name has an answer.
"""

from earmark.specs import protocol
from earmark.specs.task import EmbeddingSpec

_HEADINGS = {
    "classification": "Clf",
    "clustering": "Clus",
    "multilabel": "Mult",
    "pair": "Pair",
    "reranking": "Rrnk",
    "retrieval": "Retr",
    "zeroshot": "Zero",
}


def is_ranked(name: str) -> bool:
    """Whether tasks of this type enter the Borda count. Those of an unknown type do."""
    return name != "reasoning"


def heading(name: str) -> str:
    """The short heading of a type's column. An unknown type is spelled out."""
    return _HEADINGS.get(name, name.capitalize())


def main_metric(task: EmbeddingSpec) -> str:
    return protocol.main_metric(task.type, task.conventions, task.metric)
