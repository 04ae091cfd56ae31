"""`earmark cache`: shows what the cache holds, and prunes it."""

import json
import re
import shutil
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from earmark.encoders.cache.store import ABOUT
from earmark.errors import EarmarkError, suggest
from earmark.files import default_cache
from earmark.report.text import terminal_table, terminal_width
from earmark.task_types.reasoning import reply_cache

# What earmark keeps beside the vectors and replies. Nothing else in the folder is listed or deleted.
OTHERS = {
    "reasoning/audio": "unpacked archives",
    "reasoning/questions": "downloaded questions",
    "runs": "vectors of unfinished runs",
}
DAY = 86_400


@dataclass(frozen=True)
class Part:
    """What is kept or deleted as a whole: a folder, or one reply."""

    kind: str
    models: tuple[str, ...]
    path: Path
    size: int
    used: float


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["show", "prune"], default="show")
    parser.add_argument(
        "--cache", type=Path, default=default_cache(), metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument("--json", action="store_true")
    prune = parser.add_argument_group("what to prune")
    prune.add_argument(
        "--older-than", type=float, metavar="DAYS", help="what has not been used for this long"
    )
    prune.add_argument(
        "--max-size", type=float, metavar="GB", help="the least recently used, down to this size"
    )
    prune.add_argument(
        "--model", action="append", default=[], help="only what this model or judge uses; may be repeated"
    )
    prune.add_argument("--all", action="store_true", help="everything but replies")
    prune.add_argument(
        "--replies", action="store_true", help="also replies of models and judges, which may have cost money"
    )


def run(args: Namespace) -> int:
    parts = sorted(_parts(args.cache), key=lambda part: -part.used)
    pruned = _choose(parts, args) if args.action == "prune" else []
    for part in pruned:
        try:
            if part.kind == "replies":
                part.path.unlink(missing_ok=True)
            else:
                shutil.rmtree(part.path)
        except OSError as error:
            raise EarmarkError(f"Cannot delete {part.path}: {error.strerror}.") from error
    gone = set(pruned)
    parts = _summed(part for part in parts if part not in gone)
    total, freed = (sum(part.size for part in group) for group in (parts, pruned))
    if args.json:
        listed = [
            {"kind": it.kind, "model": ", ".join(it.models), "bytes": it.size, "last_used": _date(it)}
            for it in parts
        ]
        print(
            json.dumps({"folder": str(args.cache), "bytes": total, "freed": freed, "parts": listed}, indent=1)
        )
        return 0
    if parts:
        rows = [[it.kind, ", ".join(it.models), f"{it.size / 1e6:,.1f}", _date(it)] for it in parts]
        print(*terminal_table(["What", "Model", "MB", "Last used"], rows, terminal_width()), "", sep="\n")
    print(
        f"{total / 1e6:,.1f} MB in {args.cache}"
        + f" ({freed / 1e6:,.1f} MB freed)" * (args.action == "prune")
    )
    return 0


def _choose(parts: list[Part], args: Namespace) -> list[Part]:
    """The parts to delete, of `parts` that come most recently used first."""
    no_limit = args.older_than is None and args.max_size is None
    if no_limit and not (args.model or args.all or args.replies):
        raise EarmarkError(
            "Say what to prune: --older-than DAYS, --max-size GB, --model NAME, --all or --replies."
        )
    if not all(limit is None or limit >= 0 for limit in (args.older_than, args.max_size)):
        raise EarmarkError("--older-than and --max-size take a number that is 0 or more.")
    if args.model:
        parts = _used_only_by(args.model, parts, args.replies)

    # Replies that may not be deleted still take up their share of the size.
    kept = 0 if args.replies else sum(part.size for part in parts if part.kind == "replies")
    chosen = []
    for part in parts:
        old = args.older_than is not None and time.time() - part.used > args.older_than * DAY
        over = args.max_size is not None and kept + part.size > args.max_size * 1e9
        if part.kind == "replies":
            if not args.replies:
                continue
            whole = no_limit
        else:
            whole = args.all or (no_limit and bool(args.model))
        if whole or old or over:
            chosen.append(part)
        else:
            kept += part.size
    return chosen


def _used_only_by(names: list[str], parts: list[Part], replies: bool) -> list[Part]:
    """The parts of these models. A reply that another model uses too is not among them."""
    candidates = [part for part in parts if part.models and (replies or part.kind != "replies")]
    known = {name for part in candidates for name in part.models}
    for name in sorted(set(names) - known):
        if any(name in part.models for part in parts):
            raise EarmarkError(f"The cache has only replies of {name!r}. Add --replies to delete them.")
        raise EarmarkError(f"The cache has nothing of {name!r}.{suggest(name, known)}")
    return [part for part in candidates if set(part.models) <= set(names)]


def _summed(parts: Iterable[Part]) -> list[Part]:
    """The parts as they are listed, with one line for the replies of each model."""
    lines: dict[object, Part] = {}
    for part in parts:
        line = part.models if part.kind == "replies" else part.path
        lines[line] = replace(lines[line], size=lines[line].size + part.size) if line in lines else part
    return list(lines.values())


def _parts(cache: Path) -> list[Part]:
    spaces = [folder for folder in cache.glob("vectors/*/") if re.fullmatch(r"[0-9a-f]{32}", folder.name)]
    others = [
        _measure(kind, (), cache / name) for name, kind in OTHERS.items() if any(cache.glob(f"{name}/*"))
    ]
    return [*(_measure("vectors", (_model(folder),), folder) for folder in spaces), *others, *_replies(cache)]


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


def _date(part: Part) -> str:
    return datetime.fromtimestamp(part.used).isoformat(" ", "minutes")
