"""One reasoning task and one model, from questions to a result."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import JsonValue

from earmark.audio import conditions
from earmark.audio.clips import Clip, FileClip
from earmark.audio.folders import Locator
from earmark.errors import EarmarkError
from earmark.files import default_cache, digest_json
from earmark.results.record import Cell, Cost, Degradation, Result, Setup, pack_outcomes
from earmark.run.cost import Meter
from earmark.specs.model import ModelSpec
from earmark.task_types.context import Context
from earmark.task_types.reasoning.answering import Answers, answer, shuffled
from earmark.task_types.reasoning.asking import Stage
from earmark.task_types.reasoning.downloads import Archive, ArchiveClip, download
from earmark.task_types.reasoning.judge import Panel
from earmark.task_types.reasoning.marks import Marks, mark
from earmark.task_types.reasoning.predictions import match_up, notes_on
from earmark.task_types.reasoning.questions import AnswerKey, Question
from earmark.task_types.reasoning.rows import Fault, as_lines, read_rows, refuse
from earmark.task_types.reasoning.specs import Control, Generator, PredictionsModel, Prompted, ReasoningTask

__all__ = ["Context", "Outcome", "Questions", "evaluate", "load"]


class Outcome(NamedTuple):
    result: Result
    replies: str
    """The model's replies as JSON Lines, which `earmark score` reads."""
    reused: int
    """How many captions, answers and ratings came from earlier runs."""
    computed: int
    """How many were asked for anew."""


class Questions(AnswerKey):
    """A task's key, and the way to its audio. The audio is touched only when a model needs it."""

    def __init__(self, task: ReasoningTask, file: Path, cache: Path) -> None:
        data = task.data
        source, judged = data.url or str(file), task.judge is not None
        super().__init__(read_rows(file), source, judged=judged, official_rule=task.official_rule)
        self._locator = Locator(data.audio_folder or file.parent)
        self._channel = data.channel
        self._archive = None
        if data.hub and data.revision and data.archive:
            self._archive = Archive(data.hub, data.revision, data.archive, cache)

    @cached_property
    def _clips(self) -> list[Clip]:
        paths = [(item.audio, f"id {item.id!r}") for item in self.items if item.audio]
        archive = self._archive
        clips: list[Clip] = [
            ArchiveClip(archive, path) if archive else self._locator.clip(path, at) for path, at in paths
        ]
        for clip in clips:
            clip.channel, clip.strict = self._channel, not self.is_mmar
        return clips

    def clips(self) -> list[Clip]:
        silent = (item for item in self.items if not item.audio)
        refuse(self.source, (Fault(repr(item.id), "there is no `audio_path`.") for item in silent))
        clips = self._clips
        self._locator.refuse_missing()
        return clips

    @cached_property
    def audio_digest(self) -> str:
        """Of the audio that is there: scoring a file of predictions needs none."""
        present = (clip for clip in self._clips if not isinstance(clip, FileClip) or clip.path.is_file())
        return digest_json([clip.digest() for clip in present])


def load(task: ReasoningTask, cache: Path | None = None) -> Questions:
    """Reads and validates the key. Loads no model and no audio."""
    data, cache = task.data, cache or default_cache()
    if data.path:
        file = data.path / "MMAR-meta.jsonl" if data.path.is_dir() else data.path
    else:
        otherwise = f"To use a copy on disk, save tasks/{task.name}.yaml with `data: {{path: FOLDER}}`."
        file = download(str(data.url), str(data.sha256), cache, otherwise)
    return Questions(task, file, cache)


def evaluate(task: ReasoningTask, questions: Questions, model: ModelSpec, context: Context) -> Outcome:
    condition = context.condition
    parts = filter(None, (model, getattr(model, "captioner", None)))
    runs_here = [isinstance(part, Generator) for part in parts]
    panel = Panel(task.judge, context) if task.judge else None
    items = questions.items
    if _is_control(context, "shuffled"):
        items = [shuffled(item) for item in items]
    with Meter(context.device, context.country) if all(runs_here) else Meter("cpu") as meter:
        answers = _answers(items, questions, model, context, [panel.stage(len(items))] if panel else [])
        pairs = zip(items, answers.predictions, strict=True)
        marks = Marks([mark(*pair, questions.official_rule) for pair in pairs])
        if panel:
            marks = panel.rate(marks)

    estimates = marks.estimates()
    main, metrics = estimates[marks.metric], {name: each.score for name, each in estimates.items()}
    outcomes = pack_outcomes(questions.groups, (item.value(marks.metric) for item in marks.items))
    provenance: dict[str, JsonValue] = {
        "category": getattr(model, "category", None),
        "dataset_revision": task.data.revision,
        **answers.provenance,
        "judge": panel.describe() if panel else None,
    }
    result = Result(
        task=task.name,
        model=model.name,
        type="reasoning",
        metric=marks.metric,
        score=main.score,
        interval=main.interval,
        metrics=metrics,
        audio_only=False,
        condition=condition and Degradation.model_validate(condition, from_attributes=True),
        counts={**marks.counts(), **answers.counts},
        setup=Setup(
            data=questions.digests | {"audio": questions.audio_digest},
            protocol=_protocol(questions, model, context) | (panel.setup() if panel else {}),
            precision=context.precision if any(runs_here) else "float32",
        ),
        breakdowns=marks.breakdowns(marks.metric),
        cells=(Cell(score=main.score, interval=main.interval, metrics=metrics, outcomes=outcomes),),
        cost=_cost(meter, answers, all(runs_here)),
        provenance={name: value for name, value in provenance.items() if value is not None},
    )
    for note in (*marks.notes(), *_cuts(answers)):
        context.announce(f"{result.label}[{model.name}]: {note}")
    replies = as_lines(
        {"id": item.question.id, **item.prediction.as_row(), "chosen": item.chosen}
        | item.verdict(marks.metric)
        for item in marks.items
    )
    reused = sum(stage.reused for stage in answers.stages) + (panel.reused if panel else 0)
    computed = sum(stage.computed for stage in answers.stages) + (panel.computed if panel else 0)
    return Outcome(result, replies, reused, computed)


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
        predictions = match_up(read_rows(model.predictions), questions, model.predictions)
        for note in notes_on(predictions):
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


def _cost(meter: Meter, answers: Answers, runs_here: bool) -> Cost:
    """Counts captions and answers. Those from the cache or from a file earn the model nothing."""
    new = [fresh for stage in answers.stages for fresh in stage.new]
    seconds = sum(stage.seconds for stage in answers.stages)
    cost = meter.cost(sum(new), len(new) or len(answers.predictions), seconds, answers.audio_seconds())
    # The memory of this process says nothing about a model on a server.
    return cost if runs_here else cost.model_copy(update={"peak_memory_mb": None})
