"""Decodes, batches and encodes inputs."""
