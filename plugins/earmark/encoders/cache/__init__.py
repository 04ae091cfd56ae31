"""Keeps vectors on disk, keyed by all that they depend on."""
