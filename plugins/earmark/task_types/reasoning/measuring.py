"""Puts a task's questions to one model, and marks its answers."""

from collections.abc import Sequence

from pydantic import JsonValue

from earmark.audio import conditions
from earmark.errors import EarmarkError
from earmark.files import digest_json
from earmark.results.predictions import Columns
from earmark.results.record import (
    Cell,
    Setup,
    Units,
    pack_digests,
    pack_outcomes,
    variant_label,
)
from earmark.specs.model import ModelSpec
from earmark.task_types.context import Context
from earmark.task_types.contract import Measurement, Work
from earmark.task_types.reasoning.answering import Answers, answer, shuffled
from earmark.task_types.reasoning.asking import Stage
from earmark.task_types.reasoning.judge import Rater
from earmark.task_types.reasoning.loading import Questions
from earmark.task_types.reasoning.marks import Marks, mark
from earmark.task_types.reasoning.predictions import read_predictions, think_tag_warnings
from earmark.task_types.reasoning.questions import Question
from earmark.task_types.reasoning.rows import read_rows, to_jsonl
from earmark.task_types.reasoning.specs import (
    Control,
    PredictionsModel,
    Prompted,
    ReasoningSpec,
    local_parts,
)


def measure(task: ReasoningSpec, questions: Questions, model: ModelSpec, context: Context) -> Measurement:
    rater = Rater(task.judge, context) if task.judge else None
    items = questions.items
    if _is_control(context, "shuffled"):
        items = [shuffled(item) for item in items]
    answers = _answers(items, questions, model, context, [rater.stage(len(items))] if rater else [])
    pairs = zip(items, answers.predictions, strict=True)
    marks = Marks([mark(*pair, questions.official_rule) for pair in pairs])
    if rater:
        marks = rater.rate(marks)
    label = variant_label(task.name, context.condition.name if context.condition else None, ())
    for note in (*marks.notes(), *_cuts(answers)):
        context.announce(f"{label}[{model.name}]: {note}")

    return Measurement(
        metric=marks.metric,
        cells=[_cell(questions, marks)],
        units=[Units(questions.names, questions.groups)],
        predictions=questions.table(_predictions(marks, answers)),
        setup=Setup(
            data=questions.digests | {"audio": digest_json([*questions.clip_digests.values()])},
            protocol=_protocol(questions, model, context) | (rater.setup() if rater else {}),
            precision=context.precision if any(local_parts(model)) else "float32",
        ),
        work=_work(answers, rater),
        counts={**marks.counts(), **answers.counts},
        provenance={
            "category": getattr(model, "category", None),
            "dataset_revision": task.data.revision,
            **answers.provenance,
            "judge": rater.describe() if rater else None,
        },
        breakdowns=marks.breakdowns(marks.metric),
        replies=to_jsonl(
            {"id": item.question.id, **item.prediction.as_row(), "chosen": item.chosen}
            | item.verdict(marks.metric)
            for item in marks.items
        ),
    )


def _cell(questions: Questions, marks: Marks) -> Cell:
    estimates = marks.estimates()
    contents = ([questions.clip_digests.get(it.id), it.text, it.choices] for it in questions.items)
    return Cell(
        score=estimates[marks.metric].score,
        interval=estimates[marks.metric].interval,
        metrics={name: each.score for name, each in estimates.items()},
        outcomes=pack_outcomes(questions.groups, (item.value(marks.metric) for item in marks.items)),
        digests=pack_digests(questions.groups, contents),
    )


def _predictions(marks: Marks, answers: Answers) -> Columns:
    return {
        "label": [item.question.answer for item in marks.items],
        "predicted": [item.chosen for item in marks.items],
        "score": [item.value(marks.metric) for item in marks.items],
        "reply": [item.prediction.answer for item in marks.items],
        "reasoning": [item.prediction.reasoning or None for item in marks.items],
        "caption": answers.captions or [None] * len(marks.items),
        "refusal": [item.prediction.refusal or item.judge_refusal for item in marks.items],
    }


def _is_control(context: Context, name: str) -> bool:
    return isinstance(context.condition, Control) and context.condition.name == name


def _protocol(questions: Questions, model: ModelSpec, context: Context) -> dict[str, JsonValue]:
    """How the questions were put and marked, in the cases where that sets a score apart from others."""
    protocol: dict[str, JsonValue] = {}
    if questions.ambiguous and not questions.official_rule:
        protocol["rule"] = "strict"
    if _is_control(context, "no-audio") and not getattr(model, "captioner", None):
        protocol["no_audio"] = "silence"
    return protocol


def _cuts(answers: Answers) -> list[str]:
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
    if not isinstance(model, Prompted):
        raise EarmarkError(f"{model.name} cannot be asked questions under a condition or a control.")
    if _is_control(context, "no-audio"):
        return answer(items, None, model, context, later)
    clips = questions.clips()
    if condition and not isinstance(condition, Control):
        clips = [conditions.degrade(clip, condition) for clip in clips]
    return answer(items, clips, model, context, later)


def _work(answers: Answers, rater: Rater | None) -> Work:
    """Counts captions and answers as the model's inputs. A judge's ratings count only as replies."""
    new = [fresh for stage in answers.stages for fresh in stage.new]
    return Work(
        inputs=len(new) or len(answers.predictions),
        encoded=sum(new),
        seconds=sum(stage.seconds for stage in answers.stages),
        audio_seconds=answers.audio_seconds(),
        computed=sum(stage.computed for stage in answers.stages) + (rater.computed if rater else 0),
        reused=sum(stage.reused for stage in answers.stages) + (rater.reused if rater else 0),
    )
