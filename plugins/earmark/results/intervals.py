"""95% intervals for a score and for the difference between two, from what a result stores.

Two things vary: which units (clips, queries, pairs) were scored, and which random draws were made.
Where units share a speaker or a recording, those blocks are left out one at a time, as in a jackknife.
Where folds differ by more than all this explains, their own spread counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt
from statistics import NormalDist, fmean

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.results.record import Cell, Interval

Z = NormalDist().inv_cdf(0.975)
# A cross-validated clip trains as well as tests, which adds this share to the variance from the choice of
# clips. One run cannot estimate it, so these are set from simulations.
REUSE, PAIRED_REUSE = 1.0, 0.5

Values = NDArray[np.float64]


@dataclass(frozen=True)
class _Sample:
    """A cell's figures, or their differences between two runs."""

    units: Values
    repeats: Values
    folds: Values
    blocks: NDArray[np.intp]
    """Each unit's two blocks, which may be the same one. Empty if the units are independent."""

    def __sub__(self, other: "_Sample") -> "_Sample":
        differences = self.units - other.units, self.repeats - other.repeats, self.folds - other.folds
        return _Sample(*differences, self.blocks if len(self.blocks) else other.blocks)


@dataclass(frozen=True)
class _Spread:
    count: float
    """How many equally weighted units the mean is worth."""
    squares: float
    """The sum of squared deviations that so many units would need to give the mean its variance."""
    critical: float


def proportion(right: float, total: float) -> Interval:
    """Wilson's interval for `right` out of `total`."""
    return _wilson(right / total, total, Z)


def interval(cells: Sequence[Cell]) -> Interval:
    """For the mean of the cells' scores. Outcomes of 0 and 1 alone give Wilson's interval."""
    lowest = cells[0].lowest
    width = 1 - lowest
    score = min(max((fmean(cell.score for cell in cells) - lowest) / width, 0.0), 1.0)
    spread = _spread([_sample(cell) for cell in cells], REUSE)
    # How much the units vary, relative to coin flips with the same mean. The halves pull that towards 1
    # where there is little to go on, so that a few perfect outcomes prove no certainty.
    dispersion = (spread.squares / width**2 + 0.5) / (spread.count * score * (1 - score) + 0.5)
    low, high = _wilson(score, spread.count / dispersion, spread.critical)
    return lowest + width * low, lowest + width * high


def paired(before: Sequence[Cell], after: Sequence[Cell]) -> Interval:
    """For the mean of `after` minus that of `before`, which scored the same units with the same draws."""
    before, after = (sorted(cells, key=lambda cell: (cell.subset, cell.split)) for cells in (before, after))
    if list(map(_layout, before)) != list(map(_layout, after)):
        raise EarmarkError("The two results did not score the same clips, so they cannot be paired.")
    change = fmean(cell.score for cell in after) - fmean(cell.score for cell in before)
    samples = [_sample(new) - _sample(old) for old, new in zip(before, after, strict=True)]
    spread = _spread(samples, PAIRED_REUSE)
    # Agresti and Min's adjustment: two more units, with half a flip each way. Outcomes here need not be
    # 0 or 1, so a flip is as large as those that were seen.
    flips = np.abs(np.concatenate([sample.units for sample in samples]))
    flip = float(np.square(flips).sum() / flips.sum()) if flips.any() else 1.0
    centre = change * spread.count / (spread.count + 2)
    half = spread.critical * sqrt(spread.squares + flip**2) / (spread.count + 2)
    most = 1 - after[0].lowest
    return max(min(centre - half, change), -most), min(max(centre + half, change), most)


def _layout(cell: Cell) -> object:
    sizes = {group: sum(len(line.split()) for line in lines) for group, lines in cell.outcomes.items()}
    return cell.subset, cell.split, sizes, len(cell.repeats), len(cell.folds)


def _sample(cell: Cell) -> _Sample:
    if not cell.outcomes:
        raise EarmarkError("An interval needs the outcome of each clip, which published results lack.")
    units = np.concatenate([values for _, values in sorted(cell.values().items())])
    words = (word.split(",") for _, lines in sorted(cell.blocks.items()) for word in " ".join(lines).split())
    blocks = np.array([(int(own[0]), int(own[-1])) for own in words], np.intp)
    return _Sample(units, np.array(cell.repeats), np.array(cell.folds), blocks)


def _spread(samples: Sequence[_Sample], reuse: float) -> _Spread:
    count = len(samples) ** 2 / sum(1 / len(sample.units) for sample in samples)
    variance = doubt = 0.0
    for sample in samples:
        # A lone unit shows no spread, so it is taken for a coin flip.
        of_units = _variance_of_mean(sample.units) if len(sample.units) > 1 else 0.25
        # Draws and folds also disagree by the luck of single units, which is not to be counted twice.
        if len(sample.repeats) > 1:
            draws, counted = sample.repeats, _luck(sample)
            if len(sample.folds):
                of_units += reuse * max(of_units - counted, 0)
        else:
            draws, counted = sample.folds, of_units
        of_draws = _variance_of_mean(draws)
        explained = of_units + max(of_draws - counted, 0)
        # Folds of whole speakers or recordings disagree by more than independent clips could.
        of_groups = max(_variance_of_mean(sample.folds) - explained, 0) if len(sample.repeats) > 1 else 0.0
        unsure = ((explained + of_groups) ** 2 - explained**2) / max(len(sample.folds) - 1, 1)
        if len(sample.blocks):
            of_blocks, freedom = _jackknife(sample)
            if of_blocks - of_units > of_groups:
                of_groups, unsure = of_blocks - of_units, of_blocks**2 / freedom
        variance += explained + of_groups
        # A few draws tell their variance only roughly, and so does a small subset among others.
        doubt += of_draws**2 / max(len(draws) - 1, 1) + unsure
        if len(samples) > 1:
            doubt += of_units**2 / max(len(sample.units) - 1, 1)
    satterthwaite = max(variance**2 / doubt, 1) if doubt else inf
    return _Spread(count, variance / len(samples) ** 2 * count * (count - 1), _student(satterthwaite))


def _jackknife(sample: _Sample) -> tuple[float, float]:
    """The variance of the mean from leaving out one block at a time, and its degrees of freedom."""
    deviations, (first, second) = sample.units - sample.units.mean(), sample.blocks.T
    two = first != second
    members = np.r_[first, second[two]]
    sizes, sums = np.bincount(members), np.bincount(members, np.r_[deviations, deviations[two]])
    variance = np.square(sums / (len(deviations) - sizes)).sum() * (len(sizes) - 1) / len(sizes)
    # What two blocks have in common was left out with each of them, and is to count once.
    _, pairs = np.unique(first[two] * len(sizes) + second[two], return_inverse=True)
    variance -= np.square(np.bincount(pairs, deviations[two]) / len(deviations)).sum()
    return float(variance), max(float(sizes.sum() ** 2 / np.square(sizes).sum()) - 1, 1)


def _variance_of_mean(values: Values) -> float:
    return float(values.var(ddof=1)) / len(values) if len(values) > 1 else 0.0


def _luck(sample: _Sample) -> float:
    """The variance from units being right in some draws only. Known when outcomes count the right draws."""
    repeats, shares = len(sample.repeats), np.abs(sample.units)
    if shares.max() > 1 or not np.allclose(shares, np.round(shares * repeats) / repeats, atol=1e-3):
        return 0.0
    return float((shares * (1 - shares)).mean()) / (len(shares) * (repeats - 1))


def _student(freedom: float) -> float:
    """The 97.5% point of Student's t."""
    if freedom == inf:
        return Z
    from scipy.special import stdtrit  # A tenth of a second, which most commands need not spend.

    return float(stdtrit(freedom, 0.975))


def _wilson(score: float, count: float, critical: float) -> Interval:
    pull = critical**2 / count
    centre = (score + pull / 2) / (1 + pull)
    half = sqrt(pull * score * (1 - score) + pull**2 / 4) / (1 + pull)
    return max(min(centre - half, score), 0.0), min(max(centre + half, score), 1.0)
