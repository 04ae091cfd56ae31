"""Tables with a row for each clip, pair or query, and their form as Parquet."""

import io
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from earmark.garbage import seldom_collected

if TYPE_CHECKING:
    import pyarrow as pa

Columns = dict[str, Sequence[Any]]


def joined(own: Columns, data: Columns) -> Columns:
    """Adds the data's columns to `own`. A name that is taken by other values gets `data_` before it."""
    columns = dict(own)
    for name, cells in data.items():
        if name in own and all(
            str(a).casefold() == str(b).casefold() for a, b in zip(own[name], cells, strict=True)
        ):
            continue
        if name in own:
            while name in columns or name in data:
                name = f"data_{name}"
        columns[name] = cells
    return columns


@seldom_collected()  # Its first call imports pandas.
def as_table(columns: Columns) -> "pa.Table":
    import pyarrow as pa

    def array(cells: Sequence[Any]) -> "pa.Array":
        """A column of mixed types, or of records, becomes text."""
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            if "struct<" not in str((typed := pa.array(cells)).type):
                return typed
        return pa.array([None if cell is None else _text(cell) for cell in cells], pa.string())

    return pa.table({_text(name): array(cells) for name, cells in columns.items()})


def _text(cell: object) -> str:
    """A file name can hold bytes that are not UTF-8, which Parquet refuses."""
    text = json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, dict | list) else str(cell)
    return text.encode(errors="backslashreplace").decode()


def as_parquet(table: "pa.Table") -> bytes:
    from pyarrow import parquet

    parquet.write_table(table, buffer := io.BytesIO(), compression="zstd")
    return buffer.getvalue()
