"""The step that makes queries, a corpus and judgements of a table."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from earmark.data.cells import unified
from earmark.data.steps.cells import as_text, clips, groups
from earmark.data.tables import LINE, Collection, Table
from earmark.errors import EarmarkError
from earmark.specs.steps import Pairs, Side

_FIELD = re.compile(r"\{([^{}\[\]]+)(?:\[(\d+)\])?\}")


def pair_up(step: Pairs, data: Table | Collection, drop: Callable[[int], None], *, exact: bool) -> Collection:
    """`data` is a collection when each side has a config of its own. With `exact`, `3` is not `3.0`."""
    sources = (data, data) if isinstance(data, Table) else (data.queries, data.corpus)
    queries, query_keys = _side(step.queries, sources[0])
    corpus, document_keys = _side(step.corpus, sources[1])
    drop(min(len(sources[0]) - len(queries), len(sources[1]) - len(corpus)))
    if not exact:
        keys = unified(query_keys + document_keys)
        query_keys, document_keys = keys[: len(queries)], keys[len(queries) :]
    if "text" in corpus:
        corpus = corpus.with_column("text", [text.strip() for text in corpus["text"]])
    ids = corpus["id"]
    relevant = {key: {ids[row]: 1 for row in rows} for key, rows in groups(document_keys).items() if key}
    judgements: dict[str, dict[str, int]] = {}
    for query, key in dict.fromkeys(zip(queries["id"], query_keys, strict=True)):
        if key in relevant:  # Queries with one key share one dictionary, so a large group costs no more.
            judgements[query] = judgements[query] | relevant[key] if query in judgements else relevant[key]
    if not judgements:
        raise EarmarkError(f"No query's {step.queries.key!r} is any document's {step.corpus.key!r}.")
    return Collection(queries, corpus, judgements)


def _side(side: Side, table: Table) -> tuple[Table, list[str]]:
    columns: dict[str, list[Any]] = {"id": _ids(side.id, table)}
    if LINE in table:
        columns[LINE] = table[LINE]
    if side.audio:
        columns["audio"] = clips(table, side.audio)
    if side.text:
        columns["text"] = list(map(as_text, table[side.text]))
    last_rows = {name: row for row, name in enumerate(columns["id"])}
    rows = last_rows.values() if side.unique else range(len(table))
    keys = table[side.key]
    return Table(columns).take(rows), [as_text(keys[row]) for row in rows]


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
