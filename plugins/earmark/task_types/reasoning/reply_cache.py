"""Keeps replies on disk, in a folder for each model's identity and a file for each message."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from earmark.errors import WriteError
from earmark.files import digest_json, write_atomically
from earmark.task_types.context import Context
from earmark.task_types.reasoning.replies import ChatModel, Reply

FOLDER = "reasoning/replies"
QUIET_SECONDS = 1


class Entry(NamedTuple):
    reply: Reply
    run: str = ""
    """The id of the run that asked for it."""
    models: tuple[str, ...] = ()
    """The names under which it has been used, for `earmark cache`."""


def read_entry(file: Path) -> Entry | None:
    """Return the entry in a file, or None if the file is absent or damaged."""
    try:
        fields = dict(json.loads(file.read_bytes()))
        run, models = fields.pop("run", ""), tuple(fields.pop("models", ()))
        reply = Reply(**fields)
    except (FileNotFoundError, ValueError, TypeError):
        return None
    except OSError as error:  # The reply may be intact, and asking again would pay for it twice.
        raise WriteError(f"Cannot read {file}: {error.strerror}.") from error
    return Entry(reply, run, models) if isinstance(reply.text, str) else None


class ReplyCache:
    """One model's replies, by the digest of their message. `earmark cache` shows them under `listed_as`."""

    def __init__(self, model: ChatModel, listed_as: str, context: Context) -> None:
        self._folder = context.cache / FOLDER / digest_json(model.identity)
        self._model = model
        self._listed_as = listed_as
        self._context = context

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Let one process at a time ask this model, so that two neither pay twice nor double the rate."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WriteError(f"Cannot write {self._folder}: {error.strerror}.") from error
        lock = FileLock(self._folder / ".lock")
        try:
            held = lock.acquire(timeout=QUIET_SECONDS)
        except Timeout:
            self._context.announce(
                f"Waiting for another process that is asking {self._model.name}. "
                f"If that one is suspended, resume or end it. It holds {lock.lock_file}."
            )
            held = lock.acquire()
        with held:
            yield

    def get(self, digest: str) -> Entry | None:
        return read_entry(self._file(digest))

    def add(self, digest: str, reply: Reply) -> None:
        earlier = self.get(digest)
        self._write(digest, Entry(reply, self._context.run_id, earlier.models if earlier else ()))

    def mark_used(self, digest: str, entry: Entry) -> None:
        """Record who used a reply, and when: `earmark cache prune` goes by both."""
        if self._listed_as not in entry.models:
            self._write(digest, entry)
        with suppress(OSError):  # Another user may own the file.
            os.utime(self._file(digest))

    def discard(self, digest: str) -> None:
        self._file(digest).unlink(missing_ok=True)

    def _write(self, digest: str, entry: Entry) -> None:
        usage = {"run": entry.run, "models": sorted({*entry.models, self._listed_as})}
        write_atomically(self._file(digest), json.dumps(entry.reply._asdict() | usage), durable=False)

    def _file(self, digest: str) -> Path:
        return self._folder / f"{digest}.json"
