"""Keeps an endpoint's key out of messages, tracebacks and the local variables that pytest prints."""

import os
import re
import traceback
from collections.abc import Callable
from typing import TypeVar

from earmark.errors import EarmarkError, UnreachableError

SHORTEST_SECRET = 12  # Keys such as "EMPTY" are placeholders, and may well be a word of a reply.

T = TypeVar("T")


class ApiKey:
    """The key in an environment variable. Use `header()` only within `guard`."""

    def __init__(self, variable: str | None) -> None:
        self.variable = variable
        self._value = os.environ.get(variable, "").strip() if variable else ""

    def __bool__(self) -> bool:
        return bool(self._value)

    def check(self) -> None:
        if not (self._value.isascii() and self._value.isprintable()):
            raise EarmarkError(f"{self.variable} holds characters that no key has.")

    def header(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._value}"} if self._value else {}

    def hide_in_reply(self, text: str) -> str:
        return text.replace(self._value, "[key]") if len(self._value) >= SHORTEST_SECRET else text

    def hide_in_error(self, text: str) -> str:
        """Replace the key, also as JSON may escape it. A short one is replaced where it is a whole word."""
        text = self.hide_in_reply(text.replace("\\/", "/"))
        return re.sub(rf"(?<!\w){re.escape(self._value)}(?!\w)", "[key]", text) if self._value else text

    def guard(self, work: Callable[[], T]) -> T:
        """Call `work`, and replace whatever it raises with an error that has none of its frames."""
        try:
            return work()
        except EarmarkError as error:
            kind = UnreachableError if isinstance(error, UnreachableError) else EarmarkError
            safe: BaseException = kind(self.hide_in_error(str(error)))
        except KeyboardInterrupt:
            safe = KeyboardInterrupt()
        except BaseException:
            safe = EarmarkError(
                f"A request failed unexpectedly.\n{self.hide_in_error(traceback.format_exc())}"
            )
        raise safe  # Outside the handlers, or the first error would be its `__context__`.
