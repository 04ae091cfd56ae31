"""Writes the plan that opens a run, and the notes that follow its ranking."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from earmark.errors import some
from earmark.plugin.collection import key_of
from earmark.report.text import count
from earmark.results.record import Result
from earmark.specs.case import ItemKey
from earmark.specs.catalogue import Catalogue
from earmark.specs.task import TASK_TYPES


def plan(selected: Sequence[ItemKey], catalogue: Catalogue) -> str:
    """Say how many items, tasks and models are selected, and how much audio they have."""
    tasks, models = {key.task for key in selected}, {key.model for key in selected}
    line = f"{count(len(selected), 'item')}: {count(len(tasks), 'task')}, {count(len(models), 'model')}"
    known = [
        hours for name in tasks if name in catalogue.tasks and (hours := catalogue.tasks[name].size.hours)
    ]
    if known:
        amount = f"{sum(known):,.1f} hours" if sum(known) >= 1 else f"{sum(known) * 60:.1f} minutes"
        line += f", {amount} of audio" + f" in {len(known)} of the tasks" * (len(known) < len(tasks))
    return line


def cut_clips(results: Sequence[Result]) -> Iterator[str]:
    """Yield a line that names the items whose model heard only the start of some clips."""
    cut = [
        f"{number:,} in {result.task}[{result.model}]"
        for result in results
        if (number := result.counts.get("clips_cut")) and not result.condition
        if TASK_TYPES[result.type].RANKED  # The others have said so themselves.
    ]
    if cut:
        yield f"Clips cut at the model's limit: {some(cut)}"


def unscored_slices(results: Sequence[Result]) -> Iterator[str]:
    counts = {it.task: number for it in results if (number := it.counts.get("slices_without_score"))}
    if named := some(f"{number:,} in {task}" for task, number in counts.items()):
        yield f"Slices with no score, since their rows leave the metric undefined: {named}"


@contextmanager
def each_cause_once(stats: dict[str, list[Any]]) -> Iterator[None]:
    """Within the block, list items that failed with the same message as one. The counts stay true."""
    every = {kind: reports for kind, reports in stats.items() if kind in ("error", "failed")}
    for kind, reports in every.items():
        causes: dict[object, list[Any]] = {}
        for report in reports:
            shared = key_of(report.nodeid) and isinstance(report.longrepr, str)
            causes.setdefault(report.longrepr if shared else id(report), []).append(report)
        stats[kind] = [first for first, *_ in causes.values()]
        for first, *others in causes.values():
            if others:
                names = some((key_of(other.nodeid) for other in others), 3)
                first.longrepr += f"\n\nThe same stopped {count(len(others), 'more item')}: {names}"
    try:
        yield
    finally:
        stats.update(every)
