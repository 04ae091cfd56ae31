"""Gets the vectors that a task's plans need."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from earmark.arrays import Vectors
from earmark.audio.clips import Input
from earmark.audio.conditions import degrade
from earmark.audio.damage import DamagedClipsError, find_damaged
from earmark.encoders.encoder import Usage
from earmark.encoders.prompt import Prompt
from earmark.specs.conditions import Condition
from earmark.task_types.context import Context
from earmark.task_types.contract import Model, Work
from earmark.task_types.embedding.parts import Part
from earmark.task_types.embedding.protocol import Plan, Role


class Embedding:
    """One model's pass over one task, with a count of what it took."""

    def __init__(self, model: Model, context: Context, prompt_for: Callable[[Role], Prompt]) -> None:
        assert model.encoder is not None
        self.encoder, self.usage = model.encoder, Usage()
        self._model, self._context, self._prompt_for = model, context, prompt_for

    def run(self, parts: Sequence[Part], plans: Sequence[Plan]) -> Iterator[dict[Role, Vectors]]:
        """Yields the vectors of one part at a time. A damaged clip stops it, and all others are named too."""
        needed = [_inputs(*pair, self._context.condition) for pair in zip(parts, plans, strict=True)]
        waiting = [(inputs, self._prompt_for(role)) for each in needed for role, inputs in each.items()]
        self.encoder.spot_check(waiting)
        for number, (part, roles) in enumerate(zip(parts, needed, strict=True), 1):
            place = f"{part.subset} ({number}/{len(parts)}) " if len(parts) > 1 else ""
            vectors = {}
            for role in roles:
                progress = partial(self._context.progress, place + role)
                try:
                    whole = self.encoder.embed(*waiting.pop(0), self.usage, progress)
                except DamagedClipsError as error:
                    clips = (source.audio for later, _ in waiting for source in later if source.audio)
                    more = find_damaged(clips, self.encoder.seconds_read)
                    raise DamagedClipsError([*error.messages, *more]) from None
                vectors[role] = self._model.read_out(whole)
            yield vectors

    @property
    def work(self) -> Work:
        usage = self.usage
        seconds = usage.encode_seconds, usage.audio_seconds
        return Work(len(usage.inputs), usage.encoded, *seconds, usage.encoded, len(usage.reused))


def _inputs(part: Part, plan: Plan, condition: Condition | None) -> dict[Role, list[Input]]:
    """A condition degrades what is evaluated: the test clips, else the queries, else the documents."""
    inputs = {role: [part.inputs[row] for row in rows] for role, rows in plan.needs.items()}
    roles: tuple[Role, ...] = ("test", "query", "document")
    heard = next((role for role in roles if any(source.audio for source in inputs.get(role, ()))), None)
    if condition and heard:
        inputs[heard] = [replace(it, audio=it.audio and degrade(it.audio, condition)) for it in inputs[heard]]
    return inputs
