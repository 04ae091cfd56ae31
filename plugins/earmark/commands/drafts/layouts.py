"""Finds the ways in which a folder or a file describes a data set."""

import os
from pathlib import Path

from earmark.audio.folders import is_audio, is_hidden, without_suffix
from earmark.commands.drafts import folders, manifests, words
from earmark.commands.drafts.audio import Finder
from earmark.commands.drafts.layout import Layout
from earmark.commands.drafts.manifests import Manifest
from earmark.commands.drafts.options import Options
from earmark.data import templates
from earmark.data.local import kaldi, label_files
from earmark.data.local.manifests import SUFFIXES
from earmark.data.local.sources import find_manifests
from earmark.data.tables import loosely
from earmark.errors import EarmarkError, some

LISTS = (*SUFFIXES, ".json", ".ndjson", ".txt", ".lst", ".list", "")
MAX_LISTS = 50
"""How many files of a folder are opened in search of its manifest."""
TRIALS = "trials"
_FOR_TRIALS = 'For verification, copy the recipe under "Kaldi" in docs/layouts.md.'


def find(path: Path, options: Options) -> list[Layout]:
    """Return each description of the data. There is at least one."""
    finder = Finder(options.audio_folder, path if path.is_dir() else None)
    if path.name == kaldi.INDEX and not options.header:
        path = path.parent
    found = _in_folder(path, options, finder) if path.is_dir() else _of_file(path, options, finder)
    given = {"audio_folder": options.audio_folder, "pattern": options.pattern}
    for layout in found:
        layout.data |= {key: value for key, value in given.items() if value}
        paths = layout.data["path"]
        for folder in paths.values() if isinstance(paths, dict) else [paths]:
            if (folder / kaldi.INDEX).is_file() and (folder / TRIALS).is_file():
                layout.remarks.append(f"Passed over: {folder.name}/{TRIALS}. {_FOR_TRIALS}")
    return found


def _of_file(file: Path, options: Options, finder: Finder) -> list[Layout]:
    if label_files.kind(file) and not options.header:
        return [Layout(file.name, {"path": file})]
    if file.name == TRIALS and file.with_name(kaldi.INDEX).is_file():
        raise EarmarkError(f"{file.name} names its clips by their ids in {kaldi.INDEX}. {_FOR_TRIALS}")
    own = manifests.read(file, options, finder)
    if own.lists_only_files and not options.pattern:
        if words.split_of(file.name):
            return _in_folder(file.parent, options, finder)
        raise EarmarkError(
            f'{file.name} has no labels. Add a column called label or text, or give --pattern "{{label}}/*".'
        )
    others = [
        manifests.read(it, options, finder)
        for it in _first_shards(sorted(file.parent.iterdir()))
        if it.is_file() and _family(it, file.parent) == _family(file, file.parent)
        if manifests.with_other_shards(it) != manifests.with_other_shards(file)
    ]
    layout = manifests.layout([own, *others], file.parent, options, finder)
    beside = (it for it in sorted(file.parent.iterdir()) if it.suffix.lower() in LISTS and it.is_file())
    named = [it for it in beside if words.split_of(it.name) and not is_hidden(it.name)]
    if not words.split_of(file.name) and "split" not in own.table:
        _hold_out([layout], _read_all(named, options, finder)[0], file.parent)
    return [layout]


def _in_folder(top: Path, options: Options, finder: Finder) -> list[Layout]:
    if (top / kaldi.INDEX).is_file():
        return [Layout(".", {"path": top})]
    usual = find_manifests(top)
    if usual and all(file.stem.casefold() == "metadata" for _, file, _ in usual):
        if len(usual) == 1:
            return _of_file(usual[0][1], options, finder)
        return [
            manifests.layout(
                [manifests.read(it, options, finder) for _, it, _ in usual], top, options, finder
            )
        ]
    every = finder.files(top)
    if not options.pattern and (known := folders.well_known(top, every)):
        return [known]
    others = [top / name for name in every if not is_audio(name)]
    recipes = [file.parent for file in others if file.name == kaldi.INDEX]
    others = [file for file in others if file.parent not in recipes]
    is_labelled = options.header or "label" in map(loosely, templates.fields(options.pattern or ""))
    kinds = {file: kind for file in others if not is_labelled and (kind := label_files.kind(file))}
    stems = {without_suffix(name.rpartition("/")[2]) for name in every if is_audio(name)}
    lists = _first_shards(
        [it for it in others if it.suffix.lower() in LISTS and it not in kinds and it.stem not in stems]
    )
    if len(lists) > MAX_LISTS:
        lists = [it for it in lists if it.parent == top or words.split_of(it.name) or it.suffix in SUFFIXES]
    if len(lists) > MAX_LISTS:
        raise EarmarkError(f"{top} has over {MAX_LISTS} files that could be its manifest. Name one.")
    read, faults = _read_all(lists, options, finder)
    described = {_family(it.file, top) for it in read if it.clips and not it.lists_only_files}
    found = [
        manifests.layout([it for it in read if _family(it.file, top) == family], top, options, finder)
        for family in sorted(described)
    ]
    found += _of_paths(recipes, top)
    for kind in sorted(set(kinds.values())):
        found += _of_paths(_globs([file for file in kinds if kinds[file] == kind], top), top)
    for file, fault in faults.items():
        if _family(file, top) in described or (file.suffix.lower() in SUFFIXES and not found):
            raise EarmarkError(f"{fault} If it is not this data's manifest, move it away.")
    if not found:
        found = [Layout(".", {"path": top}) if options.pattern else folders.of_classes(top, every)]
    used = _hold_out(found, [it for it in read if _family(it.file, top) not in described], top)
    unused = (it for it in lists if _family(it, top) not in described and it not in used)
    if shown := some(it.relative_to(top).as_posix() for it in unused if it.suffix or words.split_of(it.name)):
        for layout in found:
            layout.remarks.append(f"Passed over, as no labels of clips were found in them: {shown}.")
    return found


def _read_all(
    files: list[Path], options: Options, finder: Finder
) -> tuple[list[Manifest], dict[Path, EarmarkError]]:
    read, faults = [], {}
    for file in files:
        try:
            read.append(manifests.read(file, options, finder))
        except EarmarkError as error:
            faults[file] = error
    return read, faults


def _family(path: Path, top: Path) -> str:
    return words.without_split(manifests.with_other_shards(path).relative_to(top).as_posix())


def _first_shards(files: list[Path]) -> list[Path]:
    return sorted({manifests.with_other_shards(file): file for file in reversed(files)}.values())


def _of_paths(paths: list[Path], top: Path) -> list[Layout]:
    """Describe paths that need no other key. Those that differ only in their split go together."""
    families: dict[str, list[Path]] = {}
    for path in paths:
        families.setdefault(_family(path, top), []).append(path)
    return [
        Layout(
            (first.parent if "*" in first.name else first).relative_to(top).as_posix(),
            {"path": words.by_split([first, *rest], top) if rest else first},
        )
        for first, *rest in families.values()
    ]


def _globs(files: list[Path], top: Path) -> list[Path]:
    """Return a glob for the label files of each split."""
    splits: dict[str | None, list[Path]] = {}
    for file in files:
        splits.setdefault(words.split_of(file.parent.relative_to(top).as_posix()), []).append(file)
    globs = []
    for own in splits.values():
        parents, suffixes = {it.parent for it in own}, {it.suffix for it in own}
        name = f"*{own[0].suffix}" if len(suffixes) == 1 else "*"
        globs.append(Path(os.path.commonpath(parents), "**" if len(parents) > 1 else "", name))
    return globs


def _hold_out(found: list[Layout], read: list[Manifest], top: Path) -> list[Path]:
    """Add the lists of files that are named for a split to the layouts that have no splits. Return them."""
    lists = [it.file for it in read if it.lists_only_files and words.split_of(it.file.name)]
    whole = [layout for layout in found if not isinstance(layout.data["path"], dict)]
    if not (lists and whole):
        return []
    held_out = {words.split_of(file.name): file for file in lists}
    if len(held_out) < len(lists):
        raise EarmarkError(
            f"Several lists name the same split: {some(lists)}. Move all but one out of {top}."
        )
    for layout in whole:
        layout.data["held_out"] = held_out
    return lists
