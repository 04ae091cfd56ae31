"""Finds the project: the folder with a user's own `tasks/`, `models/` and `results/`."""

import re
from contextlib import suppress
from pathlib import Path

from earmark.specs.recognition import is_ours, yaml_files

_PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
INI_FILES = (*_PYTEST_FILES, "pyproject.toml", "tox.ini", "setup.cfg")
_ROOT_FILES = (".git", "setup.py", *INI_FILES)


def project_folder(here: Path | None = None, *paths: Path, otherwise: Path | None = None) -> Path:
    """The project of a command that starts in `here` (the current folder by default) and names `paths`.

    It is the first folder with tasks or models at or above one of those. Without any, it is `otherwise`,
    the nearest folder that configures pytest, the nearest with a `pyproject.toml`, or `here`.
    """
    here = here or Path.cwd()
    above = (here, *here.parents)
    return (
        next(filter(None, map(_find_project, (here, *paths))), None)
        or otherwise
        or next(filter(_configures_pytest, above), None)
        or next((folder for folder in above if (folder / "pyproject.toml").is_file()), here)
    )


def _configures_pytest(folder: Path) -> bool:
    for name in INI_FILES:
        with suppress(OSError):
            content = (folder / name).read_bytes()
            if name in _PYTEST_FILES or re.search(rb"(?m)^\[(tool[.:])?pytest[].]", content):
                return True
    return False


def _find_project(start: Path) -> Path | None:
    """`start` or the nearest folder above it with tasks or models, within the same repository or package."""
    for folder in (start, *start.parents):
        with suppress(OSError):
            if any(
                is_ours(file, kind) for kind in ("task", "model") for file in yaml_files(folder / f"{kind}s")
            ):
                return folder
            if any((folder / name).exists() for name in _ROOT_FILES):
                break
    return None
