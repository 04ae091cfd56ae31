"""Reads the bodies that chat APIs send: replies, whole or streamed, refusals and errors."""

import json
import re
from collections.abc import Iterable
from typing import Any

import httpx2

from earmark.task_types.reasoning.replies import Reply

# Values of `finish_reason`. Any other, such as `abort` or `insufficient_system_resource`, is a failure.
FINISHED = {"", "stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls", "function_call"}
CUT = {"length", "max_tokens", "model_length", "repetition"}
BLOCKED = {
    "content_filter",
    "refusal",
    "safety",
    "sensitive",
    "prohibited_content",
    "recitation",
    "blocklist",
    "spii",
    "other",  # Gemini's, for a block whose reason it does not give.
}

# Errors that concern one request's content. Azure, DashScope and gateways give a code; others only words.
POLICY_CODES = (
    "content_filter",
    "content_policy_violation",
    "data_inspection_failed",
    "DataInspectionFailed",
)
POLICY_WORDS = re.compile(
    r"violating our usage polic|content management policy|Content Exists Risk|PROHIBITED_CONTENT"
)


def read_reply(response: httpx2.Response) -> Reply:
    """Return the reply in a successful response. Raise ValueError if it holds no finished one."""
    if response.headers.get("Content-Type", "").lower().startswith("text/event-stream"):
        return _reply(_joined(event.data for event in httpx2.EventSource(response, max_event_size=None)))
    return _reply(response.json())


def read_refusal(response: httpx2.Response) -> str | None:
    """Return what a content filter said, if that is why the request failed."""
    try:
        return _refusal(response.json()) if response.status_code in (400, 422) else None
    except ValueError:
        return None


def _error(body: object) -> dict[str, Any] | None:
    match body:
        case {"error": dict(error)} | [{"error": dict(error)}]:  # Gemini puts it in a list.
            return error
        case {"error": str(message)}:
            return {"message": message}
    return None


def _refusal(body: object) -> str | None:
    error = _error(body) or {}
    message = str(error.get("message") or "")
    code = next((code for code in POLICY_CODES if code in (error.get("code"), error.get("type"))), None)
    return (message or code) if code or POLICY_WORDS.search(message) else None


def _reply(body: object) -> Reply:
    if refusal := _refusal(body):
        return Reply("", refusal=refusal)
    if error := _error(body):
        raise ValueError(f"an error in its place: {error.get('message')}")
    match body:
        case {"choices": [dict(choice), *_]} if isinstance(message := choice.get("message") or {}, dict):
            return _from_message(message, str(choice.get("finish_reason") or ""))
    raise ValueError("no message in it")


def _from_message(message: dict[str, Any], finish_reason: str) -> Reply:
    ending = finish_reason.partition(":")[0].lower()  # Gemini's is "content_filter: PROHIBITED_CONTENT".
    if ending in BLOCKED:
        return Reply("", refusal=finish_reason)
    if ending not in FINISHED | CUT:
        raise ValueError(f"finish_reason {finish_reason!r}")
    text = message.get("content") or ""
    reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
    if not text and message.get("refusal"):
        return Reply("", refusal=str(message["refusal"]))
    # A model may say nothing, or run out of tokens first. Otherwise, no content is the server's fault.
    may_be_empty = message.get("content") == "" or ending in CUT
    if not ((text or reasoning or may_be_empty) and isinstance(text, str) and isinstance(reasoning, str)):
        raise ValueError("no message in it")
    return Reply(text, reasoning, ending in CUT)


def _joined(events: Iterable[str]) -> object:
    """Join a stream's chunks into the body that would have come without streaming."""
    pieces: dict[str, list[str]] = {}
    finish_reason = None
    for event in filter(None, events):
        if event == "[DONE]":
            finish_reason = finish_reason or "stop"
            break
        chunk = json.loads(event)
        if _error(chunk):
            return chunk
        match chunk:
            case {"choices": [dict(choice), *_]} if isinstance(delta := choice.get("delta") or {}, dict):
                finish_reason = choice.get("finish_reason") or finish_reason
                for field, piece in delta.items():
                    if isinstance(piece, str):
                        pieces.setdefault(field, []).append(piece)
    if not finish_reason:
        raise ValueError("a stream that broke off")
    message = {field: "".join(parts) for field, parts in pieces.items()}
    return {"choices": [{"message": message, "finish_reason": finish_reason}]}
