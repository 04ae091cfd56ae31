"""Imports and runs a user's own encoder, and fingerprints it for the cache."""
