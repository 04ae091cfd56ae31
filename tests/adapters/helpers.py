from functools import partial

import numpy as np
import yaml

from earmark.specs.catalogue import read_model
from tests.support import checkpoints
from tests.support.checkpoints import LAYER_NORM, waveform

CHECKPOINTS = {
    "wav2vec2": waveform,
    "xls-r": partial(waveform, head="Wav2Vec2ForPreTraining", **LAYER_NORM),
    "xls-r-translator": checkpoints.translator,
    "mms": partial(waveform, **LAYER_NORM, adapter_attn_dim=8),
    "hubert": partial(waveform, head="HubertModel", conv_pos_batch_norm=True, feat_proj_layer_norm=False),
    "hubert-large": partial(waveform, head="HubertForCTC", **LAYER_NORM),
    "wavlm": partial(waveform, head="WavLMForXVector", standardise=False, tdnn_dim=(8,) * 5),
    "wavlm-large": partial(waveform, head="WavLMModel", **LAYER_NORM),
    "data2vec": partial(waveform, head="Data2VecAudioForCTC", num_conv_pos_embeddings=5),
    "unispeech-sat": partial(waveform, head="UniSpeechSatForCTC"),
    "sew-d": partial(waveform, head="SEWDForCTC", conv_dim=(16,) * 13),
    "whisper": checkpoints.whisper,
    "ast": checkpoints.ast,
    "encodec": checkpoints.encodec,
    "speecht5": checkpoints.speecht5,
    "speecht5-tts": partial(checkpoints.speecht5, head="SpeechT5ForTextToSpeech"),
    "seamless": partial(checkpoints.seamless, model="SeamlessM4TModel"),
    "seamless-v2": checkpoints.seamless,
    "mctct": checkpoints.mctct,
    "clap": checkpoints.clap,
    "clap-fused": partial(checkpoints.clap, fused=True),
}
AUDIO_MODELS = [name for name in CHECKPOINTS if name != "speecht5-tts"]


def describe(folder, **keys):
    """The spec of a YAML file with these keys."""
    if "checkpoint" in keys:
        keys.setdefault("adapter", "clap" if "/clap" in str(keys["checkpoint"]) else "transformers")
    file = folder / "model.yaml"
    file.write_text(yaml.safe_dump({key: str(v) if "checkpoint" in key else v for key, v in keys.items()}))
    return read_model(file)


def build(spec, device="cpu", dtype="float32"):
    """The adapter on its fast path, unchecked, so that the stock model cannot hide a fault in it."""
    import torch

    from earmark.encoders.contract import Runtime

    adapter = spec.build(Runtime(torch.device(device), getattr(torch, dtype)))
    if adapter.has_fast_path and spec.fast_path:
        adapter.use_fast_path()
    return adapter


def embed(adapter, clips, device="cpu"):
    """One call, with NumPy on both sides."""
    import torch

    with torch.inference_mode():
        if isinstance(clips[0], str):
            return adapter.embed_text(clips).float().cpu().numpy()
        return (
            adapter.embed_audio([torch.from_numpy(clip).to(device) for clip in clips]).float().cpu().numpy()
        )


def one_by_one(adapter, clips, device="cpu"):
    return np.concatenate([embed(adapter, [clip], device) for clip in clips])


def sound(seconds, rate=16000, seed=0):
    """A rising tone under bursts of noise, so that no stretch is like another."""
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    tone = np.sin(2 * np.pi * (random.uniform(100, 900) + 40 * time) * time)
    noise = random.standard_normal(len(time)) * (0.01 + 0.2 * (np.sin(3 * time + seed) > 0.5))
    return (0.3 * tone + noise + 0.02).astype(np.float32)


def assert_same(ours, theirs, tolerance=1e-4):
    """Relative distance. 1e-4 of it is a cosine of 0.999999995, and it checks the length as well."""
    assert ours.shape == theirs.shape
    distance = np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)
    assert (distance <= tolerance).all(), distance
