"""Reads a Kaldi data folder. The commands that `wav.scp` may hold are never run."""

import re
from pathlib import Path
from typing import Any

from earmark.data.checks import Findings
from earmark.data.local.manifests import read_lines
from earmark.data.local.times import stretch
from earmark.data.tables import LINE, Table, from_records
from earmark.errors import MAX_NAMED, EarmarkError, some

INDEX = "wav.scp"

_NO_COLUMNS = ("spk2utt", "utt2dur", "utt2num_frames", "utt2num_samples", "utt2uniq")
_DECODES_ONLY = re.compile(
    r"(?:\S*/)?(?:cat|flac(?:\s+(?:-[cds]+|--(?:decode|stdout|silent)))+|sph2pipe(?:\s+(?:-p|-f\s+\w+))*)"
    r"""\s+["']?([^\s"'|;&$`<>-][^\s"'|;&$`<>]*)["']?\s*\|"""
)
_Entries = dict[str, tuple[str, str]]


def read(folder: Path, findings: Findings) -> Table:
    """Return a row for each utterance. `utt2spk` gives `speaker`, `utt2lang` gives `lang`, and so on."""

    def entries(name: str) -> _Entries:
        return _entries(folder / name, f"{folder.name}/{name}")

    recordings = _recordings(entries(INDEX))
    if (folder / "segments").is_file():
        rows = [_segment(key, *entry, recordings) for key, entry in entries("segments").items()]
    else:
        rows = [{"id": key, "audio": file, LINE: place} for key, (file, place) in recordings.items()]
    if not rows:
        raise EarmarkError(f"{folder} lists no utterances.")
    names = sorted(file.name for file in folder.iterdir() if file.is_file() and file.name not in _NO_COLUMNS)
    columns = []
    for kind, key in (("utt", "id"), ("spk", "speaker")):
        for name in names:
            if re.fullmatch(rf"{kind}2\w+", name) or (kind, name) == ("utt", "text"):
                column = {"utt2spk": "speaker", "text": "text"}.get(name, name[4:])
                column = name if column in rows[0] else column
                columns.append(column)
                values = entries(name)
                for row in rows:
                    row[column] = values.get(row.get(key) or "", (None,))[0]
                unused = values.keys() - {row.get(key) for row in rows}
                findings.drop(f"Lines of {name} passed over for having no audio", len(unused))
    table = from_records(rows)
    return table.with_column("label", table["speaker"]) if set(columns) - {"text"} == {"speaker"} else table


def root(folder: Path, table: Table) -> Path:
    """Return the folder that the paths start at: this one, or the recipe's own, which lies above it."""
    files = table["audio"][:20]
    return next(
        (it for it in (folder, *folder.parents) if any((it / file).is_file() for file in files)), folder
    )


def _entries(file: Path, name: str) -> _Entries:
    """Return the rest of each line, and its place, by the line's first word."""
    entries: _Entries = {}
    for line, place in read_lines(file, name):
        key, *rest = line.split(None, 1)
        if key in entries:
            raise EarmarkError(f"{place}: {key!r} is already listed at {entries[key][1]}.")
        entries[key] = "".join(rest), place
    return entries


def _recordings(entries: _Entries) -> _Entries:
    """Take the file from a command that only decodes it. Refuse others, since they may change the audio."""
    files = {
        key: (found[1] if (found := _DECODES_ONLY.fullmatch(value)) else value, place)
        for key, (value, place) in entries.items()
    }
    if commands := some(place for file, place in files.values() if re.search(r"(\||\.ark:\d+)\Z", file)):
        raise EarmarkError(
            f"{commands}: a command or an archive stands for the audio, and earmark runs no commands. "
            f"Write the audio to files, and list their paths in {INDEX}."
        )
    if empty := some((place for file, place in files.values() if not file), MAX_NAMED):
        raise EarmarkError(f"{empty}: expected a recording's id, a space and its file.")
    return files


def _segment(key: str, value: str, place: str, recordings: _Entries) -> dict[str, Any]:
    if len(words := value.split()) != 3:
        raise EarmarkError(f"{place}: expected an utterance, its recording, its start and its end.")
    recording, start, end = words
    if recording not in recordings:
        raise EarmarkError(f"{place}: the recording {recording!r} is not in {INDEX}.")
    times = stretch(start, None if re.fullmatch(r"-1(\.0*)?", end) else end, place)  # -1 is the file's end.
    return {"id": key, "audio": recordings[recording][0], "recording": recording, **times, LINE: place}
