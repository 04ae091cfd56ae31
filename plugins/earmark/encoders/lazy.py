"""Loads a model when it is first needed, and falls back to the stock model if its fast path fails."""

import logging
from collections.abc import Generator, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.encoders.pipeline.process import computing_on, seed_everything
from earmark.encoders.prompt import Prompt
from earmark.errors import EarmarkError
from earmark.garbage import seldom_collected
from earmark.specs.model import EncoderSpec
from earmark.weights.revisions import Weights

if TYPE_CHECKING:
    from torch import Tensor

    from earmark.encoders.contract import Adapter
    from earmark.encoders.pipeline.stages import Encoded, Job, Pipeline

log = logging.getLogger(__name__)


class LazyModel:
    """A model without a cache. Until it is used, it does not even import torch."""

    def __init__(self, spec: EncoderSpec, device: str, precision: str, model: object) -> None:
        self.spec, self.device, self.precision = spec, device, precision
        self._model = model
        self._may_be_fast = spec.fast_path

    def embed_audio(self, clips: "Sequence[Tensor]") -> "Tensor":
        """Embed mono waveforms that are at the model's rate, without the cache."""
        return self._embed_each([clip.to(self.device) for clip in clips], ())

    def embed_text(self, texts: Sequence[str]) -> "Tensor":
        """Embed texts, without the cache."""
        return self._embed_each((), texts)

    def _embed_each(self, clips: "Sequence[Tensor]", texts: Sequence[str]) -> "Tensor":
        import torch

        from earmark.encoders.contract import Batch

        batches = [*(Batch(clips=[clip]) for clip in clips), *(Batch(texts=[text]) for text in texts)]
        adapter = self.adapter
        # Users test their encoders through these calls, so what is random must stay so.
        with computing_on(self.device, restores_generators=False), torch.inference_mode():
            return torch.cat([adapter.embed(batch) for batch in batches])

    def _run(self, jobs: "Iterable[Job]", prompt: Prompt) -> "Generator[Encoded]":
        """Run the pipeline. If the fast path fails, stop early: the next call loads the stock model."""
        from earmark.encoders.pipeline.fast_path import FastPathError

        try:
            yield from self.pipeline.run(jobs, prompt)
        except FastPathError as fault:
            self._give_up_fast_path(fault)

    @cached_property
    def _weights(self) -> Weights:
        return Weights(self.spec.checkpoints)

    @cached_property
    @seldom_collected()  # While the libraries are imported.
    def _built(self) -> "Adapter":
        """The model as its spec builds it."""
        import torch

        from earmark.encoders.adapters.own.borrowed import BorrowedAdapter
        from earmark.encoders.contract import Adapter, Runtime

        runtime = Runtime(torch.device(self.device), getattr(torch, self.precision))
        if self._model is not None:
            return BorrowedAdapter(self._model, self.spec, runtime)
        with computing_on(self.device):
            seed_everything(self.device)
            adapter = self.spec.pinned(self._weights.resolved).build(runtime)
        if not isinstance(adapter, Adapter):
            raise EarmarkError(
                f"{self.spec.file}: {type(self.spec).__name__}.build returned a {type(adapter).__name__}. "
                "Return an `earmark.encoders.contract.Adapter`."
            )
        self._weights.after_loading()
        return adapter

    @cached_property
    @seldom_collected()
    def adapter(self) -> "Adapter":
        """The loaded model, on its fast path if it has one that gives the stock model's vectors."""
        from earmark.encoders.pipeline.fast_path import FastPathError, speed_up

        if self._built.has_fast_path and self._may_be_fast:
            try:
                with computing_on(self.device):
                    speed_up(self._built, self.spec, self.device, self.precision, self._verdict_folder())
            except FastPathError as fault:
                self._give_up_fast_path(fault)
            except BaseException:
                self._unload()  # It may be half rebuilt.
                raise
        return self._built

    @cached_property
    def pipeline(self) -> "Pipeline":
        from earmark.encoders.pipeline.stages import Pipeline

        is_fast = self.adapter.has_fast_path and self._may_be_fast
        return Pipeline(self.adapter, self.spec, self.device, is_fast=is_fast)

    def _verdict_folder(self) -> Path | None:
        """Where to keep the outcome of the fast path's check. With None, each load checks it again."""
        return None

    def _give_up_fast_path(self, fault: Exception) -> None:
        """Unload the model, which the fast path has taken apart. It is loaded again as the stock model."""
        log.warning("The fast path of %s %s, so the stock model runs instead.", self.spec.name, str(fault))
        self._may_be_fast = False
        self._unload()

    def _unload(self) -> None:
        self._built.close()
        for name in ("_built", "adapter", "pipeline"):
            vars(self).pop(name, None)
