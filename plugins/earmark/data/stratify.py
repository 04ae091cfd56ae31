"""A subsample of multilabel rows that keeps the share of every label and pair of labels.

This is second-order iterative stratification (Sechidis et al. 2011; Szymański and Kajdanowicz 2017).
Ties are broken as in mteb, so that the same rows are kept.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement

import numpy as np

from earmark.arrays import Rows
from earmark.data.tables import Label

LabelPair = tuple[Label, Label]
SIDES = (0, 1)
KEPT = 0


def iterative_subsample(labels: Sequence[Iterable[Label]], n: int, seed: int) -> Rows:
    """About `n` positions in `labels`, ascending; all of them when there are no more than `n`."""
    total = len(labels)
    if total <= n:
        return np.arange(total)
    rng = np.random.RandomState(seed)
    shares = (n / total, 1.0 - n / total)
    keys = [list(combinations_with_replacement(sorted(set(row)), 2)) for row in labels]
    waiting: dict[LabelPair, dict[int, None]] = {}
    for row, row_keys in enumerate(keys):
        for key in row_keys:
            waiting.setdefault(key, {})[row] = None
    quotas = {key: [len(rows) * share for share in shares] for key, rows in waiting.items()}
    room = [total * share for share in shares]
    sides = np.empty(total, dtype=int)

    def deal(row: int, choices: list[int]) -> None:
        sides[row] = side = choices[0] if len(choices) == 1 else rng.choice(choices)
        room[side] -= 1
        for key in keys[row]:
            quotas[key][side] -= 1
            del waiting[key][row]
            if not waiting[key]:
                del waiting[key]

    while waiting:
        key = _next_key(waiting)
        for row in reversed(list(waiting[key])):
            deal(row, [side for side in SIDES if quotas[key][side] == max(quotas[key])])
    for row in reversed(range(total)):
        if not keys[row]:
            deal(row, [side for side in SIDES if room[side] > 0])
    return np.flatnonzero(sides == KEPT)


def _next_key(waiting: dict[LabelPair, dict[int, None]]) -> LabelPair:
    """The first key, unless it is a single label and some pair of labels has fewer rows left."""
    first = next(iter(waiting))
    if first[0] != first[1]:
        return first
    rarer_pairs = (
        key for key, rows in waiting.items() if key[0] != key[1] and len(rows) < len(waiting[first])
    )
    return next(rarer_pairs, first)
