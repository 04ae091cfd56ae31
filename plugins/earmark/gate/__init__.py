"""Holds results to a recorded baseline."""
