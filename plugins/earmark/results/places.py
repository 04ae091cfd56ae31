"""Finds the project's results for a command that starts in any of its folders."""

import os
from pathlib import Path

from earmark.specs.project import project_folder

LATEST = Path("results/latest")


def in_project(path: Path) -> Path:
    """Turn a path relative to the project into one relative to the current folder."""
    return Path(os.path.relpath(project_folder() / path))


def latest_results() -> Path:
    """The current folder's `results/latest` if it has one, and otherwise the project's."""
    return LATEST if LATEST.is_dir() else in_project(LATEST)


def suggest_in_project(path: Path) -> str:
    """A hint for a path that was typed in a subfolder as if from the project's folder."""
    if path.is_absolute() or path.exists() or not (meant := in_project(path)).exists():
        return ""
    return f" Did you mean {meant}?"
