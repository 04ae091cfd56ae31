"""Puts a task's questions to one model, and scores its answers."""

from collections.abc import Sequence

from pydantic import JsonValue

from earmark.audio import conditions
from earmark.errors import EarmarkError
from earmark.files import digest_json
from earmark.results.predictions import Columns
from earmark.results.record import Cell, Setup, Units, pack_digests, pack_outcomes, variant_label
from earmark.specs.model import ModelSpec
from earmark.task_types.context import Context
from earmark.task_types.contract import Measurement, Work
from earmark.task_types.reasoning.answering import Answers, answer, shuffled
from earmark.task_types.reasoning.asking import Replies, Stage
from earmark.task_types.reasoning.judge import Rater
from earmark.task_types.reasoning.loading import Questions
from earmark.task_types.reasoning.predictions import read_predictions, think_tag_warnings
from earmark.task_types.reasoning.questions import Question
from earmark.task_types.reasoning.rows import read_rows, to_jsonl
from earmark.task_types.reasoning.scoring import ScoredAnswers, score_answers
from earmark.task_types.reasoning.specs import (
    Control,
    PredictionsModel,
    PromptedModel,
    ReasoningSpec,
    local_parts,
)


def measure(task: ReasoningSpec, questions: Questions, model: ModelSpec, context: Context) -> Measurement:
    rater = Rater(task.judge, context) if task.judge else None
    items = questions.items
    if _is_control(context, "shuffled"):
        items = [shuffled(item) for item in items]
    answers = _answers(items, questions, model, context, [rater.stage(len(items))] if rater else [])
    scored, ratings = score_answers(items, answers.predictions, questions.official_rule), None
    if rater:
        scored, ratings = rater.rate(scored)
    label = variant_label(task.name, context.condition.name if context.condition else None, ())
    for note in (*scored.notes(), *_notes_on_cuts(answers)):
        context.announce(f"{label}[{model.name}]: {note}")

    return Measurement(
        metric=scored.metric,
        cells=[_cell(questions, scored)],
        units=[Units(questions.names, questions.groups)],
        predictions=questions.table(_predictions(scored, answers)),
        setup=Setup(
            data=questions.digests | {"audio": digest_json([*questions.clip_digests.values()])},
            protocol=_protocol(questions, model, context) | (rater.setup() if rater else {}),
            precision=context.precision if any(local_parts(model)) else "float32",
        ),
        work=_work(answers, ratings),
        counts={**scored.counts(), **answers.counts},
        provenance={
            "category": getattr(model, "category", None),
            "dataset_revision": task.data.revision,
            **answers.provenance,
            "judge": rater.describe() if rater else None,
        },
        breakdowns=scored.breakdowns(scored.metric),
        replies=to_jsonl(
            {"id": item.question.id, **item.prediction.as_row(), "chosen": item.chosen}
            | item.as_row(scored.metric)
            for item in scored.items
        ),
    )


def _cell(questions: Questions, scored: ScoredAnswers) -> Cell:
    estimates = scored.estimates()
    contents = ([questions.clip_digests.get(it.id), it.text, it.choices] for it in questions.items)
    return Cell(
        score=estimates[scored.metric].score,
        interval=estimates[scored.metric].interval,
        metrics={name: each.score for name, each in estimates.items()},
        outcomes=pack_outcomes(questions.groups, (item.score(scored.metric) for item in scored.items)),
        digests=pack_digests(questions.groups, contents),
    )


def _predictions(scored: ScoredAnswers, answers: Answers) -> Columns:
    return {
        "label": [item.question.answer for item in scored.items],
        "predicted": [item.chosen for item in scored.items],
        "score": [item.score(scored.metric) for item in scored.items],
        "reply": [item.prediction.answer for item in scored.items],
        "reasoning": [item.prediction.reasoning or None for item in scored.items],
        "caption": answers.captions or [None] * len(scored.items),
        "refusal": [item.prediction.refusal or item.judge_refusal for item in scored.items],
    }


def _is_control(context: Context, name: str) -> bool:
    return isinstance(context.condition, Control) and context.condition.name == name


def _protocol(questions: Questions, model: ModelSpec, context: Context) -> dict[str, JsonValue]:
    """Record how the questions were asked and scored, where that makes two scores incomparable."""
    protocol: dict[str, JsonValue] = {}
    if questions.ambiguous and not questions.official_rule:
        protocol["rule"] = "strict"
    if _is_control(context, "no-audio") and not getattr(model, "captioner", None):
        protocol["no_audio"] = "silence"
    return protocol


def _notes_on_cuts(answers: Answers) -> list[str]:
    advice = "Raise `max_new_tokens`, or the limit in `request`."
    notes = {
        "clips_cut": "clips were longer than the model can hear, and were cut.",
        "captions_cut": f"captions ended at the limit on tokens. {advice}",
        "replies_cut": f"replies ended at the limit on tokens. {advice}",
    }
    return [f"{count:,} of the {note}" for name, note in notes.items() if (count := answers.counts.get(name))]


def _answers(
    items: Sequence[Question],
    questions: Questions,
    model: ModelSpec,
    context: Context,
    later: Sequence[Stage],
) -> Answers:
    condition = context.condition
    if isinstance(model, PredictionsModel) and condition is None:
        predictions = read_predictions(read_rows(model.predictions), questions, model.predictions)
        for note in think_tag_warnings(predictions):
            context.announce(note)
        return Answers(predictions, {"predictions": model.predictions.name})
    if not isinstance(model, PromptedModel):
        raise EarmarkError(f"{model.name} cannot be asked questions under a condition or a control.")
    if _is_control(context, "no-audio"):
        return answer(items, None, model, context, later)
    clips = questions.clips()
    if condition and not isinstance(condition, Control):
        clips = [conditions.degrade(clip, condition) for clip in clips]
    return answer(items, clips, model, context, later)


def _work(answers: Answers, ratings: Replies | None) -> Work:
    """Count the work. The model's inputs are its captions and answers. Ratings count only as replies."""
    new = [is_new for stage in answers.stages for is_new in stage.new]
    with_judge = [*answers.stages, ratings] if ratings else answers.stages
    return Work(
        inputs=len(new) or len(answers.predictions),
        encoded=sum(new),
        seconds=sum(stage.seconds for stage in answers.stages),
        audio_seconds=answers.audio_seconds,
        computed=sum(stage.computed for stage in with_judge),
        reused=sum(stage.reused for stage in with_judge),
    )
