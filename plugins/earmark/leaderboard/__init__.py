"""Ranks and analyses results, and exchanges them with mteb."""
