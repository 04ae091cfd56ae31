"""An empty text, as Clotho has, gets a vector from every model that takes text."""

from functools import partial

import numpy as np
import pytest

from earmark.encoders.encoder import Encoder
from tests.adapters.helpers import assert_same, describe
from tests.extras import qwen
from tests.extras.oracle import local, ours, sounds
from tests.support import checkpoints

TEXTS = ["", "the lazy dog", " "]


def assert_embeds_empty_texts(spec):
    """The vector is the same whatever shares the batch, and a clip may come with the text."""
    encoder = Encoder(spec)
    together = ours(encoder, texts=TEXTS)
    assert_same(together, np.concatenate([ours(encoder, texts=[text]) for text in TEXTS]))
    assert not np.allclose(together[0], together[1])
    assert ours(encoder, sounds(spec.sample_rate, [0.3]), [""]).shape == together[:1].shape


def test_qwen2_audio(tmp_path):
    folder = qwen.qwen2_audio(tmp_path / "weights")
    assert_embeds_empty_texts(local("Qwen2-Audio-7B", tmp_path, checkpoint=folder, precision="float32"))


@pytest.mark.parametrize("keys", [{}, {"chat": None}], ids=["chat", "bare"])
def test_omni(keys, omni, tmp_path):
    spec = local("LCO-Embedding-Omni-3B", tmp_path, checkpoint=omni, precision="float32", **keys)
    assert_embeds_empty_texts(spec)


@pytest.mark.parametrize("chat", [True, False], ids=["chat", "bare"])
def test_sentence_transformers(chat, omni, tmp_path):
    library = pytest.importorskip("sentence_transformers", reason="its extra is not installed")
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    output = {"method": "forward", "method_output_name": ["hidden_states", -1]}
    forms = {"text": output, "audio": output}
    forms |= {"message": {**output, "format": "structured"}} if chat else {}
    thinker = Transformer(
        str(omni), transformer_task="any-to-any", modality_config=forms, module_output_name="token_embeddings"
    )
    model = library.SentenceTransformer(modules=[thinker, Pooling(32, "lasttoken")])
    model.save(str(folder := tmp_path / "weights"), create_model_card=False)
    vectors = ours(
        Encoder(local("e5-omni-3B", tmp_path, checkpoint=folder, precision="float32")), texts=TEXTS
    )
    assert np.linalg.norm(vectors, axis=1).all()
    assert not np.allclose(vectors[0], vectors[1])


def test_clap(tmp_path):
    assert_embeds_empty_texts(describe(tmp_path, checkpoint=checkpoints.clap(tmp_path / "clap")))


@pytest.mark.parametrize(
    "text_model",
    [partial(checkpoints.speecht5, head="SpeechT5ForTextToSpeech"), checkpoints.language_model],
    ids=["speecht5", "no-special-tokens"],
)
def test_a_mean_of_tokens(text_model, tmp_path):
    audio, text = checkpoints.waveform(tmp_path / "audio"), text_model(tmp_path / "text")
    spec = describe(tmp_path, checkpoint=audio, text_checkpoint=text, max_tokens=20)
    assert_embeds_empty_texts(spec)


def test_the_cascade(tmp_path):
    speech, text = checkpoints.transcriber(tmp_path / "speech"), checkpoints.language_model(tmp_path / "text")
    spec = describe(tmp_path, adapter="cascade", checkpoint=speech, text_checkpoint=text)
    assert_embeds_empty_texts(spec)


def test_random(tmp_path):
    assert_embeds_empty_texts(local("random", tmp_path))


def test_wav2clip(tmp_path):
    parts = pytest.importorskip("wav2clip.model.encoder", reason="the wav2clip extra is not installed")
    import torch

    audio = {"audio_encoder": parts.ResNetExtractor().encoder, "audio_transform": parts.MLPLayers()}
    torch.save(torch.nn.ModuleDict(audio).state_dict(), weights := tmp_path / "weights.pt")
    text = checkpoints.clip(tmp_path / "clip")
    spec = local("wav2clip", tmp_path, weights=weights, text_checkpoint=text, text_revision=None)
    assert_embeds_empty_texts(spec)
