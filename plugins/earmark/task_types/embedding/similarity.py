"""Arithmetic on rows of float32 vectors."""

import numpy as np

from earmark.arrays import Vectors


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
