"""Arithmetic on rows of float32 vectors."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Values, Vectors

Float = TypeVar("Float", np.float32, np.float64)

TIE_DIGITS = 12
"""Cosines of `directions` are rounded to this, so that the order of a sum cannot break a tie."""
SAFE_EXPONENT = 24
CROWDED = 1e-4
"""Where vectors vary by less than this share of their mean square, float32 products lose their order."""


def moderate(vectors: Vectors) -> Vectors:
    """Scales very large or small vectors by a power of two, which is exact, so that float32 holds squares."""
    _, exponent = np.frexp(max(vectors.max(), -vectors.min()))
    return vectors if abs(exponent) <= SAFE_EXPONENT else np.ldexp(vectors, -exponent)


def for_distances(vectors: Vectors) -> Vectors:
    """Vectors whose distances are in the same proportions, and are safe to compute in float32."""
    vectors = moderate(vectors)
    centre = vectors.mean(axis=0, dtype=np.float64)
    if centre @ centre <= (1 - CROWDED) * squared_lengths(vectors).mean(dtype=np.float64):
        return vectors
    return moderate(vectors - centre.astype(np.float32))


def are_aligned(vectors: Vectors) -> bool:
    """Whether all point so nearly one way that float32 cannot order their cosines."""
    centre = np.einsum("i,ij->j", 1 / lengths(vectors), vectors, dtype=np.float64) / len(vectors)
    return bool(centre @ centre > 1 - CROWDED)


def spread_out(queries: Vectors, documents: Vectors) -> tuple[Vectors, Vectors]:
    """Vectors whose dot products are the cosines, less a constant for each query that is nearly 1."""
    rests = directions(documents)
    rests -= (centre := rests.mean(axis=0))
    sides = (directions(queries) - centre, np.ones(len(queries))), (rests, dots(rests, centre))
    first, second = (np.column_stack(side).astype(np.float32) for side in sides)
    return first, second


def squared_lengths(vectors: Vectors) -> Vectors:
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors))


def lengths(vectors: Vectors) -> Vectors:
    """Never 0, so that a zero vector can be divided by its own."""
    return np.maximum(np.sqrt(squared_lengths(vectors)), np.float32(1e-12))


def unit(vectors: Vectors) -> Vectors:
    return vectors / lengths(vectors)[:, None]


def dots(first: NDArray[Float], second: NDArray[Float]) -> NDArray[Float]:
    """Dot products along the last axis. Each is summed alone, so equal vectors give equal results."""
    return (first[..., None, :] @ second[..., :, None])[..., 0, 0]


def directions(vectors: Vectors | Values) -> Values:
    """Unit vectors in float64, which keeps apart the cosines near 1 that many encoders give."""
    wide = vectors.astype(np.float64)
    wide /= np.maximum(np.sqrt(np.einsum("ij,ij->i", wide, wide)), np.finfo(np.float64).tiny)[:, None]
    return wide


def cosines(first: Vectors, second: Vectors) -> Values:
    """The cosine of each row of one with the same row of the other."""
    return np.asarray(np.einsum("ij,ij->i", directions(first), directions(second)).round(TIE_DIGITS))
