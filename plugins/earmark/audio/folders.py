"""Finds audio files: all those in a folder, or the ones that a manifest names."""

# os.path is several times faster than pathlib, and some of this runs for every row of a manifest.
# ruff: noqa: PTH112, PTH113, PTH117, PTH118, PTH208

import os
import unicodedata
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from earmark.audio.clips import FileClip
from earmark.errors import MAX_NAMED, EarmarkError, some, suggest

AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".aif", ".aiff", ".aifc"),
    *(".au", ".snd", ".caf", ".sph", ".wma", ".webm", ".mp4", ".mka", ".amr", ".3gp", ".w64", ".wv", ".ape"),
    *(".m4b", ".m4r", ".mp1", ".mp2", ".mpa", ".mpga", ".adts", ".ac3", ".eac3", ".dts", ".spx", ".weba"),
    *(".awb", ".3g2", ".3gpp", ".rf64", ".bwf", ".nist", ".ircam", ".sox", ".voc", ".shn", ".tta", ".mpc"),
)
ANYWHERE = "**/"
"""Starts a path that may lie in any folder below the root."""


def is_hidden(name: str) -> bool:
    """Whether a file is one that macOS, Windows, an editor or version control leaves among the data."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def is_audio(name: str) -> bool:
    return name.lower().endswith(AUDIO_SUFFIXES)


def without_suffix(name: str) -> str:
    return name.rpartition(".")[0] if is_audio(name) else name


def loose_path(name: str) -> str:
    """Spell a path without regard to letter case, to the kind of slash or to spaces around its parts."""
    parts = map(str.strip, composed(name).casefold().replace("\\", "/").split("/"))
    return "/".join(part for part in parts if part not in ("", "."))


def by_ending(names: Iterable[str]) -> dict[str, list[str]]:
    """Index paths by each of their endings, such as `b/c.wav` and `c.wav`, with and without the suffix."""
    index: dict[str, list[str]] = {}
    for name in names:
        parts = loose_path(name).split("/")
        for start in range(len(parts)):
            ending = "/".join(parts[start:])
            for key in {ending, without_suffix(ending)}:
                index.setdefault(key, []).append(name)
    return index


def composed(text: str) -> str:
    """Normalise text to NFC, since macOS stores "é" as two characters and other systems as one."""
    return unicodedata.normalize("NFC", text)


def all_files(folder: Path) -> list[str]:
    """List the paths below `folder`, with forward slashes, in an order that is the same on every system."""

    def walk(here: Path, prefix: str, above: frozenset[Path]) -> list[str]:
        found = []
        for entry in os.scandir(here):
            if is_hidden(entry.name):
                continue
            if not entry.is_dir():
                found.append(prefix + entry.name)
            elif (inner := Path(entry).resolve()) not in above:  # A link may lead back up.
                found += walk(inner, f"{prefix}{entry.name}/", above | {inner})
        return found

    return sorted(walk(folder, "", frozenset({folder.resolve()})), key=composed)


class Locator:
    """Turns the paths in a manifest into clips, with one clip for each file. A path may lack its suffix."""

    def __init__(self, root: Path, prefix: str = "") -> None:
        self.root = root
        self.prefix = prefix
        self._clips: dict[str, FileClip] = {}
        self._missing: dict[str, str] = {}
        self._listing = cache(_listing)
        self._folder = cache(lambda name: self._listing(self._as_stored(name)))
        self._written: dict[str, FileClip] = {}

    def clip(self, written: str, place: object) -> FileClip:
        if written not in self._written:
            self._written[written] = self._clip(self._name(written, place), written, place)
        return self._written[written]

    def _name(self, written: str, place: object) -> str:
        """Return a file's whole path from the root."""
        name = os.path.normpath(written.replace("\\", "/")).replace(os.sep, "/")
        if os.path.isabs(name):
            name = os.path.relpath(name, self.root).replace(os.sep, "/")
        if name.startswith(ANYWHERE):
            return _only(self._below.get(loose_path(name.removeprefix(ANYWHERE)), [name]), written, place)
        if is_audio(name) or os.path.isfile(os.path.join(self.root, name)):
            return name
        folder, _, stem = name.rpartition("/")
        suffixes = dict.fromkeys(self._folder(folder).suffixes.get(loose_path(stem), [""]))
        return _only([name + suffix for suffix in suffixes], written, place)

    def _clip(self, name: str, written: str, place: object) -> FileClip:
        if name not in self._clips:
            path = os.path.join(self.root, name)
            if not os.path.isfile(path):
                path = str(self._as_stored(name))
                if not os.path.isfile(path):
                    self._missing[name] = f"{written} ({place})"
            self._clips[name] = FileClip(path, self.prefix + composed(name))
            self._clips[name].missing = name in self._missing
        return self._clips[name]

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        return by_ending(filter(is_audio, all_files(self.root)) if self.root.is_dir() else ())

    def _as_stored(self, name: str) -> Path:
        """Find a file without regard to letter case, as Windows and macOS do, or to spaces around it."""
        path = self.root
        for part in name.split("/"):
            stored = self._listing(path).names.get(loose_path(part), [])
            path /= stored[0] if len(stored) == 1 else part
        return path

    def refuse_missing(self) -> None:
        if missing := self.describe_missing():
            raise EarmarkError(missing)

    def describe_missing(self) -> str | None:
        if not self._missing:
            return None
        first = self._as_stored(next(iter(self._missing)))
        beside = (names[0] for names in self._listing(first.parent).names.values())
        hint = suggest(first.name, filter(is_audio, beside))
        if every := len(self._missing) == len(self._clips):
            hint += " If the audio is in another folder, name it with `audio_folder:` under `data:`."
        return (
            f"{len(self._missing):,} of {len(self._clips):,} audio files are missing from {self.root}: "
            f"{some(self._missing.values(), 5 if every else MAX_NAMED)}.{hint}"
        )


def _only(found: list[str], written: str, place: object) -> str:
    if len(found) > 1:
        raise EarmarkError(
            f"{written} ({place}) could be any of {some(found)}. Say which with a template, such as "
            '`columns: {audio: "{id}.wav"}`, or with a narrower `data.audio_folder`.'
        )
    return found[0]


class _Listing(NamedTuple):
    names: dict[str, list[str]]
    """The stored names, by their loose spelling."""
    suffixes: dict[str, list[str]]
    """The audio suffixes that each stem has."""


def _listing(folder: Path) -> _Listing:
    listing = _Listing({}, {})
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        listing.names.setdefault(loose_path(name), []).append(name)
        if is_audio(name):
            stem = without_suffix(name)
            listing.suffixes.setdefault(composed(stem).casefold().lstrip(), []).append(name[len(stem) :])
    return listing
