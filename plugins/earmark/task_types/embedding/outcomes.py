"""Turns a protocol's scores into what a result stores, and into a table of predictions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.arrays import Rows, Values
from earmark.results.intervals import interval
from earmark.results.predictions import Columns, joined
from earmark.results.record import Cell, pack_blocks, pack_digests, pack_outcomes
from earmark.task_types.embedding.digests import content
from earmark.task_types.embedding.parts import Part, Unit, column_of, columns_of, spelled
from earmark.task_types.embedding.protocol import Scores


@dataclass(frozen=True)
class Scored:
    part: Part
    scores: Scores
    units: Sequence[Unit]
    group: str | None = None
    """The column whose rows share their luck."""

    @cached_property
    def blocks(self) -> Sequence[tuple[Hashable, ...]]:
        """For each unit, what it shares with others: a group, the protocol's choice, or a recording."""
        own = self.scores.blocks
        if self.group and not own:
            written = column_of([unit.row for unit in self.units], self.group)
            return [(spelled(cell),) for cell in written]
        clips = (unit.inputs[0].audio for unit in self.units)
        return own or [((clip and clip.recording) or at,) for at, clip in enumerate(clips)]

    def cell(self, languages: tuple[str, ...] = ()) -> Cell:
        scores = self.scores
        cell = Cell(
            subset=self.part.subset,
            split=self.part.split,
            languages=languages,
            score=scores.score,
            metrics=scores.metrics,
            repeats=scores.repeats,
            folds=scores.folds,
            fold_names=scores.fold_names,
            lowest=scores.lowest,
            outcomes=pack_outcomes(scores.groups, scores.values.tolist()),
            digests=pack_digests(scores.groups, (content(unit.inputs) for unit in self.units)),
            blocks=pack_blocks(scores.groups, self.blocks),
        )
        return cell.model_copy(update={"interval": interval([cell])})

    def restricted(self, values: Values, units: Rows) -> Cell:
        """Makes a cell of the units at these positions, with these values."""
        blocks = [self.blocks[unit] for unit in units.tolist()]
        groups, score = [""] * len(values), float(np.mean(values))
        return Cell(
            score=score,
            repeats=self.scores.repeats,
            # Any fold tells the interval that these units were learnt from as well.
            folds=(score,) if self.scores.folds else (),
            lowest=self.scores.lowest,
            outcomes=pack_outcomes(groups, values.tolist()),
            blocks=pack_blocks(groups, blocks),
        )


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
