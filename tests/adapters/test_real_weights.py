"""Published checkpoints on real audio, and the YAML files against the published facts."""

import json

import numpy as np
import pytest

from earmark.audio import waveforms as audio
from earmark.audio.clips import BytesClip
from earmark.errors import EarmarkError
from earmark.specs.catalogue import Catalogue
from tests.adapters.helpers import assert_same, build, embed, sound

CASCADE = "cascade-whisper-tiny-minilm"


@pytest.fixture(scope="module")
def recording(shared):
    return lambda name: audio.load(BytesClip((shared / "data" / name).read_bytes(), name), 16000, 30).samples


@pytest.mark.parametrize("name", ["whisper-tiny", "wav2vec2-base-960h"])
def test_mtebs_vectors(name, recording):
    from earmark.weights.revisions import snapshot
    from tests.adapters.test_against_mteb import mteb_audio, wrap

    spec = Catalogue().models[name]
    clips = [recording("fsdd/audio/0_george_0.wav"), recording("esc10/audio/1-100032-A.ogg")[32000:56000]]
    vectors = embed(build(spec), clips)
    assert_same(vectors, mteb_audio(wrap(name, snapshot(spec.checkpoint, spec.revision)), clips), 1e-3)


@pytest.fixture(scope="module")
def cascade(shared):
    return build(Catalogue().models[CASCADE])


def test_the_cascade_transcribes_as_generate_does(cascade, recording):
    import torch
    import transformers

    from earmark.weights.revisions import snapshot

    folder = snapshot(*Catalogue().models[CASCADE].checkpoints[0])
    model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
    processor = transformers.WhisperProcessor.from_pretrained(folder)
    clip = recording("prompts/audio/fr/agent-incorrect.flac")
    features = processor(clip, sampling_rate=16000, return_tensors="pt").input_features
    (expected,) = processor.batch_decode(
        model.generate(features, task="transcribe"), skip_special_tokens=True
    )
    with torch.inference_mode():
        assert cascade.transcribe(torch.from_numpy(clip)) == expected.strip()


def test_the_cascade_puts_speech_beside_its_words(cascade, recording):
    (heard,) = embed(cascade, [recording("prompts/audio/en/agent-alreadyon.flac")])
    said = "That agent is already logged on. Please enter your agent number followed by the pound key."
    right, wrong, _ = embed(cascade, [said, "A dog barks in the rain.", "word " * 2000]) @ heard
    assert right > 0.99
    assert wrong < 0.3


def test_a_transcript_that_never_ends_is_cut(cascade, monkeypatch):
    import torch

    monkeypatch.setattr(cascade.rules, "suppress_tokens", [cascade.rules.eos_token_id])
    monkeypatch.setattr(cascade.tokenizer, "decode", lambda tokens, **_: len(tokens))
    with torch.inference_mode():
        assert cascade.transcribe(torch.from_numpy(sound(0.5))) == "30"


def test_a_named_language_is_kept_and_checked(cascade, recording):
    spec = Catalogue().models[CASCADE]
    clips = [recording("prompts/audio/fr/agent-incorrect.flac")]
    english = build(spec.model_copy(update={"language": "en"}))
    assert np.sum(embed(english, clips) * embed(cascade, clips)) < 0.9
    with pytest.raises(EarmarkError, match="language 'english' is not known"):
        build(spec.model_copy(update={"language": "english"}))


def test_the_papers_models_are_pinned_with_their_limits(shared):
    facts = json.loads((shared / "reference" / "models.json").read_text())
    facts = [
        model
        for model in facts
        if model["in_paper"] and model["adapter"] in ("frame-mean", "pooler", "two-tower")
    ]
    assert len(facts) == 43
    models = Catalogue().models
    for fact in facts:
        spec = models[fact["name"].partition("/")[2]]
        assert (spec.mteb_name or spec.checkpoint) == fact["name"]
        assert "-".join(checkpoint.revision for checkpoint in spec.checkpoints) == fact["revision"]
        assert (spec.sample_rate, spec.abilities) == (fact["sample_rate"], set(fact["modalities"]))
        assert "max_seconds" in spec.model_fields_set
        # A limit in frames reaches 15 ms further, to the end of the last window.
        assert spec.max_seconds == pytest.approx(fact["max_seconds"], abs=0.016)
