"""Reads a CSV, TSV, JSONL or Parquet manifest. Text stays text: `NA`, `no` and `007` are labels."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from earmark.audio.folders import is_audio
from earmark.data.tables import LINE, Table, loosely
from earmark.errors import MAX_NAMED, EarmarkError, some

SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
DELIMITERS = ",;\t|"
HEADER_WITHIN = 30  # Lines.


def read(path: Path, name: str, known_columns: Sequence[str]) -> Table:
    """Read a manifest, which messages call `name`. The first row with a known column is the header."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            table = _parquet(path, name)
        elif suffix in (".jsonl", ".ndjson"):
            table = _jsonl(path.read_text("utf-8-sig"), name)
        elif suffix in (".csv", ".tsv", ".txt"):
            table = _delimited(path.read_text("utf-8-sig"), name, known_columns)
        else:
            raise EarmarkError(f"{name} is not a manifest. Save it as one of: {', '.join(SUFFIXES)}.")
    except UnicodeDecodeError:
        raise EarmarkError(f'{name} is not UTF-8. Save it as that: in Excel, "CSV UTF-8".') from None
    except OSError as error:
        raise EarmarkError(f"Cannot read {name}: {error.strerror or error}.") from error
    if not len(table):
        raise EarmarkError(f"{name} has no rows.")
    return table


def _delimited(text: str, name: str, known_columns: Sequence[str]) -> Table:
    lines = list(io.StringIO(text))
    delimiter, skipped = _find_header(lines[:HEADER_WITHIN], known_columns, name)
    header: list[str] = []
    rows, places, faults = [], [], []
    for line, row in _records(lines, skipped, delimiter):
        if isinstance(row, str):
            faults.append(f"{name}:{line}: {row}")
        elif not header:
            header = [cell.strip() for cell in row]
        elif "".join(row[len(header) :]).strip():
            faults.append(f"{name}:{line}: {len(row)} cells under a header of {len(header)}")
        elif "".join(row).strip():
            rows.append(row + [""] * (len(header) - len(row)))
            places.append(f"{name}:{line}")
    if faults:
        raise EarmarkError(
            f'{some(faults, MAX_NAMED)}. Put "quotes" around a cell that holds {delimiter!r} or a quote, '
            "and double the quotes inside it."
        )
    for column, count in Counter(map(loosely, filter(None, header))).items():
        if count > 1:
            raise EarmarkError(f"{name}:{skipped + 1}: {count} columns are called {column!r}. Rename one.")
    columns = {column: [row[index] for row in rows] for index, column in enumerate(header) if column}
    return Table({**columns, LINE: places})


def _records(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str] | str]]:
    """Yield each row's line number with its cells or its fault. A stray quote spoils only its own row.

    Some programs quote the cells of a TSV file and others write quotes as they are, so both are read.
    """
    width = 0
    while start < len(lines):
        following = (lines[number] for number in range(start, len(lines)))
        reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
        first = start
        try:
            for row in reader:
                end = first + reader.line_num
                if (end > start + 1 or len(row) < width) and _has_stray_quote(
                    row, lines[start:end], delimiter, width
                ):
                    raise csv.Error("a quote that opens here takes in other cells")
                width = width or len(row)
                yield start + 1, row
                start = end
        except csv.Error as error:
            yield start + 1, lines[start].rstrip("\n").split("\t") if delimiter == "\t" else str(error)
            start += 1


def _has_stray_quote(row: list[str], lines: list[str], delimiter: str, width: int) -> bool:
    """Whether a quoted cell in `row`, which was read from `lines`, holds what are really other cells."""
    if delimiter == "\t":
        if len(lines) > 1:
            return any("\t" in cell and "\n" in cell for cell in row)
        return lines[0].count("\t") == width - 1 and any("\t" in cell for cell in row)
    with_audio = [
        line for line in lines if any(is_audio(cell.strip(' "\n')) for cell in line.split(delimiter))
    ]
    return sum(line.count(delimiter) >= width - 1 for line in with_audio) > 1


def _find_header(lines: list[str], known_columns: Sequence[str], name: str) -> tuple[str, int]:
    """Return the delimiter, and the number of title lines above the header."""
    wanted = set(map(loosely, known_columns))
    readings = [
        (delimiter, number, [cell.strip() for cell in cells if cell.strip()])
        for number, line in enumerate(lines)
        for delimiter in DELIMITERS
        for cells in csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True)
    ]
    wide = [reading for reading in readings if len(reading[2]) > 1]
    for delimiter, number, cells in wide:
        if wanted.intersection(map(loosely, cells)):
            return delimiter, number
    # Failing that, it is the last full row above the first one that names an audio file.
    for delimiter, number, cells in wide:
        if any(map(is_audio, cells)):
            above = [line for other, line, _ in wide if other == delimiter and line < number]
            if not above:
                raise EarmarkError(f"{name} has no header. Add a first line such as: file_name,label")
            return delimiter, above[-1]
    return wide[0][:2] if wide else (",", 0)


def _jsonl(text: str, name: str) -> Table:
    rows, places, faults = [], [], []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if isinstance(row, dict):
            rows.append(row)
            places.append(f"{name}:{number}")
        else:
            faults.append(f"{name}:{number}")
    if faults:
        raise EarmarkError(
            f"{some(faults, MAX_NAMED)}: not a JSON object. Each line must be one whole {{...}}."
        )
    columns = dict.fromkeys(column for row in rows for column in row)
    return Table({**{column: [row.get(column) for row in rows] for column in columns}, LINE: places})


def _parquet(path: Path, name: str) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            schema, count = file.schema_arrow, file.metadata.num_rows
            columns: dict[str, list[Any]] = {column: [] for column in schema.names}
            for batch in file.iter_batches(256):  # So that embedded audio is not held twice.
                for column, cells in batch.to_pydict().items():
                    columns[column] += cells
    except pyarrow.ArrowException as error:
        raise EarmarkError(f"{name} is not a valid Parquet file: {error}") from None
    features = (
        json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    )
    class_names = {
        column: classes
        for column, feature in features.items()
        if isinstance(feature, dict) and (classes := feature.get("feature", feature).get("names"))
    }
    return Table({**columns, LINE: [f"{name} row {row + 1}" for row in range(count)]}, class_names)
