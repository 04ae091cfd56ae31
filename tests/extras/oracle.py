"""Runs a catalogue model and mteb's wrapper for it on the same inputs and the same local weights."""

import io
from itertools import zip_longest

import numpy as np
import yaml

from earmark.audio.clips import BytesClip, Input
from earmark.encoders.encoder import Encoder
from earmark.specs.catalogue import Catalogue, read_model

SECONDS = (0.02, 1, 9.99, 10.01, 31)
TEXTS = ["a dog", "wow! rain on a tin roof!!", "la " * 400]


def stem(mteb_name):
    """Our name for one of mteb's models."""
    return mteb_name.replace("laion/voiceclap", "laion/laion-voice").partition("/")[2]


def local(name, folder, **changes):
    """The catalogue's model `name`, with some keys of its YAML replaced. None removes a key."""
    keys = yaml.safe_load(Catalogue().models.files[name].read_text())
    for key, value in changes.items():
        keys[key] = str(value) if hasattr(value, "parent") else value
        if value is None:
            del keys[key]
    file = folder / f"{name}.yaml"
    file.write_text(yaml.safe_dump(keys))
    return read_model(file)


def sounds(rate, seconds=SECONDS):
    """Sweeps in noise that grow louder, so that no two clips and no two stretches of one are alike."""
    random = np.random.default_rng(0)
    made = []
    for length in seconds:
        time = np.linspace(0, 1, round(length * rate))
        sweep = np.sin(2 * np.pi * length * random.uniform(300, 3000) * time * (0.2 + time))
        made.append(((0.1 + time) * (sweep + random.normal(0, 0.05, len(time)))).astype(np.float32))
    return made


def ours(encoder: Encoder, clips=(), texts=(), prompt=None):

    from scipy.io import wavfile

    def clip(samples):
        wavfile.write(file := io.BytesIO(), encoder.spec.sample_rate, samples)
        return BytesClip(file.getvalue(), f"{len(samples)}.wav")

    rows = zip_longest(map(clip, clips), texts)
    return encoder.embed([Input(name="row", audio=audio, text=text) for audio, text in rows], prompt)


class Rows(list):
    @property
    def features(self):
        return self[0].keys()


def theirs(wrapper, rate, clips=(), texts=(), task="ESC50", side=None, batch_size=32):
    import mteb
    from mteb.types import PromptType
    from torch.utils.data import DataLoader

    columns = {"audio": [{"array": clip, "sampling_rate": rate} for clip in clips], "text": texts}
    columns = {name: cells for name, cells in columns.items() if cells}
    rows = Rows(dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    loader = DataLoader(
        rows, batch_size, collate_fn=lambda batch: {key: [row[key] for row in batch] for key in columns}
    )
    vectors = wrapper.encode(
        loader,
        task_metadata=mteb.get_task(task).metadata,
        hf_split="test",
        hf_subset="default",
        prompt_type=side and PromptType(side),
        show_progress_bar=False,
    )
    return np.asarray(vectors, dtype=np.float32)


def cosines(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def assert_same(a, b):
    """Random networks give all inputs similar vectors, so the differences between inputs must agree too."""
    assert a.shape == b.shape
    assert cosines(a, b).min() >= 0.9999
    np.testing.assert_allclose(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1), rtol=1e-2)
    if len(a) > 1:
        assert cosines(a - a.mean(0), b - b.mean(0)).min() >= 0.999


def assert_matches(spec, wrapper, seconds=SECONDS, texts=TEXTS, batch_size=32):
    """Clips alone and together, then texts, then a clip with a text."""
    encoder, rate = Encoder(spec), spec.sample_rate
    clips = sounds(rate, seconds)
    together = ours(encoder, clips)
    assert_same(together, np.concatenate([ours(encoder, [clip]) for clip in reversed(clips)])[::-1])
    for size in {1, batch_size}:
        assert_same(together, theirs(wrapper, rate, clips, batch_size=size))
    if "text" in spec.abilities:
        assert_same(ours(encoder, texts=texts), theirs(wrapper, rate, texts=texts, batch_size=batch_size))
        both = [clips[1]] * 2, texts[:2]
        assert_same(ours(encoder, *both), theirs(wrapper, rate, *both, batch_size=batch_size))
