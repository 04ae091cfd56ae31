"""Reads Arrow files into tables. Labels and texts are loaded, and audio stays in the files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa

from earmark.data.hub.clips import ArrowClip, AudioColumn
from earmark.data.hub.conversion import memory_mapped
from earmark.data.hub.files import Repository
from earmark.data.tables import Table
from earmark.files import digest_json


def read_table(repository: Repository, config: str | None, split: str) -> Table:
    columns: dict[str, list[Any]] = {}
    class_names = {}
    for file in repository.arrow_files(config, split):
        shard = memory_mapped(file)
        for name, feature in datasets.Features.from_arrow_schema(shard.schema).items():
            cells = shard[name]
            if _is_audio(cells.type):
                # A dataset that states a rate is decoded at that rate, whatever its files have.
                rate = feature.sampling_rate if isinstance(feature, datasets.Audio) else None
                status = file.stat()
                key = digest_json([config, file.name, status.st_size, status.st_mtime_ns, name])
                audio = AudioColumn(cells, repository.folder / "notes" / key, repository.read_audio)
                clips = columns.setdefault(name, [])
                for row, path in enumerate(_paths(cells)):
                    shown = path or f"{config or split}/{name}/{len(clips):07}"
                    clips.append(None if path is None else ArrowClip(audio, row, shown, rate))
            elif _is_plain(cells.type) or _is_wrapped(cells):
                columns.setdefault(name, []).extend(cells.to_pylist())
                if isinstance(label := getattr(feature, "feature", feature), datasets.ClassLabel):
                    class_names[name] = list(label.names)
    return Table(columns, class_names)


def _is_audio(kind: pa.DataType) -> bool:
    fields = {field.name for field in kind} if pa.types.is_struct(kind) else set()
    return _is_binary(kind) or "bytes" in fields or fields >= {"array", "sampling_rate"}


def _is_binary(kind: pa.DataType) -> bool:
    return bool(pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_binary_view(kind))


def _is_wrapped(cells: pa.ChunkedArray) -> bool:
    """Whether the column holds single numbers as lists, such as `[1.0]`."""
    if not (pa.types.is_list(cells.type) and pa.types.is_floating(cells.type.value_type)):
        return False
    return all(len(chunk.flatten()) <= len(chunk) for chunk in cells.chunks)


def _is_plain(kind: pa.DataType) -> bool:
    """Whether to load a column. Bytes, records and arrays of floats may be huge, and no step uses them."""
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        item = kind.value_type
        return not (pa.types.is_floating(item) or pa.types.is_nested(item)) and _is_plain(item)
    return not (pa.types.is_nested(kind) or _is_binary(kind))


def _paths(cells: pa.ChunkedArray) -> Iterator[str | None]:
    """Yield each row's stored file name: "" if it has none, and None if the row has no audio."""
    for chunk in cells.chunks:
        named = pa.types.is_struct(chunk.type) and "path" in chunk.type.names
        paths = chunk.field("path").to_pylist() if named else [None] * len(chunk)
        for path, present in zip(paths, chunk.is_valid().to_pylist(), strict=True):
            path = (path or "").partition("::")[0].removeprefix("zip://")
            yield (Path(path).name if Path(path).is_absolute() else path) if present else None
