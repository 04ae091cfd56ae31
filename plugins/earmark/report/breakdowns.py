"""Lays out the parts of a task's score: its slices, its curve and its named folds."""

from collections.abc import Iterator, Sequence
from math import inf
from statistics import fmean

from earmark.report.tables import ModelNames, TextTable
from earmark.report.text import MISSING, count, percent, span
from earmark.results.record import Estimate, Result

MAX_ROWS = 20
MEANS = ("accuracy", "hamming", "lrap")
"""For other metrics, a result holds each fold's share in the pooled score, which is not the fold's own."""

Breakdowns = dict[str, dict[str, list[Estimate | None]]]
"""For each column and each of its values, the estimate of each result."""


def side_by_side(results: Sequence[Result]) -> Breakdowns:
    fields: Breakdowns = {}
    for index, result in enumerate(results):
        for field, estimates in result.breakdowns.items():
            for value, estimate in estimates.items():
                fields.setdefault(field, {}).setdefault(value, [None] * len(results))[index] = estimate
    # A baseline's keys are sorted as text, which would put 16 before 4.
    return {field: dict(sorted(values.items(), key=_numbers_first)) for field, values in fields.items()}


def _numbers_first(item: tuple[str, object]) -> tuple[float, str]:
    return int(item[0]) if item[0].isdecimal() else inf, item[0]


def slice_tables(results: Sequence[Result], names: ModelNames) -> Iterator[tuple[str, TextTable]]:
    """Yields a table for each column that one task's results are sliced by. A long one keeps its lowest."""
    for field, estimates in side_by_side(results).items():
        title, values = f"{results[0].task} by {field} (%)", list(estimates)
        if len(values) > MAX_ROWS:
            title += f", the lowest {MAX_ROWS} of {count(len(values), 'value')}"
            values = sorted(values, key=lambda it: fmean(each.score for each in estimates[it] if each))
        rows = []
        for value in values[:MAX_ROWS]:
            first = next(filter(None, estimates[value]))
            scores = [percent(each.score) if each else MISSING for each in estimates[value]]
            rows.append([value, f"{first.count:,}", *scores, *[span(first.interval)] * (len(results) == 1)])
        header = [field, "Count", *map(names, results), *["95% interval"] * (len(results) == 1)]
        yield title, TextTable(header, rows)


def fold_table(results: Sequence[Result], names: ModelNames) -> TextTable:
    """Makes a row for each named fold of one task, with a column for each result."""
    scores: dict[str, list[str]] = {}
    for index, result in enumerate(results):
        has_own_scores = result.metric in MEANS or result.setup.protocol.get("conventions") == "mteb"
        for cell in result.cells if has_own_scores else ():
            prefix = f"{cell.subset}/{cell.split}: " * (len(result.cells) > 1)
            for name, score in zip(cell.fold_names, cell.folds, strict=False):
                scores.setdefault(prefix + name, [MISSING] * len(results))[index] = percent(score)
    return TextTable(["Fold", *map(names, results)], [[name, *row] for name, row in scores.items()])
