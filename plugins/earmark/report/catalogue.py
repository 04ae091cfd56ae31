"""Lists the tasks, models and suites as records, terminal tables and a Markdown page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from earmark.leaderboard.published import mteb_name
from earmark.report.markup import markdown_table
from earmark.report.tables import TextTable
from earmark.report.text import MISSING, NARROWEST, compact, count, terminal_table
from earmark.specs.catalogue import Catalogue
from earmark.specs.model import EncoderSpec
from earmark.specs.task import EmbeddingSpec

Entry = dict[str, Any]


def _tasks(catalogue: Catalogue) -> Iterator[Entry]:
    for name in sorted(catalogue.tasks, key=str.casefold):
        task = catalogue.tasks[name]
        subsets = task.subsets if isinstance(task, EmbeddingSpec) else {}
        yield {
            **task.model_dump(include={"name", "description", "type", "domain", "licence", "source"}),
            **task.size.model_dump(),
            "needs": sorted(task.needs),
            "languages": sorted({*task.languages}.union(*subsets.values())),
            "subsets": list(subsets),
            "suites": [suite.name for suite in catalogue.suites.values() if name in suite.tasks],
            "file": str(task.file),
        }


def _models(catalogue: Catalogue) -> Iterator[Entry]:
    for name in sorted(catalogue.models, key=str.casefold):
        model = catalogue.models[name]
        yield {
            **model.model_dump(include={"name", "description", "adapter", "parameters", "licence"}),
            "mteb_name": mteb_name(model),
            "abilities": sorted(model.abilities),
            "max_seconds": model.max_seconds if isinstance(model, EncoderSpec) else None,
            "extra": model.extra,
            "file": str(model.file),
        }


def _suites(catalogue: Catalogue) -> Iterator[Entry]:
    for suite in catalogue.suites.values():
        hours = [catalogue.tasks[name].size.hours for name in suite.tasks]
        yield {
            **suite.model_dump(mode="json", include={"name", "description", "tasks", "models", "subsets"}),
            "hours": round(sum(filter(None, hours)), 2) if any(hours) else None,
            "tasks_of_unknown_size": hours.count(None),
        }


class Listing(NamedTuple):
    entries: Callable[[Catalogue], Iterator[Entry]]
    fields: tuple[str, ...]
    """The fields that are shown beside the name."""
    page_fields: tuple[str, ...]
    """The fields that only the Markdown page has room for."""


LISTINGS = {
    "suites": Listing(_suites, ("tasks", "hours"), ("description",)),
    "tasks": Listing(
        _tasks, ("type", "samples", "hours", "licence"), ("domain", "languages", "suites", "description")
    ),
    "models": Listing(
        _models, ("abilities", "parameters", "licence", "extra"), ("adapter", "max_seconds", "mteb_name")
    ),
}
_HEADINGS = {
    "abilities": "Can do",
    "parameters": "Size",
    "max_seconds": "Limit (s)",
    "mteb_name": "Name in mteb",
}
_FORMATS: dict[str, Callable[[Any], object]] = {
    "tasks": len,
    "samples": "{:,}".format,
    "hours": lambda hours: f"{hours:,.{1 if hours >= 0.1 else 2}f}",
    "languages": lambda codes: codes if len(codes) < 3 else len(codes),
    "parameters": compact,
    "max_seconds": "{:g}".format,
}


def _cell(entry: Entry, field: str) -> str:
    if (value := entry[field]) is None:
        return MISSING
    if field in _FORMATS:
        value = _FORMATS[field](value)
    text = ", ".join(value) if isinstance(value, list) else str(value)
    return (text or MISSING) + "+" * bool(field == "hours" and entry.get("tasks_of_unknown_size"))


def _table(kind: str, entries: Sequence[Entry], fields: Sequence[str]) -> TextTable:
    header = [kind[:-1].capitalize(), *(_HEADINGS.get(field, field.capitalize()) for field in fields)]
    return TextTable(header, [[_cell(entry, field) for field in ("name", *fields)] for entry in entries])


def terminal_listing(kind: str, entries: Sequence[Entry], width: int) -> str:
    """A name that is too long for its column gets a line of its own, so that it can be copied."""
    header, rows = _table(kind, entries, LISTINGS[kind].fields)
    rows = [["URL in --json" if "://" in cell else cell for cell in row] for row in rows]
    _, *others = zip(header, *rows, strict=True)
    room = max(width - sum(1 + max(map(len, column)) for column in others), NARROWEST)
    long_names = (name for name, *_ in rows if len(name) > room)
    spaced = []
    for name, *cells in rows:  # A long name is written over the blank row that is left for it here.
        spaced += [[""] * len(header), ["", *cells]] if len(name) > room else [[name, *cells]]
    lines = [line or next(long_names) for line in terminal_table(header, spaced, width)]
    return "\n".join([*lines, count(len(entries), kind[:-1])])


def markdown_page(found: Mapping[str, Sequence[Entry]]) -> str:
    parts = [
        "# Catalogue",
        "Generated from the YAML files by `earmark list --markdown`. Hours are of audio; `+` marks a sum\n"
        "that lacks some tasks. A model's size is its number of parameters, and clips are cut at its limit.\n"
        "Check a licence at its source before you rely on it.",
    ]
    for kind, entries in found.items():
        table = _table(kind, entries, LISTINGS[kind].fields + LISTINGS[kind].page_fields)
        parts += [f"## {kind.capitalize()}", markdown_table(*table)]
    return "\n\n".join(parts) + "\n"
