"""Runs the recipes of docs/layouts.md, as they stand there, on small data in each layout."""

import subprocess
import sys
from itertools import count, product

import numpy as np
import pytest

import earmark
from earmark.specs.catalogue import read_task
from tests.support.pages import blocks, write_files
from tests.support.sounds import noise, tone, wav
from tests.support.workshop import write

# For each recipe, the number of things that are scored and their labels.
ON_EXAMPLES = {
    "CommonVoice": (40, {"male", "female"}),
    "Scenes": (18, {"park", "tram"}),
    "Fsd": (18, {"Bell", "Metal", "Bark", "Purr", "Animal"}),
    **dict.fromkeys(("Trials", "KaldiTrials"), (36, {"target", "nontarget"})),
    "Commands": (12, {"up", "down", "stop"}),
    **dict.fromkeys(("Nemo", "Kaldi", "Audacity", "Raven"), (80, {"low", "high"})),
}
ON_OWN_DATA = {
    "Esc": (20, {"dog", "rain"}),
    "Urban": (20, {"dog", "rain"}),
    "AudioSet": (19, {"/m/dog", "/m/rain", "/m/any dog"}),
    "Spoof": (8, {"bonafide", "spoof"}),
    "Ravdess": (20, {"neutral", "disgust"}),
    "Machines": (16, {"normal", "anomalous"}),
    "Tags": (20, {"no voice", "duet", "slow"}),
    "Crema": (20, {"ANG", "SAD"}),
    "Readers": (20, {"F", "M"}),
    "Birds": (20, {"dog", "rain"}),
    "KaldiIds": (20, {"target", "nontarget"}),
    "Turns": (20, {"FEE0", "FEE1"}),
}
SEARCHES = {"Captions": (60, 12), "Transcripts": (20, 20)}


class Spectrum:
    def embed_audio(self, clips):
        frames = np.stack([np.asarray(clip)[:960].reshape(30, 32) for clip in clips])
        return np.abs(np.fft.rfft(frames * np.hanning(32))).mean(axis=1).astype(np.float32)


def lines(path, *rows):
    write(path, "".join(f"{row}\n" for row in rows))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """A project with every recipe, and data of two kinds of tone in the layouts that the page names."""
    root = tmp_path_factory.mktemp("recipes")
    write_files("layouts.md", root)
    data, seeds = root / "data", count()

    def clip(path, kind):
        wav(data / path, tone(500 + 2000 * kind, 0.06) + noise(next(seeds), 0.06) / 50)

    rows = [(n, n % 2, ("dog", "rain")[n % 2], n // 4 + 1) for n in range(20)]
    for n, kind, name, fold in rows:
        clip(f"esc/audio/{fold}-{n}.wav", kind)
        clip(f"urban/audio/fold{fold}/{n}.wav", kind)
        clip(f"audioset/audio/Y-id_{n or 'other'}.wav", kind)
        clip(f"asvspoof/{'train' if n < 12 else 'eval'}/flac/LA_{n % 12}.flac", kind)
        clip(f"ravdess/Actor_0{fold}/03-01-0{1 + 6 * kind}-01-{n:02}-01-0{fold}.wav", kind)
        clip(f"magnatagatune/{n % 3}/song-{n}.mp3", kind)
        clip(f"crema/AudioWAV/100{fold}_S{n}_{('ANG', 'SAD')[kind]}_XX.wav", kind)
        clip(f"librispeech/dev-clean/{n % 10}/{n}/{n % 10}-{n}-0000.flac", kind)
        lines(data / f"librispeech/dev-clean/{n % 10}/{n}/{n}.trans.txt", f"{n % 10}-{n}-0000 IT'S LINE {n}")
        clip(f"birds/{name}/{n}.wav", kind)
        clip(f"sre/wav/{n}.wav", kind)
    clip("birds/owl/0.wav", 2)
    lines(data / "sre/data/test/wav.scp", *(f"u{n} wav/{n}.wav" for n in range(20)))
    trials = (f"u{n} u{(n + 2 - n // 10) % 20} {('target', 'nontarget')[n // 10]}" for n in range(20))
    lines(data / "sre/data/test/trials", *trials)
    for meeting in range(5):
        turns = [tone(500 + 2000 * (n % 2), 0.1) + noise(next(seeds), 0.1) / 50 for n in range(4)]
        wav(data / f"ami/audio/ES{meeting}.Mix-Headset.wav", np.concatenate(turns))
        said = (f"SPEAKER ES{meeting} 1 0.{n} 0.1 <NA> <NA> FEE{n % 2} <NA> <NA>" for n in range(4))
        lines(data / f"ami/rttm/ES{meeting}.rttm", *said)
    for machine, split, n in product(("fan", "ToyCar"), ("train", "test"), range(8)):
        label = "anomaly" if split == "test" and n % 2 else "normal"
        clip(
            f"machines/{machine}/{split}/section_00_source_{split}_{label}_{n:04}_m-n_W.wav",
            label != "normal",
        )
    esc = (f"{fold}-{n}.wav,{fold},{kind},{name}" for n, kind, name, fold in rows)
    lines(data / "esc/meta/esc50.csv", "filename,fold,target,category", *esc)
    urban = (f"{n}.wav,{n + 7},{n + 11},{fold},{name}" for n, _, name, fold in rows)
    lines(data / "urban/metadata/UrbanSound8K.csv", "slice_file_name,start,end,fold,class", *urban)
    lines(
        data / "audioset/eval_segments.csv",
        "# Segments csv created Sun Mar  5 10:54:25 2017",
        "# num_ytids=20, num_segs=20, num_unique_labels=3",
        "# YTID, start_seconds, end_seconds, positive_labels",
        *(f'-id_{n}, 30.000, 40.000, "{("/m/dog,/m/any dog", "/m/rain")[kind]}"' for n, kind, *_ in rows),
    )
    protocol = [f"LA_00{fold} LA_{n % 12} - {('- bonafide', 'A01 spoof')[kind]}" for n, kind, _, fold in rows]
    lines(data / "asvspoof/protocols/train.trn.txt", *protocol[:12])
    lines(data / "asvspoof/protocols/eval.trl.txt", *protocol[12:])
    tags = [("clip_id", "no voice", "duet", "slow", "mp3_path")]
    tags += [(n, kind, kind, 1 - kind, f"{n % 3}/song-{n}.mp3") for n, kind, *_ in rows]
    lines(data / "magnatagatune/annotations_final.csv", *("\t".join(f'"{it}"' for it in row) for row in tags))
    actors = (f'100{n},3{n},"{("Male", "Female")[n % 2]}"' for n in range(1, 6))
    lines(data / "crema/VideoDemographics.csv", '"ActorID","Age","Sex"', *actors)
    lines(
        data / "librispeech/SPEAKERS.TXT",
        "; The fields, from left to right, are these",
        ";",
        ";ID  |SEX| SUBSET    | NAME",
        *(f"{n}    | {'FM'[n % 2]} | dev-clean | {'|A|B' if n == 3 else 'Reader'}" for n in range(10)),
    )
    return root


@pytest.fixture(scope="module")
def examples(root, shared):
    subprocess.run([sys.executable, shared / "cases/make.py", root / "data"], check=True, capture_output=True)


def test_every_recipe_is_run(root):
    assert {file.stem for file in root.glob("tasks/*")} == {*ON_EXAMPLES, *ON_OWN_DATA, *SEARCHES}
    assert len(blocks("layouts.md")) == len([*root.glob("tasks/*")])


@pytest.mark.parametrize("name", [*ON_OWN_DATA, *ON_EXAMPLES])
def test_a_recipe_scores_the_right_rows(root, request, name):
    if name in ON_EXAMPLES:
        request.getfixturevalue("examples")
    result = earmark.evaluate(Spectrum(), root / f"tasks/{name}.yaml", sample_rate=16_000)
    labels = result.predictions["label"]
    assert (len(labels), set(labels.explode())) == (ON_OWN_DATA | ON_EXAMPLES)[name]
    assert result.score == pytest.approx(1)


@pytest.mark.parametrize("name", SEARCHES)
def test_a_recipe_with_texts_has_the_right_queries(root, request, name):
    if name == "Captions":
        request.getfixturevalue("examples")
    (part,) = read_task(root / f"tasks/{name}.yaml").load().parts
    assert (len(part.problem.queries), len(part.problem.documents)) == SEARCHES[name]
    assert all(len(relevant) == 1 for relevant in part.problem.relevance.values())
