"""The step that turns a table into queries, a corpus and judgements."""

import re
from functools import partial
from typing import Any, Self

from pydantic import model_validator

from earmark.audio.clips import Clip
from earmark.data.cells import unified
from earmark.data.steps.base import LoadingStep, StepContext
from earmark.data.steps.cells import as_text, clips, items
from earmark.data.tables import Collection, Splits, Table, loosely, positions
from earmark.errors import EarmarkError
from earmark.specs.base import Record

_FIELD = re.compile(r"\{([^{}\[\]]+)(?:\[(\d+)\])?\}")


class Side(Record):
    """The queries or the corpus of a `pairs` step: one item for each row."""

    id: str
    """A template over the row's columns, such as "{song}-{lines[0]}"."""
    key: str
    audio: str | None = None
    text: str | None = None
    unique: bool = False
    """Keep one item for each id: the last such row, in the place of the first."""
    config: str | None = None
    """Take the rows from this config of the Hub dataset."""

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if self.audio is None and self.text is None:
            raise ValueError("give the column of `audio`, of `text`, or both.")
        return self

    def build(self, source: Table) -> tuple[Table, list[str]]:
        """Return this side's table and each row's key. The source's other columns are kept for reporting."""
        columns: dict[str, list[Any]] = {"id": _ids(self.id, source)}
        if self.audio:
            columns["audio"] = clips(source, self.audio)
        if self.text:
            columns["text"] = list(map(as_text, source[self.text]))
        others = {
            name: cells
            for name, cells in source.columns.items()
            if loosely(name) not in ("id", "audio", "text") and not any(map(_holds_audio, cells))
        }
        class_names = {name: names for name, names in source.class_names.items() if name in others}
        last_rows = {name: row for row, name in enumerate(columns["id"])}
        rows = last_rows.values() if self.unique else range(len(source))
        keys = source[self.key]
        return Table(columns | others, class_names).take(rows), [as_text(keys[row]) for row in rows]


class Pairs(LoadingStep):
    """Make a retrieval task of a table. A document is relevant to the queries that have its key."""

    queries: Side
    corpus: Side

    makes_collection = True

    def audio_columns(self) -> list[str]:
        return [side.audio for side in (self.queries, self.corpus) if side.audio]

    def hub_configs(self) -> tuple[str | None, str | None]:
        return self.queries.config, self.corpus.config

    def apply_to_splits(self, splits: Splits, context: StepContext) -> Splits:
        return {split: self._pair(data, context) for split, data in splits.items()}

    def _pair(self, data: Table | Collection, context: StepContext) -> Collection:
        """`data` is already a collection when each side has a config of its own."""
        sources = (data, data) if isinstance(data, Table) else (data.queries, data.corpus)
        queries, query_keys = self.queries.build(sources[0])
        corpus, document_keys = self.corpus.build(sources[1])
        context.drop(min(len(sources[0]) - len(queries), len(sources[1]) - len(corpus)))
        if not context.task.as_published:  # To mteb, `3` is not `3.0`.
            keys = unified(query_keys + document_keys)
            query_keys, document_keys = keys[: len(queries)], keys[len(queries) :]
        if "text" in corpus:
            corpus = corpus.with_column("text", [text.strip() for text in corpus["text"]])
        ids = corpus["id"]
        found = {key: {ids[row]: 1 for row in rows} for key, rows in positions(document_keys).items() if key}
        judgements: dict[str, dict[str, int]] = {}
        for query, key in dict.fromkeys(zip(queries["id"], query_keys, strict=True)):
            if key in found:  # Queries with one key share one dictionary, so a large group costs no more.
                judgements[query] = judgements[query] | found[key] if query in judgements else found[key]
        if not judgements:
            raise EarmarkError(f"No query's {self.queries.key!r} is any document's {self.corpus.key!r}.")
        return Collection(queries, corpus, judgements)


def _holds_audio(cell: Any) -> bool:
    return any(isinstance(it, Clip | bytes) or (isinstance(it, dict) and "bytes" in it) for it in items(cell))


def _ids(template: str, table: Table) -> list[str]:
    columns = {field[1]: table[field[1]] for field in _FIELD.finditer(template)}
    if not columns:
        raise EarmarkError(f'The id {template!r} names no column. Put braces round one: "{{{template}}}".')

    def value(row: int, field: re.Match[str]) -> str:
        cell = columns[field[1]][row]
        try:
            return as_text(cell if field[2] is None else cell[int(field[2])])
        except (IndexError, TypeError):
            raise EarmarkError(f"{table.place(row)}: cannot take {field[0]} of {cell!r}.") from None

    return [_FIELD.sub(partial(value, row), template) for row in range(len(table))]
