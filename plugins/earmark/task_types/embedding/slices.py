"""Scores the same predictions again for each value of a column, and for each point of a curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.audio.clips import Clip
from earmark.data import cells
from earmark.data.tables import Table, positions
from earmark.errors import EarmarkError
from earmark.results.intervals import interval
from earmark.results.record import Cell, Estimate
from earmark.task_types.embedding.outcomes import Scored
from earmark.task_types.embedding.parts import column_of

MAX_VALUES = 1000
EMPTY = "(empty)"
CURVE = "examples_per_class"


def check(columns: Sequence[str], table: Table) -> None:
    """Refuses a column that is missing, holds clips, or has too many values to be read as a table."""
    fix = "Name a column that many rows share, or group the predictions yourself."
    for column in columns:
        try:
            written = table[column]
        except EarmarkError as error:
            raise EarmarkError(f"slices: {error}") from None
        if any(isinstance(it, Clip) for cell in written for it in _listed(cell)):
            raise EarmarkError(f"slices: {column!r} holds clips, whose names a baseline does not keep. {fix}")
        if (count := len({value for cell in written for value in _values(cell)})) > MAX_VALUES:
            raise EarmarkError(
                f"slices: {column!r} has {count:,} values, and the limit is {MAX_VALUES:,}. {fix}"
            )


def breakdowns(
    columns: Sequence[str], scored: Sequence[Scored]
) -> tuple[dict[str, dict[str, Estimate]], int]:
    """Returns the estimates by column and value, and the number of slices whose metric is undefined."""
    found: dict[str, dict[str, list[Cell]]] = {column: {} for column in columns}
    for each in scored:
        for count, scores in each.scores.curve.items():
            found.setdefault(CURVE, {}).setdefault(count, []).append(replace(each, scores=scores).cell())
        for column in columns:
            written = column_of([unit.row for unit in each.units], column)
            members = [(value, unit) for unit, cell in enumerate(written) for value in _values(cell)]
            for value, places in positions(value for value, _ in members).items():
                units = np.array([members[place][1] for place in places])
                shares = (each.scores.within or each.scores.values.take)(units)
                parts = found[column].setdefault(value, [])
                parts += [] if shares is None else [each.restricted(shares, units)]
    estimates = {
        column: {
            value: _estimate(parts[value])
            for value in (sorted(parts, key=cells.typed(parts).__getitem__) if column in columns else parts)
            if parts[value]
        }
        for column, parts in found.items()
    }
    return estimates, sum(not it for parts in found.values() for it in parts.values())


def _listed(cell: object) -> list[object]:
    """A cell that holds a list puts its row in several slices."""
    return cell if isinstance(cell, list) else [cell]


def _values(cell: object) -> set[str]:
    return {cells.canonical(cells.text(it).strip()) for it in _listed(cell)} - {""} or {EMPTY}


def _estimate(parts: Sequence[Cell]) -> Estimate:
    """Like the task's own score, this is the plain mean over subsets and splits."""
    count = sum(len(values) for part in parts for values in part.values().values())
    return Estimate(score=float(np.mean([it.score for it in parts])), interval=interval(parts), count=count)
