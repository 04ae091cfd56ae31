"""Chooses the column of labels, and the type of task that such labels call for."""

import re
from collections.abc import Iterable

from earmark.commands.drafts import words
from earmark.commands.drafts.words import quoted
from earmark.data import cells, roles
from earmark.data.lists import lists
from earmark.data.tables import Table
from earmark.errors import EarmarkError, some

CLASSES = {"label", "labels", "class", "classes", "category", "tag", "tags", "target"}
PLURALS = {"labels", "classes", "tags", "categories", "genres", "instruments", "events"}
RATINGS = {"rating", "ratings", "score", "mos", "grade"}
QUANTITIES = RATINGS | {"age", "year", "tempo", "bpm", "valence", "arousal", "dominance", "snr", "distance"}
NOT_LABELS = {"duration", "dur", "length", "len", "sr", "samplerate", "channels", "channel", "size", "view"}
NOT_LABELS |= {"index", "idx", "unnamed", "take", "selection", "freq", "url", "licence", "license", "votes"}
NOT_LABELS |= {"bitrate", "codec", "format", "bytes", "samples", "frames", "sampling"}
SUBJECTS = {"species", "genre", "emotion", "instrument", "scene", "event", "word", "keyword"}
"""Beside one of these, a rating may be no more than the quality of the recording."""
MANY_CLASSES = 20


def candidates(table: Table, columns: Iterable[str]) -> list[str]:
    """Return those of the columns that could be labels: their values repeat, or are measurements."""
    found = []
    for column in columns:
        count, name = len(words.distinct(table, column)), words.words(column)
        may_be_id = not name & QUANTITIES and (count == len(table) or "id" in name)
        is_measured = any(not (it.is_integer() and may_be_id) for it in words.numbers(table, column))
        is_named, is_technical = name & (CLASSES | PLURALS), name & NOT_LABELS or name >= {"sample", "rate"}
        if count > 1 and (is_named or (not is_technical and (is_measured or 2 * count <= len(table)))):
            found.append(column)
    return found


def named(table: Table, columns: list[str]) -> list[str]:
    """Return the columns whose names say that they are the label, the usual name alone if there is one."""
    columns = [column for column in columns if words.distinct(table, column)]
    if usual := Table({column: [] for column in columns}).find(*roles.USUAL["label"]):
        return [usual]
    found = [column for column in columns if words.words(column) & (CLASSES | RATINGS)]
    if found and all(words.words(column) & RATINGS for column in found):
        found += [it for it in candidates(table, columns) if words.words(it) & SUBJECTS and it not in found]
    return found


def choose(table: Table, columns: list[str], has_text: bool) -> list[str]:
    """Return the one column among these, or those that each flag a class. Raise if it could be several."""
    if len(columns) > 2 and all(words.distinct(table, it) <= {"0", "1", "0.0", "1.0"} for it in columns):
        return columns
    first, *others = sorted(columns, key=lambda it: bool(words.numbers(table, it)))
    if not all(words.are_alike(table, first, it) for it in others):
        shown = (f"{it!r} ({some(sorted(words.distinct(table, it)), 3)[:60]})" for it in columns)
        raise EarmarkError(
            f"Cannot tell which column is the label: {some(shown, 12)}. Choose with --label"
            f"{', or search by text with --type retrieval' * has_text}."
        )
    return [first]


def type_of(table: Table, column: str) -> tuple[str, list[str]]:
    """Return the type for a column of labels, and others that fit it too. Raise if it cannot be told."""
    found, name = words.distinct(table, column), words.words(column)

    def unsure(holds: str, *types: str) -> EarmarkError:
        return EarmarkError(
            f"Cannot tell the type: {column!r} holds {holds}, such as {quoted(words.sample(found)[-3:])}. "
            f"Choose {' or '.join(f'--type {it}' for it in types)}."
        )

    if column in table.class_names and not any(isinstance(cell, list) for cell in table[column]):
        return "classification", ["clustering", "zeroshot"]
    if (numbers := words.numbers(table, column)) and not name & PLURALS:
        if name & QUANTITIES and len(numbers) > 2:
            return "regression", ["classification"] * (len(numbers) <= MANY_CLASSES)
        if any("," in it for it in found):
            raise unsure("decimal commas or lists of classes", "regression", "multilabel")
        if not all(map(float.is_integer, numbers)):
            return "regression", ["classification"] * (len(numbers) <= MANY_CLASSES)
        is_decimal = all(isinstance(it, float) or "." in str(it) for it in table[column] if it)
        is_class = name & (CLASSES | {"id"}) or len(numbers) <= MANY_CLASSES
        if len(numbers) > 2 and (is_decimal or not is_class):
            raise unsure("numbers that may be amounts or classes", "regression", "classification")
        return "classification", ["regression", "clustering"]
    if numbers and not any("," in it for it in found) and not all(map(float.is_integer, numbers)):
        return "regression", []
    try:
        rows = {tuple(map(cells.text, row or ())) for row in lists(table, column, None)}
    except EarmarkError:  # Lists that cannot be read. The task says why when it loads.
        return "multilabel", []
    if any(isinstance(cell, list) or re.match(r"\[['\"\d\]]", str(cell)) for cell in table[column]):
        return "multilabel", []
    if any(len(row) > 1 for row in rows):
        pieces = [piece for row in rows for piece in set(row)]
        if len(set(pieces)) < len(pieces) or name & PLURALS or not any("," in it for it in found):
            return "multilabel", ["classification"]
        raise unsure("lists of labels, or names with commas", "multilabel", "classification")
    if has_spaced_lists(table, column):
        raise unsure("lists of labels, or names with spaces", "multilabel", "classification")
    return "classification", ["clustering", "zeroshot", *["anomaly"] * ("normal" in map(str.casefold, found))]


def has_spaced_lists(table: Table, column: str) -> bool:
    """Whether spaces may stand between labels, as in `dog rain` beside `dog` and `rain`."""
    found = words.distinct(table, column)
    if any(mark in it for it in found for mark in ";|,["):
        return False
    spaced = [set(it.split()) for it in found if " " in it]
    if words.words(column) & PLURALS:
        return any(it & found for it in spaced) or len(set().union(*spaced)) < sum(map(len, spaced))
    return any(it <= found for it in spaced)


def are_truths(table: Table, column: str) -> bool:
    found = {it.casefold().strip("[]") for it in words.distinct(table, column)}
    return bool(found) and found <= cells.TRUTHS.keys()
