"""Regression: how well a ridge probe predicts a number for each clip."""
