"""Brings a stored result of an older format up to the current one. Files on disk are never rewritten."""

from collections.abc import Callable, Mapping
from typing import Any

Fields = dict[str, Any]

# Format 1 stored these settings for every type of task. Where a type has no use for one, it was the default.
_USED_BY = {
    "examples_per_class": ("classification", "multilabel"),
    "folds": ("classification", "multilabel"),
    "max_test_rows": ("multilabel",),
    "repeats": ("classification", "multilabel", "clustering"),
    "skip_first_result": ("retrieval", "reranking"),
}


def _from_1(stored: Fields) -> Fields:
    """Format 2 stores only a type's own settings, and says "default" for the conventions called "sound"."""
    match stored:
        case {"setup": {"protocol": dict(protocol)} as setup, "type": task_type}:
            kept = {key: it for key, it in protocol.items() if task_type in _USED_BY.get(key, [task_type])}
            if kept.get("conventions") == "sound":
                kept["conventions"] = "default"
            stored = stored | {"setup": setup | {"protocol": kept}}
    return stored | {"format": 2}


def predates_defaults(old: Mapping[str, object], new: Mapping[str, object]) -> bool:
    """Whether the `old` protocol is from before the default probe, draws and folds changed."""
    return old.get("conventions") == "default" and any(
        it in new and it not in old for it in ("probe", "order")
    )


_STEPS: dict[int, Callable[[Fields], Fields]] = {1: _from_1}


def migrate(stored: Fields) -> Fields:
    while isinstance(stored["format"], int) and stored["format"] in _STEPS:
        stored = _STEPS[stored["format"]](stored)
    return stored
