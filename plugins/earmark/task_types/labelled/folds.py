"""Deals clips, or whole groups of them, into folds that change little when clips are added."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from earmark.arrays import Rows
from earmark.task_types.labelled import content

REPAIRS = 5


def deal(groups: Rows, keys: content.Keys, classes: Sequence[Sequence[Hashable]], count: int) -> Rows:
    """The fold of each clip, given its group and its classes. `keys` has a random number for each group.

    A group counts under the rarest of its classes. Those of a class are lined up by their keys, and the
    line is cut into equal parts, so a new clip moves only those next to a cut.
    """
    groups = np.argsort(np.argsort(keys, kind="stable"))[groups]
    holders: defaultdict[str, set[int]] = defaultdict(set)
    for group, names in zip(groups.tolist(), classes, strict=True):
        for name in names or [""]:
            holders[str(name)].add(group)
    rarest_first = sorted(holders, key=lambda name: (len(holders[name]), name))
    members = [np.array(sorted(holders[name])) for name in rarest_first]
    folds = np.full(len(keys), -1)
    # Each class starts at another fold, so that the remainders do not pile up in one.
    for start, own in zip(content.hashed(rarest_first).tolist(), members, strict=True):
        line = own[folds[own] < 0]
        folds[line] = (np.arange(len(line)) * count // len(line) + start % count) % count
    _repair(folds, members, count)
    return folds[groups]


def _repair(folds: Rows, members: list[Rows], count: int) -> None:
    """Moves groups until each class that has two is in two folds, and no fold is empty."""
    held = Counter(group for own in members for group in own.tolist())
    for attempt in range(REPAIRS):
        for own in members:
            if len(own) > 1 and (folds[own] == folds[own[0]]).all():
                # A move can strand another of the group's classes, so one with few classes goes first.
                moved = sorted(own.tolist(), key=held.__getitem__)[attempt % len(own)]
                folds[moved] = (folds[moved] + 1) % count
    for empty in np.setdiff1d(np.arange(count), folds):
        folds[np.flatnonzero(folds == np.bincount(folds).argmax())[-1]] = empty
