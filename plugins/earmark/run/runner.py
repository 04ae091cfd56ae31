"""Scores one model on one task: plans the protocol, embeds the rows that it needs, and records the result."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from statistics import fmean

import numpy as np
import xxhash

from earmark.arrays import Vectors
from earmark.audio.clips import Input
from earmark.audio.conditions import degrade
from earmark.audio.damage import DamagedClipsError, find_damaged
from earmark.encoders.encoder import Encoder, Usage
from earmark.encoders.prompt import Prompt
from earmark.files import digest_json
from earmark.results.comparison import Units
from earmark.results.intervals import interval
from earmark.results.record import Cell, Result, Setup, pack_outcomes
from earmark.run.cost import Meter
from earmark.specs.conditions import Condition
from earmark.specs.task import EmbeddingSpec
from earmark.task_types.embedding.loading import TaskData
from earmark.task_types.embedding.plan import plan
from earmark.task_types.embedding.protocol import Part, Plan, Role, Scores

# What each field of a problem is called when it makes two results not comparable.
ASPECTS = {
    **dict.fromkeys(["labels", "same"], "labels"),
    **dict.fromkeys(["test", "train", "folds", "groups"], "splits"),
    **dict.fromkeys(["relevance", "candidates", "query_ids", "document_ids"], "judgements"),
    **dict.fromkeys(["first", "second", "queries", "documents"], "rows"),
}
USUAL_SECONDS = 30.0

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Evaluation:
    result: Result
    units: list[Units]
    reused: int = 0
    """How many vectors or replies came from earlier runs."""
    computed: int = 0
    """How many were encoded or asked for anew."""
    replies: str | None = None
    """A reasoning model's replies as JSON lines, to be saved beside the result."""


def evaluate(
    task: EmbeddingSpec,
    data: TaskData,
    encoder: Encoder,
    condition: Condition | None = None,
    readout: str | None = None,
    progress: Progress = lambda what, done, total: None,
    country: str | None = None,
) -> Evaluation:
    spec = encoder.spec
    usage = Usage()
    cells, units = [], []
    with Meter(encoder.device, country) as meter:
        planner = partial(plan, conventions=task.conventions, metric=task.metric, similarity=spec.similarity)
        plans = [planner(task.type, part.problem, task.protocol) for part in data.parts]
        inputs = [_inputs(part, planned, condition) for part, planned in zip(data.parts, plans, strict=True)]
        waiting = [(rows, _prompt(task, role)) for roles in inputs for role, rows in roles.items()]
        encoder.spot_check(waiting)
        for number, (part, planned, roles) in enumerate(zip(data.parts, plans, inputs, strict=True), 1):
            place = f"{part.subset} ({number}/{len(plans)}) " if len(plans) > 1 else ""
            vectors: dict[Role, Vectors] = {}
            for role, rows in roles.items():
                del waiting[0]
                try:
                    whole = encoder.embed(rows, _prompt(task, role), usage, partial(progress, place + role))
                except DamagedClipsError as error:
                    clips = (source.audio for later, _ in waiting for source in later if source.audio)
                    more = find_damaged(clips, encoder.seconds_read)
                    raise DamagedClipsError([*error.messages, *more]) from None
                vectors[role] = whole if readout is None else _readout(whole, spec.readouts, readout)
            scores = planned.score(vectors)
            cells.append(_cell(task, part, scores))
            units.append(Units([part.inputs[row].name for row in scores.rows], list(scores.groups)))
        digests = _digests(data.parts, plans, max(encoder.seconds_read or math.inf, USUAL_SECONDS))
        beyond = digests.pop("beyond")
        setup = Setup(
            data=digests,
            beyond=None if beyond == digests["audio"] else beyond,
            protocol={
                "type": task.type,
                "conventions": task.conventions,
                "metric": scores.metric,
                **task.protocol.model_dump(mode="json"),
                **({"prompt": task.prompt} if task.prompt else {}),
            },
            precision=encoder.precision,
        )
    shared = [name for name in cells[0].metrics if all(name in cell.metrics for cell in cells)]
    result = Result(
        task=task.name,
        model=spec.name,
        type=task.type,
        metric=scores.metric,
        score=fmean(cell.score for cell in cells),
        interval=interval(cells),
        metrics={name: fmean(cell.metrics[name] for cell in cells) for name in shared},
        audio_only=task.needs == {"audio"},
        only=data.only,
        counts={"inputs": len(usage.inputs), "clips_cut": len(usage.cut)},
        setup=setup,
        cells=tuple(cells),
        cost=meter.cost(usage.encoded, len(usage.inputs), usage.encode_seconds, usage.audio_seconds),
        provenance={"dataset_revision": task.data.revision, "similarity": spec.similarity},
    )
    return Evaluation(result, units, reused=len(usage.reused), computed=usage.encoded)


def _prompt(task: EmbeddingSpec, role: Role) -> Prompt:
    side = role if role in ("query", "document") and task.type != "zeroshot" else None
    return Prompt(task.prompt, task.type, side)


def _inputs(part: Part, planned: Plan, condition: Condition | None) -> dict[Role, list[Input]]:
    """A condition degrades what is evaluated: the test clips, else the queries, else the documents."""
    inputs = {role: [part.inputs[row] for row in rows] for role, rows in planned.needs.items()}
    roles: tuple[Role, ...] = ("test", "query", "document")
    heard = next((role for role in roles if any(source.audio for source in inputs.get(role, ()))), None)
    if condition and heard:
        inputs[heard] = [replace(it, audio=it.audio and degrade(it.audio, condition)) for it in inputs[heard]]
    return inputs


def _readout(vectors: Vectors, readouts: tuple[str, ...], readout: str) -> Vectors:
    return np.ascontiguousarray(np.split(vectors, len(readouts), axis=1)[readouts.index(readout)])


def _cell(task: EmbeddingSpec, part: Part, scores: Scores) -> Cell:
    cell = Cell(
        subset=part.subset,
        split=part.split,
        languages=task.subsets.get(part.subset) or task.languages,
        score=scores.score,
        metrics=scores.metrics,
        repeats=scores.repeats,
        folds=scores.folds,
        outcomes=pack_outcomes(scores.groups, scores.values.tolist()),
    )
    return cell.model_copy(update={"interval": interval([cell])})


def _digests(parts: list[Part], plans: list[Plan], seconds: float) -> dict[str, str]:
    """The data by aspect, so that a comparison can say which one changed."""
    hashes: dict[str, xxhash.xxh3_64] = {}

    def add(aspect: str, value: object) -> None:
        hashes.setdefault(aspect, xxhash.xxh3_64()).update(digest_json(_plain(value)).encode())

    for part, planned in zip(parts, plans, strict=True):
        add("subsets", [part.subset, part.split])
        for field in fields(part.problem):
            if field.name in ASPECTS:
                add(ASPECTS[field.name], getattr(part.problem, field.name))
        used = [part.inputs[row] for row in np.unique(np.concatenate(list(planned.needs.values())))]
        for aspect, limit in (("audio", USUAL_SECONDS), ("beyond", None if seconds == math.inf else seconds)):
            add(aspect, [source.audio.digest(limit) for source in used if source.audio])
        if texts := [source.text for source in used if source.text is not None]:
            add("texts", texts)
    return {aspect: hashes[aspect].hexdigest() for aspect in sorted(hashes)}


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):  # The queries of a class share one list of judgements.
        distinct = {id(item): item for item in value.values()}
        digests = {address: digest_json(item) for address, item in distinct.items()}
        return {key: digests[id(item)] for key, item in value.items()}
    return value
