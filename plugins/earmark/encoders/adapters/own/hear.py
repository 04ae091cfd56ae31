"""`adapter: hear`: the scene embeddings of a module that follows the HEAR API."""

from types import ModuleType

import torch
from torch import Tensor

from earmark.encoders.adapters.own.adapter import ImportedAdapter
from earmark.encoders.adapters.own.specs import HearModel
from earmark.encoders.contract import Adapter, Runtime
from earmark.errors import EarmarkError


class SceneEmbedder:
    def __init__(self, module: ModuleType, spec: HearModel, device: torch.device) -> None:
        for name in ("load_model", "get_scene_embeddings"):
            if not hasattr(module, name):
                raise EarmarkError(
                    f"{spec.file}: {spec.module} has no `{name}`, which the HEAR API requires."
                )
        if spec.weights and not spec.weights.exists():
            raise EarmarkError(f"{spec.file}: the weights {spec.weights} do not exist.")
        self.module = module
        self.model = module.load_model(str(spec.weights)) if spec.weights else module.load_model()
        if isinstance(self.model, torch.nn.Module):
            self.model.to(device)
        if self.model.sample_rate != spec.sample_rate:
            raise EarmarkError(
                f"{spec.file}: the model does not take {spec.sample_rate} Hz. "
                f"Set `sample_rate: {self.model.sample_rate}`."
            )

    def embed_audio(self, clips: list[Tensor]) -> Tensor:
        padded = torch.nn.utils.rnn.pad_sequence(clips, batch_first=True)
        vectors: Tensor = self.module.get_scene_embeddings(padded, self.model)
        return vectors


def build(spec: HearModel, runtime: Runtime) -> Adapter:
    if spec.weights:
        spec = spec.model_copy(update={"watch": (*spec.watch, spec.weights)})
    return ImportedAdapter(
        spec.module, lambda module: SceneEmbedder(module, spec, runtime.device), spec, runtime
    )
