"""Finds task types, adapters and loading steps through entry points, earmark's own included."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib import metadata
from typing import Generic, TypeVar

from earmark.errors import EarmarkError
from earmark.specs.base import Record

R = TypeVar("R", bound=Record)


@cache
def _selector() -> Callable[..., metadata.EntryPoints]:
    """Reads the installed packages once, for all groups."""
    return metadata.entry_points().select


@cache
def _group(group: str) -> dict[str, list[metadata.EntryPoint]]:
    found: dict[str, list[metadata.EntryPoint]] = {}
    for entry in sorted(_selector()(group=group), key=lambda entry: entry.name):
        found.setdefault(entry.name, []).append(entry)
    if not found:
        raise EarmarkError(f"Nothing is registered under {group}. Install earmark again, with pip.")
    return found


class Registry(Mapping[str, type[R]], Generic[R]):
    """The classes of one entry-point group, by name. Each is imported when it is first asked for."""

    def __init__(self, group: str, base: type[R]) -> None:
        self.group = group
        self.base = base
        self._classes: dict[str, type[R]] = {}

    def __getitem__(self, name: str) -> type[R]:
        if name not in self._classes:
            self._classes[name] = self._load(*_group(self.group)[name])
        return self._classes[name]

    def _load(self, entry: metadata.EntryPoint, *rivals: metadata.EntryPoint) -> type[R]:
        where = f"{entry.name!r} in {self.group}"
        if rivals:
            raise EarmarkError(f"Both {entry.value} and {rivals[0].value} claim {where}. Uninstall one.")
        try:
            found = entry.load()
        except (ImportError, AttributeError) as error:
            raise EarmarkError(f"Cannot import {entry.value}, which is {where}: {error}") from error
        if not (isinstance(found, type) and issubclass(found, self.base)):
            raise EarmarkError(f"{entry.value}, which is {where}, is no {self.base.__name__}.")
        return found

    def __contains__(self, name: object) -> bool:
        return name in _group(self.group)

    def __iter__(self) -> Iterator[str]:
        return iter(_group(self.group))

    def __len__(self) -> int:
        return len(_group(self.group))
