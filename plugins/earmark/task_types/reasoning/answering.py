"""Puts the questions to a model. It sees a clip, a question and its choices, and nothing else of the key."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from earmark.audio.clips import Clip
from earmark.task_types.context import Context
from earmark.task_types.reasoning.asking import Replies, Stage, ask
from earmark.task_types.reasoning.clips import duration, silence
from earmark.task_types.reasoning.endpoint import ChatEndpoint
from earmark.task_types.reasoning.generator import LocalGenerator
from earmark.task_types.reasoning.matching import LETTERS, split_reasoning
from earmark.task_types.reasoning.predictions import Prediction
from earmark.task_types.reasoning.questions import Question
from earmark.task_types.reasoning.replies import Message, Reply, fill
from earmark.task_types.reasoning.specs import Endpoint, Generator, LocalModel, Prompted

NO_CAPTION = "(none)"


@dataclass(frozen=True)
class Answers:
    predictions: list[Prediction]
    provenance: dict[str, JsonValue]
    counts: dict[str, int] = field(default_factory=dict)
    stages: Sequence[Replies] = ()
    """The captions, if there are any, and the answers."""
    heard: Sequence[Clip] = ()
    """The clips that went through every stage in this run."""
    captions: Sequence[str] = ()
    """What the captioner said of each clip, if there is one."""

    def audio_seconds(self) -> float:
        return sum(map(duration, self.heard))


def shuffled(question: Question) -> Question:
    """The choices in another order, the same on every run and for every model."""
    choices, draws = question.choices, random.Random(question.id)
    while choices == question.choices:
        choices = tuple(sorted(choices, key=lambda _: draws.random()))
    return replace(question, choices=choices)


def answer(
    questions: Sequence[Question],
    clips: Sequence[Clip] | None,
    model: Prompted,
    context: Context,
    later: Sequence[Stage] = (),
) -> Answers:
    """Ask each question about its clip or, without `clips`, about silence or an empty caption."""
    answering = _stage("answering", model, model, len(questions), context)
    provenance = answering.speaker.describe() | {"system": model.system, "prompt": model.prompt}
    captions, stages = [Reply(NO_CAPTION)] * len(questions), []
    if model.captioner and clips:
        captioning = _stage("captioning", model.captioner, model, len(clips), context)
        messages = [Message(model.captioner.prompt, clip=clip) for clip in clips]
        stages.append(ask(captioning, messages, context, [answering, *later]))
        captions = stages[0].items
        provenance["captioner"] = captioning.speaker.describe() | {"prompt": model.captioner.prompt}

    sent = [None] * len(questions) if model.captioner else clips or [silence()] * len(questions)
    asked = [at for at, caption in enumerate(captions) if not caption.refusal]
    messages = [
        Message(
            _prompt(model.prompt, questions[at], split_reasoning(captions[at].text)[1]),
            model.system,
            sent[at],
        )
        for at in asked
    ]
    replies = ask(answering, messages, context, later)
    by_position = dict(zip(asked, replies.items, strict=True))
    # A question whose caption was refused is refused too.
    predictions = [_prediction(by_position.get(at, caption)) for at, caption in enumerate(captions)]
    heard = [
        clips[at]
        for at, new in zip(asked, replies.new, strict=True)
        if clips and new and all(stage.new[at] for stage in stages)
    ]
    counts = {"replies_cut": sum(reply.cut for reply in replies.items)}
    if stages:
        counts["captions_cut"] = sum(caption.cut for caption in captions)
    if clips_cut := sum(reply.clip_cut for reply in (*captions, *replies.items)):
        counts["clips_cut"] = clips_cut
    said = [caption.text for caption in captions] if stages else []
    return Answers(predictions, provenance, counts, [*stages, replies], heard, said)


def _stage(what: str, spec: object, model: Prompted, requests: int, context: Context) -> Stage:
    """A part of the model under test. A checkpoint is known by content, an endpoint only by its replies."""
    if isinstance(spec, Generator):
        generator = LocalGenerator(spec, model.locate(spec.checkpoint, spec.revision), context)
        afresh = isinstance(spec, LocalModel) and not spec.cache
        return Stage(what, generator, model.name, requests, afresh)
    assert isinstance(spec, Endpoint)
    endpoint = ChatEndpoint(spec, context)
    afresh = context.uses_baseline or not model.cache
    spot_checked = not endpoint.may_charge and spec.request.get("temperature") == 0
    return Stage(what, endpoint, model.name, requests, afresh, spot_checked)


def _prompt(template: str, question: Question, caption: str) -> str:
    lettered = (f"{letter}. {choice}" for letter, choice in zip(LETTERS, question.choices, strict=False))
    return fill(
        template,
        question=question.text,
        choices="\n".join(question.choices),
        lettered_choices="\n".join(lettered),
        choice_list=json.dumps(question.choices, ensure_ascii=False),
        caption=caption,
    )


def _prediction(reply: Reply) -> Prediction:
    if reply.refusal:
        return Prediction(refusal=reply.refusal)
    reasoning, final = split_reasoning(reply.text)
    return Prediction(final, f"{reply.reasoning}\n{reasoning}".strip())
