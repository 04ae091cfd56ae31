"""Picks a few cached vectors to encode again, and tells whether the model still gives them."""

import random
from collections.abc import Mapping

import numpy as np

from earmark.arrays import Vectors
from earmark.audio.clips import Input
from earmark.encoders.cache.store import Place

LENGTHS = 6
ROUNDING = 1e-4  # Float32 sums come out a little differently in another batch, or on other threads.


def choose(cached: Mapping[bytes, tuple[Input, Place]]) -> list[bytes]:
    """Pick inputs of each kind, from the shortest to the longest, and one from each earlier run."""
    keys = random.Random().sample(list(cached), len(cached))  # Other inputs each time, where lengths tie.
    kinds: dict[tuple[bool, bool], list[bytes]] = {}
    for key in sorted(keys, key=lambda key: (cached[key][1].seconds, len(cached[key][0].text or ""))):
        source = cached[key][0]
        kinds.setdefault((source.audio is None, source.text is None), []).append(key)
    steps = range(LENGTHS)
    chosen = [kind[(len(kind) - 1) * step // (LENGTHS - 1)] for kind in kinds.values() for step in steps]
    by_run = {cached[key][1].run_id: key for key in (*keys, *chosen)}
    return list(dict.fromkeys([*chosen, *by_run.values()]))


def agree(stored: Vectors, fresh: Vectors) -> bool:
    """Whether the vectors differ only by rounding. Each number is compared, so large ones hide nothing."""
    typical = np.median(np.abs(stored[stored != 0])) if stored.any() else 0.0
    return stored.shape == fresh.shape and np.allclose(fresh, stored, rtol=ROUNDING, atol=ROUNDING * typical)
