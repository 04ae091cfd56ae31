"""Converts one split of a Hub dataset to Arrow files, with its audio still encoded and without torchcodec."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
from datasets.table import InMemoryTable

from earmark.data.hub.clips import array_as_wav
from earmark.errors import EarmarkError
from earmark.hub import downloads

ROWS_AT_ONCE = 100
MOVE_THE_CACHE = "set HF_HOME to a folder on a larger disk"


def from_parquet(
    name: str, commit: str, sizes: dict[str, int], info: datasets.DatasetInfo, folder: Path, scratch: Path
) -> None:
    """Convert the Parquet files in `sizes` into `folder`, which is named for the split.

    Each download is deleted once it is converted, so the data is stored once. A rerun skips finished files.
    """
    split, features = folder.name, info.features
    targets = {path: folder / f"data-{split}-{n:05}-of-{len(sizes):05}.arrow" for n, path in enumerate(sizes)}
    due = {path: size for path, size in sizes.items() if not targets[path].exists()}
    stated = (info.splits or {}).get(split)
    total, done = sum(due.values()), 0
    unpacked = (stated.num_bytes if stated else 0) * total // max(1, sum(sizes.values()))
    needed = max(total, unpacked) + max(due.values(), default=0)
    downloads.require_space(f"The split {split!r} of {name}", needed, folder, MOVE_THE_CACHE)
    folder.mkdir(parents=True, exist_ok=True)
    with downloads.showing(name, lambda: (done + downloads.bytes_in(scratch), total)):
        for path, target in targets.items():
            if path in due:
                with downloads.temporary(name, commit, path, scratch) as source:
                    _write(source, target, features)
                done += due[path]
            # As in `datasets`, the first file sets the types of all if the card does not.
            features = features or datasets.Features.from_arrow_schema(memory_mapped(target).schema)
    rows = sum(len(memory_mapped(target)) for target in targets.values())
    if stated and stated.num_examples and stated.num_examples != rows:
        raise EarmarkError(
            f"Cannot load {name} from the Hub: its split {split!r} has {rows:,} rows, and its card states "
            f"{stated.num_examples:,}."
        )


def memory_mapped(file: Path) -> pa.Table:
    try:
        return pa.ipc.open_stream(pa.memory_map(str(file))).read_all()
    except (OSError, pa.ArrowInvalid) as error:
        raise EarmarkError(f"Cannot read {file}. Delete its folder to fetch it again.") from error


def _write(source: Path, target: Path, features: datasets.Features | None) -> None:
    partial = target.with_suffix(".tmp")
    try:
        with pq.ParquetFile(source) as parquet, partial.open("wb") as file:
            features = features or datasets.Features.from_arrow_schema(parquet.schema_arrow)
            schema = features.arrow_schema
            with pa.ipc.new_stream(file, schema) as writer:
                for batch in parquet.iter_batches(ROWS_AT_ONCE):
                    rows = _encode_arrays(pa.Table.from_batches([batch]), features)
                    writer.write_table(InMemoryTable(rows).cast(schema).table)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _encode_arrays(rows: pa.Table, features: datasets.Features) -> pa.Table:
    """Encode columns that are declared as audio but hold samples. The cast would need torchcodec."""
    for index, column in enumerate(rows.schema):
        holds_samples = pa.types.is_struct(column.type) and "array" in column.type.names
        if holds_samples and isinstance(features.get(column.name), datasets.Audio):
            cells = [cell and _stored(cell) for cell in rows[index].to_numpy()]
            rows = rows.set_column(index, column.name, pa.array(cells, datasets.Audio.pa_type))
    return rows


def with_builder(builder: datasets.DatasetBuilder, split: str, folder: Path, cache: Path) -> None:
    """Let `datasets` convert a split in any other format. The builder cannot be used again afterwards."""
    files, stated = builder.config.data_files, builder.info.splits or {}
    builder.config.data_files = type(files)({split: files[split]})  # Or it would download every split.
    builder.info = _Info(**vars(builder.info))
    builder.info.splits = datasets.SplitDict({split: stated[split]}) if split in stated else None
    builder.info.size_in_bytes = None  # The size of all splits, which it would compare with the free space.
    builder.dataset_name = "data"  # It is part of each file's name, and Windows limits their length.
    settings = datasets.DownloadConfig(cache_dir=cache, use_etag=False)
    builder.download_and_prepare(str(folder), download_config=settings)


class _StoredAudio(datasets.Audio):  # type: ignore[misc]
    """An audio feature that stores cells as they are. `Audio` imports torchcodec even to store a path."""

    def encode_example(self, value: str | dict[str, Any]) -> dict[str, Any]:
        return _stored({"path": value} if isinstance(value, str) else value)


class _Info(datasets.DatasetInfo):  # type: ignore[misc]
    """A dataset's description that uses `_StoredAudio`, also in features that a builder infers later."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, _with_stored_audio(value) if name == "features" else value)


def _with_stored_audio(feature: Any) -> Any:
    match feature:
        case datasets.Audio():
            return _StoredAudio(sampling_rate=feature.sampling_rate)
        case datasets.List() | datasets.LargeList():
            return replace(feature, feature=_with_stored_audio(feature.feature))
        case dict():
            return type(feature)({name: _with_stored_audio(inner) for name, inner in feature.items()})
    return feature


def _stored(cell: dict[str, Any]) -> dict[str, Any]:
    content = array_as_wav(cell["array"], cell["sampling_rate"]) if "array" in cell else cell.get("bytes")
    return {"bytes": content, "path": cell.get("path")}
