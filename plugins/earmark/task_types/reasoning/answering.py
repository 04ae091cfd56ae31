"""Puts the questions to a model, which sees a clip, a question and its choices, but never the answer."""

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
from earmark.task_types.reasoning.specs import Endpoint, Generator, LocalModel, PromptedModel

NO_CAPTION = "(none)"


@dataclass(frozen=True)
class Answers:
    """A model's predictions, with a record of how they were made."""

    predictions: list[Prediction]
    provenance: dict[str, JsonValue]
    counts: dict[str, int] = field(default_factory=dict)
    stages: Sequence[Replies] = ()
    """The replies of each stage: the captions, if there are any, and then the answers."""
    audio_seconds: float = 0.0
    """The duration of the clips for which no reply came from the cache, for the real-time factor."""
    captions: Sequence[str] = ()
    """The caption of each clip, if the model has a captioner."""


def shuffled(question: Question) -> Question:
    """Put the choices in another order, which is the same on every run and for every model."""
    choices, draws = question.choices, random.Random(question.id)
    while choices == question.choices:
        choices = tuple(sorted(choices, key=lambda _: draws.random()))
    return replace(question, choices=choices)


def answer(
    questions: Sequence[Question],
    clips: Sequence[Clip] | None,
    model: PromptedModel,
    context: Context,
    later: Sequence[Stage] = (),
) -> Answers:
    """Ask each question about its clip or, without `clips`, about silence or an empty caption."""
    answering = _stage("answering", model, model, len(questions), context)
    provenance = answering.model.describe() | {"system": model.system, "prompt": model.prompt}
    captions, stages = [Reply(NO_CAPTION)] * len(questions), []
    if model.captioner and clips:
        captioning = _stage("captioning", model.captioner, model, len(clips), context)
        messages = [Message(model.captioner.prompt, clip=clip) for clip in clips]
        stages.append(ask(captioning, messages, context, [answering, *later]))
        captions = stages[0].items
        provenance["captioner"] = captioning.model.describe() | {"prompt": model.captioner.prompt}

    sent = [None] * len(questions) if model.captioner else clips or [silence()] * len(questions)
    asked = [row for row, caption in enumerate(captions) if not caption.refusal]
    messages = [
        Message(_prompt(model.prompt, questions[row], captions[row]), model.system, sent[row])
        for row in asked
    ]
    replies = ask(answering, messages, context, later)
    by_row = dict(zip(asked, replies.items, strict=True))
    # A question whose caption was refused is refused too.
    predictions = [_prediction(by_row.get(row, caption)) for row, caption in enumerate(captions)]
    seconds = sum(
        duration(clips[row])
        for row, new in zip(asked, replies.new, strict=True)
        if clips and new and all(stage.new[row] for stage in stages)
    )
    counts = {"replies_cut": sum(reply.cut for reply in replies.items)}
    if stages:
        counts["captions_cut"] = sum(caption.cut for caption in captions)
    if clips_cut := sum(reply.clip_cut for reply in (*captions, *replies.items)):
        counts["clips_cut"] = clips_cut
    texts = [caption.text for caption in captions] if stages else []
    return Answers(predictions, provenance, counts, [*stages, replies], seconds, texts)


def _stage(name: str, spec: object, model: PromptedModel, requests: int, context: Context) -> Stage:
    """Set up a model or its captioner. A gate ignores an endpoint's cache: its weights can change."""
    if isinstance(spec, Generator):
        generator = LocalGenerator(spec, model.locate(spec.checkpoint, spec.revision), context)
        afresh = isinstance(spec, LocalModel) and not spec.cache
        return Stage(name, generator, model.name, requests, afresh)
    assert isinstance(spec, Endpoint)
    endpoint = ChatEndpoint(spec, context)
    afresh = context.uses_baseline or not model.cache
    spot_checked = not endpoint.may_charge and spec.request.get("temperature") == 0
    return Stage(name, endpoint, model.name, requests, afresh, spot_checked)


def _prompt(template: str, question: Question, caption: Reply) -> str:
    lettered = (f"{letter}. {choice}" for letter, choice in zip(LETTERS, question.choices, strict=False))
    return fill(
        template,
        question=question.text,
        choices="\n".join(question.choices),
        lettered_choices="\n".join(lettered),
        choice_list=json.dumps(question.choices, ensure_ascii=False),
        caption=split_reasoning(caption.text)[1],
    )


def _prediction(reply: Reply) -> Prediction:
    if reply.refusal:
        return Prediction(refusal=reply.refusal)
    reasoning, final = split_reasoning(reply.text)
    return Prediction(final, f"{reply.reasoning}\n{reasoning}".strip())
