import csv
import io
import socket
import struct
import tracemalloc

import numpy as np
import pytest
import torch
from torchaudio.transforms import Resample

from earmark.audio import decoding, resampling
from earmark.audio import waveforms as audio
from earmark.audio.clips import BytesClip, FileClip
from earmark.errors import EarmarkError
from tests.support.sounds import noise, tone, wav


def reference(samples, source, target):
    return Resample(source, target)(torch.from_numpy(samples)).numpy()


def long_wav(path, seconds, rate=16_000):
    """A second of noise, then silence that takes no room on disk."""
    size = seconds * rate * 2
    header = struct.pack(
        "<4sI8sIHHIIHH4sI", b"RIFF", size + 36, b"WAVEfmt ", 16, 1, 1, rate, 2 * rate, 2, 16, b"data", size
    )
    with path.open("wb") as file:
        file.write(header + (noise(rate=rate) * 32767).astype("<i2").tobytes())
        file.truncate(len(header) + size)
    return FileClip(path, path.name)


@pytest.fixture
def bytes_read(monkeypatch):
    counts = []

    class Counting(io.FileIO):
        def read(self, size=-1):
            counts.append(len(content := super().read(size)))
            return content

        def readinto(self, buffer):
            counts.append(count := super().readinto(buffer))
            return count

    monkeypatch.setattr(FileClip, "open", lambda clip: Counting(clip.path))
    monkeypatch.setattr("pathlib.Path.open", lambda path, mode: Counting(path, mode[0]))
    return counts


def test_every_format_gives_the_samples_that_mteb_gets(shared):
    from torchcodec.decoders import AudioDecoder

    folder = shared / "data" / "decoder-formats"
    rows = list(csv.DictReader((folder / "metadata.csv").read_text().splitlines()))
    assert len(rows) == 31
    for row in rows:
        path = folder / row["file_name"]
        channels = AudioDecoder(str(path)).get_all_samples().data.numpy()
        expected = reference(channels.mean(axis=0), int(row["sample_rate"]), 16_000)
        heard = audio.load(FileClip(path, path.name), 16_000, 30)
        if path.suffix == ".m4a":  # FFmpeg 9 trims the encoder's padding, and earlier versions keep it.
            assert abs(len(heard.samples) - len(expected)) < 400
            np.testing.assert_allclose(heard.samples[:160_000], expected[:160_000], atol=1e-6)
            continue
        np.testing.assert_allclose(heard.samples, expected[:480_000], atol=1e-6, err_msg=path.name)
        assert heard.cut == (len(expected) > 480_000)


@pytest.mark.parametrize("stored", [8_000, 16_000, 44_100, 44_101, 48_000])
def test_a_tone_keeps_its_length_and_pitch(tmp_path, stored):
    heard = audio.load(wav(tmp_path / "a.wav", tone(rate=stored), stored), 16_000, 30)
    assert (heard.samples.shape, heard.samples.dtype, heard.rate) == ((16_000,), np.float32, 16_000)
    assert np.abs(np.fft.rfft(heard.samples)).argmax() == 1000


@pytest.mark.parametrize(("source", "target"), [(1601, 1000), (1000, 1601)])
def test_odd_rates_get_torchaudios_filter(source, target):
    assert source * target > resampling.MAX_DENSE_WEIGHTS
    samples = noise(seconds=0.6).reshape(2, 3, -1)
    resampled = audio.resample(torch.from_numpy(samples), source, target)
    np.testing.assert_allclose(resampled, reference(samples, source, target), atol=1e-6)


@pytest.mark.parametrize(("seconds", "cut"), [(1.99, True), (2, False), (None, False)])
def test_a_cut_leaves_the_start_as_it_was(tmp_path, seconds, cut):
    samples = noise(seconds=2, rate=44_100)
    heard = audio.load(wav(tmp_path / "a.wav", samples, 44_100), 16_000, seconds)
    expected = reference(samples, 44_100, 16_000)[: round((seconds or 2) * 16_000)]
    np.testing.assert_allclose(heard.samples, expected, atol=1e-6)
    assert heard.cut == cut


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_tag_that_is_not_utf8_is_no_obstacle(tmp_path):
    plain = wav(tmp_path / "a.wav", noise()).path.read_bytes()
    tag = b"LIST" + struct.pack("<I4s4sI", 18, b"INFO", b"INAM", 6) + "Café!\0".encode("latin-1")
    body = plain[8:].replace(b"data", tag + b"data", 1)
    tagged = BytesClip(b"RIFF" + struct.pack("<I", len(body)) + body, "tagged.wav")
    np.testing.assert_array_equal(audio.load(tagged, None, None).samples, noise())


def test_a_clip_can_pass_through_another_rate(tmp_path):
    clip = wav(tmp_path / "a.wav", noise())
    direct = clip.digest()
    clip.via_rate = 8_000
    expected = reference(reference(noise(), 16_000, 8_000), 8_000, 16_000)
    np.testing.assert_allclose(audio.load(clip, 16_000, 30).samples, expected, atol=1e-6)
    assert clip.digest() != direct


@pytest.mark.parametrize("stored", [8_000, 11_025, 16_000])
def test_windows_join_up_to_the_whole_clip(tmp_path, stored):
    samples = noise(seconds=95, rate=stored)
    pieces = [piece.samples for piece in audio.windows(wav(tmp_path / "a.wav", samples, stored), 16_000, 30)]
    assert [len(piece) / 16_000 for piece in pieces] == [30, 30, 30, 5]
    np.testing.assert_allclose(np.concatenate(pieces), reference(samples, stored, 16_000), atol=1e-6)


def test_windows_of_an_hour_take_the_memory_of_five_minutes(tmp_path):
    def peak(seconds):
        clip = long_wav(tmp_path / f"{seconds}.wav", seconds, 8_000)
        tracemalloc.start()
        assert sum(1 for _ in audio.windows(clip, 4_000, 30)) == seconds // 30
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(3600) <= 1.2 * peak(300)


def test_of_three_hours_only_the_start_is_read(tmp_path, bytes_read):
    clip = long_wav(tmp_path / "long.wav", 3 * 3600)
    assert audio.load(clip, 16_000, 30).cut
    clip.digest(30)
    assert sum(bytes_read) < 3 * 30 * 32_000
    bytes_read.clear()
    clip.digest(30)
    assert not bytes_read


def test_the_digest_of_a_long_file_follows_its_start(tmp_path):
    clip = long_wav(tmp_path / "long.wav", 3600)

    def digest_after_edit(second):
        with clip.path.open("r+b") as file:
            file.seek(second * 32_000)
            file.write(b"edit")
        return FileClip(clip.path, "other").digest(30)

    assert clip.digest(30) == digest_after_edit(40) != digest_after_edit(29)


def test_too_much_uncut_audio_is_refused_from_its_header(tmp_path, bytes_read):
    with pytest.raises(EarmarkError, match=r"long\.wav is longer than the limit of 60 minutes"):
        audio.load(long_wav(tmp_path / "long.wav", 3601), 16_000, None)
    assert sum(bytes_read) < 1_000_000


def test_too_much_audio_is_refused_without_a_header(shared, monkeypatch):
    monkeypatch.setattr(audio, "MAX_SECONDS", 5)
    clip = FileClip(shared / "data/decoder-formats/flac-testbench/no-length.flac", "x.flac")
    with pytest.raises(EarmarkError, match="longer than the limit"):
        audio.load(clip, None, None)


def test_bad_clips_are_named(tmp_path):
    cases = {
        BytesClip(b"", "nothing.wav"): decoding.EmptyError,
        wav(tmp_path / "empty.wav", np.zeros(0, np.int16)): decoding.EmptyError,
        wav(tmp_path / "nan.wav", np.float32([0, np.nan])): decoding.NonFiniteError,
        wav(tmp_path / "rate.wav", noise(), 5_000_000): decoding.UndecodableError,
        BytesClip(b"<html>Not found</html>" * 50, "page.mp3"): decoding.UndecodableError,
        BytesClip(b"RIFF", "stub.wav"): decoding.UndecodableError,
        FileClip(tmp_path / "gone.wav", "gone.wav"): EarmarkError,
    }
    for clip, error in cases.items():
        with pytest.raises(error, match=clip.name):
            audio.load(clip, 16_000, 30)


@pytest.mark.parametrize("samples", [tone(seconds=0.005), np.zeros(800, np.float32)], ids=["5ms", "silent"])
def test_short_and_silent_clips_are_fine(tmp_path, samples):
    assert len(audio.load(wav(tmp_path / "a.wav", samples, 8_000), 16_000, 30).samples) == 2 * len(samples)


def test_a_playlist_opens_nothing_else(here):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/0.wav"
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        for text in ("ffconcat version 1.0\nfile 0.wav\n", hls.format(url), hls.format(here / "0.wav")):
            for name in ("list.wav", "list.m3u8"):
                (here / name).write_text(text)
                with pytest.raises(decoding.UndecodableError, match=name):
                    audio.load(FileClip(here / name, name), 16_000, 30)
        with pytest.raises(BlockingIOError):
            server.accept()
