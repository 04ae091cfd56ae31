"""Finds, decodes, resamples and degrades audio."""
