"""Which rows a probe may learn from, and which it is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.arrays import Rows
from earmark.data.tables import Label
from earmark.errors import EarmarkError, some
from earmark.task_types.embedding.protocol import SEED, Rules
from earmark.task_types.labelled.classes import number
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.task import USUAL_FOLDS, ProbeSettings


@dataclass(frozen=True)
class Split:
    train: Rows
    """Rows."""
    test: Rows
    """Positions among the scored rows."""


def held_out_training(problem: Labelled, rules: Rules[ProbeSettings]) -> Rows | None:
    """The training split, unless the scored split is to be cross-validated."""
    return None if rules.settings.folds else problem.train


def make_splits(problem: Labelled, strata: Rows, rules: Rules[ProbeSettings]) -> list[Split]:
    """Splits whose test sides cover `problem.test` once. `strata` holds a class for each of those rows."""
    if (train := held_out_training(problem, rules)) is not None:
        splits = [Split(train, np.arange(len(problem.test)))]
    else:
        folds = _folds(problem, strata, rules)
        splits = [
            Split(problem.test[folds != fold], np.flatnonzero(folds == fold)) for fold in np.unique(folds)
        ]
    if not rules.like_mteb:
        for split in splits:
            _refuse_leaks(problem, split.train, problem.test[split.test])
    return splits


def _folds(problem: Labelled, strata: Rows, rules: Rules[ProbeSettings]) -> Rows:
    """The fold of each scored row."""
    asked = rules.settings.folds
    if problem.folds is not None and not rules.like_mteb:
        return _given(problem.folds, problem.test, asked)
    if problem.groups is not None and not rules.like_mteb:
        return _grouped(number(problem.groups[row] for row in problem.test)[1], strata, asked)
    size, count = len(strata), asked or USUAL_FOLDS
    if size < count:
        raise EarmarkError(f"{size} clips cannot fill {count} folds. Add clips, or lower `protocol.folds`.")
    order = np.random.RandomState(SEED).permutation(size)
    turns = np.arange(size) % count
    folds = np.empty(size, dtype=np.intp)
    if rules.like_mteb:
        folds[order] = np.sort(turns)
    else:
        folds[order[np.argsort(strata[order], kind="stable")]] = turns
    return folds


def _given(column: Sequence[Label], rows: Rows, asked: int | None) -> Rows:
    names, folds = number(column[row] for row in rows)
    if len(names) < 2:
        raise EarmarkError("All clips are in one fold. Give two folds or more, or remove the fold column.")
    if asked not in (None, len(names)):
        raise EarmarkError(f"The fold column has {len(names)} folds, not {asked}. Remove `protocol.folds`.")
    return folds


def _grouped(groups: Rows, strata: Rows, asked: int | None) -> Rows:
    """Deal whole groups, largest first, each to the fold that so far has least of its classes."""
    sizes = np.bincount(groups)
    count = asked or max(min(USUAL_FOLDS, len(sizes)), 2)
    if len(sizes) < count:
        raise EarmarkError(
            f"{count} folds need as many groups, but the group column has {len(sizes)}. "
            "Add groups, lower `protocol.folds`, or remove the group column."
        )
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(sizes)[:-1])
    class_sizes = np.bincount(strata)
    held = np.zeros((count, len(class_sizes)))
    folds = np.empty(len(groups), dtype=np.intp)
    for group in np.lexsort((np.random.RandomState(SEED).permutation(len(sizes)), -sizes)):
        classes = strata[members[group]]
        overlap = (held[:, classes] / class_sizes[classes] ** 2).sum(axis=1)
        folds[members[group]] = fold = np.lexsort((held.sum(axis=1), overlap))[0]
        np.add.at(held[fold], classes, 1)
    return folds


def _refuse_leaks(problem: Labelled, train: Rows, test: Rows) -> None:
    if np.isin(test, train).any():
        raise EarmarkError(
            "The probe would be scored on clips that it learns from. "
            "Score another split, or cross-validate this one with `protocol: {folds: 5}`."
        )
    if (groups := problem.groups) is None:
        return
    if both := sorted({groups[row] for row in train.tolist()} & {groups[row] for row in test.tolist()}):
        raise EarmarkError(
            f"The given splits or folds put these groups among both training and test clips: {some(both)}. "
            "Keep each group on one side, or remove the group column."
        )
