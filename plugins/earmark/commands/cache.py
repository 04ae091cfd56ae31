"""`earmark cache`."""

import json
import re
import shutil
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from earmark.encoders.cache import ABOUT
from earmark.errors import EarmarkError, suggest
from earmark.files import default_cache
from earmark.report.text import terminal_table, terminal_width

# What earmark keeps beside the vectors. Nothing else in the folder is listed or deleted.
OTHERS = {
    "reasoning/audio": "unpacked archives",
    "reasoning/questions": "downloaded questions",
    "reasoning/replies": "replies",
}
DAY = 86_400


@dataclass(frozen=True)
class Part:
    kind: str
    model: str
    folder: Path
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
    prune.add_argument("--model", help="only the vectors of this model")
    prune.add_argument("--all", action="store_true", help="everything but replies")
    prune.add_argument(
        "--replies", action="store_true", help="replies of models and judges, which may have cost money"
    )


def run(args: Namespace) -> int:
    parts = sorted(_parts(args.cache), key=lambda part: -part.used)
    pruned = _choose(parts, args) if args.action == "prune" else []
    for part in pruned:
        try:
            shutil.rmtree(part.folder)
        except OSError as error:
            raise EarmarkError(f"Cannot delete {part.folder}: {error.strerror}.") from error
    parts = [part for part in parts if part not in pruned]
    total, freed = (sum(part.size for part in group) for group in (parts, pruned))
    if args.json:
        listed = [
            {"kind": it.kind, "model": it.model, "bytes": it.size, "last_used": _date(it)} for it in parts
        ]
        print(
            json.dumps({"folder": str(args.cache), "bytes": total, "freed": freed, "parts": listed}, indent=1)
        )
        return 0
    if parts:
        rows = [[it.kind, it.model, f"{it.size / 1e6:,.1f}", _date(it)] for it in parts]
        print(*terminal_table(["What", "Model", "MB", "Last used"], rows, terminal_width()), "", sep="\n")
    print(
        f"{total / 1e6:,.1f} MB in {args.cache}"
        + f" ({freed / 1e6:,.1f} MB freed)" * (args.action == "prune")
    )
    return 0


def _choose(parts: list[Part], args: Namespace) -> list[Part]:
    """`parts` come most recently used first."""
    no_limit = args.older_than is None and args.max_size is None
    if no_limit and not (args.model or args.all or args.replies):
        raise EarmarkError(
            "Say what to prune: --older-than DAYS, --max-size GB, --model NAME, --all or --replies."
        )
    models = {part.model for part in parts}
    if args.model and args.model not in models:
        raise EarmarkError(f"The cache has no vectors of {args.model!r}.{suggest(args.model, models)}")
    whole = args.all or (args.model and no_limit)
    chosen, kept = [], 0
    for part in parts:
        old = args.older_than is not None and time.time() - part.used > args.older_than * DAY
        over = args.max_size is not None and kept + part.size > args.max_size * 1e9
        if args.model and part.model != args.model and part.kind != "replies":
            continue
        if args.replies if part.kind == "replies" else (whole or old or over):
            chosen.append(part)
        else:
            kept += part.size
    return chosen


def _parts(cache: Path) -> list[Part]:
    spaces = [folder for folder in cache.glob("vectors/*/") if re.fullmatch(r"[0-9a-f]{32}", folder.name)]
    others = [_measure(kind, "", cache / name) for name, kind in OTHERS.items() if (cache / name).is_dir()]
    return [_measure("vectors", _model(folder), folder) for folder in spaces] + others


def _model(folder: Path) -> str:
    try:
        return str(json.loads((folder / ABOUT).read_bytes())["model"])
    except (OSError, ValueError, KeyError):
        return "?"


def _measure(kind: str, model: str, folder: Path) -> Part:
    size, used = 0, 0.0
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A run may be at work in it.
            if file.is_file():
                status = file.stat()
                size, used = size + status.st_size, max(used, status.st_mtime)
    return Part(kind, model, folder, size, used)


def _date(part: Part) -> str:
    return datetime.fromtimestamp(part.used).isoformat(" ", "minutes")
