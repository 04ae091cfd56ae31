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
    """The tasks that are named with all their items."""
    items: dict[ItemKey, str] = field(default_factory=dict)
    """The items that are named by node id, each with the task of the file in that id."""
    for_pytest: list[str] = field(default_factory=list)
    """The arguments that may hold ordinary tests. pytest would refuse a built-in id, which is no path."""
    has_project: bool = False
    """Whether the project's own folder is among the arguments, as in `pytest .`."""


def read_arguments(
    config: pytest.Config, project: Path, files: Mapping[str, str], deleted: Collection[str]
) -> Arguments:
    """Sort the arguments. `files` has each task's path, and `deleted` the tasks that only a baseline has."""
    found = Arguments()
    for argument in config.args:
        typed, _, name = argument.partition("::")
        path = Path(os.path.relpath(config.invocation_params.dir / typed, project))
        tasks = [task for task, file in files.items() if Path(file).is_relative_to(path)]
        is_folder = (project / path).is_dir()
        if is_folder and path != Path():  # A real folder means the files in it, and no built-in ones.
            tasks = [task for task in tasks if (project / files[task]).exists()]
            # Nothing says where a deleted task's file was, so any folder of tasks may have held it.
            tasks += deleted if path.parts[0] == "tasks" else ()
        if name and tasks and [name] != tasks:  # `::Tones[mine]` is an item, and `::Tones` the whole task.
            found.items[ItemKey.parse(name)] = tasks[0]
        else:
            found.tasks.update(tasks)
        if is_folder or not tasks:
            found.for_pytest.append(argument)
        found.has_project |= path == Path()
    return found
