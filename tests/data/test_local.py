"""The layouts and kinds of file that local data comes in."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from earmark.audio import waveforms as audio
from earmark.errors import EarmarkError
from tests.support.sounds import noise, wav

LABELS = ["NA", "no", "007"] * 4
ROWS = [(f"{number}.wav", label) for number, label in enumerate(LABELS)]
CLEAN = "file_name,label\n" + "".join(f"{name},{label}\n" for name, label in ROWS)


def rows(data):
    (part,) = data.parts
    return [(input.name, label) for input, label in zip(part.inputs, part.problem.labels, strict=True)]


@pytest.mark.parametrize(
    "manifest",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "My clips, second try\n\n" + CLEAN,
        "My clips,\n,\n" + CLEAN.replace("\n", "\n,\n\n"),
        CLEAN.replace("file_name,label", "File Name,LABEL").replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n.\\").removesuffix(".\\"),
    ],
)
def test_a_manifest_as_people_save_it(loaded, manifest):
    assert rows(loaded("clustering", manifest)) == ROWS


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (CLEAN.replace("label", "lable"), "usual name for `label`.*file_name, lable"),
        (CLEAN.replace("3.wav", "3.wv"), r"3\.wv \(data\.csv:5\)\. Did you mean '3\.wav'"),
        (CLEAN.replace("3.wav,NA", "3.wav,a,b"), r"data\.csv:5: 3 cells"),
        (CLEAN.replace("3.wav,NA", '3.wav,"a'), r"data\.csv:5: "),
        (CLEAN.replace("3.wav,NA", ",NA"), r"'file_name' is empty in some rows: data\.csv:5"),
        (CLEAN.replace("label", "label,Label"), "2 columns are called 'label'"),
        (CLEAN.partition("\n")[2], "has no header"),
        ("file_name,label\n", "has no rows"),
        ("", "has no rows"),
    ],
)
def test_a_faulty_manifest_names_the_cause(loaded, manifest, message):
    with pytest.raises(EarmarkError, match=message):
        loaded("clustering", manifest)


def test_missing_things_come_with_suggestions(loaded):
    with pytest.raises(EarmarkError, match=r"columns\.label: .*'lable'\. Did you mean 'label'"):
        loaded("clustering", CLEAN, "columns: {label: lable}")
    with pytest.raises(EarmarkError, match=r"Did you mean 'data\.csv'"):
        loaded("clustering", path="date.csv")


def test_another_encoding_is_named(loaded):
    Path("data.csv").write_text(CLEAN, "utf-16")
    with pytest.raises(EarmarkError, match="not UTF-8"):
        loaded("clustering")


def test_paths_from_another_system(loaded, here):
    wav("Sons/e\u0301te\u0301.WAV", noise(99))
    data = loaded("clustering", CLEAN + f"sons\\été.wav,no\n{here / 'Sons/../3.wav'},NA\n")
    assert rows(data)[-2:] == [("sons/été.wav", "no"), ("3.wav", "NA")]
    assert len(audio.load(data.parts[0].inputs[-2].audio, None, None).samples) == 16_000


def test_whole_numbers_sort_as_numbers_in_any_kind_of_file(loaded):
    records = [{"audio": f"{n}.wav", "label": [9, 10.0, "9"][n % 3]} for n in range(12)]
    lines = loaded("clustering", "\n\n".join(map(json.dumps, records)), path="data.jsonl")
    text = loaded("clustering", CLEAN.replace("NA", "9").replace("no", "10").replace("007", "9"))
    assert rows(lines) == rows(text)
    assert sorted(set(text.parts[0].problem.labels)) == [9, 10]


def test_parquet_with_paths_or_embedded_audio(loaded):
    names = [name for name, _ in ROWS]
    embedded = [{"bytes": Path(name).read_bytes(), "path": name} for name in names]
    features = json.dumps({"info": {"features": {"label": {"names": ["cat", "dog"], "_type": "ClassLabel"}}}})
    for cells in (names, embedded):
        table = pyarrow.table({"audio": cells, "label": [0, 1] * 6}, metadata={"huggingface": features})
        pyarrow.parquet.write_table(table, "data.parquet")
        (part,) = loaded("classification", path="data.parquet").parts
        assert [input.name for input in part.inputs] == names
        assert part.problem.class_names == {0: "cat", 1: "dog"}
        assert audio.load(part.inputs[3].audio, None, None).samples.tolist() == noise(3, 0.05).tolist()


def arrange(place):
    for number in range(12):
        path = Path("set", place(number, "test" if number < 4 else "Train", ["cat", "dog"][number % 2]))
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(f"{number}.wav", path)


def test_class_folders_among_clutter(loaded):
    arrange(lambda number, _, label: f"{label}/{number:02}.WAV")
    for clutter in (".DS_Store", "cat/._00.WAV", "cat/Thumbs.db", "__MACOSX/cat/a.wav", "README.txt"):
        Path("set", clutter).parent.mkdir(parents=True, exist_ok=True)
        Path("set", clutter).write_text("x")
    Path("set/cat/up").symlink_to("..")
    found = rows(loaded("classification", path="set"))
    assert (len(found), found[0], found[-1]) == (12, ("cat/00.WAV", "cat"), ("dog/11.WAV", "dog"))
    wav("set/stray.wav", noise())
    with pytest.raises(EarmarkError, match=r"no label: stray\.wav"):
        loaded("classification", path="set")


@pytest.mark.parametrize("layout", ["classes", "one metadata", "metadata each", "manifest each"])
def test_splits_come_from_folders_and_file_names(loaded, layout):
    arrange(lambda number, split, label: f"{split}/{label}/{number}.wav")
    for file in sorted(Path("set").glob("*/*/*")) if layout != "classes" else ():
        split = file.parts[1]
        place = {"one metadata": "metadata", "metadata each": f"{split}/metadata"}.get(layout, split)
        manifest = Path(f"set/{place}.jsonl")
        with manifest.open("a") as out:
            print(
                json.dumps({"file_name": str(file.relative_to(manifest.parent)), "label": file.parts[2]}),
                file=out,
            )
    (part,) = loaded("classification", path="set").parts
    assert (part.split, len(part.problem.train)) == ("test", 8)
    scored = {part.inputs[row].name: part.problem.labels[row] for row in part.problem.test}
    assert scored == {f"test/{label}/{n}.wav": label for n, label in enumerate(["cat", "dog"] * 2)}


def test_loading_imports_nothing_heavy(loaded):
    loaded("clustering", CLEAN)
    code = (
        "import sys, pathlib, earmark.audio.conditions\n"
        "from earmark.specs.catalogue import read_task\n"
        "read_task(pathlib.Path('Task.yaml')).load()\n"
        "print({'torch', 'datasets', 'sklearn', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
