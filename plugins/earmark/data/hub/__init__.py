"""Reads a task's tables from the Hugging Face Hub."""
