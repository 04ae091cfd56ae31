"""Reads a task's tables from manifests and folders."""
