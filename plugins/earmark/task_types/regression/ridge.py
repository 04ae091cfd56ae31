"""Ridge regression that chooses its penalty by cross-validation inside its training rows."""

from typing import NamedTuple

import numpy as np

from earmark.arrays import Rows, Values, Vectors

PENALTIES = np.logspace(-8, 1, 19)
"""In units of the centred vectors' sum of squares, so that their scale does not matter."""


class Line(NamedTuple):
    """One fit, or one for each column of `weights`."""

    centre: Values
    mean: float
    weights: Values

    def predict(self, vectors: Vectors | Values) -> Values:
        # Unlike a matrix product, this sums each row alike, so equal vectors get equal predictions.
        return np.asarray(self.mean + np.einsum("ij,j...->i...", vectors - self.centre, self.weights))


def learn(vectors: Vectors, targets: Values, folds: Rows) -> Line:
    """Fits all rows with the penalty that gives the least squared error over these folds."""
    errors = np.zeros(len(PENALTIES))
    for held in (folds == fold for fold in np.unique(folds)):
        lines = _fit(vectors[~held], targets[~held])
        errors += np.square(lines.predict(vectors[held]) - targets[held, None]).sum(axis=0)
    lines = _fit(vectors, targets)
    return lines._replace(weights=lines.weights[:, errors.argmin()])


def _fit(vectors: Vectors, targets: Values) -> Line:
    """Solves for every penalty at once, over the rows or the dimensions, whichever are fewer."""
    centre, mean = vectors.mean(axis=0, dtype=np.float64), float(targets.mean())
    rows, rest = vectors - centre, targets - mean
    tall = len(rows) >= len(centre)
    gram = rows.T @ rows if tall else rows @ rows.T
    spreads, axes = np.linalg.eigh(gram)
    along = axes.T @ (rows.T @ rest if tall else rest)
    solved = axes @ (along[:, None] / (spreads[:, None] + PENALTIES * (np.trace(gram) or 1)))
    return Line(centre, mean, solved if tall else rows.T @ solved)
