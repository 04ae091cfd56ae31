"""Sends messages to a model behind an OpenAI-compatible chat API.

Requests are plain HTTP, since OpenAI's client adds keys and headers from the environment, whatever the URL.
"""

import base64
import ipaddress
import json
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock
from typing import Any

import httpx2
from pydantic import JsonValue

from earmark.errors import EarmarkError, UnreachableError
from earmark.task_types.context import Context
from earmark.task_types.reasoning.api_key import ApiKey
from earmark.task_types.reasoning.completions import read_refusal, read_reply
from earmark.task_types.reasoning.pacing import RateLimiter, retry_after
from earmark.task_types.reasoning.replies import Message, Reply
from earmark.task_types.reasoning.specs import Endpoint, check_url

OPENAI = "https://api.openai.com/v1"
RATE_LIMITED = (418, 429)
MAX_RETRY_AFTER = 600
FIRST_CONTACT_ATTEMPTS = 3
# It names JSON, since OpenAI refuses a request for that `response_format` whose messages do not.
PROBE = Message("Reply with an empty JSON object.")


class Retry(Exception):
    """An attempt failed in a way that another attempt may not."""

    def __init__(self, reason: str, *, wait: float | None = None, pauses_all: bool = False) -> None:
        super().__init__(reason)
        self.wait = wait
        self.pauses_all = pauses_all


def on_this_machine(url: httpx2.URL) -> bool:
    """Whether a URL's host is this machine, judged by its text alone: no name is looked up."""
    try:
        address = ipaddress.ip_address(url.host)
    except ValueError:
        return url.host == "localhost"
    return address.is_loopback or address.is_unspecified


class ChatEndpoint:
    """A `ChatModel` that makes its requests in parallel, within a rate limit and with retries."""

    def __init__(self, spec: Endpoint, context: Context) -> None:
        self.spec = spec
        self.context = context
        self.base = spec.url or _default_url()
        try:
            self.url = httpx2.URL(f"{self.base}/chat/completions")
        except httpx2.InvalidURL as error:
            raise EarmarkError(f"{'url' if spec.url else 'OPENAI_BASE_URL'}: {error}") from None
        # OPENAI_API_KEY belongs with OPENAI_BASE_URL. Any other URL gets only a key that is named for it.
        self.key = ApiKey(spec.api_key_env or (None if spec.url else "OPENAI_API_KEY"))
        self._local = on_this_machine(self.url)
        self.name = f"{spec.model} at {self.base}"
        self.identity: JsonValue = [self.base, spec.model, spec.revision, spec.request]
        self._limiter = RateLimiter(spec.qps)
        self._reached = False

    @property
    def may_charge(self) -> bool:
        return not self._local or bool(self.key)

    def describe(self) -> dict[str, JsonValue]:
        spec = self.spec
        return {"model": spec.model, "url": self.base, "revision": spec.revision, "request": spec.request}

    def check_access(self, requests: int, *, at_most: bool = False) -> None:
        if not (self._local or self.context.allow_remote):
            raise EarmarkError(
                f"This needs {'up to ' * at_most}{self._requests(requests)}, which is not on this machine "
                f"and may charge for them. Nothing was sent. Pass {self.context.allow_flag} to send them."
            )
        self.key.check()
        if not self.key and self.key.variable and (self.spec.api_key_env or not self._local):
            raise EarmarkError(f"Set {self.key.variable} to the key for {self.name}.")

    def probe(self) -> None:
        """Send one short request, which shows a retired model, a wrong key or a field that is refused."""
        if not self._reached:
            self._send([PROBE], lambda position, reply: None, purpose=", to check that it answers")

    def reply(self, messages: Sequence[Message], on_reply: Callable[[int, Reply], None]) -> float:
        if clips := [message.clip for message in messages if message.clip]:
            from earmark.task_types.reasoning.clips import check_clips  # A judge needs no decoder.

            check_clips(clips, for_endpoint=True)
        started = time.perf_counter()
        self._send(messages, on_reply)
        return time.perf_counter() - started

    def _requests(self, requests: int) -> str:
        return f"{requests:,} request{'s' * (requests != 1)} to {self.name}"

    def _send(
        self, messages: Sequence[Message], on_reply: Callable[[int, Reply], None], purpose: str = ""
    ) -> None:
        if not self._local:
            self.context.announce(f"Sending {self._requests(len(messages))}{purpose}.")
        connect = partial(
            httpx2.Client,
            timeout=self.spec.timeout,
            limits=httpx2.Limits(max_connections=None),
            follow_redirects=False,
            trust_env=not self._local,  # A proxy would take a request for this machine elsewhere.
        )
        client, keeping = self.key.guard(connect), Lock()
        self._limiter.stopped.clear()

        def work(position: int) -> None:
            try:
                if reply := self.key.guard(partial(self._reply_with_retries, client, messages[position])):
                    with keeping:
                        on_reply(position, reply)
            except BaseException:
                self._limiter.stopped.set()
                raise

        # After a failure or an interrupt no request starts, and the replies on their way are still kept.
        with client, ThreadPoolExecutor(self.spec.concurrency) as pool:
            try:
                list(pool.map(work, range(len(messages))))
            finally:
                self._limiter.stopped.set()

    def _reply_with_retries(self, client: httpx2.Client, message: Message) -> Reply | None:
        """Get one reply, in up to `retries` attempts. Return None if the work is stopped first."""
        if self._limiter.stopped.is_set():
            return None
        turns = _chat(message, self.spec.audio_encoding)
        body = json.dumps({**self.spec.request, "model": self.spec.model, "messages": turns})
        attempt = 0
        while self._limiter.wait_for_turn():
            attempt += 1
            try:
                return self._attempt(client, body, message, attempt)
            except Retry as fault:
                if attempt == self.spec.retries:
                    raise EarmarkError(
                        f"{self.name} failed {attempt} times on one request, last with {fault}."
                    ) from None
                wait = max(self.spec.retry_interval * min(attempt, 5), fault.wait or 0)
                if fault.pauses_all:
                    self._limiter.pause(wait)
                else:
                    self._limiter.stopped.wait(wait)
        return None

    def _attempt(self, client: httpx2.Client, body: str, message: Message, attempt: int) -> Reply:
        headers = {"Content-Type": "application/json", **self.key.header()}
        try:
            response = client.post(self.url, content=body, headers=headers)
        except httpx2.RequestError as error:
            reason = f"{type(error).__name__}: {error}"
            absent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout) and not self._reached
            if absent and attempt == min(FIRST_CONTACT_ATTEMPTS, self.spec.retries):
                raise UnreachableError(f"Cannot reach {self.name} ({reason}). Is it running?") from None
            raise Retry(reason) from None
        self._reached = True
        if not response.is_success:
            if refusal := read_refusal(response):
                return Reply("", refusal=self._quote(refusal))
            raise self._failure(response)
        try:
            reply = read_reply(response)
            if reply.refusal:
                return Reply("", refusal=self._quote(reply.refusal))
            message.check(text := self.key.hide_in_reply(reply.text))
        except ValueError as error:
            raise Retry(f"an unusable reply ({self._quote(str(error))})") from None
        return Reply(text, self.key.hide_in_reply(reply.reasoning), reply.cut)

    def _quote(self, said: str) -> str:
        """Shorten a server's message to one line, without the key or control characters."""
        line = " ".join(self.key.hide_in_error(said).split())[:300]
        return "".join(filter(str.isprintable, line)) or "(nothing)"

    def _failure(self, response: httpx2.Response) -> Exception:
        """Return a `Retry` for a failure that may pass, and an error for the user otherwise."""
        status, said = response.status_code, response.text
        if status in (401, 403):  # The body tends to quote part of the key.
            variable = self.key.variable
            fix = f"Check {variable}" if variable else "Name its key's variable in api_key_env"
            return EarmarkError(f"{self.name} refused access with status {status}. {fix}.")
        if 300 <= status < 400:
            return EarmarkError(f"{self.name} redirects elsewhere. Give the final URL: a key never follows.")
        reason = f"status {status}: {self._quote(said)!r}"
        if "insufficient_quota" in said or not (status >= 500 or status in (408, *RATE_LIMITED)):
            return EarmarkError(f"{self.name} rejected a request with {reason}.{self._advice(said)}")
        wait = retry_after(response.headers.get("Retry-After", ""), said)
        if wait is not None and wait > MAX_RETRY_AFTER:
            return EarmarkError(
                f"{self.name} asks for a wait of {wait:.0f} s, with {reason}. Run again later."
            )
        return Retry(reason, wait=wait, pauses_all=wait is not None or status in RATE_LIMITED)

    def _advice(self, said: str) -> str:
        if "temperature" in said and "temperature" in self.spec.request:
            return f" To send no temperature, use {self.context.request_setting}."
        if "stream" in said and not self.spec.request.get("stream"):
            return " If it only streams, add `stream: true` to `request`."
        return ""


def _default_url() -> str:
    """Return OPENAI_BASE_URL or else OpenAI's. A refused URL may hold a secret, so no traceback keeps it."""
    try:
        return check_url(os.environ.get("OPENAI_BASE_URL") or OPENAI)
    except ValueError as error:
        reason = str(error)
    raise EarmarkError(f"OPENAI_BASE_URL: {reason}")


def _chat(message: Message, audio_encoding: str) -> list[dict[str, Any]]:
    content: Any = message.text
    if message.clip:
        from earmark.task_types.reasoning.clips import as_wav

        prefix = "data:;base64," if audio_encoding == "data-url" else ""
        audio = {"data": prefix + base64.b64encode(as_wav(message.clip)).decode(), "format": "wav"}
        content = [{"type": "input_audio", "input_audio": audio}, {"type": "text", "text": message.text}]
    system = [{"role": "system", "content": message.system}] if message.system else []
    return [*system, {"role": "user", "content": content}]
