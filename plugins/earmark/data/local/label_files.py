"""Reads Audacity's label tracks and Raven's selection tables, each of which describes one recording."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from earmark.audio.folders import all_files, by_ending, is_audio, is_hidden, loose_path
from earmark.data import roles
from earmark.data.checks import Findings
from earmark.data.local import manifests
from earmark.data.local.times import NUMBER, stretch
from earmark.data.tables import LINE, Table, from_records, loosely
from earmark.errors import EarmarkError

SUFFIXES = (".txt", ".lab", ".ann")
BEGIN, END, FILE_OFFSET = "Begin Time (s)", "End Time (s)", "File Offset (s)"

# Audacity writes tabs. A spreadsheet may save other marks, and quotes.
_AUDACITY = re.compile(rf'"?({NUMBER})"?(?:\s+|;)"?({NUMBER})"?(?:(?:\s+|;)(?:"(.*)"|(.*)))?')
_RAVEN_LABELS = ("annotation", "species", "common_name", "species_code", *roles.USUAL["label"])
_RAVEN_OWN = re.compile(r"selection|view|channel|(begin|end)_(file|path)|.*\(.*\)")
_Row = dict[str, Any]


def kind(file: Path) -> str | None:
    """Return "Audacity" or "Raven" for a label file, "" for an empty one, and None for any other."""
    if file.suffix.lower() not in (*SUFFIXES, ".csv", ".tsv") or not file.is_file():
        return None
    with file.open("rb") as stream:
        lines = stream.read(io.DEFAULT_BUFFER_SIZE).decode("utf-8-sig", "replace").strip().splitlines()
    rows = [
        {loosely(cell.strip('"')) for cell in re.split(r"[\t,;|]", line)}
        for line in lines[: manifests.HEADER_WITHIN]
    ]
    for header in rows:
        if loosely(BEGIN) in header:  # With a column of files beside Raven's own, it is a manifest.
            return "Raven" if header.isdisjoint(roles.USUAL["audio"]) else None
    if file.suffix.lower() not in SUFFIXES:
        return None
    if not lines:
        return ""
    timed = [line for line in lines if _AUDACITY.fullmatch(line.strip())]
    # One faulty line, or a title, must not hide a label file. A manifest's rows can start with numbers too.
    names_audio = any(is_audio(word.strip('"')) for line in timed for word in re.split(r"[\s;]", line))
    has_header = lines[0] not in timed and not set(map(loosely, re.split(r"[\s;]", lines[0]))).isdisjoint(
        roles.USUAL["audio"]
    )
    is_timed = lines[0] in timed or 2 * len(timed) > len(lines)
    return "Audacity" if is_timed and not (names_audio or has_header) else None


def read(files: Sequence[Path], base: Path, folder: Path | None, findings: Findings, *, cut: bool) -> Table:
    """Return a row for each label, with its recording's full path. `folder` holds the recordings, if known.

    Unless the rows are to be `cut` out, a recording without labels keeps one row with no times.
    """
    recordings = _Recordings(folder)
    rows: list[_Row] = []
    others = []
    with findings.stage():
        for file in files:
            with findings.gathering():
                name, form = file.relative_to(base).as_posix(), kind(file)
                own = recordings.find(file, _stems(file.name))
                if not form and not own:  # Such as a README.
                    others.append(name)
                    continue
                labels = _raven(file, name) if form == "Raven" else _audacity(file, name)
                if cut:
                    findings.drop("Label files passed over for being empty", not labels)
                    stretches = [row for row in labels if row["duration"]]
                    findings.drop("Labels left out for marking a point", len(labels) - len(stretches))
                    labels = stretches
                elif not labels:
                    labels = [dict.fromkeys(("start", "end", "offset", "duration", "label")) | {LINE: name}]
                for row in labels:
                    listed = row.pop("audio", None)
                    audio = recordings.find(file, [listed]) if listed else own
                    rows.append({"audio": audio or str(recordings.expected(file, listed)), **row})
    findings.note("Files passed over for holding no labels", others)
    if not rows:
        raise EarmarkError(f"The label files in {base} mark no stretch of audio.")
    return from_records(rows)


def _audacity(file: Path, name: str) -> list[_Row]:
    rows = []
    for line, place in manifests.read_lines(file, name):
        if found := _AUDACITY.fullmatch(line):
            rows.append(
                {**stretch(found[1], found[2], place), "label": found[3] or found[4] or "", LINE: place}
            )
        elif line.strip(";") and not line.startswith("\\"):  # After a backslash come a label's frequencies.
            raise EarmarkError(f"{place}: expected a start, an end and a label, with tabs between them.")
    return rows


def _raven(file: Path, name: str) -> list[_Row]:
    table = manifests.read(file, name, [BEGIN], may_be_empty=True)
    source = table.find("Begin File", "Begin Path")
    files = [PureWindowsPath(it.strip()).name for it in table[source]] if source else [""] * len(table)
    if len(set(files)) > 1 and FILE_OFFSET not in table:
        raise EarmarkError(f"{name} covers several files. In Raven, add the measurement {FILE_OFFSET!r}.")
    added = [column for column in table.names if not _RAVEN_OWN.fullmatch(loosely(column))]
    filled = (it for it in _RAVEN_LABELS if it in table and any(map(str.strip, table[it])))
    label = table.find(*filled, *_RAVEN_LABELS) or (added[0] if len(added) == 1 else None)
    columns = {it: table[it] for it in table.names if not re.search(r"\(s\)|_(file|path)\Z", loosely(it))}
    if label and "label" not in table:
        columns["label"] = table[label]
    begins, ends, numbers = table[BEGIN], table[END], table[table.find("Selection") or LINE]
    offsets = table[FILE_OFFSET] if source and FILE_OFFSET in table else None
    rows: dict[object, _Row] = {}  # A selection is listed once for each view and channel.
    for at, place in enumerate(table[LINE]):
        # With an offset, the other times count from the start of the first file that was open.
        times = stretch(begins[at], ends[at], place, offsets[at] if offsets else None)
        row: _Row = {"audio": files[at], **times, LINE: place}
        kept = rows.setdefault((numbers[at].strip(), files[at], row["offset"], row["duration"]), row)
        kept |= {column: cells[at].strip() for column, cells in columns.items() if not kept.get(column)}
    return [*rows.values()]


def _stems(name: str) -> Iterator[str]:
    """Yield the names that a label file's recording may have: `a.Table.1.selections.txt` is about `a`."""
    stem = name.rpartition(".")[0]
    yield stem
    stem = re.sub(r"(?i)\.Table\.\d+(\.selections)?\Z|[-_ ](labels?|annotations?)\Z", "", stem)
    yield stem
    while found := re.fullmatch(r"(.+)\.[^.0-9]+", stem):
        yield (stem := found[1])


class _Recordings:
    """Finds recordings by name: below a given folder, or else beside a label file, above it or next door."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._index = cache(self._list)
        self._namesakes = cache(lambda folder, glob, key: _Namesakes(self._index(folder, glob)[key]))

    def find(self, file: Path, names: Iterable[str]) -> str | None:
        here = file.parent
        near = [(folder, glob) for glob in ("*", "*/*") for folder in (here, here.parent)]
        keys = [*map(loose_path, names)]
        for folder, glob in [(self._folder, None)] if self._folder else near:
            for key in keys:
                if key in self._index(folder, glob):
                    return str(folder / self._namesakes(folder, glob, key).closest(file))
        return None

    def expected(self, file: Path, name: str | None) -> Path:
        """Return the path to report as missing."""
        return (self._folder or file.parent) / (name or [*_stems(file.name)][-1])

    @staticmethod
    def _list(folder: Path, glob: str | None) -> dict[str, list[str]]:
        if not folder.is_dir():
            return {}
        if glob is None:
            return by_ending(filter(is_audio, all_files(folder)))
        files = (it.relative_to(folder) for it in folder.glob(glob))
        return by_ending(
            it.as_posix() for it in files if is_audio(it.name) and not any(map(is_hidden, it.parts))
        )


class _Namesakes:
    """Recordings that have one name, in different folders."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = paths
        self._depth = max(path.count("/") for path in paths)
        self._below: dict[str, set[str]] = {}
        for path in paths:
            for folder in path.split("/")[:-1]:
                self._below.setdefault(folder, set()).add(path)

    def closest(self, file: Path) -> str:
        """Return the one whose folders are named like the label file's."""
        alike = [self._below[it] for it in set(file.parts[-1 - self._depth : -1]) if it in self._below]
        # One that is in all of those folders cannot be bettered, so the others need not be looked at.
        found = (alike and set.intersection(*sorted(alike, key=len))) or self._paths
        shared = {path: sum(path in it for it in alike) for path in sorted(found)}
        best = max(shared.values())
        first, *others = (path for path in shared if shared[path] == best)
        if others:
            raise EarmarkError(
                f"{file.name} could describe {first} or {others[0]}. Name a folder with only one of them "
                "under `data.audio_folder`."
            )
        return first
