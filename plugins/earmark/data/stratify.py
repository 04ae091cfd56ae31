"""Draws subsamples that keep the share of each label, and that hold the same rows as mteb's."""

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement

import numpy as np

from earmark.arrays import Rows
from earmark.data.tables import Label

LabelPair = tuple[Label, Label]
SIDES = (0, 1)
KEPT = 0


def stratified_subsample(labels: Sequence[Label], n: int, seed: int) -> list[int]:
    """Choose `n` rows with one label each. This uses `datasets`, since scikit-learn would draw other rows."""
    from datasets import ClassLabel, Dataset, Features, Value

    classes, numbers = np.unique(labels, return_inverse=True)
    features = Features(row=Value("int64"), label=ClassLabel(num_classes=len(classes)))
    rows = Dataset.from_dict({"row": np.arange(len(labels)), "label": numbers}, features)
    return list(rows.train_test_split(test_size=n, seed=seed, stratify_by_column="label")["test"][:]["row"])


def iterative_subsample(labels: Sequence[Iterable[Label]], n: int, seed: int) -> Rows:
    """Choose about `n` multilabel rows, in ascending order, or all of them if there are no more than `n`.

    This is second-order iterative stratification (Sechidis et al. 2011; Szymański and Kajdanowicz 2017),
    which also keeps the share of each pair of labels. Ties are broken as in mteb.
    """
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

    def assign(row: int, choices: list[int]) -> None:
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
            assign(row, [side for side in SIDES if quotas[key][side] == max(quotas[key])])
    for row in reversed(range(total)):
        if not keys[row]:
            assign(row, [side for side in SIDES if room[side] > 0])
    return np.flatnonzero(sides == KEPT)


def _next_key(waiting: dict[LabelPair, dict[int, None]]) -> LabelPair:
    """Return the first key, unless it is a single label and some pair of labels has fewer rows left."""
    first = next(iter(waiting))
    if first[0] != first[1]:
        return first
    rarer_pairs = (
        key for key, rows in waiting.items() if key[0] != key[1] and len(rows) < len(waiting[first])
    )
    return next(rarer_pairs, first)
