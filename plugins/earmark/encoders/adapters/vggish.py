"""VGGish, read before its last ReLU and without the PCA."""

from torch_vggish_yamnet.vggish.model import VGGish, model_urls

from earmark.encoders.adapters.extra_specs import AudioSetSpec
from earmark.encoders.audioset import PatchMean
from earmark.encoders.contract import Adapter, Runtime
from earmark.weights.packaged import released, restore


def build(spec: AudioSetSpec, runtime: Runtime) -> Adapter:
    weights = released(model_urls["vggish"], spec.weights)
    network = VGGish()
    del network.embeddings[-1]
    restore(network, weights, runtime)
    return PatchMean(network, runtime, offset=0.01, step=96, pad_end=False)
