"""A search problem, checked and turned from ids into arrays."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from earmark.arrays import Rows, Values
from earmark.errors import EarmarkError, some
from earmark.task_types.embedding.protocol import Role, Rules
from earmark.task_types.labelled.classes import number
from earmark.task_types.search.problem import Search

UNRANKED = -1
MAX_JUDGEMENTS = 30_000_000  # Relevance by label grows with the square of a class.


@dataclass(frozen=True)
class Lists:
    """A list for each scored query, laid end to end."""

    items: Rows
    starts: Rows

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Lists":
        items = np.array([item for each in lists for item in each], dtype=np.intp)
        return cls(items, np.cumsum([0, *map(len, lists)]))

    @property
    def sizes(self) -> Rows:
        return np.diff(self.starts)

    def span(self, queries: range) -> slice:
        return slice(self.starts[queries.start], self.starts[queries.stop])

    def owners(self, queries: range) -> Rows:
        """For each item in the span, its query's position in `queries`."""
        return np.repeat(np.arange(len(queries)), np.diff(self.starts[queries.start : queries.stop + 1]))


@dataclass(frozen=True)
class Judged:
    """A query ranks slots: all document ids, or its candidates, in ascending order of id either way."""

    queries: Lists
    """The rows of each query: one, unless mteb's conventions let several share an id."""
    documents: Rows
    """Rows, in ascending order of id."""
    document_slots: Rows
    document_ids: Sequence[str]
    """The distinct ones."""
    candidates: Lists | None
    """Positions in `documents`."""
    relevant: Lists
    """The slot of each relevant document, or UNRANKED. The highest grades come first."""
    grades: Values

    def __len__(self) -> int:
        return len(self.queries.starts) - 1

    @property
    def rows(self) -> Rows:
        """The first row of each query."""
        return self.queries.items[self.queries.starts[:-1]]

    @property
    def needs(self) -> dict[Role, Rows]:
        ranked = self.documents if self.candidates is None else self.documents[self.candidates.items]
        return {"query": np.unique(self.queries.items), "document": np.unique(ranked)}

    def named(self, query: int, slots: Rows) -> list[str]:
        """The ids of the documents in some of a query's slots."""
        slots = slots[slots != UNRANKED]
        if self.candidates is not None:
            slots = self.document_slots[self.candidates.items[self.candidates.starts[query] + slots]]
        return [self.document_ids[slot] for slot in slots.tolist()]


def judge(problem: Search, rules: Rules[Any]) -> Judged:
    if (total := sum(map(len, problem.relevance.values()))) > MAX_JUDGEMENTS:
        raise EarmarkError(
            f"{total:,} pairs of a query and a relevant document are over the limit of {MAX_JUDGEMENTS:,}. "
            "Keep fewer clips of each class, with a `subsample` step."
        )
    if not rules.like_mteb:
        _refuse_loose_ends(problem)
    ids, slots = number(problem.document_ids)
    order = np.argsort(slots, kind="stable")
    # Of documents that share an id, a candidate is the last.
    places = {str(ids[slot]): place for place, slot in enumerate(slots[order].tolist())}
    document_rows = dict(zip(problem.document_ids, problem.documents.tolist(), strict=True))
    query_rows: dict[str, list[int]] = {}
    for query, row in zip(problem.query_ids, problem.queries.tolist(), strict=True):
        query_rows.setdefault(query, []).append(row)

    def others(query: str, documents: Iterable[str]) -> list[str]:
        return [name for name in documents if rules.like_mteb or document_rows[name] != query_rows[query][0]]

    relevant: dict[str, list[str]] = {}
    for query in query_rows:
        grades = problem.relevance.get(query, {})
        wanted = others(query, (name for name, grade in grades.items() if grade > 0))
        if wanted or (grades and rules.like_mteb):
            relevant[query] = sorted(wanted, key=grades.__getitem__, reverse=True)
    if not any(relevant.values()) or not ids:
        raise EarmarkError(
            "No query has a relevant document other than itself. Check the labels, or that the judgements "
            "use the ids of the queries and documents."
        )

    whole_corpus = {str(name): slot for slot, name in enumerate(ids)}
    slot_of = dict.fromkeys(relevant, whole_corpus)
    candidates = None
    if problem.candidates is not None:
        listed = {query: problem.candidates.get(query, ()) for query in relevant}
        _refuse_absent("Candidate lists name documents", listed.values(), places)
        ranked = {query: sorted(others(query, set(names))) for query, names in listed.items()}
        idle = [query for query, names in ranked.items() if not names]
        if len(idle) == len(ranked) or (idle and not rules.like_mteb):
            raise EarmarkError(
                f"These queries have no candidates to rank: {some(idle)}. Add some, or remove them."
            )
        slot_of = {query: {name: slot for slot, name in enumerate(names)} for query, names in ranked.items()}
        candidates = Lists.of([[places[name] for name in names] for names in ranked.values()])
    return Judged(
        queries=Lists.of([query_rows[query] for query in relevant]),
        documents=problem.documents[order],
        document_slots=slots[order],
        document_ids=list(map(str, ids)),
        candidates=candidates,
        relevant=Lists.of(
            [[slot_of[query].get(name, UNRANKED) for name in names] for query, names in relevant.items()]
        ),
        grades=np.array(
            [problem.relevance[query][name] for query, names in relevant.items() for name in names], float
        ),
    )


def refuse_certainty(judged: Judged, rules: Rules[Any]) -> None:
    """Refuse a task on which every order of the documents has the same score."""
    if rules.like_mteb:
        return
    if judged.candidates is None:
        ranked = len(judged.documents) - np.isin(judged.rows, judged.documents)
    else:
        ranked = judged.candidates.sizes
    owners = judged.relevant.owners(range(len(judged)))
    right = np.bincount(owners[judged.relevant.items != UNRANKED], minlength=len(judged))
    if not right.any():
        raise EarmarkError("No query has a relevant document among its candidates. Check their ids.")
    wrong = (ranked - right)[right > 0].max()
    measure, _, cutoff = rules.metric.partition("_at_")
    if wrong == 0 and (measure != "ndcg" or np.ptp(judged.grades) == 0):
        raise EarmarkError(
            "Every document that a query ranks is relevant to it, so there is nothing to tell apart."
        )
    enough = {"hit_rate": wrong + 1, "recall": ranked.max(), "precision": ranked.max()}
    if cutoff and measure in enough and int(cutoff) >= enough[measure]:
        raise EarmarkError(
            f"With at most {ranked.max()} documents to rank, every model has the same {rules.metric}. "
            "Choose a `metric:` with a lower cutoff, or add documents."
        )


def _refuse_loose_ends(problem: Search) -> None:
    for kind, ids in (("queries", problem.query_ids), ("documents", problem.document_ids)):
        if shared := [name for name, count in Counter(ids).items() if count > 1]:
            raise EarmarkError(f"Several {kind} share each of these ids: {some(shared)}. Give each its own.")
    _refuse_absent("Judgements name queries", [problem.relevance], dict.fromkeys(problem.query_ids))
    _refuse_absent(
        "Judgements name documents", problem.relevance.values(), dict.fromkeys(problem.document_ids)
    )


def _refuse_absent(what: str, named: Iterable[Iterable[str]], known: Mapping[str, object]) -> None:
    if absent := sorted({name for names in named for name in names} - known.keys()):
        raise EarmarkError(f"{what} that are not in the data: {some(absent)}. Add them, or correct the ids.")
