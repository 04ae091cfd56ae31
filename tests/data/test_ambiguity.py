"""Tables that could be misread: they are read as they were meant, or named."""

import json
import unicodedata

import pytest

from earmark.errors import EarmarkError
from tests.data.test_problems import MTEB, PETS, problem, table


def test_whole_numbers_are_one_value_however_they_are_written(loaded):
    clean = {"label": [3, 10] * 6, "fold": [1] * 6 + [2] * 6, "who": [n // 2 for n in range(12)]}
    mixed = {name: [f"{it}.0" if n % 3 else it for n, it in enumerate(row)] for name, row in clean.items()}
    first, second = (
        problem(loaded("classification", table(**columns), "columns: {group: who}"))
        for columns in (clean, mixed)
    )
    assert (second.labels, second.folds, second.groups) == (first.labels, first.folds, first.groups)
    manifest = table(label=PETS, site=mixed["fold"])
    for keys in ("columns: {subset: site}", "steps: [partition: {column: site}]"):
        assert [part.subset for part in loaded("clustering", manifest, keys).parts] == ["1", "2"]
    assert len(problem(loaded("clustering", manifest, "steps: [filter: {column: site, in: 2}]")).test) == 6


def test_a_column_in_one_spelling_stays_as_it_is(loaded):
    assert set(problem(loaded("clustering", table(label=["1.0", "2.0"] * 6))).labels) == {"1.0", "2.0"}


@pytest.mark.parametrize(
    ("column", "values"), [("label", ["0.5", "0.50"]), ("fold", ["01", "1"]), ("fold", ["1", "\uff11"])]
)
def test_other_spellings_of_one_number_are_named(loaded, column, values):
    with pytest.raises(EarmarkError, match=f"same number in different spellings: '{values[0]}' and"):
        loaded("classification", table(**{"label": PETS, column: values * 6}))


@pytest.mark.parametrize("gap", ["nan", "n/a", "#div/0!"])
def test_a_gap_among_numbers_is_no_fold_of_its_own(loaded, gap):
    with pytest.raises(EarmarkError, match=f"The folds are numbers, but some rows have none: '{gap}'"):
        loaded("classification", table(label=PETS, fold=[gap] + [1] * 5 + [2] * 6))


@pytest.mark.parametrize(
    "form",
    [
        *("[0, 1]", "[0 1]", "[0. 1.]", "[0\n 1]", "(0, 1)", "{0, 1}", "[np.int64(0), np.int64(1)]"),
        *("array([0, 1], dtype=int32)", "[np.str_('0'), np.str_('1')]", "0;1.0", "[0;1]"),
    ],
)
def test_a_list_however_python_prints_it(loaded, form):
    labels = problem(loaded("multilabel", table(labels=[f'"{form}"', '"(0,)"', "[1]"] * 4))).labels
    assert labels[:3] == [(0, 1), (0,), (1,)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (['"[cat, dog]"', "[cat]"], [("cat", "dog"), ("cat",)]),
        (["[noise];[laugh]", "[noise]"], [("[noise]", "[laugh]"), ("[noise]",)]),
    ],
)
def test_brackets_round_bare_words(loaded, cells, expected):
    assert problem(loaded("multilabel", table(labels=cells * 6))).labels[:2] == expected


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("[cat dog]", "one value or several"),
        ("3 7", "one value or several"),
        ('"Dog (big, loud)"', "cannot be read as a list"),
        ('"[0, 1"', "cannot be read as a list"),
        ("[0 1 0]", "a 0 or a 1 for every class"),
    ],
)
def test_an_ambiguous_list_is_named(loaded, cell, message):
    with pytest.raises(EarmarkError, match=message):
        loaded("multilabel", table(labels=[cell] * 12))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (['"Come in', "he said", 'and left"', "so"], None),
        (['"Never closed', '"Yes" he said', 'a 12" record', "so"], None),
        (['"Two\nlines"', '"""Hi"" there"', "a", "b"], ["Two\nlines", '"Hi" there', "a", "b"]),
    ],
)
def test_quotes_in_a_tsv_cost_no_row(loaded, written, read):
    manifest = "path\tsentence\tage\n" + "".join(f"{n}.wav\t{text}\t30\n" for n, text in enumerate(written))
    found = problem(loaded("retrieval", manifest, "query: text", path="data.tsv"))
    assert found.query_ids == (read or written)


def test_a_quote_that_takes_in_rows_of_a_csv_is_named(loaded):
    with pytest.raises(EarmarkError, match=r"data\.csv:2: a quote that opens here"):
        loaded("retrieval", table(text=['"Come in', "he said", 'and left"']), "query: text")


def test_resampling_keeps_a_clip_with_five_captions_one_document(loaded):
    manifest = "file_name,text\n" + "".join(f"{n % 3}.wav,caption {n}\n" for n in range(15))
    keys = "query: text\nsteps: [resample: {column: file_name, rate: 8000}]\n"
    for conventions in ("", MTEB):
        assert problem(loaded("retrieval", manifest, keys + conventions)).document_ids == [
            f"{n}.wav" for n in range(3)
        ]


@pytest.mark.parametrize(
    ("cell", "rule"),
    [
        (float("nan"), "not_empty: true"),
        ("NaN", "not_empty: true"),
        (unicodedata.normalize("NFD", "café"), "not_in: [café]"),
    ],
)
def test_a_filter_drops_what_it_names_and_counts_it(loaded, cell, rule):
    rows = [{"audio": f"{n}.wav", "label": n % 2, "place": cell if n < 4 else "park"} for n in range(12)]
    keys = f"steps: [filter: {{column: place, {rule}}}]"
    data = loaded("clustering", "\n".join(map(json.dumps, rows)), keys, path="data.jsonl")
    assert (len(problem(data).test), data.notes) == (8, ["Rows left out by step 1 (filter): 4."])


@pytest.mark.parametrize(
    ("keys", "note"),
    [
        ("steps: [subsample: {label: label, n: 4}]", "by step 1 (subsample): 8."),
        ("steps: [map: {column: part, values: {train: a}, unknown: drop}]", "by step 1 (map): 4."),
        ("columns: {split: part}", "for being in the split 'train': 8."),
        ("columns: {subset: part}\nsubsets: train", "for not being in `subsets`: 4."),
    ],
)
def test_rows_that_are_left_out_are_counted(loaded, keys, note):
    data = loaded("clustering", table(label=PETS, part=["train"] * 8 + ["test"] * 4), keys)
    assert data.notes == [f"Rows left out {note}"]


def test_one_run_names_every_faulty_row(loaded):
    names = [f"gone{n}.wav" for n in range(8)] + ["8.wav", "", "10.wav", "11.wav"]
    manifest = table(file_name=names, label=["", "Dog", *PETS[2:]], fold=[1, 2] * 5 + [1, ""])
    with pytest.raises(EarmarkError) as caught:
        loaded("classification", manifest)
    for expected in (
        *names[:8],
        "'file_name' is empty in some rows: data.csv:11",
        "'label' is empty in some rows: data.csv:2",
        "'fold' is empty in some rows: data.csv:13",
        "'Dog' and 'dog'",
    ):
        assert expected in str(caught.value)
    with pytest.raises(EarmarkError, match=r"data\.csv:2: 3 cells.*data\.csv:4: 3 cells"):
        loaded("clustering", table(label=["a,b", "c", "d,e"]))


@pytest.mark.parametrize("tolerance", [1, 5])
def test_a_tolerance_that_nothing_can_exceed_is_refused(loaded, tolerance):
    with pytest.raises(EarmarkError, match=r"Task\.yaml:3: tolerance: .*0\.01 means one point"):
        loaded("clustering", keys=f"tolerance: {tolerance}")
