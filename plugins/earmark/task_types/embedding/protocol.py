"""What a protocol is given and what it returns.

A protocol sees inputs only as row numbers. It is planned first, which names the rows that it needs,
and then scores their vectors.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Rows, Values, Vectors
from earmark.audio.clips import Input
from earmark.data.tables import Label
from earmark.specs.protocol import ProtocolSettings

SEED = 42

Role = Literal["train", "test", "query", "document"]


@dataclass(frozen=True)
class Labelled:
    """Classification, multilabel or clustering. The sequences are indexed by row."""

    labels: Sequence[Label] | Sequence[tuple[Label, ...]]
    """Classes are numbered in the sorted order of these."""
    test: Rows
    train: Rows | None = None
    """Without training rows, a probe is cross-validated on `test`."""
    folds: Sequence[Label] | None = None
    groups: Sequence[Label] | None = None
    class_names: Mapping[Label, str] = field(default_factory=dict)
    """How to show labels that are numbers."""


@dataclass(frozen=True)
class Paired:
    first: Rows
    second: Rows
    same: NDArray[np.bool_]


@dataclass(frozen=True)
class Search:
    """Retrieval, reranking or zero-shot classification, whose documents are the class prompts."""

    queries: Rows
    documents: Rows
    query_ids: Sequence[str]
    document_ids: Sequence[str]
    relevance: Mapping[str, Mapping[str, int]]
    """Query id to document id to grade."""
    candidates: Mapping[str, Sequence[str]] | None = None
    """Query id to the only documents that it ranks. A row that is both query and document is one input."""


Problem = Labelled | Paired | Search


@dataclass(frozen=True)
class Rules:
    """How a problem is to be scored."""

    settings: ProtocolSettings
    metric: str
    like_mteb: bool
    similarity: Literal["cosine", "dot"]


@dataclass(frozen=True)
class Scores:
    metric: str
    metrics: dict[str, float]
    """The main metric and the secondary ones. Undefined ones are left out."""
    rows: Rows
    """The row of each scored unit: a clip, a query, or a pair's first clip."""
    groups: Sequence[str]
    """The class of each unit, or "" where there is none."""
    values: Values
    """Each unit's share in the main score. Intervals come from their spread.

    Their mean is the score, but for mteb's rounding and its equal weighting of unequal folds.
    """
    repeats: tuple[float, ...] = ()
    """The main score of each random draw, when all draws score the same units."""
    folds: tuple[float, ...] = ()
    """The mean of `values` in each fold, when the score is cross-validated."""

    @property
    def score(self) -> float:
        return self.metrics[self.metric]


@dataclass(frozen=True)
class Plan:
    needs: Mapping[Role, Rows]
    score: Callable[[Mapping[Role, Vectors]], Scores]
    """Takes one vector for each of `needs`, in the same order."""


@dataclass(frozen=True)
class Part:
    """One scored split of one subset. The problem's rows index `inputs`."""

    subset: str
    split: str
    inputs: list[Input]
    problem: Problem
