"""Defines a message, a reply, and the interface that endpoints and local checkpoints share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from pydantic import JsonValue

from earmark.audio.clips import Clip
from earmark.files import digest_json
from earmark.task_types.reasoning.specs import PLACEHOLDER


class Reply(NamedTuple):
    text: str
    reasoning: str = ""
    """The reasoning, if the API sends it in a field of its own."""
    cut: bool = False
    """Whether it ended at the limit on tokens."""
    refusal: str | None = None
    """Why the model or its content filter gave no reply."""
    clip_cut: bool = False
    """Whether the model is known to have heard only the start of the clip."""


@dataclass(frozen=True)
class Message:
    text: str
    system: str | None = None
    clip: Clip | None = None
    repeat: int = 0
    """Equal messages with different numbers each get a reply of their own."""
    check: Callable[[str], object] = str
    """Raises ValueError for a reply that is of no use. Such a reply is asked for again, and never cached."""

    def digest(self) -> str:
        return digest_json([self.system, self.text, self.clip and self.clip.digest(), self.repeat])


class ChatModel(Protocol):
    """A model that replies to messages."""

    name: str
    identity: JsonValue
    """The cache key: everything beside the message that is known to change a reply."""

    @property
    def may_charge(self) -> bool: ...

    def describe(self) -> dict[str, JsonValue]: ...

    def check_access(self, requests: int, *, at_most: bool = False) -> None:
        """Raise if this many requests lack the user's consent or a key. Nothing is sent."""

    def probe(self) -> None:
        """Check, as cheaply as possible, that the model can reply at all."""

    def reply(self, messages: Sequence[Message], on_reply: Callable[[int, Reply], None]) -> float:
        """Call `on_reply` with each message's position and reply as soon as it is there, from any thread.

        Return the seconds that this took, without those for loading or downloading.
        """


def fill(template: str, **values: str) -> str:
    """Replace a prompt's placeholders, in one pass, so that braces in a value stay text."""
    return PLACEHOLDER.sub(lambda found: values[found[1]], template)
