"""Files that have lost audio, channels that cancel, and how a run reports them."""

import io
import struct
from types import SimpleNamespace

import av
import numpy as np
import pytest

from earmark.audio import decoding
from earmark.audio import waveforms as audio
from earmark.audio.clips import BytesClip, FileClip
from earmark.audio.damage import DamagedClipsError, find_damaged
from earmark.audio.samples import wav_bytes
from earmark.errors import EarmarkError
from earmark.task_types.reasoning import clips as reasoning_clips
from tests.support.sounds import noise, wav

MP3 = ("mp3", "libmp3lame")


def encoded(container, codec, *, piped=False, samples=None, start=0, **options):
    file = io.BytesIO()
    target = SimpleNamespace(write=file.write) if piped else file
    with av.open(target, "w", format=container, container_options=options) as output:
        stream = output.add_stream(codec, rate=16_000, layout="mono")
        samples = noise(seconds=8) if samples is None else samples
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = 16_000, 16_000 * start
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def seconds(content, limit=30):
    heard = audio.load(BytesClip(content, "clip"), None, limit)
    return len(heard.samples) / heard.rate


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [
        *((container, "pcm_s16le", {}) for container in ("wav", "w64", "caf")),
        *((container, "pcm_s16be", {}) for container in ("aiff", "au")),
        ("wav", "pcm_s16le", {"rf64": "always"}),
        ("flac", "flac", {}),
        ("ogg", "libopus", {}),
        ("webm", "libopus", {}),
        (*MP3, {}),
    ],
)
def test_a_file_that_is_cut_is_named(container, codec, options):
    whole = encoded(container, codec, **options)
    assert seconds(whole) == pytest.approx(8, abs=0.1)
    with pytest.raises(decoding.UndecodableError, match=r"clip.* is damaged"):
        seconds(whole[: len(whole) // 10 * 2])


@pytest.mark.parametrize(("container", "codec"), [MP3, ("mp2", "mp2"), ("flac", "flac"), ("ogg", "libopus")])
@pytest.mark.parametrize("start", [1, 2])
def test_a_file_that_is_mostly_zeros_is_named(container, codec, start):
    content = bytearray(encoded(container, codec))
    eighth = len(content) // 8
    content[start * eighth : (start + 6) * eighth] = bytes(6 * eighth)
    with pytest.raises(decoding.UndecodableError, match=r"clip.* is damaged"):
        seconds(bytes(content))


def test_damage_counts_only_where_it_is_heard():
    whole = encoded(*MP3)
    eighth = len(whole) // 8
    holed = whole[: 3 * eighth] + bytes(2 * eighth) + whole[5 * eighth :]
    assert seconds(holed, 1) == 1
    with pytest.raises(decoding.UndecodableError, match="is not audio"):
        seconds(holed, 3.5)


@pytest.mark.parametrize("size", [0, 0x7FFF_F000, 0x7FFF_FFFF, 0xFFFF_FFFF, 256_000 + 44])
def test_a_wav_whose_header_has_no_true_size_opens(size):
    head, _, rest = encoded("wav", "pcm_s16le", piped=True).partition(b"data")
    assert seconds(head + b"data" + struct.pack("<I", size) + rest[4:]) == 8


def test_tags_and_padding_in_an_mp3_are_no_damage():
    whole, bare = encoded(*MP3), encoded(*MP3, piped=True)
    picture = b"ID3\3\0\0\0\1\0\0" + bytes(2**14)
    assert seconds(picture + whole + b"TAG" + bytes(125)) == pytest.approx(8, abs=0.2)
    assert seconds(whole + bytes(4096)) == pytest.approx(8, abs=0.2)
    assert seconds(bare + picture + bare) == pytest.approx(16, abs=0.3)


@pytest.mark.parametrize("piped", [False, True])
def test_large_cover_art_after_an_mp3s_audio_is_no_damage(piped):
    sound, art = encoded(*MP3, piped=piped), b"\0" + np.random.default_rng(0).bytes(2**15 - 1)
    header, footer = (
        b"APETAGEX" + struct.pack("<IIII8x", 2000, len(art) + 32, 1, it << 24) for it in (160, 128)
    )
    for tag in (header + art + footer, b"ID3\3\0\0\0\2\0\0" + art):
        assert seconds(sound + tag) == pytest.approx(8, abs=0.3)
    assert seconds(2 * (tag + sound)) == pytest.approx(16, abs=0.6)


def test_an_ogg_stream_that_starts_late_is_no_damage():
    assert seconds(encoded("ogg", "libopus", start=60)) == pytest.approx(8, abs=0.1)


def test_opposite_channels_are_named_and_one_can_be_chosen(loaded):
    for number in range(4):
        wav(f"{number}.wav", np.stack([noise(number, 0.1), -noise(number, 0.1)], axis=1))
    manifest = "file_name,label\n" + "".join(f"{number}.wav,{number % 2}\n" for number in range(12))

    def clips(more):
        (part,) = loaded("clustering", path=f"data.csv{more}").parts
        return [source.audio for source in part.inputs]

    loaded("clustering", manifest)
    messages = find_damaged(clips(""), 30)
    assert [message.split()[0] for message in messages] == ["0.wav", "1.wav", "2.wav", "3.wav"]
    assert "opposite phase" in messages[0] and "`channel: 1`" in messages[0]
    right = clips(", channel: 2")
    assert not find_damaged(right, 30)
    np.testing.assert_array_equal(audio.load(right[0], None, None).samples, -noise(0, 0.1))
    assert clips("")[0].digest() == FileClip("0.wav", "0.wav").digest()
    assert len({clips(more)[0].digest() for more in ("", ", channel: 1", ", channel: 2")}) == 3
    with pytest.raises(EarmarkError, match="has only 2 channels"):
        audio.load(clips(", channel: 3")[0], None, None)


def test_unrelated_and_silent_channels_are_averaged(tmp_path):
    for channels in ([noise(n) for n in range(8)], [noise(), 0 * noise()], [0 * noise()] * 2):
        assert not find_damaged([wav(tmp_path / "a.wav", np.stack(channels, axis=1))], None)


def test_class_folders_hold_any_format_and_count_the_rest(loaded, here):
    for label in ("cat", "dog"):
        (here / "set" / label).mkdir(parents=True)
        (here / "set" / label / "a.m4b").write_bytes(encoded("ipod", "aac", samples=noise()))
        (here / "set" / label / "b.MP2").write_bytes(encoded("mp2", "mp2", samples=noise()))
        (here / "set" / label / "c.raw").write_bytes(b"samples")
    data = loaded("clustering", path="set")
    clips = [source.audio for source in data.parts[0].inputs]
    assert (len(clips), find_damaged(clips, None)) == (4, [])
    assert data.notes == ["Files in class folders passed over as not audio (.raw): 2."]


@pytest.mark.parametrize("model", ["", "max_seconds: 0.04\nlong_audio: windows"])
def test_one_run_names_every_damaged_clip_and_stops_encoding(shop, model):
    shop.task("Tones", kind="clustering")
    shop.model("mine", model)
    names = ["high/0.wav", *(f"middle/{take}.wav" for take in range(3, 10))]
    for name in names:
        file = shop.path / "clips" / name
        file.write_bytes(file.read_bytes()[:400])
    result = shop.run()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*8 clips cannot be scored:", *(f"*{name} is damaged*" for name in names)])
    assert shop.heard() < 10


def test_a_long_list_of_clips_is_bounded():
    error = DamagedClipsError(f"{number}.wav is empty." for number in range(1500))
    assert len(error.messages) == 1500
    assert len(str(error).splitlines()) == 202
    assert str(error).endswith("The other 1,300 are not listed.")


@pytest.mark.parametrize(
    ("kind", "room", "decodes"), [("int16", 0, 1), ("float32", 10**6, 1), ("float32", 0, 2)]
)
def test_a_clip_for_an_endpoint_is_decoded_once_if_memory_allows(monkeypatch, kind, room, decodes):
    clip = BytesClip(wav_bytes(np.ones(4000, kind), 8000), "clip")
    expected, opened, av_open = reasoning_clips.as_wav(clip), [], av.open
    monkeypatch.setattr(reasoning_clips, "MAX_HELD_BYTES", room)
    monkeypatch.setattr(av, "open", lambda *args, **options: opened.append(1) or av_open(*args, **options))
    reasoning_clips.check_clips([clip], for_endpoint=True)
    assert (reasoning_clips.as_wav(clip), reasoning_clips.duration(clip)) == (expected, 0.5)
    assert len(opened) == decodes
