"""Which rows a probe may learn from, and which it is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.arrays import Rows
from earmark.data.tables import Label
from earmark.errors import EarmarkError, some
from earmark.task_types.embedding.protocol import SEED, Rules
from earmark.task_types.labelled import content
from earmark.task_types.labelled.classes import number
from earmark.task_types.labelled.folds import deal
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.task import DIVIDE_RECORDINGS, USUAL_FOLDS, FoldSettings

Strata = Rows | Sequence[Label] | Sequence[tuple[Label, ...]]


@dataclass(frozen=True)
class Split:
    train: Rows
    """Rows. Under the default conventions, their order follows from their content."""
    test: Rows
    """Positions among the scored rows."""
    name: str = ""
    """The fold's value in the fold column, or its group if it is one group, or else its number."""


def held_out_training(problem: Labelled, rules: Rules[FoldSettings]) -> Rows | None:
    """The training split, unless the scored split is to be cross-validated."""
    return None if rules.settings.folds else problem.train


def make_splits(problem: Labelled, strata: Strata, rules: Rules[FoldSettings]) -> list[Split]:
    """Splits whose test sides cover `problem.test` once.

    `strata` holds a class, or a tuple of them, for each of those rows. Folds share each class evenly.
    """
    if (train := held_out_training(problem, rules)) is not None:
        splits = [Split(train, np.arange(len(problem.test)))]
    else:
        folds, names = _folds(problem, strata, rules)
        # Folds' names reach a baseline, which holds no clip's name.
        files = {(clip.recording or clip).name.casefold() for clip in problem.clips}
        names = names if files.isdisjoint(names) else range(1, len(names) + 1)
        splits = [
            Split(problem.test[folds != fold], np.flatnonzero(folds == fold), str(name))
            for fold, name in enumerate(names)
        ]
    if rules.like_mteb:
        return splits
    for split in splits:
        _refuse_leaks(problem, split.train, problem.test[split.test])
    return [Split(problem.shuffled(split.train), split.test, split.name) for split in splits]


def _folds(problem: Labelled, strata: Strata, rules: Rules[FoldSettings]) -> tuple[Rows, Sequence[Label]]:
    """The fold of each scored row, and the name of each fold."""
    asked, rows = rules.settings.folds, problem.test
    if problem.folds is not None and not rules.like_mteb:
        return _given(problem.folds, rows, asked)
    if not rules.like_mteb and (together := problem.groups or problem.recordings):
        names, groups = number(together[row] for row in rows.tolist())
        count, keys = asked or max(min(USUAL_FOLDS, len(names)), 2), content.hashed(names)
        _refuse_few_groups(problem, len(names), count)
        if len(names) == count:
            return groups, names if problem.groups else range(1, count + 1)
    elif len(rows) < (count := asked or USUAL_FOLDS):
        raise EarmarkError(
            f"{len(rows)} clips cannot fill {count} folds. Add clips, or lower `protocol.folds`."
        )
    elif rules.like_mteb:
        order = np.random.RandomState(SEED).permutation(len(rows))
        return np.sort(np.arange(len(rows)) % count)[np.argsort(order)], range(1, count + 1)
    else:
        groups, keys = np.arange(len(rows)), problem.keys[rows]
    classes = [own if isinstance(own, tuple) else (own,) for own in strata]
    return deal(groups, keys, classes, count), range(1, count + 1)


def _given(column: Sequence[Label], rows: Rows, asked: int | None) -> tuple[Rows, list[Label]]:
    names, folds = number(column[row] for row in rows)
    if len(names) < 2:
        raise EarmarkError("All clips are in one fold. Give two folds or more, or remove the fold column.")
    if asked not in (None, len(names)):
        raise EarmarkError(f"The fold column has {len(names)} folds, not {asked}. Remove `protocol.folds`.")
    return folds, names


def _refuse_few_groups(problem: Labelled, found: int, count: int) -> None:
    if found >= count:
        return
    lower = "lower `protocol.folds`, " if found > 1 else ""
    raise EarmarkError(
        f"{count} folds need as many groups, but the group column has {found}. "
        f"Add groups, {lower}or remove the group column."
        if problem.groups
        else f"{count} folds need as many recordings, but the clips are stretches of {found}. "
        f"Add recordings, {lower}or {DIVIDE_RECORDINGS}"
    )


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
