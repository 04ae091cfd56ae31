"""Gets a reply to each message: from the cache where that can be trusted, and else from the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earmark.errors import EarmarkError
from earmark.task_types.context import Context
from earmark.task_types.reasoning.matching import split_reasoning
from earmark.task_types.reasoning.replies import ChatModel, Message, Reply
from earmark.task_types.reasoning.reply_cache import Entry, ReplyCache

SPOT_CHECKS = 8


@dataclass(frozen=True)
class Stage:
    """One model's part in a result: captioning, answering or judging."""

    name: str
    model: ChatModel
    listed_as: str
    """The name under which `earmark cache` lists its replies."""
    max_requests: int
    afresh: bool = False
    """Whether to ignore the replies that earlier runs cached."""
    spot_checked: bool = False
    """Whether a few of the earlier runs' replies are asked for again before the rest are trusted."""


class Replies(NamedTuple):
    items: list[Reply]
    new: list[bool]
    """Whether each reply was asked for in this call."""
    seconds: float
    """The time that the new replies took."""
    computed: int
    """The number of distinct messages that were asked for."""
    reused: int
    """The number of distinct messages whose reply is from an earlier run."""


def ask(stage: Stage, messages: Sequence[Message], context: Context, later: Sequence[Stage] = ()) -> Replies:
    """Get the replies to `messages`. If a `later` stage cannot run, raise before anything is paid for."""
    model, cache = stage.model, ReplyCache(stage.model, stage.listed_as, context)
    digests = [message.digest() for message in messages]
    distinct = dict(zip(digests, messages, strict=True))
    with cache.locked():
        stored = {digest: entry for digest in distinct if (entry := cache.get(digest))}
        usable = {
            digest: entry
            for digest, entry in stored.items()
            if _usable(entry, distinct[digest], stage, context)
        }
        earlier = {digest: entry.reply for digest, entry in usable.items() if entry.run != context.run_id}
        if stage.spot_checked and earlier and _has_changed(model, earlier, distinct, context):
            for digest in earlier:
                cache.discard(digest)
                del usable[digest]
            earlier = {}
        for digest, entry in usable.items():
            cache.mark_used(digest, entry)
        missing = [digest for digest in distinct if digest not in usable]
        new: dict[str, Reply] = {}
        seconds = 0.0

        def on_reply(position: int, reply: Reply) -> None:
            cache.add(missing[position], reply)
            new[missing[position]] = reply
            context.progress(stage.name, len(new), len(missing))

        if missing:
            model.check_access(len(missing))
            # A free model that is only asked again may reply as before, so that no later stage is needed.
            if model.may_charge or any(digest not in stored for digest in missing):
                _check_stages(later)
            seconds = model.reply([distinct[digest] for digest in missing], on_reply)
    replies = [new.get(digest) or usable[digest].reply for digest in digests]
    if replies and all(reply.refusal for reply in replies):
        raise EarmarkError(
            f"{model.name} refused every request, so there is no score. It said: {replies[0].refusal}"
        )
    return Replies(replies, [digest in new for digest in digests], seconds, len(new), len(earlier))


def _usable(entry: Entry, message: Message, stage: Stage, context: Context) -> bool:
    """Whether a cached reply may be used. A refusal lasts only for its own run, since filters change."""
    if entry.run != context.run_id and (stage.afresh or entry.reply.refusal):
        return False
    try:
        if not entry.reply.refusal:
            message.check(entry.reply.text)
    except ValueError:
        return False
    return True


def _check_stages(stages: Sequence[Stage]) -> None:
    """Raise if a stage cannot run. No request is sent until every stage has its consent and its key."""
    for stage in stages:
        stage.model.check_access(stage.max_requests, at_most=True)
    for stage in stages:
        stage.model.probe()


def _has_changed(
    model: ChatModel, earlier: Mapping[str, Reply], messages: Mapping[str, Message], context: Context
) -> bool:
    """Whether the model now gives another answer to one of a few messages. Its reasoning may differ."""
    sample = sorted(earlier)[:SPOT_CHECKS]
    again: dict[int, Reply] = {}
    try:
        model.check_access(len(sample))
        model.reply([messages[digest] for digest in sample], again.__setitem__)
    except EarmarkError as error:  # With one GPU, users stop the model's server to start the judge's.
        context.announce(f"Using the cached replies of {model.name}, which cannot be checked: {error}")
        return False
    changed = any(
        split_reasoning(reply.text)[1] != split_reasoning(earlier[sample[position]].text)[1]
        for position, reply in again.items()
    )
    if changed:
        context.announce(f"{model.name} replies differently now, so its cached replies are replaced.")
    return changed
