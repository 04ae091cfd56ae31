import io
from pathlib import Path

import av
import numpy as np
import pytest
from scipy.signal import correlate

from earmark.audio import waveforms as audio
from earmark.audio.conditions import degrade
from earmark.errors import EarmarkError
from earmark.specs.catalogue import read_suite
from tests.support.sounds import noise, tone, wav


def conditions(*items):
    Path("suite.yaml").write_text("conditions:\n" + "".join(f"  - {{{item}}}\n" for item in items))
    return read_suite(Path("suite.yaml").resolve()).conditions


def heard(clip, condition=None, rate=16_000, seconds=30):
    return audio.load(degrade(clip, condition) if condition else clip, rate, seconds).samples


def decibels(signal, other):
    return 10 * np.log10(np.mean(np.square(signal, dtype=float)) / np.mean(np.square(other, dtype=float)))


def test_levels_become_conditions_with_their_own_names(here):
    wav("street noise/a.wav", noise())
    found = conditions(
        "noise: white, snr: [10, -5]",
        "noise: street noise, snr: 2.5",
        "reverb: synthetic, rt60: 0.3",
        "reverb: 0.wav, name: hall",
        "codec: mp3, kbps: 16",
        "codec: telephone",
    )
    assert [(each.name, each.family, each.level) for each in found] == [
        ("white-snr10db", "white", 10),
        ("white-snr-5db", "white", -5),
        ("street-noise-snr2.5db", "street-noise", 2.5),
        ("reverb-300ms", "reverb", 0.3),
        ("hall", "hall", None),
        ("mp3-16kbps", "mp3", 16),
        ("telephone", "telephone", None),
    ]


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("noise: white", "needs `snr`"),
        ("noise: whte, snr: 0", "Did you mean 'white'"),
        ("noise: white, snrs: 0", "Did you mean 'snr'"),
        ("noise: white, snr: .nan", "snr"),
        ("codec: mp3, kbps: 17", "only these bit rates"),
        ("codec: telephone, kbps: 8", "kbps: only goes with"),
        ("noise: white, codec: mp3", "exactly one"),
    ],
)
def test_mistakes_have_their_line(here, item, message):
    with pytest.raises(EarmarkError, match=rf"suite\.yaml:3: conditions\.1.*{message}"):
        conditions("codec: telephone", item)


def test_names_are_unique(here):
    with pytest.raises(EarmarkError, match="two conditions are called 'white-snr0db'"):
        conditions("noise: white, snr: [0, 0.0]")


@pytest.mark.parametrize("source", ["white", "pink", "brown", "noises"])
@pytest.mark.parametrize(("rate", "seconds"), [(16_000, 30), (48_000, 0.5), (None, None)])
def test_noise_is_mixed_at_the_stated_ratio(here, source, rate, seconds):
    wav("noises/mostly-silent.wav", np.concatenate([noise(1, 0.1), np.zeros(80_000, np.float32)]))
    clip = wav("a.wav", tone(rate=44_100) * np.linspace(0, 1, 44_100, dtype=np.float32), 44_100)
    clean = heard(clip, None, rate, seconds)
    for condition in conditions(f"noise: {source}, snr: [30, 0, -5]"):
        added = heard(clip, condition, rate, seconds) - clean
        assert decibels(clean, added) == pytest.approx(condition.level, abs=0.001)


def test_each_window_gets_its_own_noise(here):
    clip, (condition,) = wav("a.wav", tone(seconds=2)), conditions("noise: white, snr: 10")
    first, second = (piece.samples - tone() for piece in audio.windows(degrade(clip, condition), 16_000, 1))
    assert decibels(tone(), second) == pytest.approx(10, abs=0.001)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.05


def test_content_alone_seeds_a_clip(here):
    (condition,) = conditions("noise: white, snr: 0")
    one, copy, other = wav("a.wav", tone()), wav("x/b.wav", tone()), wav("c.wav", tone(500))
    assert np.array_equal(heard(one, condition), heard(copy, condition))
    assert abs(np.corrcoef(heard(one, condition) - tone(), heard(other, condition) - tone(500))[0, 1]) < 0.05


def test_the_digest_covers_the_level_and_the_files(here):
    clip = wav("a.wav", tone())

    def digest(item):
        return degrade(clip, *conditions(item)).digest(30)

    wav("cafe/1.wav", noise(1))
    wav("copy/2.wav", noise(1))
    first = digest("noise: cafe, snr: 0")
    assert first == digest("noise: copy, snr: 0")
    wav("cafe/1.wav", noise(2))
    assert len({first, digest("noise: cafe, snr: 0"), digest("noise: cafe, snr: 1"), clip.digest(30)}) == 4


def test_a_synthetic_room_decays_at_its_stated_rate(here):
    click = np.eye(1, 16_000, dtype=np.float32)[0]
    response = heard(wav("a.wav", click), *conditions("reverb: synthetic, rt60: 0.5"))
    assert decibels(response[100:900], response[4100:4900]) == pytest.approx(30, abs=1.5)


def test_an_impulse_response_is_applied_without_its_delay(here):
    wav("rooms/echo.wav", np.float32([0, 0, 0, 0.8, 0, 0.4]))
    expected = np.convolve(noise(), [1, 0, 0.5])[:16_000]
    wet = heard(wav("a.wav", noise()), *conditions("reverb: rooms"))
    np.testing.assert_allclose(wet, expected * 10 ** (decibels(noise(), expected) / 20), atol=1e-5)


def test_mp3_takes_noise_of_any_length(here):
    """Flushing the encoder failed for about one clip in five at some bit rates."""
    random = np.random.default_rng(0)
    for condition in conditions("codec: mp3, kbps: [128, 160]"):
        for size in random.integers(2000, 20_000, 12):
            assert len(heard(wav("a.wav", random.uniform(-0.5, 0.5, size)), condition)) == size


@pytest.mark.parametrize("item", ["mp3, kbps: [8, 128]", "opus, kbps: [8, 64]", "telephone"])
def test_codecs_keep_length_and_timing_and_lose_detail(here, item):
    sweep = (0.3 * np.sin(2 * np.pi * np.cumsum(np.linspace(200, 3000, 16_000)) / 16_000)).astype(np.float32)
    clip, short = wav("a.wav", sweep + noise() / 20), wav("b.wav", tone(seconds=0.005))
    clean, qualities = heard(clip), []
    for condition in conditions(f"codec: {item}"):
        coded = heard(clip, condition)
        assert np.array_equal(coded, heard(clip, condition))
        assert abs(correlate(coded, clean).argmax() - 15_999) <= 3
        assert len(heard(short, condition)) == 80
        qualities.append(decibels(clean, coded - clean))
    assert qualities == sorted(qualities)
    assert qualities[0] < 30


def test_mp3_is_written_at_the_stated_bit_rate(here, monkeypatch):
    written, load = [], audio.load
    monkeypatch.setattr(audio, "load", lambda clip, *limits: written.append(clip) or load(clip, *limits))
    for condition in conditions("codec: mp3, kbps: [8, 24, 56, 64, 144, 320]"):
        heard(wav("a.wav", noise()), condition)
        with av.open(io.BytesIO(written[-1].content)) as file:
            assert file.streams.audio[0].codec_context.bit_rate == condition.level * 1000


def test_a_telephone_passes_only_its_band(here):
    (condition,) = conditions("codec: telephone")
    loss = [decibels(tone(hz), heard(wav("a.wav", tone(hz)), condition)) for hz in (100, 1000, 6000)]
    assert min(loss[0], loss[2]) > 30
    assert abs(loss[1]) < 0.2


def test_useless_noise_is_named(here):
    wav("quiet/nothing.wav", np.zeros(99, np.float32))
    with pytest.raises(EarmarkError, match=r"nothing\.wav is silent"):
        heard(wav("a.wav", tone()), *conditions("noise: quiet, snr: 0"))
