"""Reads files of JSON objects with ids, such as questions and predictions."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from earmark.data.cells import verbatim
from earmark.errors import EarmarkError, some

MAX_BYTES = 256 << 20

Row = dict[str, Any]

_CONTENT = re.compile(r"[^\s\ufeff]")  # Files that were joined have a byte-order mark at each seam.
_NEXT_ROW = re.compile(r"^\ufeff?\{", re.MULTILINE)


class Fault(NamedTuple):
    place: str
    cause: str


class RowFile(NamedTuple):
    """A file's rows by id, and the faults of those that could not be read, for `raise_faults`."""

    rows: dict[str, Row]
    faults: list[Fault]


def read_rows(file: Path) -> RowFile:
    """Read the objects of a JSON array or of JSON Lines, whatever the file is called."""
    rows: dict[str, Row] = {}
    faults: list[Fault] = []
    for place, row in _json_values(read_text(file), faults):
        if not isinstance(row, dict):
            faults.append(Fault(place, "expected an object with an `id`."))
        elif not (name := as_text(row.get("id"))):
            faults.append(Fault(place, f"there is no `id`, only {some(map(repr, row))}."))
        elif name in rows:
            faults.append(Fault(f"{name!r} ({place})", "the id is repeated. Keep one row for each."))
        else:
            rows[name] = row
    if not rows:
        raise_faults(file, faults)
        raise EarmarkError(f"{file} has no rows.")
    return RowFile(rows, faults)


def raise_faults(source: object, faults: Iterable[Fault]) -> None:
    """Raise one error that names every faulty row, if there are any. Rows with one cause share a line."""
    places: dict[str, list[str]] = {}
    for place, cause in faults:
        places.setdefault(cause, []).append(place)
    if places:
        lines = (f"  {', '.join(each)}: {cause}" for cause, each in places.items())
        raise EarmarkError("\n".join([f"{source} has faulty rows. Correct or remove them:", *lines]))


def to_jsonl(rows: Iterable[Row]) -> str:
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def as_text(value: object) -> str | None:
    """Turn a JSON scalar into text. Data frames save 3 as 3.0, and an empty cell as NaN."""
    return verbatim(value) if isinstance(value, str | int | float) and value == value else None


def _json_values(text: str, faults: list[Fault]) -> Iterator[tuple[str, object]]:
    """Yield each JSON value after its line or row number. What cannot be parsed is added to `faults`."""
    decoder, position, line = json.JSONDecoder(), 0, 1
    while found := _CONTENT.search(text, position):
        line += text.count("\n", position, found.start())
        try:
            value, position = decoder.raw_decode(text, found.start())
        except (RecursionError, ValueError) as error:
            in_array = found[0] == "["
            if isinstance(error, json.JSONDecodeError):
                place = f"line {error.lineno if in_array else line}"
                cause = f"not JSON, or cut short ({error.msg}). Expected an array or JSON Lines."
            else:
                place, cause = f"line {line}", "nested too deeply, or a number too long."
            faults.append(Fault(place, cause))
            # In an array, nothing shows where the next row starts.
            if in_array or not (next_row := _NEXT_ROW.search(text, found.end())):
                return
            position = next_row.start()
        else:
            if isinstance(value, list):
                yield from ((f"row {number}", row) for number, row in enumerate(value, 1))
            else:
                yield f"line {line}", value
        line += text.count("\n", found.start(), position)


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise EarmarkError(f"{file} is over the limit of {MAX_BYTES >> 20} MB.")
        content = file.read_bytes()
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise EarmarkError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise EarmarkError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
