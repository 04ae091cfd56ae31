"""Finds the files that a manifest's column names, wherever near the manifest they lie."""

import os
import re
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from earmark.audio.folders import Locator, all_files, is_audio, is_hidden, loose_path, without_suffix
from earmark.commands.drafts import words
from earmark.data import cells, times
from earmark.data.tables import Table
from earmark.errors import EarmarkError

_HOLDS_AUDIO = re.compile(r"audio|wav|clip|sound|flac|mp3|recording", re.IGNORECASE)
_NAMES_CLIP = re.compile(r"audio|wav|clip|file|enrol|test|query", re.IGNORECASE)


class Place(NamedTuple):
    folders: list[Path]
    """Where the paths start. There are several if each has the files."""
    is_spread: bool = False
    """Whether the files lie in different folders below that one."""


class Finder:
    """Looks beside a manifest, then below it, then next door. Each folder is listed once."""

    def __init__(self, given: Path | None, top: Path | None) -> None:
        """`top` is the data set's folder, if that is known. All of it is searched last."""
        self.given, self._top = given, top
        self.files = cache(_files)
        self._stems = cache(self._by_stem)
        self._locator = cache(Locator)

    def place(self, names: list[str], start: Path) -> Place | None:
        """Return where most of these files are, for a manifest in `start`."""
        start, best, most = self.given or start, None, len(names) // 2
        if self._count(names, start) == len(names):
            return Place([start]) if names else None
        searches = [([start], [start])]
        if not self.given:
            nearby = _folders(start.parent)
            likely = [it for it in nearby if _HOLDS_AUDIO.search(it.name) or words.split_of(it.name)]
            searches.append(([start.parent, *nearby], likely))
            searches += [([self._top], [self._top])] if self._top and self._top != start else []
        for folders, tops in searches:
            below = [self._roots(name, tops) for name in names]
            roots = Counter(root for each in below for root in each)
            counts = {**roots, **{folder: self._count(names, folder) for folder in folders}}
            if (count := max(counts.values())) > most:
                found = sorted(folder for folder in counts if counts[folder] == count)
                best, most = Place([start] if start in found else found), count
            if (count := sum(map(bool, below))) > most:
                shared = Path(os.path.commonpath(roots))
                # The sample may have met only some of the folders.
                best, most = (
                    Place([next((it for it in tops if shared.is_relative_to(it)), shared)], True),
                    count,
                )
            if best:
                break
        return best

    def _count(self, names: list[str], folder: Path) -> int:
        locator, count = self._locator(folder), 0
        for name in names:
            try:
                count += not locator.clip(name, "").missing
            except EarmarkError:  # The file is there with several suffixes.
                count += 1
            except (OSError, ValueError):
                continue
        return count

    def _roots(self, name: str, tops: list[Path]) -> set[Path]:
        """Return the folders below `tops` from which `name` leads to a file."""
        parts = without_suffix(loose_path(name)).split("/")
        return {
            (top / file).parents[len(parts) - 1]
            for top in tops
            for file in self._stems(top).get(parts[-1], ())
            if without_suffix(loose_path(file)).split("/")[-len(parts) :] == parts
            and (not is_audio(name) or loose_path(file).endswith(loose_path(name)))
        }

    def _by_stem(self, folder: Path) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for file in filter(is_audio, self.files(folder)):
            index.setdefault(without_suffix(loose_path(file.rpartition("/")[2])), []).append(file)
        return index

    def columns(self, table: Table, start: Path) -> list[str]:
        """Return the columns that hold clips or name them, if need be by an id without a suffix."""
        named = [it for it in table.names if is_embedded(table, it) or _mostly_audio(names_in(table, it))]
        if len(named) > 1:
            there = [it for it in named if is_embedded(table, it) or self.place(names_in(table, it), start)]
            return there or named
        if named:
            return named
        ids = {
            it: len(words.distinct(table, it)) for it in table.names if self.place(names_in(table, it), start)
        }
        # The numbers of a few classes or folds may happen to be the names of files too.
        return [it for it in ids if 2 * ids[it] > max(ids.values()) or not _is_counter(table, it)]


def _is_counter(table: Table, column: str) -> bool:
    return bool(words.numbers(table, column)) and not _NAMES_CLIP.search(column)


def are_one_clip(table: Table, one: str, other: str) -> bool:
    """Whether two columns name one clip in each row, as an id, a file's name and its path can."""

    def agree(*written: str) -> bool:
        names = [*map(loose_path, written)]
        short, long = sorted(names if all(map(is_audio, names)) else map(without_suffix, names), key=len)
        return f"/{long}".endswith(f"/{short}")

    if is_embedded(table, one) or is_embedded(table, other):
        return False
    if not all(map(agree, words.values(table, one), words.values(table, other))):
        return False
    found = times.usual(table) or times.likely(table)  # Two clips may be stretches of one file.
    return not found or len(times.of_each_clip(found, [one, other], table)) < 2


def is_embedded(table: Table, column: str) -> bool:
    first = table[column][: words.SAMPLE]
    return any(isinstance(it, bytes) or (isinstance(it, dict) and it.get("bytes")) for it in first)


def names_in(table: Table, column: str) -> list[str]:
    """Return a sample of the paths or ids in a column."""
    written = (cell.get("path") if isinstance(cell, dict) else cell for cell in table[column])
    return words.sample(cells.text(it).strip() for it in written if not isinstance(it, list | bytes))


def _mostly_audio(names: list[str]) -> bool:
    return 2 * sum(map(is_audio, names)) > len(names)


def _files(folder: Path) -> list[str]:
    with suppress(OSError):
        return all_files(folder)
    return []


def _folders(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(it for it in folder.iterdir() if not is_hidden(it.name) and it.is_dir())
    return []
