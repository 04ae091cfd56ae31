"""Turns a collection, or one table, into the problem that retrieval, reranking and zero-shot score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from earmark.arrays import Rows
from earmark.audio.clips import Clip, Input
from earmark.data.checks import Findings
from earmark.data.tables import Collection, Table
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.task import Modality
from earmark.task_types.embedding.digests import aspect
from earmark.task_types.embedding.parts import Row, RowInput

Sides = tuple[Sequence[Modality], Sequence[Modality]]


@dataclass(frozen=True)
class Search:
    queries: Rows = field(metadata=aspect("rows"))
    documents: Rows = field(metadata=aspect("rows"))
    query_ids: Sequence[str] = field(metadata=aspect("judgements"))
    document_ids: Sequence[str] = field(metadata=aspect("judgements"))
    relevance: Mapping[str, Mapping[str, int]] = field(metadata=aspect("judgements"))
    """Query id to document id to grade."""
    candidates: Mapping[str, Sequence[str]] | None = field(default=None, metadata=aspect("judgements"))
    """Query id to the only documents that it ranks. A row that is both query and document is one input."""


class Item(NamedTuple):
    """A query or a document. Rows that hold the same one share it."""

    audio: Clip | None
    text: str | None
    name: str | None = None
    """A class, for its zero-shot prompt."""


def search_problem(
    collection: Collection, sides: Sides, findings: Findings, origins: Mapping[str, Row] | None = None
) -> tuple[list[Input], Search]:
    """`origins` has the row behind each id, for a collection that was made of one table."""
    asked = collection.queries["id"]
    queries = collection.queries.take(row for row, name in enumerate(asked) if name in collection.judgements)
    findings.drop("Queries left out for having no judgement", len(asked) - len(queries))
    inputs: list[Input] = []
    heard: dict[Item, int] = {}

    def rows(table: Table, modalities: Sequence[Modality], side: str) -> Rows:
        audio = table["audio"] if "audio" in modalities else [None] * len(table)
        texts = [text or "" for text in table["text"]] if "text" in modalities else [None] * len(table)
        names = table["id"]
        if "audio" in modalities and (
            absent := some((n for n, clip in zip(names, audio, strict=True) if not clip), MAX_NAMED)
        ):
            raise EarmarkError(f"Some {side} have no audio: {absent}.")
        if "text" in modalities:
            empty = (name for name, text in zip(names, texts, strict=True) if not (text or "").strip())
            findings.fault(f"Some {side} have an empty text", empty, "Fill them in, or leave them out.")
        found = []
        for at, (name, item) in enumerate(zip(names, map(Item, audio, texts), strict=True)):
            # A clip that is both query and document is one row, which is how it avoids finding itself.
            row = heard.setdefault(item, len(inputs)) if item.audio else len(inputs)
            if row == len(inputs):
                origin = Row(table, at) if origins is None else origins.get(name)
                inputs.append(RowInput(name, item.audio, item.text, origin))
            found.append(row)
        return np.array(found, np.intp)

    return inputs, Search(
        queries=rows(queries, sides[0], "queries"),
        documents=rows(collection.corpus, sides[1], "documents"),
        query_ids=queries["id"],
        document_ids=collection.corpus["id"],
        relevance=collection.judgements,
        candidates=collection.candidates,
    )


class Ids(dict[Item, str]):
    """An id for each item that says what it is: its file name, or its text."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}

    def __missing__(self, item: Item) -> str:
        name = item.name or " ".join(filter(None, [item.audio.name if item.audio else None, item.text]))
        count = self._taken[name] = self._taken.get(name, 0) + 1
        self[item] = name if count == 1 else f"{name} ({count})"
        return self[item]

    def table(self, repeated: Iterable[Item]) -> Table:
        """Makes a table with each distinct item once."""
        items = list(dict.fromkeys(repeated))
        audio, texts = [item.audio for item in items], [item.text for item in items]
        return Table({"id": [self[item] for item in items], "audio": audio, "text": texts})
