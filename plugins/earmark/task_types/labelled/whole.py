"""What the types share that learn from all training rows, once for each fold, and pool the predictions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from earmark.arrays import Rows, Vectors
from earmark.task_types.embedding.class_metrics import Measured
from earmark.task_types.embedding.protocol import Role, Rules, Scores
from earmark.task_types.labelled import fewshot
from earmark.task_types.labelled.fewshot import Fit, Trials
from earmark.task_types.labelled.splits import Split


@dataclass(frozen=True)
class WholeFits:
    splits: Sequence[Split]
    test: Rows
    """The scored rows."""

    @property
    def needs(self) -> dict[Role, Rows]:
        return fewshot.needs(self._trials, self.test)

    def each(self, vectors: Mapping[Role, Vectors]) -> Iterator[tuple[Fit, Vectors, Vectors]]:
        """Yields each fit with its training and its test vectors."""
        sides = fewshot.sides(self.needs, vectors)
        return ((fit, *sides(fit)) for fit in fewshot.fits(self._trials))

    def scores(
        self,
        rules: Rules[Any],
        measured: Measured,
        groups: Sequence[str],
        columns: Mapping[str, Sequence[Any]],
    ) -> Scores:
        units = np.arange(len(self.test))
        return fewshot.scores(
            self._trials, {"all": [measured]}, self.splits, rules, units, self.test, groups, columns
        )

    @property
    def _trials(self) -> Trials:
        return {"all": [[Fit(split.train, split.test) for split in self.splits]]}
