"""Turns clips and texts into vectors."""
