"""Random numbers that follow from the content of clips, so that the order of rows decides nothing."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray

from earmark.audio.clips import Clip, FileClip
from earmark.errors import EarmarkError
from earmark.results.record import USUAL_SECONDS

Keys = NDArray[np.uint64]
SAMPLE_BYTES = 4096


def identity(clip: Clip, seconds: float | None = USUAL_SECONDS) -> str:
    """A digest that is the same for every model. By default it is the one that a result needs anyway."""
    return clip.name if clip.missing else clip.digest(seconds)


def keys(clips: Sequence[Clip], labels: Sequence[object], unscored: Collection[int]) -> Keys:
    """Hashes each clip. Few of the `unscored` rows may be drawn, so their files are only sampled."""
    found = [
        _sample(clip) if row in unscored and isinstance(clip, FileClip) else identity(clip)
        for row, clip in enumerate(clips)
    ]
    counts = Counter(found)
    # Files that are silent in the middle have one sample, and copies may have different labels.
    return hashed(
        key if counts[key] == 1 else (identity(clip), label)
        for key, clip, label in zip(found, clips, labels, strict=True)
    )


def hashed(values: Iterable[object]) -> Keys:
    return np.array([xxhash.xxh3_64_intdigest(str(value).encode()) for value in values], dtype=np.uint64)


def mixed(keys: Keys, draw: int) -> Keys:
    """Other keys for each `draw`: the output of the SplitMix64 generator, with each key as its seed."""
    keys = keys + np.uint64((draw + 1) * 0x9E3779B97F4A7C15 % 2**64)
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> np.uint64(31)


def _sample(clip: Clip) -> str:
    """Digests a file's size and its middle."""
    try:
        return xxhash.xxh3_128_hexdigest(clip.middle(SAMPLE_BYTES), seed=clip.size())
    except OSError as error:
        raise EarmarkError(f"Cannot read {clip.name}: {error.strerror}.") from error
