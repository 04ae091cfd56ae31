"""Finds the folder that holds a user's own `tasks/` and `models/`."""

from contextlib import suppress
from pathlib import Path

from earmark.specs.recognition import is_ours, yaml_files

INI_FILES = ("pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_ROOT_FILES = (".git", "setup.py", *INI_FILES)


def find_project(start: Path) -> Path | None:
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
