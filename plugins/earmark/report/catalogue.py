"""The tasks, models and suites, as records, tables and a page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from earmark.leaderboard.published import mteb_name
from earmark.report.tables import TextTable
from earmark.report.text import MISSING, compact, markdown_table
from earmark.specs.catalogue import Catalogue
from earmark.specs.model import EncoderSpec
from earmark.specs.task import EmbeddingSpec

Record = dict[str, Any]
Columns = dict[str, Callable[[Record], object]]


def _tasks(catalogue: Catalogue) -> Iterator[Record]:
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


def _models(catalogue: Catalogue) -> Iterator[Record]:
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


def _suites(catalogue: Catalogue) -> Iterator[Record]:
    for suite in catalogue.suites.values():
        hours = [catalogue.tasks[name].size.hours for name in suite.tasks]
        yield {
            **suite.model_dump(mode="json", include={"name", "description", "tasks", "models", "subsets"}),
            "hours": round(sum(filter(None, hours)), 2) if any(hours) else None,
            "tasks_of_unknown_size": hours.count(None),
        }


def _hours(record: Record) -> str | None:
    hours = record["hours"]
    at_least = "+" * bool(record.get("tasks_of_unknown_size"))
    return None if hours is None else f"{hours:,.{1 if hours >= 0.1 else 2}f}{at_least}"


class Kind(NamedTuple):
    records: Callable[[Catalogue], Iterator[Record]]
    columns: Columns
    more: Columns
    """What a page has room for, and a terminal has not."""


KINDS = {
    "suites": Kind(
        _suites,
        {"Suite": lambda r: r["name"], "Tasks": lambda r: len(r["tasks"]), "Hours": _hours},
        {"Description": lambda r: r["description"]},
    ),
    "tasks": Kind(
        _tasks,
        {
            "Task": lambda r: r["name"],
            "Type": lambda r: r["type"],
            "Samples": lambda r: r["samples"] and f"{r['samples']:,}",
            "Hours": _hours,
            "Licence": lambda r: r["licence"],
        },
        {
            "Domain": lambda r: r["domain"],
            "Languages": lambda r: r["languages"] if len(r["languages"]) < 3 else len(r["languages"]),
            "Suites": lambda r: r["suites"],
            "Description": lambda r: r["description"],
        },
    ),
    "models": Kind(
        _models,
        {
            "Model": lambda r: r["name"],
            "Can do": lambda r: r["abilities"],
            "Size": lambda r: compact(r["parameters"]),
            "Licence": lambda r: r["licence"],
            "Extra": lambda r: r["extra"],
        },
        {
            "Adapter": lambda r: r["adapter"],
            "Limit (s)": lambda r: r["max_seconds"] and f"{r['max_seconds']:g}",
            "Name in mteb": lambda r: r["mteb_name"],
        },
    ),
}


def table(kind: str, records: Sequence[Record], *, wide: bool = False) -> TextTable:
    def text(value: object) -> str:
        cell = (", ".join(value) if isinstance(value, list) else str(value or "")) or MISSING
        return "URL in --json" if "://" in cell and not wide else cell

    columns = KINDS[kind].columns | (KINDS[kind].more if wide else {})
    return TextTable(list(columns), [[text(cell(record)) for cell in columns.values()] for record in records])


def page(found: Mapping[str, Sequence[Record]]) -> str:
    parts = [
        "# Catalogue",
        "Generated from the YAML files by `earmark list --markdown`. Hours are of audio; `+` marks a sum\n"
        "that lacks some tasks. A model's size is its number of parameters, and clips are cut at its limit.\n"
        "Check a licence at its source before you rely on it.",
    ]
    for kind, records in found.items():
        parts += [f"## {kind.capitalize()}", markdown_table(*table(kind, records, wide=True))]
    return "\n\n".join(parts) + "\n"
