"""Picks a few cached vectors to encode again, and tells whether the model still gives them."""

import random
from collections.abc import Callable, Mapping

import numpy as np

from earmark.arrays import Vectors
from earmark.audio.clips import Input
from earmark.encoders.cache.store import Place, VectorCache

LENGTHS = 6
ROUNDING = 1e-4  # Float32 sums come out a little differently in another batch, or on other threads.


def find_changed(
    cache: VectorCache, sources: Mapping[bytes, Input], encode: Callable[[bytes], list[Vectors]]
) -> Input | None:
    """Return an input whose vector from an earlier run is not what `encode` now gives for its key."""
    cache.refresh()
    chosen = _choose({key: (it, place) for key, it in sources.items() if (place := cache.earlier(key))})
    stored = {entry.key: entry.vector for entry in cache.get(chosen)}
    for key in chosen:
        # The stored vector is gone if another worker has found a difference.
        if key not in stored or not any(_agree(stored[key], fresh) for fresh in encode(key)):
            return sources[key]
    return None


def _choose(cached: Mapping[bytes, tuple[Input, Place]]) -> list[bytes]:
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


def _agree(stored: Vectors, fresh: Vectors) -> bool:
    """Whether the vectors differ only by rounding. Each number is compared, so large ones hide nothing."""
    typical = np.median(np.abs(stored[stored != 0])) if stored.any() else 0.0
    return stored.shape == fresh.shape and np.allclose(fresh, stored, rtol=ROUNDING, atol=ROUNDING * typical)
