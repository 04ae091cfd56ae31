"""Reranking: retrieval in which each query ranks only its own candidates."""

from collections.abc import Mapping, Sequence

from pydantic import Field

from earmark.audio.clips import Clip
from earmark.data import cells, roles
from earmark.data.checks import Findings
from earmark.data.lists import lists
from earmark.data.tables import Collection, Table
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.task_types.embedding.protocol import Plan, Rules
from earmark.task_types.retrieval import Retrieval, RetrievalColumns, RetrievalSettings
from earmark.task_types.search.problem import Ids, Item, Search


class RerankingColumns(RetrievalColumns):
    candidates: str | None = None
    """The files or texts that this row's query ranks."""


class Reranking(Retrieval):
    HEADING = "Rrnk"
    METRICS = ("map_at_1000", *Retrieval.METRICS)
    NOT_SETTINGS = Retrieval.NOT_SETTINGS | {"separator"}

    columns: RerankingColumns = RerankingColumns()
    separator: str | None = Field(None, min_length=1)
    """What stands between several candidates in one cell."""

    @property
    def clip_list_roles(self) -> dict[str, str | None]:
        return {"candidates": self.separator} if self.document == ("audio",) else {}

    def row_clips(self, table: Table, findings: Findings) -> list[Clip]:
        return self.clips(table)

    def collection(
        self, table: Table, queries: list[Item], documents: list[Item], ids: Ids, findings: Findings
    ) -> Collection:
        matched = self.matched(table, queries, documents, ids, findings)
        corpus = dict.fromkeys(documents)
        listed = lists(table, roles.required(self.columns, table, "candidates"), self.separator)
        answers = None if self.matches_by_label(queries, documents) else documents
        candidates = _candidates(table, listed, queries, answers, corpus, ids)
        judgements = _among(candidates, matched.judgements, findings)
        return Collection(matched.queries, ids.table(corpus), judgements, candidates)

    def plan(self, problem: Search, rules: Rules[RetrievalSettings]) -> Plan:
        if problem.candidates is None:
            raise EarmarkError(
                "Reranking needs candidates for each query. Without any, use `type: retrieval`."
            )
        return super().plan(problem, rules)


def _candidates(
    table: Table,
    listed: Sequence[Sequence[object] | None],
    queries: list[Item],
    answers: list[Item] | None,
    corpus: dict[Item, None],
    ids: Ids,
) -> dict[str, list[str]]:
    """Each query's candidates. A row's own answer is always one, and the others join the `corpus`."""
    found: dict[str, dict[str, None]] = {}
    unknown: list[str] = []
    for row, (query, values) in enumerate(zip(queries, listed, strict=True)):
        if not values:  # Such a row only supplies a document.
            continue
        items = [Item(v, None) if isinstance(v, Clip) else Item(None, cells.text(v).strip()) for v in values]
        if answers is not None:
            items.append(answers[row])
            corpus |= dict.fromkeys(items)
        else:
            unknown += [f"{ids[item]} ({table.place(row)})" for item in items if item not in corpus]
        found.setdefault(ids[query], {}).update(dict.fromkeys(ids[item] for item in items))
    if unknown:
        raise EarmarkError(f"Some candidates need a scored row, for their label: {some(unknown, MAX_NAMED)}.")
    return {query: list(documents) for query, documents in found.items()}


def _among(
    candidates: Mapping[str, list[str]], judgements: Mapping[str, Mapping[str, int]], findings: Findings
) -> dict[str, dict[str, int]]:
    """Only what a query may rank can count for or against it."""
    kept = {
        query: {document: 1 for document in documents if document in judgements[query]}
        for query, documents in candidates.items()
    }
    hopeless = (query for query, relevant in kept.items() if not relevant.keys() - {query})
    findings.fault("Some queries have no candidate with their label", hopeless, "Add one to each.")
    return kept
