"""Gathers the clips that cannot be scored, so that one run reports them all."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from earmark.audio.clips import Clip
from earmark.audio.recordings import opened
from earmark.audio.segments import by_recording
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
    """Decode the first `seconds` of each clip, or all of it, and return a message for each that fails."""
    return failures(partial(decoded_seconds, seconds=seconds), clips)


def damage(clip: Clip, seconds: float | None) -> str | None:
    """Return why the first `seconds` of a clip cannot be scored, or None if they can."""
    return _failure(partial(decoded_seconds, seconds=seconds), clip)


def decoded_seconds(clip: Clip, seconds: float | None) -> float:
    """Decode the first `seconds` of a clip, or all of it, and return the duration of what was decoded."""
    with opened(clip) as source:
        return sum(map(len, source.blocks(seconds))) / source.rate


def failures(decode: Callable[[Clip], object], clips: Iterable[Clip]) -> list[str]:
    """Call `decode` on each distinct clip, in threads, and return the messages of the errors."""
    distinct = sorted(dict.fromkeys(clips), key=by_recording)
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS), "earmark")
    try:
        return [*filter(None, pool.map(partial(_failure, decode), distinct))]
    finally:
        pool.shutdown(cancel_futures=True)


def _failure(decode: Callable[[Clip], object], clip: Clip) -> str | None:
    try:
        decode(clip)
    except UnreachableError:
        raise
    except EarmarkError as error:
        return str(error)
    return None
