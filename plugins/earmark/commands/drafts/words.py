"""Reads what the names of files and columns say, and what a column's cells look like."""

import re
from collections.abc import Iterable
from pathlib import Path

from earmark.data import cells, roles
from earmark.data.tables import Table
from earmark.errors import EarmarkError, some

SPLITS = roles.SPLITS | {"development": "train", "devel": "validation", "evaluate": "test"}
SAMPLE = 40

_SPLIT = re.compile(rf"(?<![a-z])({'|'.join(SPLITS)})(?:set)?(?![a-z])")
_GAPS = {"", "nan", "na", "n/a", "null"}


def words(name: str) -> set[str]:
    """Return the words of a name: `classID` has "class" and "id"."""
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def split_of(name: str) -> str | None:
    """Return the split that a path's last such word stands for, as in `fold1_evaluate.csv`."""
    found = _SPLIT.findall(name.casefold())
    return SPLITS[found[-1]] if found else None


def without_split(name: str) -> str:
    """Return what the paths of all splits of one data set have in common."""
    return _SPLIT.sub("*", name.casefold())


def by_split(paths: Iterable[Path], top: Path) -> dict[str, Path]:
    """Return the split of each path. A development set is the one to learn from if there is no other."""
    found: dict[str, Path] = {}
    for path in paths:
        split = split_of(path.relative_to(top).as_posix()) or ""
        if found.setdefault(split, path) != path:
            raise EarmarkError(
                f"Both {found[split].name} and {path.name} could be the {split} split. Move one out of {top}."
            )
    if found.keys() == {"validation", "test"}:
        found["train"] = found.pop("validation")
    return {split: found[split] for split in ("train", "validation", "test") if split in found}


def values(table: Table, column: str) -> list[str]:
    return [cells.text(cell).strip() for cell in table[column]]


def distinct(table: Table, column: str) -> set[str]:
    return {value for value in set(values(table, column)) if value.casefold() not in _GAPS}


def sample(items: Iterable[str]) -> list[str]:
    """Return some of the distinct items, evenly spaced, whatever their order."""
    ordered = sorted(set(items) - {""})
    return ordered[:: len(ordered) // SAMPLE + 1]


def numbers(table: Table, column: str) -> list[float]:
    """Return a column's distinct numbers. It has none if over a tenth of its cells are something else."""
    known = distinct(table, column)
    written = [value.replace("\u2212", "-") for value in values(table, column) if value in known]
    found = [it for it in written if re.fullmatch(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]\d+)?", it)]
    return sorted({float(it.replace(",", ".")) for it in found}) if len(found) >= 0.9 * len(written) else []


def is_prose(table: Table, column: str) -> bool:
    """Whether a column holds sentences, most of which differ."""
    found = distinct(table, column)
    return 2 * len(found) > len(table) and 2 * sum(" " in it for it in found) > len(found)


def are_alike(table: Table, one: str, other: str) -> bool:
    """Whether two columns divide the rows in the same way, as a class's name and its number do."""
    first, second = values(table, one), values(table, other)
    return len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


def quoted(names: Iterable[str]) -> str:
    return some(map(repr, names), 8)
