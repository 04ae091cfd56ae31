"""Failures that users can act on. They are shown as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

MAX_NAMED = 200
"""How many faulty rows or files one message lists."""


class EarmarkError(Exception):
    """Something is wrong with the input or the machine, and the message says what."""


class UnreachableError(EarmarkError):
    """Data or weights cannot be fetched. Items that share the message are reported once."""


class GateError(EarmarkError):
    """An item does not meet its baseline or its floor."""


class WriteError(EarmarkError):
    """The disk is full, or a folder is not writable."""


class MissingExtraError(EarmarkError):
    """A model needs a package that is not installed. The message holds the install command."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint such as " Did you mean 'label'?", or nothing when no known word is close."""
    by_case = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_case, n=1)
    return f" Did you mean {by_case[close[0]]!r}?" if close else ""


def some(names: Iterable[object], limit: int = 5) -> str:
    """The first few of `names`, and how many more there are."""
    rest = iter(names)
    shown = ", ".join(map(str, islice(rest, limit)))
    more = sum(1 for _ in rest)
    return f"{shown} and {more} more" if more else shown


def printable(text: str) -> str:
    """`text` on one line, with control characters spelled out."""
    if text.isprintable():
        return text
    return "".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in text)
