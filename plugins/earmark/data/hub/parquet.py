"""Turns a split's Parquet files on the Hub into Arrow files, one at a time, so that one copy is stored."""

import shutil
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
from datasets.table import InMemoryTable

from earmark.errors import EarmarkError
from earmark.hub import downloads

ROWS_AT_ONCE = 100
MOVE_THE_CACHE = "set HF_HOME to a folder on a larger disk"


def convert(
    name: str, commit: str, sizes: dict[str, int], info: datasets.DatasetInfo, folder: Path, scratch: Path
) -> None:
    """Write the files that `sizes` lists into `folder`, which is named for the split. A rerun resumes."""
    split = folder.name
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
                try:
                    _write(downloads.download_once(name, commit, path, scratch), target, info.features)
                finally:
                    shutil.rmtree(scratch, ignore_errors=True)
                done += due[path]
            if info.features is None:  # As in `datasets`, the first file sets the types of all.
                info.features = datasets.Features.from_arrow_schema(_read(target).schema)
    rows = sum(len(_read(target)) for target in targets.values())
    if stated and stated.num_examples and stated.num_examples != rows:
        raise EarmarkError(
            f"Cannot load {name} from the Hub: its split {split!r} has {rows:,} rows, and its card states "
            f"{stated.num_examples:,}."
        )


def _read(file: Path) -> pa.Table:
    return pa.ipc.open_stream(pa.memory_map(str(file))).read_all()


def _write(source: Path, target: Path, features: datasets.Features | None) -> None:
    partial = target.with_suffix(".tmp")
    try:
        with pq.ParquetFile(source) as parquet, partial.open("wb") as file:
            schema = (features or datasets.Features.from_arrow_schema(parquet.schema_arrow)).arrow_schema
            with pa.ipc.new_stream(file, schema) as writer:
                for batch in parquet.iter_batches(ROWS_AT_ONCE):
                    writer.write_table(InMemoryTable(pa.Table.from_batches([batch])).cast(schema).table)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
