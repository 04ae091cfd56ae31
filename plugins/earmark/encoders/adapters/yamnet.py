"""YAMNet, read before its classifier."""

from torch_vggish_yamnet.yamnet.model import YAMNet, ckpt_url

from earmark.encoders.adapters.extra_specs import AudioSetSpec
from earmark.encoders.audioset import PatchMean
from earmark.encoders.contract import Adapter, Runtime
from earmark.weights.packaged import released, restore


def build(spec: AudioSetSpec, runtime: Runtime) -> Adapter:
    weights = released(ckpt_url, spec.weights)
    network = YAMNet()
    restore(network, weights, runtime, unused=["classifier"])
    return PatchMean(
        lambda patches: network(patches)[0].flatten(1), runtime, offset=0.001, step=48, pad_end=True
    )
