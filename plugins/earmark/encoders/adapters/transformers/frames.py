"""Frame encoders turn clips into the frames that are pooled. Those here run the stock model."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np
import torch
from torch import Tensor

from earmark.encoders.contract import Batching
from earmark.errors import EarmarkError, suggest

CUDNN_LSTM_STEPS = 2**16 - 1


class FrameEncoder:
    """Turns clips into frames. The attributes that `Adapter` also has mean the same here."""

    batching: Batching = "equal"
    thread_safe = True
    batch_seconds = 8.0
    window_seconds = 0.0
    depth: int
    """The number of its last layer."""

    def states(self, clips: list[Tensor], layers: Sequence[int]) -> Iterator[list[Tensor]]:
        """Yield a (frames, width) matrix for each clip: after each of `layers`, or else at the output."""
        raise NotImplementedError


def frames_by_ratio(real: int, padded: int, frames: int) -> int:
    """Count the frames that mteb pools. Its float32 rounding drops the last for about one length in 16."""
    return max(1, int(np.float32(real) / np.float32(padded / frames)))


class Stock(FrameEncoder):
    """Runs a model with its own feature extractor, and takes the field `output` of its result."""

    def __init__(self, model: Any, extractor: Any, output: str | None, *, by_ratio: bool = False) -> None:
        self.model, self.extractor, self.output, self.by_ratio = model, extractor, output, by_ratio
        self.device, self.dtype = (weight := next(model.parameters())).device, weight.dtype

    @cached_property
    def depth(self) -> int:  # type: ignore[override]
        silence = torch.zeros(self.extractor.sampling_rate)
        fields = self._run(self._features([silence]), output_hidden_states=True)
        return max(0, len(fields.get("hidden_states", ())) - 1)

    def states(self, clips: list[Tensor], layers: Sequence[int]) -> Iterator[list[Tensor]]:
        features = self._features(clips)
        fields = self._run(features, **({"output_hidden_states": True} if layers else {}))
        # The last of `hidden_states` may come before a closing norm, so the output stands in for it.
        inner = [fields["hidden_states"][layer] for layer in layers if layer < self.depth]
        for state in inner if layers and layers[-1] < self.depth else [*inner, self._output(fields)]:
            if state.ndim == 2:
                state = state[:, None]
            elif self.by_ratio:
                mask = features["attention_mask"][0]
                state = state[:, : frames_by_ratio(int(mask.sum()), len(mask), state.shape[1])]
            yield list(state)

    def _features(self, clips: list[Tensor]) -> dict[str, Tensor]:
        features = self.extractor(
            [clip.cpu().numpy() for clip in clips],
            sampling_rate=self.extractor.sampling_rate,
            return_tensors="pt",
            **({"return_attention_mask": True} if self.by_ratio else {}),
        )
        return {
            name: value.to(self.device, self.dtype if value.is_floating_point() else None)
            for name, value in features.items()
        }

    def _run(self, features: dict[str, Tensor], **options: bool) -> Mapping[str, Any]:
        return _by_name(self.model(**features, **options))

    def _output(self, fields: Mapping[str, Any]) -> Tensor:
        usable = {
            name: part for name, part in fields.items() if isinstance(part, Tensor) and 1 < part.ndim < 4
        }
        if self.output in usable:
            return usable[self.output]
        fault = f"has no output {self.output!r}.{suggest(self.output, usable)}" if self.output else ""
        shapes = ", ".join(f"{name} {tuple(part.shape[1:])}" for name, part in usable.items())
        raise EarmarkError(
            f"{type(self.model).__name__} {fault or 'has no recipe, so its embedding must be named.'} "
            f"Set `output:` in the model's YAML to a vector or to frames: {shapes or 'it has none'}."
        )


class Generic(Stock):
    """Runs a model that has no recipe. Its arguments and its time axis are found out from the model."""

    batching: Batching = "single"
    thread_safe = False

    def __init__(self, model: Any, extractor: Any, output: str | None) -> None:
        super().__init__(model, extractor, output)
        self.parameters = signature(model.forward).parameters
        self.time_last = self._outputs_with_time_last()

    def _outputs_with_time_last(self) -> set[str]:
        """Find the outputs shaped (width, frames), as in codecs. Their last axis grows with the clip."""
        clips = [torch.zeros(seconds * self.extractor.sampling_rate) for seconds in (1, 2)]
        try:
            short, long = (self._call(self._features([clip])) for clip in clips)
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, ValueError):
            return set()  # It may take clips of one length only. Any other fault recurs on real clips.
        return {
            name
            for name, part in short.items()
            if isinstance(part, Tensor) and part.ndim == 3
            if part.shape[1] == long[name].shape[1] and part.shape[2] != long[name].shape[2]
        }

    def _run(self, features: dict[str, Tensor], **options: bool) -> Mapping[str, Any]:
        fields = self._call(features, **options)
        return {name: part.mT if name in self.time_last else part for name, part in fields.items()}

    def _call(self, features: dict[str, Tensor], **options: bool) -> Mapping[str, Any]:
        """Pass only the arguments that `forward` takes. A submodule may name its first one differently."""
        given: dict[str, Any] = {**features, **options}
        main = self.extractor.model_input_names[0]
        first = [given.pop(main)] if main in given and self._takes_by_position(main) else []
        if not any(it.kind is it.VAR_KEYWORD for it in self.parameters.values()):
            given = {name: value for name, value in given.items() if name in self.parameters}
        return _by_name(self.model(*first, **given))

    def _takes_by_position(self, name: str) -> bool:
        first = next(iter(self.parameters.values()))
        return name not in self.parameters and first.kind not in (first.KEYWORD_ONLY, first.VAR_KEYWORD)


def _by_name(outputs: Any) -> Mapping[str, Any]:
    """Return a model's outputs by name. Those that have no names are numbered."""
    if isinstance(outputs, Mapping):
        return outputs
    return {str(at): part for at, part in enumerate(outputs if isinstance(outputs, tuple) else [outputs])}


class StockAst(Stock):
    """AST's `pooler_output` is the mean of its first two tokens, so these are the frames of every layer."""

    def states(self, clips: list[Tensor], layers: Sequence[int]) -> Iterator[list[Tensor]]:
        for states in super().states(clips, layers):
            yield [state[:2] for state in states] if self.output == "pooler_output" else states

    def _output(self, fields: Mapping[str, Any]) -> Tensor:
        return super()._output({**fields, "pooler_output": fields["last_hidden_state"]})


class Mctct(Stock):
    def __init__(self, model: Any, *parts: Any, **options: Any) -> None:
        if model.dtype != torch.float32:
            raise EarmarkError("M-CTC-T runs in float32 only. Leave out `--earmark-precision bfloat16`.")
        super().__init__(model, *parts, **options)

    def _features(self, clips: list[Tensor]) -> dict[str, Tensor]:
        """Replace the NaN that the extractor gives for a silent band, whose deviation is zero."""
        features = super()._features(clips)
        return {**features, "input_features": features["input_features"].nan_to_num()}


class Encodec(Stock):
    """Takes the encoder's output before it is quantised, and never runs the decoder."""

    depth = 0

    def states(self, clips: list[Tensor], layers: Sequence[int]) -> Iterator[list[Tensor]]:
        waves = torch.stack(clips)[:, None].to(self.dtype)
        too_long = waves.is_cuda and waves.shape[2] > self.model.config.hop_length * CUDNN_LSTM_STEPS
        with torch.backends.cudnn.flags(enabled=False) if too_long else nullcontext():
            frames = self.model.encoder(waves)
        yield list(frames.mT)
