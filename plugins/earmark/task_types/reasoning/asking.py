"""Gets a reply to each message: from the cache where that can be trusted, and else from the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earmark.errors import EarmarkError
from earmark.task_types.context import Context
from earmark.task_types.reasoning.matching import split_reasoning
from earmark.task_types.reasoning.replies import Message, Reply, Speaker
from earmark.task_types.reasoning.reply_cache import Entry, ReplyCache

SPOT_CHECKS = 8


@dataclass(frozen=True)
class Stage:
    """One model's part in a result: captioning, answering or judging."""

    what: str
    speaker: Speaker
    model: str
    """The name that its replies are listed under in the cache."""
    requests: int
    """The most that it can take."""
    afresh: bool = False
    """Whether only this run's replies count."""
    spot_checked: bool = False
    """Whether a few of the earlier runs' replies are asked for again before the rest are trusted."""


class Replies(NamedTuple):
    items: list[Reply]
    new: list[bool]
    """Whether each was asked for in this call."""
    seconds: float
    """What the new ones took."""
    computed: int
    """The number of distinct messages that were asked for."""
    reused: int
    """The number of distinct messages whose reply is from an earlier run."""


def ask(stage: Stage, messages: Sequence[Message], context: Context, later: Sequence[Stage] = ()) -> Replies:
    """The replies to `messages`. A `later` stage that cannot run stops this one before it spends anything."""
    speaker, cache = stage.speaker, ReplyCache(stage.speaker, stage.model, context)
    digests = [message.digest() for message in messages]
    distinct = dict(zip(digests, messages, strict=True))
    with cache.locked():
        stored = {digest: entry for digest in distinct if (entry := cache.get(digest))}
        known = {
            digest: entry
            for digest, entry in stored.items()
            if _usable(entry, distinct[digest], stage, context)
        }
        earlier = {digest: entry for digest, entry in known.items() if entry.run != context.run_id}
        if stage.spot_checked and earlier and _has_changed(speaker, earlier, distinct, context):
            while earlier:
                digest, _ = earlier.popitem()
                cache.discard(digest)
                del known[digest]
        for digest, entry in known.items():
            cache.mark_used(digest, entry)
        wanted = {digest: message for digest, message in distinct.items() if digest not in known}
        order, cached, seconds = list(wanted), len(known), 0.0

        def keep(position: int, reply: Reply) -> None:
            known[order[position]] = cache.add(order[position], reply)
            context.progress(stage.what, len(known) - cached, len(order))

        if wanted:
            speaker.check_access(len(wanted))
            # Free replies that are only asked for again may well leave the later stages nothing to do.
            if speaker.may_charge or not wanted.keys() <= stored.keys():
                _try_out(later)
            seconds = speaker.reply(list(wanted.values()), keep)
    replies = [known[digest].reply for digest in digests]
    if replies and all(reply.refusal for reply in replies):
        raise EarmarkError(
            f"{speaker.name} refused every request, so there is no score. It said: {replies[0].refusal}"
        )
    return Replies(replies, [digest in wanted for digest in digests], seconds, len(wanted), len(earlier))


def _usable(entry: Entry, message: Message, stage: Stage, context: Context) -> bool:
    """Whether a cached reply stands. A refusal lasts only for its own run, since filters change."""
    if entry.run != context.run_id and (stage.afresh or entry.reply.refusal):
        return False
    try:
        if not entry.reply.refusal:
            message.check(entry.reply.text)
    except ValueError:
        return False
    return True


def _try_out(stages: Sequence[Stage]) -> None:
    for stage in stages:
        stage.speaker.check_access(stage.requests, at_most=True)
    for stage in stages:
        stage.speaker.probe()


def _has_changed(
    speaker: Speaker, earlier: Mapping[str, Entry], messages: Mapping[str, Message], context: Context
) -> bool:
    """Whether the model now gives another answer to one of a few messages. Its reasoning may differ."""
    sample = sorted(earlier)[:SPOT_CHECKS]
    again: dict[int, Reply] = {}
    try:
        speaker.check_access(len(sample))
        speaker.reply([messages[digest] for digest in sample], again.__setitem__)
    except EarmarkError as error:  # With one GPU, the model's server makes way for the judge's.
        context.announce(f"Using the cached replies of {speaker.name}, which cannot be checked: {error}")
        return False
    changed = any(
        split_reasoning(reply.text)[1] != split_reasoning(earlier[sample[position]].reply.text)[1]
        for position, reply in again.items()
    )
    if changed:
        context.announce(f"{speaker.name} replies differently now, so its cached replies are replaced.")
    return changed
