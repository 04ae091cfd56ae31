"""Turns a protocol's scores into what a result stores, and into a table of predictions."""

from collections.abc import Sequence
from typing import NamedTuple

from earmark.results.intervals import interval
from earmark.results.predictions import Columns, joined
from earmark.results.record import Cell, pack_digests, pack_outcomes
from earmark.task_types.embedding.digests import content
from earmark.task_types.embedding.parts import Part, Unit, columns_of
from earmark.task_types.embedding.protocol import Scores


class Scored(NamedTuple):
    part: Part
    scores: Scores
    units: Sequence[Unit]

    def cell(self, languages: tuple[str, ...]) -> Cell:
        scores = self.scores
        cell = Cell(
            subset=self.part.subset,
            split=self.part.split,
            languages=languages,
            score=scores.score,
            metrics=scores.metrics,
            repeats=scores.repeats,
            folds=scores.folds,
            outcomes=pack_outcomes(scores.groups, scores.values.tolist()),
            digests=pack_digests(scores.groups, (content(unit.inputs) for unit in self.units)),
        )
        return cell.model_copy(update={"interval": interval([cell])})


def predictions(scored: Sequence[Scored]) -> Columns:
    """Makes a row for each unit of each part."""
    own: Columns = {"name": [unit.name for each in scored for unit in each.units]}
    for name in dict.fromkeys(["label", "predicted", *scored[0].scores.predictions]):
        columns = (each.scores.predictions.get(name, [None] * len(each.units)) for each in scored)
        own[name] = [cell for column in columns for cell in column]
    own["score"] = [value for each in scored for value in each.scores.values.tolist()]
    own["subset"] = [each.part.subset for each in scored for _ in each.units]
    own["split"] = [each.part.split for each in scored for _ in each.units]
    return joined(own, columns_of([unit.row for each in scored for unit in each.units]))
