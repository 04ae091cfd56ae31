"""Drafts the `data:` keys for a folder of audio whose paths hold the labels."""

import re
from pathlib import Path
from typing import Any

from earmark.audio.folders import is_audio
from earmark.commands.drafts import words
from earmark.commands.drafts.layout import Layout
from earmark.data.local.sources import NO_CLASS, folder_splits
from earmark.data.templates import Pattern
from earmark.errors import EarmarkError, some

TRANSCRIPTS = ".trans.txt"
"""LibriSpeech has one such file beside the clips of each chapter."""
SPEECH_COMMANDS = "{speaker}_nohash_*"
# The names of DCASE's task 2, in 2020 and since, each with the column that tells machines of a kind apart.
MACHINES = {
    "{split}/{label}_id_{id:d}_*": "id",
    "*/section_{section:d}_{domain}_{split}_{label}_*": "section",
}


def well_known(folder: Path, every: list[str]) -> Layout | None:
    """Recognise the layouts in which nothing but custom says what the parts of a name mean."""
    if any(name.endswith(TRANSCRIPTS) for name in every):
        data: dict[str, Any] = {"path": folder / f"**/*{TRANSCRIPTS}", "header": ["audio", "text"]}
        data["pattern"] = "{speaker}-{chapter}-*"
        return Layout(".", data, {"audio": "audio"}, type="retrieval")
    names = [*filter(is_audio, every)]
    for pattern, unit in MACHINES.items():
        for prefix, subset in (("{machine}/", f"{{machine}}-{{{unit}}}"), ("", unit)):
            if _fits(prefix + pattern, names):
                data = {"path": folder, "pattern": prefix + pattern}
                remark = "Subsets: each machine has a detector of its own, and the scores are averaged."
                return Layout(".", data, {"subset": subset}, type="anomaly", remarks=[remark])
    return None


def _fits(pattern: str, names: list[str]) -> bool:
    try:
        return bool(names) and all(map(Pattern(pattern).match, words.sample(names)))
    except EarmarkError:
        return False


def of_classes(folder: Path, every: list[str]) -> Layout:
    """Describe a folder for each class, which may lie in one for each split."""
    names = [name for name in every if is_audio(name) and NO_CLASS not in name.split("/")]
    if not names:
        raise EarmarkError(f"{folder} holds no audio, and no manifest that names any. Give --audio-folder.")
    while len(tops := {name.partition("/")[0] for name in names}) == 1 and "/" in names[0]:
        folder, names = folder / tops.pop(), [name.partition("/")[2] for name in names]
    drafted = Layout(".", {"path": folder})
    parts = [name.split("/")[:-1] for name in names]
    if all(parts) and all(map(words.split_of, tops)):
        if not folder_splits(names) or "train" not in map(words.split_of, tops):
            drafted.data["path"] = words.by_split((folder / top for top in sorted(tops)), folder)
        parts = [it[1:] for it in parts]
    if not any(parts):
        raise EarmarkError(
            f"Cannot tell the labels of clips such as {some(words.sample(names), 3)}. Put them in a folder "
            'for each class, name a manifest, or say where the label is in a name: --pattern "{label}_*.wav".'
        )
    if all(re.fullmatch(r"(?i)fold[-_ ]?\d+", it[0]) for it in parts if it):
        raise EarmarkError(
            f"The folders of clips such as {names[0]} are folds, not classes. Name a manifest, or say where "
            'the label is, as in --pattern "{fold}/{label}/*" or --pattern "{fold}/{label}_*".'
        )
    inner = {tuple(it[:2]) for it in parts if len(it) > 1}
    seconds = {second for _, second in inner}
    if (depths := set(map(len, parts))) == {1} and _fits(SPEECH_COMMANDS, names):
        drafted.data["pattern"] = f"{{label}}/{SPEECH_COMMANDS}"
    elif depths == {2} and len(seconds) > 1 and all(it.casefold() in words.SPLITS for it in seconds):
        drafted.data["pattern"] = "{label}/{split}/*"
    elif 1 < len(seconds) < len(inner):
        raise EarmarkError(
            f"Cannot tell which folder of a path such as {max(names, key=len)} is its class. Say so, as in "
            '--pattern "{label}/{group}/*" or --pattern "{group}/{label}/*".'
        )
    elif depths == {2} and len(seconds) == len(inner) > len({first for first, _ in inner}):
        drafted.data["pattern"] = "{label}/{group}/*"
    return drafted
