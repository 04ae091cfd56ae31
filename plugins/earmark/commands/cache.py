"""`earmark cache`: shows what the cache holds, and prunes it."""

from argparse import ArgumentParser, Namespace
from datetime import datetime
from pathlib import Path

from earmark.commands.cache_parts import Part, find, merge_replies, to_prune
from earmark.commands.output import print_json
from earmark.files import default_cache
from earmark.report.text import terminal_table, terminal_width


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
    parts, prune = find(args.cache), args.action == "prune"
    limits = args.older_than, args.max_size, args.model
    pruned = set(to_prune(parts, *limits, everything=args.all, replies=args.replies) if prune else ())
    for part in pruned:
        part.delete()
    parts = merge_replies(part for part in parts if part not in pruned)
    total, freed = (sum(part.size for part in group) for group in (parts, pruned))
    if args.json:
        listed = [
            {"kind": it.kind, "model": ", ".join(it.models), "bytes": it.size, "last_used": _date(it)}
            for it in parts
        ]
        print_json({"folder": str(args.cache), "bytes": total, "freed": freed, "parts": listed})
        return 0
    if rows := [[it.kind, ", ".join(it.models), f"{it.size / 1e6:,.1f}", _date(it)] for it in parts]:
        print(*terminal_table(["What", "Model", "MB", "Last used"], rows, terminal_width()), "", sep="\n")
    print(f"{total / 1e6:,.1f} MB in {args.cache}" + f" ({freed / 1e6:,.1f} MB freed)" * prune)
    return 0


def _date(part: Part) -> str:
    return datetime.fromtimestamp(part.used).isoformat(" ", "minutes")
