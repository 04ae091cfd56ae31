"""Each family gives the vectors of mteb's own wrapper, from the same checkpoint."""

from functools import cache
from importlib import import_module

import numpy as np
import pytest

from earmark.audio.clips import BytesClip, Input
from tests.adapters.helpers import AUDIO_MODELS, assert_same, build, describe, embed, one_by_one, sound

SECONDS = (0.02, 1, 9.99, 10.01, 31)
TEXTS = ["a dog", "rain falls on the lazy fox while a rooster crows", "the quick brown fox " * 40]
WRAPPERS = {
    "wav2vec2": "wav2vec2_models.Wav2Vec2AudioWrapper",
    "xls-r": "wav2vec2_models.Wav2Vec2AudioWrapper",
    "mms": "mms_models.MMSWrapper",
    "hubert": "hubert_models.HubertWrapper",
    "wavlm": "wavlm_models.WavlmWrapper",
    "data2vec": "data2vec_models.Data2VecAudioWrapper",
    "unispeech-sat": "unispeech_models.UniSpeechWrapper",
    "sew-d": "sewd_models.SewDWrapper",
    "whisper": "whisper_models.WhisperAudioWrapper",
    "ast": "ast_model.ASTWrapper",
    "encodec": "encodec_model.EncodecWrapper",
    "speecht5-tts": "speecht5_models.SpeechT5Text",
    "speecht5": "speecht5_models.SpeechT5Audio",
    "seamless": "seamlessm4t_models.SeamlessM4TWrapper",
    "mctct": "mctct_model.MCTCTWrapper",
    "clap": "clap_models.ClapZeroShotWrapper",
}
# Their wrappers do not pad, and fail on a clip too short for one frame. They are given our padding.
SHORTEST = {"mms": 400, "seamless": 560, "seamless-v2": 560, "mctct": 560}


def wrap(name, folder):
    module, cls = next(path for family, path in WRAPPERS.items() if name.startswith(family)).split(".")
    cls = getattr(import_module(f"mteb.models.model_implementations.{module}"), cls)
    with pytest.MonkeyPatch.context() as patch:
        if name.startswith("speecht5"):  # These two name their checkpoint themselves.
            home = folder.parent / f"{name}-home"
            link = home / "microsoft" / ("speecht5_tts" if name.endswith("tts") else "speecht5_asr")
            if not link.exists():
                link.parent.mkdir(parents=True)
                link.symlink_to(folder)
            patch.chdir(home)
        return cls(str(folder), revision=None, device="cpu")


def mteb_audio(wrapper, clips):
    from torch.utils.data import DataLoader

    rows = [{"audio": {"array": clip, "sampling_rate": wrapper.sampling_rate}} for clip in clips]
    return np.asarray(wrapper.get_audio_embeddings(DataLoader(rows, batch_size=1), show_progress_bar=False))


@pytest.fixture(scope="session")
def reference(checkpoint):
    """Clips, and mteb's vector for each of them alone."""

    @cache
    def run(name):
        wrapper = wrap(name, checkpoint(name))
        clips = [sound(seconds, wrapper.sampling_rate, seed) for seed, seconds in enumerate(SECONDS)]
        padded = [np.pad(clip, (0, max(0, SHORTEST.get(name, 0) - len(clip)))) for clip in clips]
        return clips, mteb_audio(wrapper, padded)

    return run


@pytest.mark.parametrize("name", AUDIO_MODELS)
def test_alone_and_in_a_mixed_batch(name, checkpoint, reference, tmp_path):
    from earmark.encoders.encoder import Encoder

    clips, expected = reference(name)
    spec = describe(tmp_path, checkpoint=checkpoint(name), max_seconds=None)
    encoder = Encoder(spec)
    assert_same(one_by_one(encoder.adapter, clips), expected)

    # Through the pipeline, in as few calls as the adapter allows, with two clips of one length.
    encoder.adapter.batch_seconds = 1000
    rate = encoder.adapter.sample_rate
    mixed = [clips[3], clips[0], clips[1][::-1], clips[4], clips[1], clips[2]]
    vectors = encoder.embed([Input("clip", BytesClip(wav(clip, rate), "clip.wav")) for clip in mixed])
    assert_same(vectors[[1, 4, 5, 0, 3]], expected)
    assert encoder.pipeline.is_fast


@pytest.mark.parametrize("name", AUDIO_MODELS)
def test_without_the_fast_path(name, checkpoint, reference, tmp_path):
    clips, expected = reference(name)
    adapter = build(describe(tmp_path, checkpoint=checkpoint(name), fast_path=False))
    assert_same(one_by_one(adapter, clips[:4]), expected[:4])


def wav(samples, rate):
    import io

    from scipy.io import wavfile

    wavfile.write(file := io.BytesIO(), rate, np.ascontiguousarray(samples))
    return file.getvalue()


@pytest.mark.parametrize("name", [name for name in AUDIO_MODELS if name != "encodec"])
def test_the_kernels_of_other_processors(name, checkpoint, reference, tmp_path, onednn):
    clips, expected = reference(name)
    adapter = build(describe(tmp_path, checkpoint=checkpoint(name)))
    assert_same(one_by_one(adapter, clips[1:3]), expected[1:3])


@pytest.mark.parametrize("name", ["hubert", "mms", "wav2vec2", "sew-d", "seamless-v2"])
def test_lengths_where_mteb_drops_a_frame(name, checkpoint, tmp_path):
    from earmark.encoders.adapters.transformers.frames import frames_by_ratio

    frames = {count: (count - 400) // 320 + 1 for count in range(3200, 6400)}
    dropping = [count for count, all_ in frames.items() if frames_by_ratio(count, count, all_) < all_]
    clips = [sound(count / 16000) for count in (*dropping[:: len(dropping) // 3], 4000, 4160)]
    adapter = build(describe(tmp_path, checkpoint=checkpoint(name)))
    assert_same(one_by_one(adapter, clips), mteb_audio(wrap(name, checkpoint(name)), clips))


def test_whisper_near_the_end_of_its_window(checkpoint, tmp_path):
    clips = [sound(count / 16000) for count in (161, 478_000, 478_700, 479_300, 479_999)]
    adapter = build(describe(tmp_path, checkpoint=checkpoint("whisper")))
    assert_same(one_by_one(adapter, clips), mteb_audio(wrap("whisper", checkpoint("whisper")), clips))


@pytest.mark.parametrize("name", ["clap", "speecht5-tts"])
def test_texts(name, checkpoint, tmp_path):
    wrapper = wrap(name, checkpoint(name))
    expected = wrapper.get_text_embeddings([{"text": [text]} for text in TEXTS], show_progress_bar=False)
    keys = {"checkpoint": checkpoint("speecht5"), "text_checkpoint": checkpoint(name)}
    spec = describe(tmp_path, **({"checkpoint": checkpoint(name)} if name == "clap" else keys))
    assert spec.abilities == {"audio", "text"}
    assert_same(embed(build(spec), TEXTS), np.asarray(expected))


@pytest.mark.parametrize(("name", "samples"), [("whisper", 100), ("seamless-v2", 720)])
def test_one_frame_is_pooled_where_mteb_gives_zeros(name, samples, checkpoint, tmp_path):
    clips = [sound(samples / 16000)]
    assert not mteb_audio(wrap(name, checkpoint(name)), clips).any()
    assert np.linalg.norm(embed(build(describe(tmp_path, checkpoint=checkpoint(name))), clips)) > 1
