"""Finds the project, and its results, for a command that starts in any of its folders."""

import os
from pathlib import Path

from earmark.specs.project import INI_FILES, find_project

LATEST = Path("results/latest")


def project_folder() -> Path:
    """The folder with the user's tasks or models. Without any, the one with pytest's configuration."""
    here = Path.cwd()
    configured = (it for it in (here, *here.parents) if any((it / name).is_file() for name in INI_FILES))
    return find_project(here) or next(configured, here)


def in_project(path: Path) -> Path:
    """The way from the current folder to a path that starts at the project's."""
    return Path(os.path.relpath(project_folder() / path))


def latest_results() -> Path:
    """The current folder's `results/latest` if it has one, and otherwise the project's."""
    return LATEST if LATEST.is_dir() else in_project(LATEST)


def suggest_in_project(path: Path) -> str:
    """A hint for a path that was typed in a subfolder as if from the project's folder."""
    if path.is_absolute() or path.exists() or not (meant := in_project(path)).exists():
        return ""
    return f" Did you mean {meant}?"
