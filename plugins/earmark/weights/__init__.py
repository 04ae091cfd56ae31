"""Finds, downloads and loads checkpoints."""
