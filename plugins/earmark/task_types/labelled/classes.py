"""Labels as numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from earmark.arrays import Rows
from earmark.data.tables import Label
from earmark.errors import EarmarkError
from earmark.task_types.labelled.problem import Labelled


def number(labels: Iterable[Label]) -> tuple[list[Label], Rows]:
    """The distinct labels in sorted order, and the position of each label among them."""
    labels = list(labels)
    distinct = sorted(set(labels))
    positions = {label: position for position, label in enumerate(distinct)}
    return distinct, np.array([positions[label] for label in labels], dtype=np.intp)


def commonest(owners: Rows, classes: Rows) -> Rows:
    """The class that each owner has most often, or the first in a tie. Owners are numbered from 0."""
    width = classes.max() + 1
    pairs, counts = np.unique(owners * width + classes, return_counts=True)
    owners, classes = np.divmod(pairs[np.argsort(-counts, kind="stable")], width)
    found = np.zeros(owners.max() + 1, dtype=np.intp)
    named, first = np.unique(owners, return_index=True)
    found[named] = classes[first]
    return found


def scored_and_training(problem: Labelled) -> Rows:
    return problem.test if problem.train is None else np.union1d(problem.test, problem.train)


@dataclass(frozen=True)
class Classes:
    """The classes of a problem with one label a row."""

    names: list[str]
    of_row: Rows

    @classmethod
    def of(cls, problem: Labelled, rows: Rows) -> Self:
        labels, numbers = number(cast(Label, problem.labels[row]) for row in rows.tolist())
        of_row = np.full(len(problem.labels), -1)
        of_row[rows] = numbers
        return cls([problem.class_names.get(label, str(label)) for label in labels], of_row)

    def named(self, rows: Rows) -> list[str]:
        return [self.names[found] for found in self.of_row[rows].tolist()]

    def require_two(self, rows: Rows, what: str) -> None:
        found = np.unique(self.of_row[rows])
        if len(found) < 2:
            have = (
                f"All {what} clips have the class {self.names[found[0]]!r}"
                if len(found)
                else f"No {what} clips"
            )
            raise EarmarkError(f"{have}, but a score needs two classes or more. Check the labels and splits.")
