"""`earmark new task` on data sets as they are shipped."""

import json
import runpy
from pathlib import Path

import pytest

import earmark
from earmark.commands.main import main
from earmark.specs.catalogue import read_task
from tests.support.sounds import noise, tone, wav


@pytest.fixture(scope="module")
def examples(shared, tmp_path_factory):
    root, cases = tmp_path_factory.mktemp("examples"), runpy.run_path(shared / "cases/make.py")
    for name in ("clotho", "common_voice", "segments", "fsd50k", "dcase", "voxceleb", "speech_commands"):
        cases[name](root / name)
    return root


@pytest.fixture
def new(tmp_path, monkeypatch, capsys):
    """Runs the command, and returns the task that it wrote and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(path, *options, status=0):
        Path("tasks/T.yaml").unlink(missing_ok=True)
        found = main(["new", "task", str(path), "--name", "T", *options])
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        assert Path("tasks/T.yaml").exists() == (status != 2)
        return None if status == 2 else read_task(tmp_path / "tasks/T.yaml"), printed

    return run


def clips(names, seconds=0.1):
    for n, name in enumerate(names):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        wav(name, tone(300 + 900 * (n % 2), seconds) / 2 + noise(n, seconds) / 20)


def write(name, *lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("\n".join(lines), encoding="utf-8")


def manifest(header, cells):
    clips(f"d/{n}.wav" for n in range(20))
    write("d/list.csv", f"file,{header}", *(f"{n}.wav,{cells(n)}" for n in range(20)))
    return "d/list.csv"


@pytest.mark.parametrize(
    ("folder", "paths", "type", "scored"),
    [
        ("common_voice", ["validated.tsv"], "classification", 40),
        ("segments", ["manifest.json", "kaldi", "kaldi/wav.scp", "audacity", "raven"], "classification", 80),
        ("fsd50k", ["ground_truth", "ground_truth/dev.csv", "ground_truth/eval.csv"], "multilabel", 18),
        ("dcase", ["evaluation_setup", "evaluation_setup/fold1_train.csv"], "classification", 18),
        ("voxceleb", ["trials.txt", "trials"], "verification", 36),
        ("speech_commands", ["testing_list.txt"], "classification", 12),
    ],
)
def test_an_example_runs_to_its_result(new, examples, folder, paths, type, scored):
    for path in [".", *paths]:
        task, _ = new(examples / folder / path)
        result = earmark.evaluate("logmel", task.file)
        assert (task.type, len(result.predictions), result.score) == (type, scored, pytest.approx(1)), path


@pytest.mark.parametrize("path", ["clotho", "clotho/captions.csv"])
def test_five_captions_a_clip(new, examples, path):
    task, _ = new(examples / path)
    inputs = task.load().parts[0].inputs
    assert (task.type, task.query) == ("retrieval", ("text",))
    assert (sum(bool(it.audio) for it in inputs), sum(bool(it.text) for it in inputs)) == (12, 60)


@pytest.mark.parametrize(
    ("header", "cells", "type"),
    [
        ("label", lambda n: 1 + n % 9 / 2, "regression"),
        ("rating", lambda n: 1.0 + n % 5, "regression"),
        ("label", lambda n: ['"dog,rain"', "dog", "rain"][n % 3], "multilabel"),
        ("dog,cat,rain", lambda n: ["1,1,0", "0,1,1", "1,0,1"][n % 3], "multilabel"),
        ("digit", lambda n: n % 3, "classification"),
        ("label", lambda n: ["[noise]", "speech"][n % 2], "classification"),
    ],
)
def test_the_type_follows_the_labels(new, header, cells, type):
    assert new(manifest(header, cells))[0].type == type


@pytest.mark.parametrize(
    ("header", "cells", "options"),
    [
        ("label", lambda n: 1.0 + n % 4, ["--type", "regression"]),
        ("label", lambda n: ['"Chirp, tweet"', "Bark"][n % 2], ["--type", "classification"]),
        ("label", lambda n: ["dog rain", "dog", "rain"][n % 3], ["--type", "multilabel"]),
        ("text,pitch", lambda n: f"Line {n}.,{100 + n // 2 * 7}.0", ["--type", "regression"]),
        ("mood,accent", lambda n: f"m{n % 2},a{n % 3}", ["--label", "mood"]),
        ("species,rating", lambda n: f"s{n % 2},{n % 5}", ["--label", "species"]),
    ],
)
def test_an_open_choice_is_the_users(new, header, cells, options):
    _, printed = new(manifest(header, cells), status=2)
    assert "Cannot tell" in printed
    assert options[0] in printed
    new("d/list.csv", *options)


def test_speakers_are_kept_apart(new):
    task, printed = new(manifest("word,speaker_id", lambda n: f"w{n % 2},s{n // 4}"))
    assert (task.columns.label, task.columns.group) == ("word", "speaker_id")
    assert "It could also be 'speaker_id' (--label)" in printed
    assert new("d", "--group", "none")[0].columns.group is None


@pytest.mark.parametrize("name", ["null", "a: b #c", "*x &y", "[no]", "é\x7f'\\"])
def test_a_columns_name_stays_text(new, name):
    assert new(manifest(name, lambda n: "ab"[n % 2]))[0].columns.label == name


def test_questions(new):
    clips(["q/audio/0.wav"])
    row = {"id": "1", "audio_path": "0.wav", "question": "Who?", "choices": ["Ann", "Bo"], "answer": "Bo"}
    write("q/questions.jsonl", json.dumps(row))
    task, _ = new("q")
    assert (task.type, task.data.audio_folder.name) == ("reasoning", "audio")


def test_urbansound_is_cut_already(new):
    clips(f"u/audio/fold{n // 8}/{n}-x.wav" for n in range(24))
    rows = (f"{n}-x.wav,{n // 2},{n}.0,{n}.1,{n % 3},{n // 8},{n % 2},{'ab'[n % 2]}" for n in range(24))
    write("u/metadata/U.csv", "slice_file_name,fsID,start,end,salience,fold,classID,class", *rows)
    for path in ("u", "u/metadata/U.csv"):
        task, _ = new(path)
        assert (task.columns.label, task.columns.fold, task.columns.start) == ("class", "fold", None)
        assert earmark.evaluate("logmel", task.file).score == 1


def test_librispeech(new):
    for who in range(2):
        for chapter in (f"{who}0", f"{who}1"):
            names = [f"{who}-{chapter}-000{n}" for n in range(3)]
            write(f"L/{who}/{chapter}/{who}-{chapter}.trans.txt", *(f"{it} SAY {it} NOW" for it in names))
    files = sorted(Path("L").rglob("*.txt"))
    clips(it.with_name(it.name.replace(".trans.txt", f"-000{n}.wav")) for it in files for n in range(3))
    assert new("L")[0].type == "retrieval"
    task, _ = new("L", "--label", "speaker")
    assert (task.type, task.columns.group) == ("classification", "chapter")


@pytest.mark.parametrize("name", ["{label}_id_0{unit}_{n}", "section_0{unit}_source_{split}_{label}_{n}_x"])
def test_machines(new, name):
    kinds = [("train", "normal"), ("test", "normal"), ("test", "anomaly")]
    clips(
        f"m/fan/{split}/{name.format(split=split, label=label, unit=unit, n=n)}.wav"
        for split, label in kinds
        for unit in (0, 2)
        for n in range(3)
    )
    for path in ("m", "m/fan"):
        task, _ = new(path)
        assert (task.type, [part.split for part in task.load().parts]) == ("anomaly", ["test", "test"])


def test_events(new):
    clips((f"e/{n}.wav" for n in range(5)), seconds=4)
    rows = [f"{n}.wav\t{it}" for n in range(5) for it in ("0\t1.5\tdog", "1\t2\tcar")]
    write("e/events.tsv", "filename\tonset\toffset\tevent_label", *rows)
    task, _ = new("e")
    assert (task.type, task.columns.start, task.columns.end) == ("detection", "onset", "offset")
    write("e/events.tsv", *rows)
    assert "overlap" in new("e", status=2)[1]


def test_labels_in_names_need_a_pattern(new):
    clips(f"f/{'ab'[n % 2]}_{n // 4}_{n}.wav" for n in range(20))
    assert "--pattern" in new("f", status=2)[1]
    assert new("f", "--pattern", "{label}_{speaker}_*.wav")[0].columns.group == "speaker"


def test_manifests_that_disagree(new):
    manifest("label", lambda n: "ab"[n % 2])
    write("d/other.csv", "file,label", *(f"{n}.wav,{'ab'[n // 10]}" for n in range(20)))
    assert "several manifests: list.csv, other.csv" in new("d", status=2)[1]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("id,note,label", lambda n: f"n{n},n{n},{n % 2}"),
        ("file,path,label", lambda n: f"n{n}.wav,../d/n{n}.wav,{n % 2}"),
        ("id,fold,label", lambda n: f"{n},{n // 4},{n % 2}"),
    ],
)
def test_a_second_column_that_fits_the_files_makes_no_pair(new, header, cells):
    clips(f"d/{cells(n).partition(',')[0].removesuffix('.wav')}.wav" for n in range(20))
    write("d/list.csv", header, *map(cells, range(20)))
    task, _ = new("d")
    assert (task.type, task.columns.label) == ("classification", "label")


def test_audio_is_found_anywhere_in_the_folder(new):
    clips(f"d/audio/strong/{n}.wav" for n in range(20))
    write("d/metadata/strong/list.csv", "file,label", *(f"{n}.wav,{'ab'[n % 2]}" for n in range(20)))
    assert new("d")[0].data.audio_folder.resolve() == Path("d/audio/strong").resolve()


def test_a_pattern_with_a_label_comes_before_label_files(new):
    names = [f"t/DR{n % 2}/S{n}/SA1" for n in range(20)]
    clips(f"{it}.WAV" for it in names)
    for name in names:
        write(f"{name}.TXT", "0 1600 She had your dark suit.")
    task, _ = new("t", "--pattern", "{label}/*/*")
    assert set(earmark.evaluate("logmel", task.file).predictions.label) == {"DR0", "DR1"}


def test_units_of_time(new):
    task, printed = new(manifest("start_ms,end_ms,label", lambda n: f"20,70,{'ab'[n % 2]}"))
    assert {it.audio.stretch for it in task.load().parts[0].inputs} == {(0.02, 0.07)}
    assert "in milliseconds" in printed
    _, printed = new(manifest("start_min,end_min,label", lambda n: f"0.02,0.07,{'ab'[n % 2]}"), status=2)
    assert "not seconds" in printed


def test_a_few_stretches_among_whole_files_are_cut(new):
    task, _ = new(manifest("offset,duration,label", lambda n: f"0,{0.1 if n else 0.05},{'ab'[n % 2]}"))
    assert (0, 0.05) in {it.audio.stretch for it in task.load().parts[0].inputs}


def test_an_overlap_with_an_earlier_long_event(new):
    clips((f"e/{n}.wav" for n in range(5)), seconds=4)
    rows = [f"{n}.wav,{it}" for n in range(5) for it in ("0,4,rain", "0.5,1,rain", "2,3,car")]
    write("e/events.csv", "file,start,end,label", *rows)
    assert "overlap" in new("e", status=2)[1]


def test_trials_in_a_kaldi_folder_are_not_passed_over_in_silence(new):
    clips(f"k/{n}.wav" for n in range(20))
    write("k/wav.scp", *(f"u{n} {n}.wav" for n in range(20)))
    write("k/utt2spk", *(f"u{n} s{n % 2}" for n in range(20)))
    write("k/trials", "u0 u2 target", "u0 u1 nontarget")
    assert "Passed over: k/trials" in new("k")[1]
    assert "ids in wav.scp" in new("k/trials", status=2)[1]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("speaker,sample_rate", lambda n: f"s{n % 2},{8000 << n // 10}"),
        ("genre,tags", lambda n: f"g{n % 2},"),
        ("mos,system", lambda n: f'"{1 + n % 4},5",s{n % 5}'),
    ],
)
def test_the_label_among_other_facts(new, header, cells):
    assert new(manifest(header, cells))[0].columns.label == header.partition(",")[0]


@pytest.mark.parametrize(("name", "sides"), [("is_train", "10"), ("Usage", ["Training", "PublicTest"])])
def test_splits_in_other_words_are_mentioned(new, name, sides):
    _, printed = new(manifest(f"label,{name}", lambda n: f"{'ab'[n % 2]},{sides[n // 10]}"))
    assert f"To divide them by {name!r}" in printed


def test_folders_of_folds_are_no_classes(new):
    clips(f"f/fold{n // 4}/{'ab'[n % 2]}_{n}.wav" for n in range(20))
    assert "folds, not classes" in new("f", status=2)[1]
    assert new("f", "--pattern", "{fold}/{label}_*")[0].columns.fold == "fold"
