"""Quick tests for the faults that make an encoder's scores wrong."""

import io
import wave
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from earmark.arrays import Vectors
from earmark.audio.clips import BytesClip, Input, Samples
from earmark.encoders.adapters.own.specs import OwnCode
from earmark.encoders.contract import Batch
from earmark.encoders.encoder import Encoder
from earmark.errors import EarmarkError

SAME = 0.01  # The relative distance of two vectors at a cosine of 0.99995, if they are equally long.
SAME_IN_BFLOAT16 = 0.05
REPEATED = 1e-4


class Finding(NamedTuple):
    check: str
    passed: bool
    detail: str


class CheckError(EarmarkError):
    pass


class Checks:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.spec = encoder.pipeline.spec  # With the checkpoint's own rate and limit.
        self.tolerance = SAME if encoder.precision == "float32" else SAME_IN_BFLOAT16
        noise = np.random.default_rng(0).uniform(-0.3, 0.3, self.spec.sample_rate).astype(np.float32)
        self.sounds = {
            "a low tone": self._sweep(1, 220, 220),
            "noise": noise,
            "a sweep": self._sweep(1, 100, 3000),
        }

    def run(self) -> Iterator[Finding]:
        checks: dict[str, Callable[[], str]] = {
            "shape, finite": self.shape,
            "repeatable": self.repeatable,
            "batch": lambda: self.independent([self.sounds["noise"], 0.1 * self.sounds["a low tone"]]),
            "padding": lambda: self.independent([self._sweep(4, 3000, 100), self._sweep(0.3, 500, 900)]),
            "silence": lambda: self.takes("1 s of silence", 0 * self.sounds["noise"]),
            "short clip": lambda: self.takes(
                "5 ms", self._sweep(0.005, 440, 440), "Set `min_samples` in the YAML."
            ),
            "long clip": lambda: self.takes(
                "31 s", self._sweep(31, 100, 3000), "Set `max_seconds` in the YAML."
            ),
            "collapse": self.distinct,
        }
        if "text" in self.spec.modalities:
            checks["text"] = self.text
        for name, check in checks.items():
            try:
                yield Finding(name, True, check())
            except EarmarkError as error:
                yield Finding(name, False, str(error))
            except Exception as error:
                yield Finding(name, False, f"{type(error).__name__}: {error}")

    @cached_property
    def vectors(self) -> Vectors:
        return self._embed(self.sounds)

    def shape(self) -> str:
        width = self._embed({"2 s": self._sweep(2, 100, 900), "a sweep": self.sounds["a sweep"]}).shape[1]
        return f"{width} numbers a clip, whatever its length"

    def repeatable(self) -> str:
        """Past the pipeline, whose seeding would hide what is random. The long clip finds random crops."""
        for clip in (self.sounds["a sweep"], self._sweep(min(12, self.spec.max_seconds or 12), 100, 3000)):
            if (distance := _distance(self._call([clip]), self._call([clip]))) > REPEATED:
                raise CheckError(f"two calls differ by {distance:.2%}. Is dropout on, or a crop random?")
        return "two calls give the same vector"

    def independent(self, others: list[Samples]) -> str:
        clip = self.sounds["a sweep"]
        padded = any(len(other) != len(clip) for other in others)
        batched = self.encoder.adapter.batching in (("any",) if padded else ("any", "equal"))
        if not (batched or isinstance(self.spec, OwnCode)):
            return "the adapter never puts such clips in one call"
        alone = self._call([clip])
        try:
            together = self._call([others[0], clip, others[1]])
        except Exception:
            if batched:
                raise
            return "it takes no such batch, and earmark gives it none"
        if (distance := _distance(alone[0], together[1])) > self.tolerance:
            advice = (
                "Set `batching: single` in the YAML, or its scores will be wrong."
                if batched
                else "Its scores are still right, because earmark gives it no such batch."
            )
            raise CheckError(f"a vector moves by {distance:.1%} beside other clips. {advice}")
        return f"the same vector beside clips of {'other lengths' if padded else 'its length'}"

    def takes(self, name: str, clip: Samples, advice: str = "") -> str:
        try:
            self._embed({name: clip})
        except Exception as error:
            raise CheckError(f"{str(error).rstrip('.')}. {advice}".strip()) from error
        return f"a finite vector for {name}"

    def distinct(self) -> str:
        if max(_distance(self.vectors[0], other) for other in self.vectors[1:]) <= REPEATED:
            raise CheckError("a tone, noise and a sweep all give the same vector.")
        return "different sounds give different vectors"

    def text(self) -> str:
        texts = ["a dog barks", "rain falls on a tin roof while somebody plays the piano"]
        both = self.encoder.embed([Input(text, text=text) for text in texts])
        if both.shape[1] != self.vectors.shape[1]:
            raise CheckError(f"texts give {both.shape[1]} numbers and clips {self.vectors.shape[1]}.")
        if _distance(both[0], both[1]) <= REPEATED:
            raise CheckError("different texts give the same vector.")
        if _distance(both[0], self.encoder.embed([Input(texts[0], text=texts[0])])[0]) > self.tolerance:
            raise CheckError("a text's vector depends on its batch.")
        return "as wide as the clips' vectors, and independent of the batch"

    def _sweep(self, seconds: float, low: float, high: float) -> Samples:
        rate = self.spec.sample_rate
        phase = np.cumsum(np.linspace(low, high, max(round(seconds * rate), 1))) / rate
        return (0.5 * np.sin(2 * np.pi * phase)).astype(np.float32)

    def _embed(self, clips: dict[str, Samples]) -> Vectors:
        """As a run would."""
        return self.encoder.embed(
            [Input(name, BytesClip(self._wav(clip), name)) for name, clip in clips.items()]
        )

    def _call(self, clips: list[Samples]) -> Vectors:
        limit = self.encoder.pipeline.max_samples
        tensors = [torch.tensor(clip[:limit], device=self.encoder.device) for clip in clips]
        with torch.inference_mode():
            return self.encoder.adapter.embed(Batch(tensors)).to("cpu", torch.float32, copy=True).numpy()

    def _wav(self, clip: Samples) -> bytes:
        file = io.BytesIO()
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 2, self.spec.sample_rate, 0, "NONE", ""))
            writer.writeframes((clip * 32767).astype("<i2").tobytes())
        return file.getvalue()


def _distance(first: Vectors, second: Vectors) -> float:
    """Relative, and not a cosine: probes feel a change of length too."""
    if not (np.isfinite(first).all() and np.isfinite(second).all()):
        raise CheckError("a vector holds NaN or infinity.")
    return float(np.linalg.norm(first - second) / max(float(np.linalg.norm(first)), 1e-12))
