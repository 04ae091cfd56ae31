"""The problems of retrieval, reranking and zero-shot classification, from a collection or one table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from earmark.arrays import Rows
from earmark.audio.clips import Clip, Input
from earmark.data import cells, checks, roles
from earmark.data.checks import Findings
from earmark.data.lists import lists
from earmark.data.tables import Collection, Table
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.task import EmbeddingSpec, Modality
from earmark.task_types.embedding.protocol import Search
from earmark.task_types.labelled.problem import clips, labels


class Item(NamedTuple):
    """A query or a document. Rows that hold the same one share it."""

    audio: Clip | None
    text: str | None
    name: str | None = None
    """A class, for its zero-shot prompt."""


def search(task: EmbeddingSpec, data: Table | Collection, findings: Findings) -> tuple[list[Input], Search]:
    collection = data if isinstance(data, Collection) else _collect(task, data, findings)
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
        for name, item in zip(names, map(Item, audio, texts), strict=True):
            # A clip that is both query and document is one row, which is how it avoids finding itself.
            row = heard.setdefault(item, len(inputs)) if item.audio else len(inputs)
            if row == len(inputs):
                inputs.append(Input(name, item.audio, item.text))
            found.append(row)
        return np.array(found, np.intp)

    return inputs, Search(
        queries=rows(queries, task.sides[0], "queries"),
        documents=rows(collection.corpus, task.sides[1], "documents"),
        query_ids=queries["id"],
        document_ids=collection.corpus["id"],
        relevance=collection.judgements,
        candidates=collection.candidates,
    )


def _collect(task: EmbeddingSpec, table: Table, findings: Findings) -> Collection:
    """Each row holds a query and a document. They match within the row, or wherever labels are equal."""
    queries, documents = _items(task, table, findings)
    by_label = queries == documents or (task.columns.label is not None and task.type != "zeroshot")
    ids = _Ids()
    judgements: dict[str, dict[str, int]] = {}
    if by_label:
        classes: dict[object, dict[str, int]] = {}
        twice: dict[str, None] = {}
        for query, document, label in zip(queries, documents, labels(task, table, findings)[0], strict=True):
            members = classes.setdefault(label, {})  # Shared by a class's queries, to keep memory linear.
            members[ids[document]] = 1
            if judgements.setdefault(ids[query], members) is not members:
                twice[ids[query]] = None
        if twice:
            raise EarmarkError(
                f"Some queries are listed with two labels: {some(twice, MAX_NAMED)}. Keep one."
            )
    else:
        for query, document in zip(queries, documents, strict=True):
            judgements.setdefault(ids[query], {})[ids[document]] = 1
    corpus = dict.fromkeys(documents)
    if queries == documents and not task.as_published:
        audio = [item.audio for item in corpus if item.audio]
        checks.leaks(audio, range(len(audio)), "there twice, so a query would find its own copy", findings)
    candidates = None
    if task.type == "reranking":
        candidates = _candidates(task, table, queries, None if by_label else documents, corpus, ids)
        judgements = _among(candidates, judgements, findings)
    elif queries == documents and task.conventions == "sound":
        alone = (query for query, relevant in judgements.items() if len(relevant) == 1)
        findings.note("Clips that are alone in their class are searched, but ask no query", alone)
    return Collection(ids.table([*dict.fromkeys(queries)]), ids.table([*corpus]), judgements, candidates)


def _items(task: EmbeddingSpec, table: Table, findings: Findings) -> tuple[list[Item], list[Item]]:
    """Each row's query and document."""
    query, document = task.sides
    if "text" in query and "text" in document:
        raise EarmarkError("A table has one text a row. For text on both sides, use a `pairs` step.")
    first = second = clips(task, table)
    if task.type == "retrieval" and task.conventions == "sound" and "text" in query + document:
        first = second = _without_copies(first, findings)
    if "audio" in query and roles.optional(task.columns, table, "audio2"):
        second = clips(task, table, "audio2")
    if task.type == "zeroshot":
        found, class_names = labels(task, table, findings)
        names = [class_names.get(label, str(label)) for label in found]
        prompts = [Item(None, (task.template or "{label}").replace("{label}", name), name) for name in names]
        return [Item(clip, None) for clip in first], prompts
    texts: list[str] = []
    if "text" in query + document:
        texts = cells.filled(table, roles.required(task.columns, table, "text"))

    def side(modalities: Sequence[Modality], audio: list[Clip]) -> list[Item]:
        absent = [None] * len(table)
        return list(
            map(Item, audio if "audio" in modalities else absent, texts if "text" in modalities else absent)
        )

    return side(query, first), side(document, second)


def _without_copies(audio: list[Clip], findings: Findings) -> list[Clip]:
    """A table with a row for each caption may store the clip again in each. It is still one clip."""
    distinct = list(dict.fromkeys(audio))
    original = {distinct[row]: distinct[rows[0]] for rows in checks.copies(distinct) for row in rows[1:]}
    findings.drop("Clips merged with another that has the same audio", len(original))
    return [original.get(clip, clip) for clip in audio]


class _Ids(dict[Item, str]):
    """An id for each item that says what it is: its file name, or its text."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}

    def __missing__(self, item: Item) -> str:
        name = item.name or " ".join(filter(None, [item.audio.name if item.audio else None, item.text]))
        count = self._taken[name] = self._taken.get(name, 0) + 1
        self[item] = name if count == 1 else f"{name} ({count})"
        return self[item]

    def table(self, items: list[Item]) -> Table:
        audio, texts = [item.audio for item in items], [item.text for item in items]
        return Table({"id": [self[item] for item in items], "audio": audio, "text": texts})


def _candidates(
    task: EmbeddingSpec,
    table: Table,
    queries: list[Item],
    answers: list[Item] | None,
    corpus: dict[Item, None],
    ids: _Ids,
) -> dict[str, list[str]]:
    """Each query's candidates. A row's own answer is always one, and the others join the `corpus`."""
    listed = lists(table, roles.required(task.columns, table, "candidates"), task.separator)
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
