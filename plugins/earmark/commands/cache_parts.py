"""Finds what the cache holds, and chooses what `earmark cache prune` deletes."""

import json
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.encoders.cache.store import ABOUT
from earmark.errors import EarmarkError, suggest
from earmark.task_types.reasoning import reply_cache

# What earmark keeps beside the vectors and replies. Nothing else in the folder is listed or deleted.
OTHERS = {
    "reasoning/audio": "unpacked archives",
    "reasoning/questions": "downloaded questions",
    "runs": "vectors of unfinished runs",
    "source": "digests of earmark's code",
}
DAY = 86_400


@dataclass(frozen=True)
class Part:
    """A folder, or the file of one reply. It is kept or deleted as a whole."""

    kind: str
    models: tuple[str, ...]
    path: Path
    size: int
    used: float

    def delete(self) -> None:
        try:
            if self.kind == "replies":
                self.path.unlink(missing_ok=True)
            else:
                shutil.rmtree(self.path)
        except OSError as error:
            raise EarmarkError(f"Cannot delete {self.path}: {error.strerror}.") from error


def find(cache: Path) -> list[Part]:
    """All parts of the cache, the most recently used first."""
    folders = [folder for folder in cache.glob("vectors/*/") if re.fullmatch(r"[0-9a-f]{32}", folder.name)]
    parts = [_measure("vectors", (_model(folder),), folder) for folder in folders]
    parts += [
        _measure(kind, (), cache / name) for name, kind in OTHERS.items() if any(cache.glob(f"{name}/*"))
    ]
    return sorted([*parts, *_replies(cache)], key=lambda part: -part.used)


def _replies(cache: Path) -> Iterator[Part]:
    for file in (cache / reply_cache.FOLDER).rglob("[!.]*"):  # A lock stays: a run may hold it.
        with suppress(FileNotFoundError):
            if file.is_file():
                status, entry = file.stat(), reply_cache.read_entry(file)
                yield Part("replies", entry.models if entry else (), file, status.st_size, status.st_mtime)


def _model(folder: Path) -> str:
    try:
        return str(json.loads((folder / ABOUT).read_bytes())["model"])
    except (OSError, ValueError, KeyError):
        return "?"


def _measure(kind: str, models: tuple[str, ...], folder: Path) -> Part:
    size, used = 0, 0.0
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A run may be at work in it.
            if file.is_file():
                status = file.stat()
                size, used = size + status.st_size, max(used, status.st_mtime)
    return Part(kind, models, folder, size, used)


def merge_replies(parts: Iterable[Part]) -> list[Part]:
    """Merge the replies of each model into one part, for the listing."""
    lines: dict[object, Part] = {}
    for part in parts:
        line = part.models if part.kind == "replies" else part.path
        lines[line] = replace(lines[line], size=lines[line].size + part.size) if line in lines else part
    return list(lines.values())


def to_prune(
    parts: list[Part],
    days: float | None,
    gb: float | None,
    models: Sequence[str],
    *,
    everything: bool,
    replies: bool,
) -> list[Part]:
    """Choose the parts to delete, of `parts` in the order of `find`. Only `replies` lets replies go."""
    no_limit = days is None and gb is None
    if no_limit and not (models or everything or replies):
        raise EarmarkError(
            "Say what to prune: --older-than DAYS, --max-size GB, --model NAME, --all or --replies."
        )
    if not all(limit is None or limit >= 0 for limit in (days, gb)):
        raise EarmarkError("--older-than and --max-size take a number that is 0 or more.")
    if models:
        parts = _used_only_by(models, parts, replies)

    # Replies that may not be deleted still take up their share of the size.
    kept = 0 if replies else sum(part.size for part in parts if part.kind == "replies")
    chosen = []
    for part in (part for part in parts if replies or part.kind != "replies"):
        named = no_limit if part.kind == "replies" else everything or (no_limit and models)
        old = days is not None and time.time() - part.used > days * DAY
        if named or old or (gb is not None and kept + part.size > gb * 1e9):
            chosen.append(part)
        else:
            kept += part.size
    return chosen


def _used_only_by(names: Sequence[str], parts: list[Part], replies: bool) -> list[Part]:
    """The parts of these models. A reply that another model uses too is not among them."""
    candidates = [part for part in parts if part.models and (replies or part.kind != "replies")]
    known = {name for part in candidates for name in part.models}
    for name in sorted(set(names) - known):
        if any(name in part.models for part in parts):
            raise EarmarkError(f"The cache has only replies of {name!r}. Add --replies to delete them.")
        raise EarmarkError(f"The cache has nothing of {name!r}.{suggest(name, known)}")
    return [part for part in candidates if set(part.models) <= set(names)]
