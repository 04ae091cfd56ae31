"""Problems that can have no meaningful score are refused before anything is encoded."""

from dataclasses import replace

import numpy as np
import pytest

from earmark.errors import EarmarkError
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.pair import Paired
from earmark.task_types.search.problem import Search
from tests.support.scoring import Case

NONE = np.arange(0)


def clips(type, labels, *, train=None, settings=None, **columns):
    """The first `train` labels are the training split."""
    rows = np.arange(len(labels))
    problem = Labelled(list(labels), rows[train:], None if train is None else rows[:train])
    return Case(type, replace(problem, **columns), None, settings or {})


def searching(type="retrieval", *, settings=None, **fields):
    problem = Search(
        np.arange(2), np.arange(2, 5), ["p", "q"], ["a", "b", "c"], {"p": {"a": 1}, "q": {"b": 1}}
    )
    return Case(type, replace(problem, **fields), None, settings or {})


ALWAYS = {
    "over the limit of 30,000,000": searching(
        relevance=dict.fromkeys(map(str, range(6000)), dict.fromkeys(map(str, range(6000)), 1))
    ),
    "All scored clips have the class 'a'": clips("classification", "aaaaaa"),
    "No scored clips": clips("classification", "abab", train=4),
    "4 clips cannot fill 5 folds": clips("classification", "abab"),
    "training clips have the class|no clip to learn from: b": clips("classification", "aaab", train=2),
    "All scored clips have the class 'x'": clips("clustering", "xxx"),
    "class of its own": clips("clustering", "abc"),
    "folds: a clustering task has no use for this": clips("clustering", "aabb", settings={"folds": 2}),
    "nothing to tell apart": clips("multilabel", [("a",)] * 6, train=3),
    "on no clip that a probe learns from: c": clips("multilabel", [("a",), ("b",), ("a",), ("c",)], train=2),
    "on every clip that a probe learns from: a": clips(
        "multilabel", [("a",), ("a", "b"), ("a",), ("b",)], train=2
    ),
    "on no clip that a probe learns from: a, b": clips("multilabel", [("a",), ("b",)], train=0),
    "2 of the 2 pairs": Case("pair", Paired(np.arange(2), np.arange(2, 4), np.ones(2, bool)), None),
    "0 of the 0 pairs": Case("pair", Paired(NONE, NONE, NONE > 0), None),
    "No query has a relevant document": searching(relevance={"p": {"a": 0}}),
    "Reranking needs candidates": searching("reranking"),
    "Candidate lists name documents .*: z": searching(
        "reranking", candidates={"p": ["a", "z"], "q": ["b", "c"]}
    ),
    "no candidates to rank: p, q": searching("reranking", candidates={}),
    "only one prompt": searching(
        "zeroshot", documents=np.array([2]), document_ids=["a"], relevance={"p": {"a": 1}}
    ),
}
UNLESS_MTEB = {
    "no clip to learn from: c": clips("classification", "abababababc"),
    "no clip to learn from: z": clips("classification", "ababz", train=2),
    "no clip to learn from: a, b": clips("classification", "aaaaabbbbb", groups="xxxxxyyyyy"),
    "in one fold": clips("classification", "ababababab", folds=[1] * 10),
    "has 2 folds, not 3": clips("classification", "abababab", folds="xxxxyyyy", settings={"folds": 3}),
    "the group column has 1": clips("classification", "ababababab", groups=[1] * 10),
    "both training and test clips: y": clips("classification", "abab", train=2, groups="xyyz"),
    "scored on clips that it learns from": clips("classification", "abab", train=4, test=np.arange(4)),
    "Judgements name documents .*: z": searching(relevance={"p": {"a": 1, "z": 1}}),
    "Judgements name queries .*: z": searching(relevance={"p": {"a": 1}, "z": {"a": 1}}),
    "Several documents share .*: a": searching(document_ids=["a", "b", "a"]),
    "Several queries share .*: p": searching(query_ids=["p", "p"]),
    "no candidates to rank: q": searching("reranking", candidates={"p": ["a", "b"]}),
    "among its candidates": searching("reranking", candidates={"p": ["b", "c"], "q": ["a", "c"]}),
    "other than itself": searching(queries=np.array([2, 3])),
    "is relevant to it": searching(relevance={"p": dict.fromkeys("abc", 1)}),
    "skip_first_result": searching(settings={"skip_first_result": True}),
}


@pytest.mark.parametrize("conventions", ["default", "mteb"])
@pytest.mark.parametrize("message", ALWAYS)
def test_refused_under_either_conventions(message, conventions):
    with pytest.raises(EarmarkError, match=message):
        ALWAYS[message].plan(conventions)


@pytest.mark.parametrize("message", UNLESS_MTEB)
def test_refused_unless_mteb_would_score_it(message):
    case = UNLESS_MTEB[message]
    with pytest.raises(EarmarkError, match=message):
        case.plan()
    vectors = np.random.default_rng(0).standard_normal((20, 4), np.float32)
    assert 0 <= replace(case, vectors=vectors).score("mteb").score <= 1


@pytest.mark.parametrize("metric", ["hit_rate_at_3", "recall_at_5", "precision_at_10"])
def test_a_cutoff_that_every_document_makes(metric):
    with pytest.raises(EarmarkError, match=f"every model has the same {metric}"):
        searching().plan(metric=metric)


def test_mteb_has_no_cross_validated_multilabel():
    with pytest.raises(EarmarkError, match="does not cross-validate"):
        clips("multilabel", [("a",), ("b",)] * 5).plan("mteb")
