"""Decides which of a task's results can be ranked together."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from earmark.errors import some
from earmark.files import digest_json
from earmark.results.record import Result


class Entrant(NamedTuple):
    """A model and the origin of its scores. One model's published and measured scores are never pooled."""

    model: str
    origin: str = "measured"

    @classmethod
    def of(cls, result: Result) -> "Entrant":
        return cls(result.model, result.origin)


class Unranked(NamedTuple):
    """A result that is shown, but not ranked."""

    result: Result
    reason: str


def admit(results: Sequence[Result], subsets: Sequence[str]) -> tuple[list[Result], list[Unranked]]:
    """Split one task's results into those that can be ranked, cut to `subsets`, and the rest."""
    unranked = []
    chosen: dict[Entrant, Result] = {}
    for result in sorted(results, key=lambda result: (_date(result), not result.only), reverse=True):
        has_cells = set(subsets) <= {cell.subset for cell in result.cells} if subsets else not result.only
        if result.condition or not has_cells:
            unranked.append(Unranked(result, variant(result) or f"lacks {some(subsets)}"))
        elif Entrant.of(result) in chosen:
            unranked.append(Unranked(result, "an older run"))
        else:
            chosen[Entrant.of(result)] = result
    for odd in _unlike_the_rest([result for result in chosen.values() if result.origin == "measured"]):
        if chosen.pop(Entrant.of(odd.result), None):
            unranked.append(odd)
    unranked.sort(key=lambda item: (item.result.model, item.result.label))
    return [_narrow(result, subsets) for result in chosen.values()], unranked


def _unlike_the_rest(newest_first: Sequence[Result]) -> Iterator[Unranked]:
    """The results whose data or protocol is not that of most models or, in a tie, of the newest run."""
    yield from _minority([(r, {"metric": r.metric, **r.setup.protocol}) for r in newest_first])
    # The digests of a whole task say nothing about those of one subset.
    for only in {result.only for result in newest_first}:
        yield from _minority([(r, r.setup.data) for r in newest_first if r.only == only])


def _minority(setups: Sequence[tuple[Result, Mapping[str, object]]]) -> Iterator[Unranked]:
    groups: dict[str, list[Mapping[str, object]]] = {}
    for _, setup in setups:
        groups.setdefault(digest_json(setup), []).append(setup)
    usual = max(groups.values(), key=len, default=[{}])[0]
    for result, setup in setups:
        if keys := sorted(key for key in {*setup, *usual} if setup.get(key) != usual.get(key)):
            yield Unranked(result, f"other {some(keys, 3)}")


def _date(result: Result) -> str:
    return str(result.provenance.get("date", ""))


def variant(result: Result) -> str:
    """The condition and the subsets of a degraded or partial result, in words. Empty for any other."""
    parts = [result.condition and result.condition.name, result.only and f"only {some(result.only, 2)}"]
    return ", ".join(part for part in parts if part)


def _narrow(result: Result, subsets: Sequence[str]) -> Result:
    """Score a result again over `subsets` alone. With none named, it stays whole."""
    cells = tuple(cell for cell in result.cells if not subsets or cell.subset in subsets)
    if len(cells) == len(result.cells):
        return result
    from earmark.results.intervals import interval  # Imports NumPy, which most summaries do not need.

    return result.model_copy(
        update={
            "cells": cells,
            "only": tuple(subsets),
            "score": fmean(cell.score for cell in cells),
            "interval": result.interval and interval(cells),
            "metrics": {},
        }
    )
