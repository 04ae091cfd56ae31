"""Chooses the columns that divide the data: splits, folds, groups, and the times within files."""

import math
from contextlib import suppress

from earmark.audio.segments import seconds
from earmark.commands.drafts import words
from earmark.data import roles, times
from earmark.data.segments import ROUNDING
from earmark.data.tables import Table, positions
from earmark.data.times import TimeColumns
from earmark.errors import EarmarkError

# What rows can share, from the widest to the narrowest.
GROUPS = (
    *(
        "group",
        "speaker",
        "spk",
        "spkr",
        "talker",
        "client",
        "actor",
        "singer",
        "artist",
        "subject",
        "patient",
    ),
    *("participant", "user", "recordist", "site", "location", "session", "chapter", "recording", "src", "fs"),
)
_OF_AN_ID = {"id", "ids", "name", "number", "no", "nr", "idx", "file", "code"}
_NOT_SECONDS = {"sample", "samples", "frame", "frames", "min", "mins", "minute", "minutes", "hour", "hours"}
_NOT_SECONDS |= {"h", "hr", "hrs", "us", "ns", "idx", "index", "beat", "beats", "tick", "ticks"}


def split_column(table: Table) -> str | None:
    def holds_splits(column: str) -> bool:
        found = {it.casefold() for it in words.distinct(table, column)}
        return len(found) > 1 and (found <= roles.SPLITS.keys() or {"train", "test"} <= found)

    return table.find("split") or next(filter(holds_splits, table.names), None)


def unread_splits(table: Table) -> list[str]:
    """Return the columns that speak of splits in words that a task does not read, such as `is_train`."""

    def speaks_of_splits(column: str) -> bool:
        found = words.distinct(table, column)
        named = (words.words(it) & words.SPLITS.keys() for it in found)
        return len(found) > 1 and (all(named) or bool(len(found) == 2 and words.split_of(column)))

    return [*filter(speaks_of_splits, table.names)]


def fold_column(table: Table) -> str | None:
    named = (it for it in table.names if words.words(it) - {"cv", "k"} - _OF_AN_ID in ({"fold"}, {"kfold"}))
    return next(named, None)


def group_columns(table: Table) -> list[str]:
    """Return the columns that are named like a speaker or a source, and whose values repeat."""
    return [
        column
        for word in GROUPS
        for column in table.names
        if words.words(column) - _OF_AN_ID in ({word}, {f"{word}id"})
        and 1 < len(words.distinct(table, column)) < len(table)
    ]


def crosses(table: Table, group: str, sides: list[str]) -> bool:
    """Whether some group has rows on two sides."""
    groups = words.values(table, group)
    return len(set(zip(groups, sides, strict=True))) > len(set(groups))


def are_cut(table: Table, audio: str, found: TimeColumns) -> bool:
    """Whether the files are the stretches already, so that the times are those of longer recordings."""
    names, whole, measured, is_outside = words.values(table, audio), 0, 0, False
    stretches = times.read(table, found)
    if len(set(zip(names, stretches, strict=True))) > len(set(names)):
        return False
    for row in range(0, len(table), len(table) // words.SAMPLE + 1):
        clip, (start, end) = table[audio][row], stretches[row] or (0, None)
        if clip and not clip.missing and end is not None:
            with suppress(EarmarkError):
                length = seconds(clip)
                measured += 1
                whole += (
                    abs(end - start - length) <= min(ROUNDING, length / 20) or start >= length >= end - start
                )
                is_outside |= end > length + min(ROUNDING, length / 20)
    # While all stretches lie within their files, a few may be real, and cutting the others does no harm.
    return is_outside and whole > 0.8 * measured


def refuse_other_units(found: TimeColumns) -> None:
    if odd := [name for name in found if name and words.words(name) & _NOT_SECONDS]:
        raise EarmarkError(
            f"The times in {words.quoted(odd)} are not seconds. Convert them, and rename them."
        )


def overlap(table: Table, audio: str, label: str, found: TimeColumns) -> bool:
    """Whether stretches with different labels overlap, by more than rounding would make them."""
    stretches, labels = times.read(table, found), words.values(table, label)
    for rows in positions(words.values(table, audio)).values():
        timed = sorted((it[0], it[1] or math.inf, labels[row]) for row in rows if (it := stretches[row]))
        furthest = (0.0, "")
        for start, end, name in timed:
            if furthest[0] - start > ROUNDING and name != furthest[1]:
                return True
            furthest = max(furthest, (end, name))
    return False
