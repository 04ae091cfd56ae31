"""Reads a manifest: delimited text, JSON or Parquet. Text stays text: `NA`, `no` and `007` are labels."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from earmark.audio.folders import is_audio
from earmark.data.tables import LINE, Table, from_records, loosely
from earmark.errors import MAX_NAMED, EarmarkError, some

SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
"""The suffixes of the files that are looked for in a folder."""
DELIMITERS = ",;\t|"
SPACES = " "
HEADER_WITHIN = 30  # Lines.
UNNAMED = "_"

_COMMENT = re.compile(r"\s*[#;]+\s*")
_Record = tuple[int, list[str] | str]


def read(
    path: Path,
    name: str,
    known_columns: Sequence[str],
    header: Sequence[str] = (),
    texts: Sequence[str] = (),
    *,
    may_be_empty: bool = False,
) -> Table:
    """Read a manifest, which messages call `name`. The first row with a known column is the header.

    A list that has no header is given one. Where spaces separate the cells, a last column that is one of
    `texts` takes the rest of each line.
    """
    suffix = path.suffix.lower()
    if header and suffix in (".parquet", ".json", ".jsonl", ".ndjson"):
        raise EarmarkError(f"{name} names its own columns. Remove `header`.")
    if suffix == ".parquet":
        table = _parquet(path, name)
    elif suffix in (".json", ".jsonl", ".ndjson"):
        table = _json(read_text(path, name), name)
    elif suffix in (".xlsx", ".xls", ".ods", ".zip", ".gz") or is_audio(suffix):
        raise EarmarkError(f"{name} is not a manifest. Save it as one of: {', '.join(SUFFIXES)}.")
    else:
        table = _delimited(list(io.StringIO(read_text(path, name))), name, known_columns, header, texts)
    if not len(table) and not may_be_empty:
        raise EarmarkError(f"{name} has no rows.")
    return table


def read_text(path: Path, name: str) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise EarmarkError(f'{name} is not UTF-8. Save it as that: in Excel, "CSV UTF-8".') from None
    except OSError as error:
        raise EarmarkError(f"Cannot read {name}: {error.strerror or error}.") from error


def read_lines(path: Path, name: str) -> list[tuple[str, str]]:
    """Return each line that is not blank, trimmed, with its place for messages."""
    lines = enumerate(map(str.strip, read_text(path, name).split("\n")), 1)
    return [(line, f"{name}:{number}") for number, line in lines if line]


def _delimited(
    lines: list[str], name: str, known_columns: Sequence[str], given: Sequence[str], texts: Sequence[str]
) -> Table:
    if given:
        delimiter, skipped = _find_list(lines, len(given))
    else:
        delimiter, skipped = _find_header(lines[:HEADER_WITHIN], known_columns, name)
        if lines:
            lines[skipped] = _without_comment_mark(lines[skipped], known_columns, delimiter)
    header = ["" if column == UNNAMED else column for column in given]
    records = _records(lines, skipped, delimiter, len(header))
    if delimiter == SPACES:
        names = header or lines[skipped].split()
        cuts = len(names) - 1 if loosely(names[-1]) in map(loosely, texts) else -1
        records = ((at + 1, lines[at].strip().split(None, cuts)) for at in range(skipped, len(lines)))
    rows: list[list[str]] = []
    places, faults = [], []
    for line, row in records:
        if delimiter == "|" and isinstance(row, list):
            # Where the bars between cells are padded, one that is not belongs to its cell.
            padded = lines[line - 1].split(" | ")
            row = [*map(str.strip, padded if len(row) > len(header) == len(padded) else row)]
        if isinstance(row, str):
            faults.append(f"{name}:{line}: {row}")
        elif not header:
            header = [cell.strip() for cell in row]
        elif not "".join(row).strip() or (
            given and not rows and [*map(loosely, row)] == [*map(loosely, given)]
        ):
            continue
        elif "".join(row[len(header) :]).strip() or (delimiter == SPACES and len(row) < len(header)):
            faults.append(f"{name}:{line}: {len(row)} cells under a header of {len(header)}")
        else:
            rows.append(row + [""] * (len(header) - len(row)))
            places.append(f"{name}:{line}")
    if faults:
        fix = f'Put "quotes" around a cell that holds {delimiter!r} or a quote, and double those inside it.'
        if given or delimiter == SPACES:
            fix = "The header needs a name for each column. If cells hold spaces, put tabs between them."
        raise EarmarkError(f"{some(faults, MAX_NAMED)}. {fix}")
    for column, count in Counter(map(loosely, filter(None, header))).items():
        if count > 1:
            raise EarmarkError(f"{name}:{skipped + 1}: {count} columns are called {column!r}. Rename one.")
    columns = {column: [row[index] for row in rows] for index, column in enumerate(header) if column}
    return Table({**columns, LINE: places})


def _records(lines: list[str], start: int, delimiter: str, width: int) -> Iterator[_Record]:
    """Yield each row's line number with its cells or its fault. A stray quote spoils only its own row.

    Between tabs or bars, some programs quote cells and others write quotes as they are, so both are read.
    """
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
            yield start + 1, lines[start].rstrip("\n").split(delimiter) if delimiter in "\t|" else str(error)
            start += 1


def _has_stray_quote(row: list[str], lines: list[str], delimiter: str, width: int) -> bool:
    """Whether a quoted cell in `row`, which was read from `lines`, holds what are really other cells."""
    if delimiter in "\t|":
        if len(lines) > 1:
            return any(delimiter in cell and "\n" in cell for cell in row)
        return lines[0].count(delimiter) == width - 1 and any(delimiter in cell for cell in row)
    with_audio = [line for line in lines if _names_audio(line.split(delimiter))]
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
    for delimiter, number, cells in sorted(wide, key=lambda reading: reading[2][0].startswith("# ")):
        if wanted.intersection(map(loosely, [*cells, cells[0].lstrip("#")])):
            return delimiter, number
    for delimiter, number, cells in wide:
        if loosely(cells[0].lstrip(";")) in wanted:
            return delimiter, number
    # Failing that, it is the last full row above the first one that names an audio file.
    no_header = EarmarkError(
        f"{name} has no header. Name its columns, as in `header: [audio, label]` under `data:`."
    )
    for delimiter, number, cells in wide:
        if any(map(is_audio, cells)):
            above = [line for other, line, _ in wide if other == delimiter and line < number]
            if not above:
                raise no_header
            return delimiter, above[-1]
    if wide:
        return wide[0][:2]
    for number, line in enumerate(lines):
        if loosely(line) in wanted:
            return ",", number
        if len(words := line.split()) > 1 and any(map(is_audio, words)):
            raise no_header
        below = next(filter(str.strip, lines[number + 1 :]), "")
        if wanted.intersection(map(loosely, words)) and len(below.split()) >= len(words):
            return SPACES, number
    if min((len(line.split()) for line in lines if line.strip()), default=0) > 1:
        raise no_header
    return ",", 0


def _without_comment_mark(line: str, known_columns: Sequence[str], delimiter: str) -> str:
    """Return a header without the `#` or `;` that makes it a comment. `#id` stays unless `id` is known.

    So does a mark that the task gives as part of a name, such as `# of birds`.
    """
    mark = _COMMENT.match(line) if not line.startswith(delimiter) else None
    if not mark or not (first := line[mark.end() :].partition(delimiter)[0]):
        return line
    known = set(map(loosely, known_columns))
    is_mark = loosely(mark[0] + first) not in known and (loosely(first) in known or mark[0].endswith(" "))
    return line[mark.end() :] if is_mark else line


def _find_list(lines: list[str], width: int) -> tuple[str, int]:
    """Return the delimiter that gives most lines this many cells, and the number of comments above them."""
    skipped = len([*takewhile(_is_preamble, lines)])
    sample = [line[:100_000] for line in lines[skipped : skipped + 200] if line.strip()]
    for delimiter in "\t|,;":
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in sample]
        # The comma in `a.wav Yes, please` is part of the last cell.
        in_cell = delimiter in ",;" and all(" " in row[0].strip() and not _names_audio(row) for row in rows)
        if 2 * sum(len(row) >= max(2, width - 1) for row in rows) > len(rows) and not in_cell:
            return delimiter, skipped
    return SPACES if width > 1 else "\t", skipped


def _is_preamble(line: str) -> bool:
    is_comment = line.lstrip().startswith(("#", ";", "sep=")) and not _names_audio(re.split(r"[\s,;|]", line))
    return is_comment or not line.strip(" \t\n,;")


def _names_audio(cells: list[str]) -> bool:
    return any(is_audio(cell.strip(' "\n')) for cell in cells)


def _json(text: str, name: str) -> Table:
    """Read JSON lines, an array of objects, or an object with such an array or with an object for each id."""
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*(\[|\{ *\n)", text):
            raise EarmarkError(f"{name} is not valid JSON: {error}.") from None
        whole = None
    if isinstance(whole, dict):
        arrays = [it for it in whole.values() if isinstance(it, list) and it and isinstance(it[0], dict)]
        if len(arrays) == 1 and not _names_audio([it for it in whole.values() if isinstance(it, str)]):
            whole = arrays[0]
        elif all(isinstance(it, dict) for it in whole.values()):
            whole = [{"id": key, **row} for key, row in whole.items()]
    if isinstance(whole, list):
        rows = {f"{name} row {number}": row for number, row in enumerate(whole, 1)}
    else:
        lines = enumerate(text.split("\n"), 1)
        rows = {f"{name}:{number}": _parsed(line) for number, line in lines if line.strip()}
    if faults := some((place for place, row in rows.items() if not isinstance(row, dict)), MAX_NAMED):
        raise EarmarkError(f"{faults}: not a JSON object. Each line must be one whole {{...}}.")
    return from_records([{**row, LINE: place} for place, row in rows.items()])


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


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
    except OSError as error:
        raise EarmarkError(f"Cannot read {name}: {error.strerror or error}.") from error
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
