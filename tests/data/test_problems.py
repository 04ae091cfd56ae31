"""What each type of task makes of a table, and what it refuses."""

import shutil

import pytest

from earmark.errors import EarmarkError
from earmark.specs.catalogue import Catalogue
from earmark.task_types.embedding.protocol import Rules
from tests.support.scoring import load

MTEB = "conventions: mteb\n"
PETS = ["cat", "dog"] * 6
HALVES = ["train"] * 8 + ["test"] * 4


def table(**columns):
    columns = {"file_name": [f"{number}.wav" for number in range(12)], **columns}
    return "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=False)])


def problem(data):
    (part,) = data.parts
    return part.problem


def test_given_splits_folds_and_groups_are_honoured(loaded):
    held_out = problem(loaded("classification", table(label=PETS, Split=[s.title() for s in HALVES])))
    assert (held_out.train.tolist(), held_out.test.tolist()) == ([*range(8)], [8, 9, 10, 11])
    manifest = table(label=PETS, fold=[1] * 6 + [2] * 6, who="aabbccddeeff")
    folded = problem(loaded("classification", manifest, "columns: {group: who}"))
    assert (folded.train, folded.folds, folded.groups) == (None, [1] * 6 + [2] * 6, [*"aabbccddeeff"])
    assert problem(loaded("classification", manifest, MTEB)).folds is None


@pytest.mark.parametrize(
    ("type", "last", "keys", "expected"),
    [
        ("classification", "val", "", ("validation", 4)),
        ("classification", "Held", "splits: Held", ("held", 4)),
        ("classification", "test", "splits: train", ("train", 8)),
        ("clustering", "test", "", ("test", 4)),
        ("clustering", "dev", "", ("all", 12)),
    ],
)
def test_which_rows_are_scored(loaded, type, last, keys, expected):
    (part,) = loaded(type, table(label=PETS, split=["train"] * 8 + [last] * 4), keys + "\n" + MTEB).parts
    assert (part.split, len(part.problem.test)) == expected
    assert part.problem.train is None or not {*part.problem.train} & {*part.problem.test}


def test_rows_are_kept_by_subset_or_by_filter(loaded):
    manifest = table(label=PETS, language=["fr"] * 4 + ["en"] * 8)
    both = loaded("clustering", manifest, "columns: {subset: language}")
    assert [(part.subset, len(part.inputs)) for part in both.parts] == [("en", 8), ("fr", 4)]
    for keys in ("columns: {subset: language}\nsubsets: [fr]", "steps: [filter: {column: language, in: fr}]"):
        data = loaded("clustering", manifest, keys)
        assert (len(problem(data).test), data.only) == (4, ())
    with pytest.raises(EarmarkError, match="no subset 'de'"):
        loaded("clustering", manifest, "columns: {subset: language}\nsubsets: de")


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"label": [*PETS[:11], "Dog"]}, "case or spaces: 'Dog' and 'dog'"),
        ({"label": [*PETS[:11], "dog "]}, "case or spaces: 'dog' and 'dog '"),
        ({"label": [*PETS[:11], "owl"]}, "too few clips, where each needs 5: 'owl' has 1"),
        ({"label": [*PETS[:11], "owl"], "split": HALVES}, "too few training clips.*'owl' has 0"),
        ({"label": PETS, "fold": [1, 1, 1, 2] * 3}, "too few folds.*'cat' has 1"),
    ],
)
def test_meaningless_labels_stop_a_task_unless_it_follows_mteb(loaded, columns, message):
    with pytest.raises(EarmarkError, match=message):
        loaded("classification", table(**columns))
    assert loaded("classification", table(**columns), MTEB).notes


@pytest.mark.parametrize(
    ("type", "columns", "where"),
    [
        ("classification", {"split": HALVES}, "in both train and test"),
        ("classification", {"fold": [1] * 6 + [2] * 6}, "in more than one fold"),
        ("classification", {}, "could fall in different folds"),
        ("retrieval", {}, "its own copy"),
    ],
)
def test_the_same_audio_under_two_names(loaded, type, columns, where):
    shutil.copy("0.wav", "10.wav")
    with pytest.raises(EarmarkError, match=rf"{where}: 0\.wav = 10\.wav\."):
        loaded(type, table(label=PETS, **columns))


def test_a_subset_without_test_rows_is_not_scored_on_others(loaded):
    manifest = table(label=PETS, split=HALVES, language=["fr"] * 4 + ["en"] * 8)
    with pytest.raises(EarmarkError, match="split 'test' of the subset 'fr'"):
        loaded("classification", manifest, "columns: {subset: language}")


def test_a_copy_within_one_split_is_no_leak(loaded):
    shutil.copy("0.wav", "2.wav")
    assert len(problem(loaded("classification", table(label=PETS, split=HALVES))).train) == 8


@pytest.mark.parametrize(
    ("type", "columns", "keys", "message"),
    [
        ("classification", {"label": ["", *PETS[1:]]}, MTEB, r"'label' is empty in some rows: data\.csv:2\."),
        ("multilabel", {"label": ["", *PETS[1:]]}, "", r"'label' is empty in some rows: data\.csv:2\."),
        ("multilabel", {"label": ["a;b", "a|b"]}, "", "Say which one"),
        ("retrieval", {"text": ["a", "", '"  "']}, "query: text", r"empty.*data\.csv:3, data\.csv:4\."),
        ("classification", {"label": PETS, "split": [*HALVES[:11], "tset"]}, "", "not train.*'tset'"),
        ("pair", {"audio2": ["1.wav"], "label": ["maybe"]}, "", r"'maybe' \(data\.csv:2\)"),
    ],
)
def test_gaps_and_slips_are_named(loaded, type, columns, keys, message):
    with pytest.raises(EarmarkError, match=message):
        loaded(type, table(**columns), keys)


@pytest.mark.parametrize("both", ["cat; dog", "cat|dog", '"cat,dog"', "\"['cat', 'dog']\"", "['cat' 'dog']"])
def test_several_labels_in_a_cell(loaded, both):
    labels = problem(loaded("multilabel", table(tags=[both, "[]", *PETS]))).labels
    assert labels[:3] == [("cat", "dog"), (), ("cat",)]


def test_zero_shot_prompts(loaded):
    (part,) = loaded("zeroshot", table(label=PETS), 'template: "A {label} {sound}"').parts
    assert [part.inputs[row].text for row in part.problem.documents] == ["A cat {sound}", "A dog {sound}"]
    assert part.problem.relevance["1.wav"] == {"dog": 1}


def test_pairs_hold_each_clip_once(loaded):
    (part,) = loaded("pair", table(audio2=["1.wav", "2.wav"], label=["Yes", 0])).parts
    assert [part.problem.first.tolist(), part.problem.second.tolist()] == [[0, 1], [1, 2]]
    assert (len(part.inputs), part.problem.same.tolist()) == (3, [True, False])


def test_a_clip_that_is_query_and_document_is_one_row(loaded):
    (part,) = loaded("retrieval", table(label=PETS[:4])).parts
    assert part.problem.queries.tolist() == part.problem.documents.tolist() == [0, 1, 2, 3]
    assert part.problem.relevance["0.wav"] == {"0.wav": 1, "2.wav": 1}


def test_equal_texts_are_equally_relevant(loaded):
    manifest = "file_name,caption\n0.wav,bark\n1.wav,bark\n1.wav,growl\n"
    by_text = problem(loaded("retrieval", manifest, "query: text"))
    assert by_text.relevance == {"bark": {"0.wav": 1, "1.wav": 1}, "growl": {"1.wav": 1}}
    by_audio = problem(loaded("retrieval", manifest, "document: text"))
    assert by_audio.relevance == {"0.wav": {"bark": 1}, "1.wav": {"bark": 1, "growl": 1}}


def test_reranking_counts_only_the_candidates(loaded):
    by_label = problem(loaded("reranking", table(label=PETS, candidates=["1.wav;2.wav"] + [""] * 11)))
    assert (by_label.candidates, by_label.relevance) == (
        {"0.wav": ["1.wav", "2.wav"]},
        {"0.wav": {"2.wav": 1}},
    )
    by_text = problem(loaded("reranking", table(text=["bark"], candidates=["purr|moo"]), "document: text"))
    assert by_text.candidates == {"0.wav": ["purr", "moo", "bark"]}
    assert by_text.relevance == {"0.wav": {"bark": 1}}


@pytest.mark.parametrize(
    ("type", "keys", "message"),
    [
        ("classification", "metric: acuracy", "metric: .*Did you mean 'accuracy'"),
        ("classification", "query: text", "query: a classification task has no use"),
        ("clustering", "columns: {fold: f}", "columns.fold: a clustering task has no use"),
        ("zeroshot", "template: A sound", "template: must hold"),
        ("retrieval", "columns: {text: caption}", "columns.text: add `query: text`"),
        ("retrieval", "document: text\nquery: text", "document: .*must be audio"),
    ],
)
def test_keys_that_disagree_have_their_line(loaded, type, keys, message):
    with pytest.raises(EarmarkError, match=rf"Task\.yaml:3: {message}"):
        loaded(type, keys=keys)


def test_the_quick_suite_has_a_sound_task_of_each_type(tmp_path):
    catalogue = Catalogue(tmp_path)
    tasks = [catalogue.tasks[name] for name in catalogue.suite("quick").tasks]
    assert len({task.type for task in tasks}) == len(tasks) == 11
    files = set()
    for task in tasks:
        data = load(task)
        (part,) = data.parts
        assert task.plan(part.problem, Rules(task.protocol, task.main_metric, False, "cosine")).needs
        assert not data.notes
        files |= {(input.audio.recording or input.audio).path for input in part.inputs if input.audio}
    assert len(files) == 102
    assert sum(file.stat().st_size for file in files) < 2_000_000


def test_the_real_data_sets_load_from_three_lines(loaded, shared):
    def real(type, name, keys):
        return problem(loaded(type, keys=keys, path=shared / "data" / name))

    fsdd = real("classification", "fsdd", "columns: {label: digit}")
    assert (len(fsdd.test), sorted(set(fsdd.labels))) == (300, [*range(10)])
    assert set(real("classification", "esc10", "").folds) == {1, 2, 3, 4, 5}
    english = real("retrieval", "prompts", "query: text\nsteps: [filter: {column: language, in: en}]")
    assert len(english.queries) == len(english.documents) > 100
