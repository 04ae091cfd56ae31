"""The keys and readers for data as it is shipped, on awkward and faulty files."""

import json
from pathlib import Path

import pytest

from earmark.data import cells, roles, steps
from earmark.data.checks import Findings
from earmark.data.local import reader
from earmark.data.templates import Pattern
from earmark.errors import EarmarkError
from earmark.specs.catalogue import read_task
from tests.support.sounds import noise, wav

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)"


@pytest.fixture
def read(here):
    """Writes these files, and returns some columns of each split's rows, as text with spaces between."""

    def run(data, files, shown="audio label", keys="", type="classification"):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            wav(name, noise(seconds=0.01)) if content is None else Path(name).write_bytes(content.encode())
        Path("Task.yaml").write_text(f"type: {type}\ndata: {{{data}}}\n{keys}")
        task, findings = read_task(here / "Task.yaml"), Findings()
        with findings.gathering():
            splits = steps.apply(task, reader.read(task, findings), findings)["default"]
        findings.refuse()
        run.notes = " ".join(findings.summary())
        columns = {split: [table[name] for name in shown.split()] for split, table in splits.items()}
        return {
            split: [" ".join(map(cells.text, row)) for row in zip(*it, strict=True)]
            for split, it in columns.items()
        }

    return run


@pytest.mark.parametrize(
    "content",
    [
        "0.wav a\n1.wav b\n",
        "\ufeff0   a \r\n\r\n  1\tb",
        "# made today, by me\n0.wav,a\n1.wav,b\n",
        "sep=;\n0;a\n1;b\n",
        "0|a\n1|b\n",
        "Audio\tLabel\n0\ta\n1\tb\n",
    ],
)
def test_a_list_without_a_header(read, content):
    assert read("path: list, header: [audio, label]", {"list": content}) == {"test": ["0.wav a", "1.wav b"]}


def test_only_a_text_takes_the_rest_of_a_line(read):
    files = {"list": '0 Yes, "please\n1 No, thank you"\n'}
    found = read("path: list, header: [audio, text]", files, "text")
    assert found == {"test": ['Yes, "please', 'No, thank you"']}
    with pytest.raises(EarmarkError, match="list:1: 3 cells under a header of 2"):
        read("path: list, header: [audio, label]", files)


def test_quotes_between_bars_belong_to_the_text(read):
    files = {"list.csv": '0|"Go on|x\n1|he said"|y\n'}
    assert read("path: list.csv, header: [audio, text, _]", files, "text") == {"test": ['"Go on', 'he said"']}


ROWS = [{"audio": "0.wav", "label": "a"}, {"audio": "1.wav", "label": "b"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.lst", "audio label\n0.wav a\n1.wav b\n"),
        ("a.csv", "#audio,label\n0.wav,a\n1.wav,b\n"),
        ("a.csv", "# audio, and its label\naudio,label\n0.wav,a\n1.wav,b\n"),
        ("a.json", "\n".join(map(json.dumps, ROWS))),
        ("a.json", json.dumps(ROWS, indent=1)),
        ("a.json", json.dumps({"version": 1, "data": ROWS})),
        ("a.json", json.dumps(dict(enumerate(ROWS)))),
    ],
)
def test_other_kinds_of_manifest(read, name, content):
    assert read(f"path: {name}", {name: content}) == {"test": ["0.wav a", "1.wav b"]}


def test_templates_and_ids(read):
    files = {"a.csv": "id,site,day\n7.0,x,1\n8,y,1\n", "deep/er/007.flac": None, "deep/008.WAV": None}
    keys = 'columns: {audio: "**/{id:03}", label: "{site}-{day}"}'
    assert read("path: a.csv", files, keys=keys) == {"test": ["deep/er/007.flac x-1", "deep/008.WAV y-1"]}


def test_audio_folders_by_a_split_column(read):
    files = {"a.csv": "audio,split\n1,Train\n1,eval\n", "x/1.wav": None, "y/1.wav": None}
    found = read("path: a.csv, audio_folder: {train: x, test: y}", files, "audio")
    assert found == {"train": ["x/1.wav"], "test": ["y/1.wav"]}


def test_a_development_file_is_divided_by_its_own_column(read):
    files = {"dev.csv": "audio,split\n0,train\n1,val\n", "eval.csv": "audio\n2\n"}
    divided = {"train": ["0.wav"], "validation": ["1.wav"], "test": ["2.wav"]}
    assert read("path: .", files, "audio") == divided
    stated = "path: {train: dev.csv, test: eval.csv}"
    assert read(stated, files, "audio") == {"train": ["0.wav", "1.wav"], "test": ["2.wav"]}
    assert read(stated, files, "audio", "columns: {split: split}") == divided


def test_a_probe_learns_from_dev_if_there_is_no_train(loaded):
    for name, numbers in (("dev", range(8)), ("eval", range(8, 12))):
        Path(f"{name}.csv").write_text("audio,label\n" + "".join(f"{n},{n % 2}\n" for n in numbers))
    (part,) = loaded("classification", path=".").parts
    assert (len(part.problem.train), len(part.problem.test)) == (8, 4)


@pytest.mark.parametrize(
    ("pattern", "path", "values"),
    [
        ("{a}/{b}_*.wav", "top/dog/x_1_2.WAV", ("dog", "x")),
        ("*_{a}", "x_y_dog.flac", ("dog",)),
        ("{a}_{n:d}.wav", "dog_bark_12.wav", ("dog_bark", "12")),
        ("{a:+}_*.wav", "dog_bark_x.wav", ("dog_bark",)),
        ("{a}{n:d}.wav", "sa01.wav", ("sa", "01")),
        ("{a:2}{b:3}{c:1}*.wav", "03a01Fa.wav", ("03", "a01", "F")),
        ("{a}/**/{a}.*.au", "blues/x/y/blues.001.au", ("blues",)),
        ("{a}/{a}-*.wav", "dog/cat-1.wav", None),
    ],
)
def test_a_pattern_takes_a_path_apart(pattern, path, values):
    assert Pattern(pattern).match(path) == values


def test_clips_that_do_not_fit_the_pattern_are_counted(read):
    files = dict.fromkeys(["set/a_1.wav", "set/stray.wav", "set/_background_noise_/pink_noise.wav"])
    assert read('path: set, pattern: "{label}_*"', files) == {"test": ["a_1.wav a"]}
    assert "no class: 1. Clips passed over for not fitting `pattern` (stray.wav): 1." in read.notes


@pytest.mark.parametrize(
    "listed", ["set\\B\\2.wav\r\n\r\n", "2\n", "file,label\nb/2.wav,b\n", "# Actors\nb\n"]
)
def test_a_held_out_list_names_files_or_groups(read, listed):
    files = {"set/a/1.wav": None, "set/b/2.wav": None, "list": listed}
    found = read("path: set, held_out: {eval: list}", files, "audio", "columns: {group: label}")
    assert found == {"train": ["a/1.wav"], "test": ["b/2.wav"]}


def test_unlisted_rows_keep_their_own_split(read):
    files = dict.fromkeys(["set/train/a/1.wav", "set/train/a/2.wav", "set/test/a/3.wav"]) | {"list": "2"}
    found = read("path: set, held_out: {validation: list}", files, "audio")
    assert found == {"train": ["train/a/1.wav"], "validation": ["train/a/2.wav"], "test": ["test/a/3.wav"]}


def test_a_join_repeats_rows_and_names_those_without_a_partner(read):
    files = {"a.csv": "audio,label\n0.wav,a\n1.wav,b\n", "b.csv": "id,label\n0,x\n0,y\n9,z\n"}
    found = read("path: a.csv, join: {path: b.csv, on: audio, key: id}", files, "audio label b_label")
    assert found == {"test": ["0.wav a x", "0.wav a y", "1.wav b "]}
    assert "b.csv does not have: '1'" in read.notes


def test_a_join_can_bring_the_audio(read):
    files = {"a.csv": "n,label\n5.0,a\n", "b": "5 1.wav\n"}
    assert read("path: a.csv, join: {path: b, on: n, header: [n, audio]}", files) == {"test": ["1.wav a"]}


@pytest.mark.parametrize(
    "rows", ["0,1,0,1\n1,0,0,0", "0,TRUE,false,1.0\n1,no,,", "0,x,,x\n1,,,", "0,a,,c\n1,,,"]
)
def test_several_label_columns_become_lists(read, rows):
    found = read("path: a.csv", {"a.csv": f"audio,a,b,c\n{rows}"}, "label", "columns: {label: [a, ..., c]}")
    assert found == {"test": ["['a', 'c']", "[]"]}


def test_empty_captions_are_counted(read):
    files, keys = {"a.csv": "audio,a,b\n0,x,y\n1,,z\n"}, "query: text\ncolumns: {text: [a, b]}"
    assert read("path: a.csv", files, "audio text", keys, "retrieval") == {
        "test": ["0.wav x", "0.wav y", "1.wav z"]
    }
    assert "Empty cells passed over in a, b: 1." in read.notes


def test_rare_labels_go_from_every_split(read):
    files = {"a.csv": "audio,label,split\n0,a;b,train\n1,a,train\n2,b,test\n3,a;c,test\n"}
    found = read(
        "path: a.csv", files, keys="steps: [drop_rare: {min_rows: 2, split: train}]", type="multilabel"
    )
    assert found == {"train": ["0.wav ['a']", "1.wav ['a']"], "test": ["3.wav ['a']"]}
    assert "(drop_rare): 1." in read.notes


def test_a_kaldi_recipe(read):
    files = {
        "data/test/wav.scp": "r0 0.wav\nr1 flac -c -d -s 1.wav |\n",
        "data/test/segments": "u0 r0 0.01 0.03\nu1 r1 0.02 -1\n",
        "data/test/utt2spk": "u1 s1\nu0 s0\nu9 s0\n",
        "data/test/spk2gender": "s0 f\ns1 m\n",
        "data/test/text": "u0 good  day\nu1\n",
    }
    found = read("path: data", files, "audio offset duration speaker gender text")
    assert found == {"test": ["0.wav 0.01 0.02 s0 f good  day", "1.wav 0.02  s1 m "]}
    assert "utt2spk passed over for having no audio: 1." in read.notes


def test_a_kaldi_command_is_not_run(read):
    with pytest.raises(EarmarkError, match=r"k/wav\.scp:2: a command"):
        read("path: k", {"k/wav.scp": "a 0.wav\nb touch ran; cat 1.wav |\n"})
    assert not Path("ran").exists()


def test_audacity_labels(read):
    files = {
        "labels/0.txt": "0,010000\t0,030000\tdog bark\r\n\\\t100\t900\r\n0.04\t0.04\tclick\r\n",
        "labels/1_labels.txt": "",
        "labels/README.txt": "Labels",
    }
    shown = "audio offset duration label"
    assert read("path: labels", files, shown) == {"test": ["0.wav 0.01 0.02 dog bark"]}
    assert all(it in read.notes for it in ("README.txt", "marking a point: 1", "being empty: 1"))
    found = read("path: labels", files, shown, type="detection")
    assert found == {"test": ["0.wav 0.01 0.02 dog bark", "0.wav 0.04 0 click", "1.wav   "]}


@pytest.mark.parametrize("line", ['"0.5"\t"1"\t"a b"', "0,5;1;a b\n;;", "5e-1 1.0 a b"])
def test_a_label_file_from_another_program(read, line):
    assert read("path: 0.txt", {"0.txt": line}, "audio start end label") == {"test": ["0.wav 0.5 1 a b"]}


def test_a_manifest_that_starts_with_numbers_is_no_label_file(read):
    assert read("path: a.txt", {"a.txt": "n\taudio\tlabel\n5\t0\ta\n6\t1\tb"}) == {
        "test": ["0.wav a", "1.wav b"]
    }


def test_recordings_of_one_name_are_told_apart_by_their_folders(read):
    files = {f"labels/{site}/a.txt": f"0\t1\t{site}" for site in "xy"} | {
        "wav/x/a.wav": None,
        "wav/y/a.wav": None,
    }
    assert read("path: labels, audio_folder: wav", files) == {"test": ["x/a.wav x", "y/a.wav y"]}


def test_raven_lists_a_selection_for_each_view(read):
    rows = [
        f"{n}\t{view} 1\t1\t{n}\t{n}.5\t0\tcall {n}" for n in (1, 2) for view in ("Waveform", "Spectrogram")
    ]
    files = {
        "0.Table.1.selections.txt": "\n".join([f"{RAVEN}\tSound", *rows]),
        "1.Table.1.selections.txt": RAVEN,
    }
    assert read("path: .", files, "audio offset label") == {"test": ["0.wav 1 call 1", "0.wav 2 call 2"]}


def test_a_raven_table_of_several_files(read):
    table = f"{RAVEN}\tBegin Path\tFile Offset (s)\tSpecies\n"
    table += "1\tS\t1\t1\t2\t0\tD:\\0.wav\t1\towl\n2\tS\t1\t63\t65\t0\tD:\\1.wav\t3\tjay\n"
    found = read("path: all.txt", {"all.txt": table}, "audio start end label")
    assert found == {"test": ["0.wav 1 2 owl", "1.wav 3 5 jay"]}


CSV = {"a.csv": "audio,a,b\n0,1,0\n1,1,1\n"}
SET = {"set/a/1.wav": None, "set/b/1.wav": None}


@pytest.mark.parametrize(
    ("data", "files", "keys", "message"),
    [
        ("path: a.csv", CSV | {"0.mp3": None}, "", r"could be any of 0\.mp3, 0\.wav"),
        ("path: a.csv", CSV, 'columns: {audio: "{audio}/{c}"}', "columns.audio: There is no column 'c'"),
        (
            "path: a.csv",
            {"a.csv": CSV["a.csv"] + "2,?,0"},
            "columns: {label: [a, b]}",
            r"'\?' under 'a' \(a.csv:4",
        ),
        (
            "path: a.csv",
            {"a.csv": "audio,a,b\n0,.2,.7\n1,.4,.3"},
            "columns: {label: [a, b]}",
            "counts or ratings",
        ),
        ("path: a.csv", CSV, "columns: {label: [b, ..., a]}", "between a column and a later one"),
        ("path: a.csv", CSV, "steps: [drop_rare: {min_rows: 3, column: a}]", "The largest has 2"),
        ("path: a.csv, join: {path: a.csv, on: a}", CSV, "", "both tables have several rows for '1'"),
        (
            "path: a.csv, join: {path: b.csv, on: a}",
            CSV | {"b.csv": "a,c\ns1,x"},
            "",
            "such as '1'.*such as 's1'",
        ),
        ('path: a.csv, pattern: "{a}.wav"', CSV, "", "has a column 'a' already"),
        ('path: a.csv, pattern: "{x}_{y}"', CSV, "", r"does not fit 0\.wav"),
        ('path: s, pattern: "{x}_{y}"', {"s/a_b_c.wav": None}, "", "can be read as .*'b_c'.* or as .*'a_b'"),
        ('path: a.csv, pattern: "{x}{y}"', CSV, "", "where a column ends"),
        ("path: {train: a.csv}, audio_folder: {test: .}", CSV, "", "none for the split 'train'"),
        ("path: {dev: a.csv, val: a.csv}", CSV, "", "names for the same split"),
        ("path: set, held_out: {test: t}", SET | {"t": "1.wav"}, "", "could be any of"),
        ("path: set, held_out: {test: t}", SET | {"t": "a/1.wav\na/2.wav"}, "", r"has no a/2\.wav \(t:2\)"),
        ("path: set, held_out: {test: t, dev: t}", SET | {"t": "a/1.wav"}, "", "also in the test list"),
        ("path: list", {"list": "s1 0 - spoof\ns2 1 - spoof"}, "", "has no header.*`header: "),
        ("path: x/*.txt", {}, "", "no file matches"),
        ("path: a.json", {"a.json": '[{"audio": 1},\n]'}, "", "not valid JSON.*line"),
        ("path: k", {"k/wav.scp": "r 0.wav", "k/segments": "u q 0 1"}, "", "k/segments:1: the recording 'q'"),
        ("path: k", {"k/wav.scp": "r 0.wav\nr 1.wav"}, "", "already listed"),
        ("path: 0.txt", {"0.txt": "2\t1\tdog"}, "", r"0\.txt:1: it ends at 1 s"),
        ("path: 0.txt", {"0.txt": "0\t1\tdog\n1\tcat"}, "", r"0\.txt:2: expected a start"),
        ("path: l", {"l/0.txt": "NaN\t1\ta\n1\t2\tb\n2\t3\tc"}, "", r"0\.txt:1: expected a start"),
        ("path: 0.2.txt", {"0.2.txt": "0\t1\tdog"}, "", r"missing.*0\.2\.txt:1"),
    ],
)
def test_a_fault_names_its_cause(read, data, files, keys, message):
    with pytest.raises(EarmarkError, match=message):
        read(data, files, keys=keys)


@pytest.mark.parametrize("name", ["kind {x}", "# of birds"])
def test_a_columns_name_can_look_like_a_template_or_a_comment(read, name):
    files = {"a.csv": f"{name},audio,label\na,0.wav,old\n"}
    keys = f"columns: {{label: '{name}'}}\nsteps: [map: {{column: '{name}', values: {{a: b}}}}]"
    assert read("path: a.csv", files, keys=keys) == {"test": ["0.wav old"]}
    task = read_task(Path("Task.yaml").resolve())
    table = steps.apply(task, reader.read(task, Findings()), Findings())["default"]["test"]
    assert table[roles.required(task.columns, table, "label")] == ["b"]


def test_a_glob_ignores_letter_case_and_follows_links(read):
    Path("set").mkdir()
    Path("set/b").symlink_to("../elsewhere", target_is_directory=True)
    files = dict.fromkeys(["set/a/1.wav", "set/a/2.WAV", "set/a/.3.wav", "elsewhere/x/4.wav"])
    assert read("path: 'set/**/*.wav'", files) == {"test": ["a/1.wav a", "a/2.WAV a", "b/x/4.wav b"]}


def test_a_glob_of_label_files_may_match_their_recordings(read):
    files = {"l/a.wav": None, "l/a.txt": "0\t1\tdog", "l/b.wav": None, "l/b.lab": "0 1 cat"}
    assert read("path: 'l/*'", files) == {"test": ["a.wav dog", "b.wav cat"]}


def test_a_stray_text_does_not_turn_class_folders_into_label_files(read):
    files = {"set/test/a/1.wav": None, "set/test/b/2.wav": None, "set/notes.txt": "1 2 3"}
    assert read("path: set", files) == {"test": ["test/a/1.wav a", "test/b/2.wav b"]}


def test_recordings_of_one_name_go_with_the_label_files_in_like_folders(read):
    folders = ["x/1", "x/2", "y/1"]
    files = {f"audio/{it}/mix.wav": None for it in folders} | {
        f"l/{it}/mix.txt": f"0 1 {it}" for it in folders
    }
    assert read("path: l, audio_folder: audio", files) == {"test": [f"{it}/mix.wav {it}" for it in folders]}


def test_kaldi_folders_that_are_not_read_are_named(read):
    files = {f"k/{name}/wav.scp": "r 0.wav" for name in ("test", "test_other")}
    assert list(read("path: k", files, "audio")) == ["test"]
    assert "after a split: test_other" in read.notes


def test_a_held_out_speaker_is_not_taken_for_a_file_of_that_number(read):
    files = {"a.csv": "audio,who\n0.wav,1\n1.wav,2\n2.wav,9\n", "list": "1\n9\n"}
    keys = "path: a.csv, held_out: {test: list}"
    found = read(keys, files, "audio", "columns: {group: who}")
    assert found == {"test": ["0.wav", "2.wav"], "train": ["1.wav"]}
    with pytest.raises(EarmarkError, match=r"could be any of the file 1\.wav, the who 1"):
        read(keys, {"list": "1"}, "audio", "columns: {group: who}")


@pytest.mark.parametrize(("other", "rows"), [("7,f\n10,m", ["07 f", "10 m"]), ("7,f\n07,m", ["07 m", "10 "])])
def test_a_join_ignores_zeros_in_front_unless_they_tell_keys_apart(read, other, rows):
    files = {"a.csv": "audio,actor\n0.wav,07\n1.wav,10\n", "b.csv": f"actor,sex\n{other}"}
    assert read("path: a.csv, join: {path: b.csv, on: actor}", files, "actor sex") == {"test": rows}
