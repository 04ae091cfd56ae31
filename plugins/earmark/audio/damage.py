"""Gathers the clips that cannot be scored, so that one run names them all."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from earmark.audio.clips import Clip
from earmark.audio.decoding import opened
from earmark.errors import MAX_NAMED, EarmarkError, UnreachableError

MAX_THREADS = 8


class DamagedClipsError(EarmarkError):
    """Some clips cannot be scored. `messages` names each one, with the cause and the fix."""

    def __init__(self, messages: Iterable[str]) -> None:
        self.messages = list(dict.fromkeys(messages))
        super().__init__(self.messages)

    def __str__(self) -> str:
        if len(self.messages) == 1:
            return self.messages[0]
        lines = [f"{len(self.messages):,} clips cannot be scored:", *self.messages[:MAX_NAMED]]
        if more := len(self.messages[MAX_NAMED:]):
            lines.append(f"The other {more:,} are not listed.")
        return "\n  ".join(lines)


def find_damaged(clips: Iterable[Clip], seconds: float | None) -> list[str]:
    """Decode the first `seconds` of each clip, or all of it, and give a message for each that fails."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS), "earmark")
    try:
        return [*filter(None, pool.map(partial(damage, seconds=seconds), dict.fromkeys(clips)))]
    finally:
        pool.shutdown(cancel_futures=True)


def damage(clip: Clip, seconds: float | None) -> str | None:
    """Why the first `seconds` of a clip cannot be scored, or None if they can."""
    try:
        with opened(clip) as source:
            for _ in source.blocks(seconds):
                pass
    except UnreachableError:
        raise
    except EarmarkError as error:
        return str(error)
    return None
