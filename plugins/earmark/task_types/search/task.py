"""The base of the types that rank documents for queries."""

from typing import Self

from pydantic import model_validator

from earmark.audio.clips import Input
from earmark.data.checks import Findings
from earmark.data.tables import Collection, Table
from earmark.specs.faults import fault
from earmark.specs.task import Modalities
from earmark.task_types.embedding.parts import Row
from earmark.task_types.embedding.task import EmbeddingTask
from earmark.task_types.search.problem import Ids, Item, Search, search_problem

Judgements = dict[str, dict[str, int]]


class SearchTask(EmbeddingTask):
    NOT_SETTINGS = EmbeddingTask.NOT_SETTINGS | {"query", "document"}

    query: Modalities = ("audio",)
    """What is embedded for a query."""
    document: Modalities = ("audio",)
    """What is embedded for a document."""

    @property
    def needs(self) -> frozenset[str]:
        return frozenset(self.query + self.document)

    @model_validator(mode="after")
    def _has_audio(self) -> Self:
        if "audio" not in self.needs:
            raise fault("the query or the document must be audio.", "document")
        return self

    def items(self, table: Table, findings: Findings) -> tuple[list[Item], list[Item]]:
        """Reads each row's query and document."""
        raise NotImplementedError

    def collection(
        self, table: Table, queries: list[Item], documents: list[Item], ids: Ids, findings: Findings
    ) -> Collection:
        """Judges which documents are relevant. By default, the one in a query's own row is."""
        judgements: Judgements = {}
        for query, document in zip(queries, documents, strict=True):
            judgements.setdefault(ids[query], {})[ids[document]] = 1
        return Collection(ids.table(queries), ids.table(documents), judgements)

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[list[Input], Search]:
        ids = Ids()
        queries, documents = self.items(table, findings)
        collection = self.collection(table, queries, documents, ids, findings)
        origins: dict[str, Row] = {}
        for at, item in (*enumerate(queries), *enumerate(documents)):
            origins.setdefault(ids[item], Row(table, at))
        return search_problem(collection, (self.query, self.document), findings, origins)

    def collection_problem(self, collection: Collection, findings: Findings) -> tuple[list[Input], Search]:
        return search_problem(collection, (self.query, self.document), findings)
