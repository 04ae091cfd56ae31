"""The checks of `earmark check`: quick tests for the faults that make an encoder's scores wrong."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from earmark.arrays import Vectors
from earmark.audio.clips import BytesClip, Input, Samples
from earmark.audio.samples import wav_bytes
from earmark.encoders.adapters.own.specs import OwnCode
from earmark.encoders.contract import Batch
from earmark.encoders.encoder import Encoder
from earmark.encoders.pipeline.process import computing_on
from earmark.errors import EarmarkError

SAME = 0.01  # The relative distance of two vectors at a cosine of 0.99995, if they are equally long.
SAME_IN_BFLOAT16 = 0.05
REPEATED = 1e-4


class Finding(NamedTuple):
    check: str
    passed: bool
    detail: str


class Checks:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.spec = encoder.pipeline.spec  # With the checkpoint's own rate and limit.
        self.tolerance = SAME if encoder.precision == "float32" else SAME_IN_BFLOAT16
        noise = np.random.default_rng(0).uniform(-0.3, 0.3, self.spec.sample_rate).astype(np.float32)
        self.clips = {
            "a low tone": self._sweep(1, 220, 220),
            "noise": noise,
            "a sweep": self._sweep(1, 100, 3000),
        }

    def run(self) -> Iterator[Finding]:
        checks: dict[str, Callable[[], str]] = {
            "shape, finite": self.shape,
            "repeatable": self.repeatable,
            "batch": lambda: self.independent([self.clips["noise"], 0.1 * self.clips["a low tone"]]),
            "padding": lambda: self.independent([self._sweep(4, 3000, 100), self._sweep(0.3, 500, 900)]),
            "silence": lambda: self.takes("1 s of silence", 0 * self.clips["noise"]),
            "short clip": lambda: self.takes("5 ms", self._sweep(0.005, 440, 440), "min_samples"),
            "long clip": lambda: self.takes("31 s", self._sweep(31, 100, 3000), "max_seconds"),
            "collapse": self.distinct,
        }
        if "text" in self.spec.modalities:
            checks["text"] = self.text
        for name, check in checks.items():
            try:
                with computing_on(self.encoder.device):
                    detail = check()
                yield Finding(name, True, detail)
            except Exception as error:
                kind = "" if isinstance(error, EarmarkError) else f"{type(error).__name__}: "
                yield Finding(name, False, f"{kind}{error}")

    @cached_property
    def vectors(self) -> Vectors:
        return self._embed(self.clips)

    def shape(self) -> str:
        width = self._embed({"2 s": self._sweep(2, 100, 900), "a sweep": self.clips["a sweep"]}).shape[1]
        return f"{width} numbers a clip, whatever its length"

    def repeatable(self) -> str:
        """Call the adapter itself, because the pipeline seeds each call. A long clip shows random crops."""
        for clip in (self.clips["a sweep"], self._sweep(min(12, self.spec.max_seconds or 12), 100, 3000)):
            if (distance := _distance(self._call([clip]), self._call([clip]))) > REPEATED:
                raise EarmarkError(f"two calls differ by {distance:.2%}. Is dropout on, or a crop random?")
        return "two calls give the same vector"

    def independent(self, others: list[Samples]) -> str:
        clip = self.clips["a sweep"]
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
            raise EarmarkError(f"a vector moves by {distance:.1%} beside other clips. {advice}")
        return f"the same vector beside clips of {'other lengths' if padded else 'its length'}"

    def takes(self, name: str, clip: Samples, key: str = "") -> str:
        try:
            self._embed({name: clip})
        except Exception as error:
            advice = f" Set `{key}` in the YAML." if key else ""
            raise EarmarkError(f"{str(error).rstrip('.')}.{advice}") from error
        return f"a finite vector for {name}"

    def distinct(self) -> str:
        if max(_distance(self.vectors[0], other) for other in self.vectors[1:]) <= REPEATED:
            raise EarmarkError("a tone, noise and a sweep all give the same vector.")
        return "different sounds give different vectors"

    def text(self) -> str:
        texts = ["a dog barks", "rain falls on a tin roof while somebody plays the piano"]
        both = self.encoder.embed([Input(text, text=text) for text in texts])
        if both.shape[1] != self.vectors.shape[1]:
            raise EarmarkError(f"texts give {both.shape[1]} numbers and clips {self.vectors.shape[1]}.")
        if _distance(both[0], both[1]) <= REPEATED:
            raise EarmarkError("different texts give the same vector.")
        if _distance(both[0], self.encoder.embed([Input(texts[0], text=texts[0])])[0]) > self.tolerance:
            raise EarmarkError("a text's vector depends on its batch.")
        return "as wide as the clips' vectors, and independent of the batch"

    def _sweep(self, seconds: float, low: float, high: float) -> Samples:
        rate = self.spec.sample_rate
        phase = np.cumsum(np.linspace(low, high, max(round(seconds * rate), 1))) / rate
        return (0.5 * np.sin(2 * np.pi * phase)).astype(np.float32)

    def _embed(self, clips: dict[str, Samples]) -> Vectors:
        """Embed clips as a run does, through decoding and the pipeline."""
        return self.encoder.embed(
            [
                Input(name, BytesClip(wav_bytes(clip, self.spec.sample_rate), name))
                for name, clip in clips.items()
            ]
        )

    def _call(self, clips: list[Samples]) -> Vectors:
        limit = self.encoder.pipeline.max_samples
        tensors = [torch.tensor(clip[:limit], device=self.encoder.device) for clip in clips]
        with torch.inference_mode():
            return self.encoder.adapter.embed(Batch(tensors)).to("cpu", torch.float32, copy=True).numpy()


def _distance(first: Vectors, second: Vectors) -> float:
    """Measure the distance relative to the first vector. Unlike a cosine, it shows a change of length."""
    if not (np.isfinite(first).all() and np.isfinite(second).all()):
        raise EarmarkError("a vector holds NaN or infinity.")
    return float(np.linalg.norm(first - second) / max(float(np.linalg.norm(first)), 1e-12))
