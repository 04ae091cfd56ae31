"""Rows that name a stretch of a file: which samples they give, and how their times are found and read."""

import io
import json
from pathlib import Path

import av
import numpy as np
import pytest

import earmark
from earmark.audio import clips as clips_module
from earmark.audio import decoding, recordings, waveforms
from earmark.audio.clips import BytesClip, FileClip
from earmark.audio.damage import find_damaged
from earmark.audio.segments import Segment, seconds
from earmark.errors import EarmarkError
from earmark.specs.catalogue import read_task
from earmark.task_types.clustering.task import Clustering
from tests.support.sounds import noise, tone, wav

RATE = 16_000
NAMED = "columns: {start: start, end: end}"


def encoded(container, codec, samples, rate=RATE):
    with av.open(file := io.BytesIO(), "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def heard(clip, limit=None):
    return waveforms.load(clip, None, limit).samples


def clips(data):
    return [source.audio for part in data.parts for source in part.inputs if source.audio]


def names(data):
    return [clip.name for clip in clips(data)]


def manifest(header, *times, separator=","):
    """Two classes of two rows each. The first rows have these times, and the others later ones."""
    rows = [*times, *(f"{80 + n}{separator}{81 + n}" for n in range(4 - len(times)))]
    lines = (separator.join(["long.wav", "ab"[n % 2], row]) for n, row in enumerate(rows))
    return "\n".join([separator.join(["file", "label", header]), *lines])


@pytest.fixture(autouse=True)
def long(here, monkeypatch):
    monkeypatch.setattr(recordings, "_kept", {})
    wav("long.wav", samples := noise(99, 200, 1000), 1000)
    return samples


@pytest.fixture
def decodes(monkeypatch):
    """The names of the files that are decoded from their beginning."""
    found, blocks = [], decoding.Source.blocks
    monkeypatch.setattr(
        decoding.Source, "blocks", lambda it, limit: found.append(it._name) or blocks(it, limit)
    )
    return found


@pytest.mark.parametrize(
    ("container", "codec", "seeks"),
    [
        *(("wav", codec, True) for codec in ("pcm_s16le", "pcm_s24le", "pcm_mulaw")),
        ("aiff", "pcm_s16be", True),
        ("flac", "flac", True),
        ("ipod", "alac", False),
        ("wav", "adpcm_ms", False),
        ("mp3", "libmp3lame", False),
        ("adts", "aac", False),
        ("ogg", "libopus", False),
        ("matroska", "libopus", False),
    ],
)
def test_a_segment_is_a_slice_of_the_whole_decode(container, codec, seeks, decodes):
    samples = noise(seconds=20 if container == "flac" else 4)
    samples[len(samples) // 2 : -RATE] = 0  # Frames of silence are tiny, which misleads a search by bytes.
    recording = BytesClip(encoded(container, codec, samples), "call")
    whole = waveforms.load(recording, None, None)
    size, rate = len(whole.samples), whole.rate
    decodes.clear()
    random = np.random.default_rng(0)
    for first in [size - 1, 0, *random.integers(size, size=40).tolist()]:
        stop = min(size, first + int(random.integers(1, rate)))
        cut = heard(Segment(recording, round(first / rate, 6), round(stop / rate, 6)))
        np.testing.assert_array_equal(cut, whole.samples[first:stop])
    np.testing.assert_array_equal(heard(Segment(recording, 3, None)), whole.samples[3 * rate :])
    # Older versions of FFmpeg count an MP3's padding.
    assert seconds(recording) == pytest.approx(size / rate, abs=0 if seeks else 0.15)
    assert decodes == ([] if seeks else ["call"])


@pytest.mark.parametrize(
    ("task", "model"),
    [
        ({}, {}),
        ({"steps": [{"resample": {"column": "file", "rate": 8000}}]}, {}),
        ({"data": {"channel": 2}}, {}),
        ({}, {"max_seconds": 0.2}),
        ({}, {"max_seconds": 0.2, "long_audio": "windows"}),
    ],
)
def test_a_segment_has_the_vector_of_the_clip_saved_alone(task, model):
    rate, position, alone, cut = 22_050, 0, ["file,label"], ["file,label,offset,duration"]
    pieces = [np.stack([noise(n, 0.3 + n / 7, rate), tone(300 + n, 0.3 + n / 7, rate)], 1) for n in range(4)]
    wav("joined.wav", np.concatenate(pieces), rate)
    for n, piece in enumerate(pieces):
        wav(f"piece{n}.wav", piece, rate)
        alone.append(f"piece{n}.wav,{n % 2}")
        cut.append(f"joined.wav,{n % 2},{position / rate},{len(piece) / rate}")
        position += len(piece)
    vectors = []
    for name, lines in {"alone.csv": alone, "cut.csv": cut}.items():
        Path(name).write_text("\n".join(lines))
        keys = task | {"type": "clustering", "data": {"path": name, **task.get("data", {})}}
        vectors.append(earmark.embed("logmel", keys, **model).vectors)
    np.testing.assert_array_equal(*vectors)


def test_shuffled_rows_decode_and_hash_each_lossy_recording_once(decodes, monkeypatch):
    hashed, digest_file = [], clips_module.digest_file
    monkeypatch.setattr(
        clips_module, "digest_file", lambda path: hashed.append(path.name) or digest_file(path)
    )
    monkeypatch.setattr(recordings, "KEPT_RECORDINGS", 4)
    files = [f"call{n}.mp3" for n in range(6)]
    for n, file in enumerate(files):
        samples = np.concatenate([tone(300 + 1700 * (k % 2) + n, 0.25) for k in range(16)])
        Path(file).write_bytes(encoded("mp3", "libmp3lame", samples))
    rows = [
        {"audio_filepath": file, "offset": k / 4, "duration": 0.25, "label": k % 2}
        | {"split": "train" if file < "call3" else "test"}
        for k in range(16)
        for file in files
    ]
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    task = {"type": "classification", "data": {"path": "rows.jsonl"}}
    result = earmark.evaluate("logmel", task)
    assert result.score == 1
    assert "call3.mp3 [0.25 to 0.5 s]" in set(result.predictions["name"])
    assert sorted(decodes) == sorted(name for name in hashed if name.endswith("mp3")) == files


def test_a_condition_degrades_the_stretch(loaded, long):
    from earmark.audio.conditions import degrade

    data = loaded("clustering", manifest("start,end"), f"{NAMED}\nconditions: [{{noise: white, snr: 20}}]")
    (condition,) = read_task(Path("Task.yaml")).conditions
    first, second = (heard(degrade(clip, condition)) for clip in clips(data)[:2])
    added = first - long[80_000:81_000]
    assert 10 * np.log10(np.mean(long[80_000:81_000] ** 2) / np.mean(added**2)) == pytest.approx(20, abs=0.01)
    assert abs(np.corrcoef(added, second - long[81_000:82_000])[0, 1]) < 0.2


def test_the_digest_follows_audio_late_in_a_large_file(long, monkeypatch):
    monkeypatch.setattr(clips_module, "LARGE_BYTES", 0)

    def digest(samples, start):
        return Segment(wav("large.wav", samples, 1000), start, start + 1).digest(30)

    edited = long.copy()
    edited[150_500] = 0
    assert digest(long, 150) == digest(long, 150.0)
    assert len({digest(long, 150), digest(long, 151), digest(edited, 150)}) == 3


@pytest.mark.parametrize(
    ("written", "stretch"),
    [
        ("1,5;2,25", "1.5 to 2.25 s"),
        ("1:02.5;01:03", "62.5 to 63 s"),
        ("00:02:00,250;0:02:01", "120.25 to 121 s"),
        (" 1e1 ;12 s", "10 to 12 s"),
        ("190;-1", "190 to end"),
        ("190;", "190 to end"),
        (";3", "0 to 3 s"),
        ("199.5;200.04", "199.5 to 200.04 s"),
    ],
)
def test_times_as_people_save_them(loaded, written, stretch):
    data = loaded("clustering", manifest("start;end", written, separator=";"), NAMED)
    assert names(data)[0] == f"long.wav [{stretch}]"


def test_a_row_without_times_is_its_whole_file_and_is_mentioned(loaded):
    data = loaded("clustering", manifest("start,end", ","), NAMED)
    assert names(data)[0] == "long.wav"
    assert any("empty time" in note and "data.csv:2" in note for note in data.notes)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("soon,2", "are not seconds.*'soon' and '2'"),
        ("1,inf", "are not seconds"),
        ("-2,2", "start before their file"),
        ("3,2", "end before they start: '3' and '2'"),
        ("2,2", r"no length: long.wav \[2 to 2 s\]"),
        ("199.5,200.3", r"outside their files: long.wav \[199.5 to 200.3 s\] in a file of 200 s"),
        ("200,", r"outside their files: long.wav \[200 to end\]"),
    ],
)
def test_wrong_times_are_named(loaded, written, message):
    with pytest.raises(EarmarkError, match=f"{message}.*data.csv:2"):
        loaded("clustering", manifest("start,end", written), NAMED)


def test_a_step_can_leave_out_a_row_with_wrong_times(loaded):
    content = manifest("start,end", "?,2", "1,2", "3,4", "5,6", "7,8")
    assert (
        len(loaded("clustering", content, f"{NAMED}\nsteps: [filter: {{column: start, not_in: ['?']}}]")) == 4
    )
    content = manifest("start,end", "300,301", "1,1.001", "1,2", "3,4", "5,6", "7,8")
    step = "steps: [filter: {column: file, min_samples: 5, undecodable: drop}]"
    assert len(loaded("clustering", content, f"{NAMED}\n{step}")) == 4


@pytest.mark.parametrize(
    "header",
    ["start,end", "onset,offset", "Begin Time (s),End Time (s)", "startTime,stopTime", "bark_start,bark_end"],
)
def test_times_that_are_not_named_show_both_choices(loaded, header):
    with pytest.raises(EarmarkError, match="look like times") as error:
        loaded("clustering", manifest(header))
    stretches, whole = str(error.value).split("`")[1::2]
    assert names(loaded("clustering", keys=stretches))[0] == "long.wav [80 to 81 s]"
    assert set(names(loaded("clustering", keys=f"{whole}\nconventions: mteb"))) == {"long.wav"}


def test_an_offset_beside_an_onset_is_no_start(loaded):
    with pytest.raises(EarmarkError, match="start: onset, end: offset"):
        loaded("clustering", manifest("onset,offset,duration", *(f"{n},{n + 1},1" for n in range(4))))


def test_columns_in_milliseconds(loaded):
    content = manifest("start_ms,length_ms", *(f"{n}100,200" for n in range(4)))
    data = loaded("clustering", content, "columns: {start: start_ms, duration: length_ms}")
    assert names(data)[0] == "long.wav [0.1 to 0.3 s]"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("start,end", "7.1,7.152"),
        ("offset,duration", "7.1,0.05"),
        ("offset,duration", "0,0.05"),
        ("duration,size", "9,9"),
        ("start_year,end_year", "1990,1999"),
        ("start,end", "hall,garden"),
    ],
)
def test_files_that_are_already_cut_stay_whole(loaded, header, cells):
    content = "\n".join([f"file,label,{header}", *(f"{n}.wav,{n % 2},{cells}" for n in range(4))])
    assert names(loaded("clustering", content)) == [f"{n}.wav" for n in range(4)]


def test_a_type_can_keep_recordings_whole(loaded, monkeypatch):
    monkeypatch.setattr(Clustering, "CUTS_SEGMENTS", False)
    data = loaded("clustering", manifest("offset,duration"), "conventions: mteb")
    assert set(names(data)) == {"long.wav"}


@pytest.mark.parametrize(
    ("header", "keys"),
    [
        ("audio,audio2,start,end,start2,end2", NAMED),
        ("audio1,audio2,start_1,end_1,start_2,end_2", "columns: {start: start_1, end: end_1}"),
        (
            "enrol,probe,enrol_start,enrol_end,probe_start,probe_end",
            "columns: {audio: enrol, audio2: probe, start: enrol_start, end: enrol_end}",
        ),
    ],
)
def test_each_clip_of_a_pair_has_its_own_times(loaded, header, keys):
    rows = ["long.wav,long.wav,0,1,1,2,1", "long.wav,long.wav,0,1,2,3,0"]
    data = loaded("pair", "\n".join([f"{header},label", *rows]), keys)
    assert names(data) == [f"long.wav [{n} to {n + 1} s]" for n in range(3)]


def test_times_for_the_second_clip_alone(loaded):
    content = "audio,audio2,start2,end2,label\n0.wav,long.wav,1,2,1\n0.wav,long.wav,2,3,0"
    with pytest.raises(EarmarkError, match="start: start2, end: end2"):
        loaded("pair", content)
    data = loaded("pair", keys="columns: {start: start2, end: end2}")
    assert names(data) == ["0.wav", "long.wav [1 to 2 s]", "long.wav [2 to 3 s]"]


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "steps: [pairs: {queries: {id: '{label}', key: label, text: label}, "
        "corpus: {id: '{file}', key: label, audio: file}}]",
    ],
)
def test_retrieval_finds_stretches(loaded, keys):
    data = loaded(
        "retrieval", manifest("start,end"), f"{NAMED}\nquery: {'text' if keys else 'audio'}\n{keys}"
    )
    assert names(data) == [f"long.wav [{n} to {n + 1} s]" for n in range(80, 84)]


def test_a_candidate_stands_for_the_stretches_of_its_file(loaded):
    rows = ["0.wav,a,0,0.02,long.wav", "long.wav,a,1,2,", "long.wav,b,2,3,"]
    data = loaded("reranking", "\n".join(["file,label,start,end,candidates", *rows]), NAMED)
    assert [*data.parts[0].problem.candidates.values()] == [["long.wav [1 to 2 s]", "long.wav [2 to 3 s]"]]


def test_one_stretch_on_both_sides_is_a_leak(loaded):
    Path("copy.wav").write_bytes(Path("long.wav").read_bytes())
    train = [f"long.wav,{n % 2},{n}.1,0.2,train" for n in range(4)]

    def load(file, start):
        rows = [*train, f"{file},0,{start},0.2,test", "long.wav,1,9,0.2,test"]
        return loaded("classification", "\n".join(["file,label,offset,duration,split", *rows]))

    with pytest.raises(EarmarkError, match=r"train and test: long.wav \[0.1 to 0.3 s\] = copy.wav"):
        load("copy.wav", "0.10")
    assert any("Much of the same audio" in note for note in load("long.wav", 0.15).notes)
    assert not any("same audio" in note for note in load("long.wav", 0.3).notes)


@pytest.mark.parametrize(
    ("container", "codec"), [("wav", "pcm_s16le"), ("flac", "flac"), ("mp3", "libmp3lame")]
)
def test_a_stretch_that_a_truncated_file_has_lost_is_named(container, codec, decodes):
    content = encoded(container, codec, noise(seconds=20))
    recording = BytesClip(content[: len(content) // 2], "call")
    for start, end in [(9, 11), (15, 16), (17, None)]:
        (message,) = find_damaged([Segment(recording, start, end)], None)
        assert "call" in message
    assert len(decodes) <= 1


def test_a_hole_in_a_flac_file_shifts_no_later_stretch():
    content = encoded("flac", "flac", noise(seconds=30))
    whole, third = heard(BytesClip(content, "whole")), len(content) // 3
    recording = BytesClip(content[:third] + content[third + 40_000 :], "call")
    assert find_damaged([Segment(recording, 9, 13)], None)
    np.testing.assert_array_equal(heard(Segment(recording, 25, 26)), whole[25 * RATE : 26 * RATE])


def test_faults_in_the_samples_of_a_stretch_are_named():
    samples = np.stack([tone(seconds=3)] * 2, 1)
    samples[RATE : 2 * RATE, 1] *= -1
    samples[-5] = np.nan
    wav("faults.wav", samples)
    recording = FileClip("faults.wav", "faults.wav")
    found = [find_damaged([Segment(recording, n, n + 1)], None) for n in range(3)]
    assert not found[0]
    assert "opposite phase" in found[1][0]
    assert "NaN" in found[2][0]


@pytest.mark.parametrize("written", ["1,200;2,500", "0:01.2;0:02.5", "1.2s;2500", "1200,0;2500,0"])
def test_milliseconds_as_a_spreadsheet_saves_them(loaded, written):
    content = manifest("start_ms;end_ms", written, separator=";")
    data = loaded("clustering", content, "columns: {start: start_ms, end: end_ms}")
    assert names(data)[0] == "long.wav [1.2 to 2.5 s]"


def test_an_offset_and_a_duration_that_are_no_times_can_be_passed_over(loaded):
    with pytest.raises(EarmarkError, match=r"not seconds.*start: null"):
        loaded("clustering", manifest("offset,duration", "left,long"))
