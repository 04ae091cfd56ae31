"""Arithmetic on rows of float32 vectors."""

import numpy as np

from earmark.arrays import Values, Vectors

TIE_DIGITS = 12
"""Cosines of `directions` are rounded to this, so that the order of a sum cannot break a tie."""


def squared_lengths(vectors: Vectors) -> Vectors:
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors))


def lengths(vectors: Vectors) -> Vectors:
    """Never 0, so that a zero vector can be divided by its own."""
    return np.maximum(np.sqrt(squared_lengths(vectors)), np.float32(1e-12))


def unit(vectors: Vectors) -> Vectors:
    return vectors / lengths(vectors)[:, None]


def dots(first: Vectors, second: Vectors) -> Vectors:
    """Dot products along the last axis. Each is summed alone, so equal vectors give equal results."""
    return (first[..., None, :] @ second[..., :, None])[..., 0, 0]


def directions(vectors: Vectors) -> Values:
    """Unit vectors in float64, which keeps apart the cosines near 1 that many encoders give."""
    wide = vectors.astype(np.float64)
    wide /= np.maximum(np.sqrt(np.einsum("ij,ij->i", wide, wide)), np.finfo(np.float64).tiny)[:, None]
    return wide
