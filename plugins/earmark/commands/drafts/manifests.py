"""Drafts the `data:` keys for a manifest or a list, or for one of them for each split."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from earmark.audio.folders import ANYWHERE, is_audio
from earmark.commands.drafts import audio, words
from earmark.commands.drafts.audio import Finder, Place
from earmark.commands.drafts.layout import Layout
from earmark.commands.drafts.options import Options
from earmark.data import roles
from earmark.data.local import manifests
from earmark.data.tables import Table, loosely
from earmark.errors import EarmarkError, some

AUDIO = (*roles.USUAL["audio"], "fname", "audio_id")
MAX_UNNAMED = 12
"""The most columns that a list without a header is taken to have."""

_SHARD = re.compile(r"-\d+-of-\d+.*(?=\.)")


class Manifest(NamedTuple):
    file: Path
    table: Table
    clips: list[str]
    """The columns that name clips."""
    header: list[str]
    """The names of the columns, if the file has none."""

    @property
    def lists_only_files(self) -> bool:
        return len(self.table.names) == len(self.clips) == 1


def with_other_shards(file: Path) -> Path:
    """Return a glob for `train-00000-of-00002.parquet`, and any other path as it is."""
    return file.with_name(_SHARD.sub("-*", file.name))


def read(file: Path, options: Options, finder: Finder) -> Manifest:
    """Read a file with its own header, or else as a list that has none."""
    known = [*filter(None, [options.audio]), *AUDIO, *options.label]
    try:
        table = manifests.read(file, file.name, known, options.header, roles.USUAL["text"])
    except EarmarkError:
        if options.header or not (unnamed := _without_header(file, finder)):
            raise
        return unnamed
    clips = [table.name_of(options.audio)] if options.audio else []
    clips += [it for it in finder.columns(table, file.parent) if it not in clips]
    is_row = not clips or any(is_audio(it) or finder.place([it], file.parent) for it in clips)
    if (
        is_row
        and not options.header
        and not table.find(*known)
        and (unnamed := _without_header(file, finder))
    ):
        return unnamed
    return Manifest(file, table, clips, options.header)


def _without_header(file: Path, finder: Finder) -> Manifest | None:
    lines = (line for line, _ in manifests.read_lines(file, file.name) if line[0] not in "#;")
    first = next(lines, "") if file.suffix.lower() != ".parquet" else ""
    widths = [first.count(mark) + 1 for mark in "\t|,;" if mark in first] + [len(first.split())]
    headers = [[f"column{at + 1}" for at in range(it)] for it in widths if 0 < it <= MAX_UNNAMED]
    for header in [*headers, ["column1"], ["column1", "text"]]:
        with suppress(EarmarkError):
            table = manifests.read(file, file.name, [], header, ["text"])
            clips = finder.columns(table, file.parent)
            # A file whose first row names no clip has a header, and another fault.
            firsts = [words.values(table, it)[0] for it in clips]
            if clips and all(is_audio(it) or finder.place([it], file.parent) for it in firsts):
                names = _names(table, clips)
                header = [names.get(it, it) for it in header]
                table = Table({names.get(it, it): cells for it, cells in table.columns.items()})
                return Manifest(file, table, [names.get(it, it) for it in clips], header)
    return None


def _names(table: Table, clips: list[str]) -> dict[str, str]:
    """Name the columns of a list by what they hold. Those that could be anything keep their number."""
    clips = sorted(clips, key=lambda it: len(words.distinct(table, it)) <= 2)  # 0 and 1 are labels first.
    names = dict(zip(clips, ("audio", "audio2"), strict=False))
    rest = [it for it in table.names if it not in names]
    numeric = [it for it in rest if words.numbers(table, it)]
    if len(numeric) == 2 < len(rest):
        with suppress(ValueError):
            starts, ends = ([float(it.replace(",", ".")) for it in words.values(table, of)] for of in numeric)
            if all(map(float.__lt__, starts, ends)):
                names |= dict(zip(numeric, ("start", "end"), strict=True))
    if prose := [it for it in rest if words.is_prose(table, it)]:
        names[prose[-1]] = "text"
    if len(rest := [it for it in rest if it not in names and it not in prose]) == 1:
        names[rest[0]] = "label"
    return names


def layout(found: list[Manifest], top: Path, options: Options, finder: Finder) -> Layout:
    """Describe one manifest, or several whose paths below `top` differ in their split."""
    first = max(found, key=lambda it: len(it.table.names))
    if not first.clips:
        raise EarmarkError(
            f"No column of {first.file.name} names audio files that are near it. Give --audio-folder, or "
            f"--audio with one of: {some(first.table.names, 20)}."
        )
    bare = [it for it in found if it.lists_only_files and not first.lists_only_files]
    files = {it.file: it for it in found if it not in bare}
    splits = words.by_split(files, top) if len(files) > 1 else {"": first.file}
    column = _audio_column(first, options)
    drafted = Layout(
        first.file.relative_to(top).as_posix(),
        {"path": _one_or_each({split: with_other_shards(file) for split, file in splits.items()})},
        second_clips=[
            it for it in first.clips if it != column and not audio.are_one_clip(first.table, column, it)
        ],
    )
    if "question" in first.table and first.table.find("choices", "choice_a", "options", "answer"):
        drafted.type = None if options.label or options.type else "reasoning"
    if bare:
        drafted.remarks.append(f"Passed over for having no labels: {some(it.file.name for it in bare)}.")
    if first.header:
        drafted.data["header"] = first.header
        drafted.remarks.append(f"Columns: {', '.join(first.header)}, as there is no header (--header).")
    locate(drafted, {split: files[file] for split, file in splits.items()}, column, finder)
    return drafted


def _audio_column(manifest: Manifest, options: Options) -> str:
    table, clips = manifest.table, manifest.clips
    if options.audio:
        return clips[0]
    if usual := [it for name in AUDIO for it in clips if loosely(it) == name]:
        return usual[0]
    if any(is_audio(name) for it in clips for name in audio.names_in(table, it)):
        return clips[0]
    # Numbers such as a class's or a row's may happen to be the names of files too.
    first, *others = sorted(clips, key=lambda it: -len(words.distinct(table, it)))
    if any(words.numbers(table, it) and words.are_alike(table, first, it) for it in others):
        raise EarmarkError(f"Cannot tell which column names the clips: {words.quoted(clips)}. Give --audio.")
    return first


def locate(drafted: Layout, splits: dict[str, Manifest], column: str, finder: Finder) -> None:
    """Set the column of clips, and the folder that its paths start at."""
    places = {}
    for split, (file, table, _, _) in splits.items():
        is_listed = column in table and not audio.is_embedded(table, column)
        place = finder.place(audio.names_in(table, column), file.parent) if is_listed else None
        places[split] = _narrowed(place or Place([finder.given or file.parent]), file)
    is_spread = any(place.is_spread for place in places.values())
    drafted.columns["audio"] = f"{ANYWHERE}{{{column}}}" if is_spread else column
    folders = {split: place.folders[0] for split, place in places.items()}
    if any(folders[split] != it.file.parent for split, it in splits.items()):
        drafted.data["audio_folder"] = _one_or_each(folders)


def _narrowed(place: Place, file: Path) -> Place:
    """Of folders that each have the files, keep the one that is named for the manifest's split."""
    if len(place.folders) == 1:
        return place
    top, split = os.path.commonpath(place.folders), words.split_of(file.name)
    named = [it for it in place.folders if split and words.split_of(os.path.relpath(it, top)) == split]
    if len(named) != 1:
        raise EarmarkError(
            f"The files of {file.name} are in each of {some(place.folders)}. Choose with --audio-folder."
        )
    return Place(named)


def _one_or_each(paths: dict[str, Path]) -> Path | dict[str, Path]:
    return paths if len(set(paths.values())) > 1 else next(iter(paths.values()))
