"""Finds the tasks and items that paths and node ids on the command line name."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from earmark.specs.case import ItemKey


@dataclass
class Arguments:
    tasks: set[str] = field(default_factory=set)
    """Those that are named whole."""
    items: dict[ItemKey, str] = field(default_factory=dict)
    """Each with the task of the file that it was looked for in."""
    for_pytest: list[str] = field(default_factory=list)
    """What may hold ordinary tests. pytest never sees the rest, since a built-in id is no real path."""
    has_project: bool = False
    """Whether the project's own folder is among them, as in `pytest .`."""


def read_arguments(
    config: pytest.Config, project: Path, places: Mapping[str, str], deleted: Collection[str]
) -> Arguments:
    """`places` has each task's path from `tasks/` on, and `deleted` those that only the baseline knows."""
    found = Arguments()
    for argument in config.args:
        path, _, name = argument.partition("::")
        place = Path(os.path.relpath(config.invocation_params.dir / path, project))
        below = [task for task, file in places.items() if Path(file).is_relative_to(place)]
        is_folder = (project / place).is_dir()
        if is_folder and place != Path():  # A real folder means the files in it.
            below = [task for task in below if (project / places[task]).exists()]
            # Nothing says where a deleted task's file was, so any folder of tasks may have held it.
            below += deleted if place.parts[0] == "tasks" else ()
        if name and below and [name] != below:
            found.items[ItemKey.parse(name)] = below[0]
        else:
            found.tasks.update(below)
        if is_folder or not below:
            found.for_pytest.append(argument)
        found.has_project |= place == Path()
    return found
