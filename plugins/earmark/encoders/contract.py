"""The interface between earmark and a model. An adapter knows nothing of tasks, caching or resampling."""

from dataclasses import dataclass, field
from typing import Literal

from torch import Tensor

from earmark.encoders.prompt import Prompt as Prompt
from earmark.weights.runtime import Runtime as Runtime

Batching = Literal["single", "equal", "any"]


@dataclass(frozen=True)
class Batch:
    """Clips, texts, or one of each for every row.

    Clips are mono float32 at the model's rate, within its length limits, and on the runtime's device.
    """

    clips: list[Tensor] | None = None
    texts: list[str] | None = None
    prompt: Prompt = field(default_factory=Prompt)


class Adapter:
    """A loaded model. It is called in inference mode, and returns one vector for each input.

    The vectors are the rows of one tensor, on any device and in any float type.
    """

    batching: Batching = "single"
    """Which clips can share a call with no change to their vectors: none, those of one length, or any."""
    text_batching: bool = False
    """Whether texts can share a call."""
    thread_safe: bool = False
    """Whether calls may overlap. On a CPU, a call for each core beats one call on all cores."""
    batch_seconds: float = 8.0
    """How much audio makes an efficient call on a CPU. A GPU finds its own multiple of this."""
    window_seconds: float = 0.0
    """Shorter clips cost as much as one of this length."""
    sample_rate: int | None = None
    """The rate that the checkpoint takes, which overrides the YAML's."""
    max_seconds: float | None = None
    """The most that the checkpoint can hear, whatever the YAML allows."""
    resamples_on_device: bool = True
    """Whether a GPU may resample the clips. Its samples differ from the CPU's by rounding."""
    has_fast_path: bool = False
    """Whether `use_fast_path` does anything."""

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        raise NotImplementedError

    def embed_text(self, texts: list[str]) -> Tensor:
        raise NotImplementedError

    def embed(self, batch: Batch) -> Tensor:
        """Embed a batch. By default, the vector of a clip with a text is the sum of their two vectors."""
        if batch.clips is None:
            return self.embed_text(batch.texts or [])
        vectors = self.embed_audio(batch.clips)
        return vectors if batch.texts is None else vectors + self.embed_text(batch.texts).to(vectors)

    def use_fast_path(self) -> None:
        """Switch to a faster way to the same vectors. `probe` is compared before and after this call."""

    def probe(self, clips: list[Tensor]) -> Tensor:
        """Return a row for each clip that the fast path must not change. By default, that is its vector."""
        return self.embed(Batch(clips))

    def close(self) -> None:
        """Undo whatever loading the model did to the process."""
