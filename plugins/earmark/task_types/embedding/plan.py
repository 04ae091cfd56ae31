"""The way into the protocols."""

from typing import Literal

from earmark.errors import EarmarkError
from earmark.specs.protocol import Conventions, EmbeddingType, ProtocolSettings, main_metric
from earmark.task_types import classification, multilabel, pair, retrieval, zeroshot
from earmark.task_types.clustering import task as clustering
from earmark.task_types.embedding.protocol import Labelled, Paired, Plan, Problem, Rules, Search

SETTINGS: dict[EmbeddingType, set[str]] = {
    "classification": {"examples_per_class", "repeats", "folds"},
    "multilabel": {"examples_per_class", "repeats", "folds", "max_test_rows"},
    "zeroshot": set(),
    "clustering": {"repeats"},
    "pair": set(),
    "retrieval": {"skip_first_result"},
    "reranking": {"skip_first_result"},
}


def plan(
    type: EmbeddingType,
    problem: Problem,
    settings: ProtocolSettings,
    *,
    conventions: Conventions,
    metric: str | None = None,
    similarity: Literal["cosine", "dot"] = "cosine",
) -> Plan:
    """Check that `problem` can have a meaningful score, and name the rows whose vectors that takes."""
    if idle := sorted(settings.model_dump(exclude_defaults=True).keys() - SETTINGS[type]):
        raise EarmarkError(f"A {type} task has no use for {', '.join(idle)}. Remove that from `protocol:`.")
    rules = Rules(settings, main_metric(type, conventions, metric), conventions == "mteb", similarity)
    match type, problem:
        case "classification", Labelled():
            return classification.plan(problem, rules)
        case "multilabel", Labelled():
            return multilabel.plan(problem, rules)
        case "clustering", Labelled():
            return clustering.plan(problem, rules)
        case "pair", Paired():
            return pair.plan(problem, rules)
        case "zeroshot", Search():
            return zeroshot.plan(problem, rules)
        case "reranking", Search(candidates=None):
            raise EarmarkError(
                "Reranking needs candidates for each query. Without any, use `type: retrieval`."
            )
        case "retrieval" | "reranking", Search():
            return retrieval.plan(problem, rules)
    raise TypeError(f"a {type} task cannot be scored from a {problem.__class__.__name__} problem")
