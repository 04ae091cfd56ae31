"""Draws and folds follow from the content of clips, and keep the stretches of a recording together."""

import json

import numpy as np
import pytest

import earmark
from earmark.audio.clips import BytesClip, FileClip
from earmark.errors import EarmarkError
from earmark.results.comparison import obstacles
from earmark.results.store import read_result
from earmark.task_types.embedding.protocol import Rules
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import make_splits
from earmark.task_types.labelled.task import ProbeSettings
from tests.support.scoring import Case, labelled
from tests.support.workshop import tone, write, write_wav

RULES = Rules(ProbeSettings(), "accuracy", False, "cosine")


def problem_of(numbers, classes=4, **fields):
    clips = [BytesClip(b"%d" % number, str(number)) for number in numbers]
    fields = {"test": np.arange(len(clips))} | fields
    return Labelled([int(number) % classes for number in numbers], clips=clips, **fields)


def fold_of(problem):
    splits = make_splits(problem, problem.labels, RULES)
    return {problem.clips[row].name: split.name for split in splits for row in split.test}


def evaluate(folder, rows, header, **keys):
    write(folder / "rows.csv", "\n".join([header, *rows]))
    task = {"type": "classification", "data": {"path": str(folder / "rows.csv")}} | keys
    return earmark.evaluate("logmel", task)


@pytest.fixture(scope="module")
def noisy_tones(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("tones"), np.random.default_rng(0)
    for n in range(90):
        write_wav(folder / f"{n}.wav", tone(500 + 20 * (n % 3), 0.06) / 5 + rng.uniform(-0.5, 0.5, 960))
    return folder


@pytest.mark.parametrize(
    ("type", "column", "protocol"),
    [
        ("classification", "other", {}),
        ("classification", "group", {"probe": "knn"}),
        ("classification", "split", {"probe": "mlp", "examples_per_class": "all"}),
        ("multilabel", "other", {"max_test_rows": 60}),
        ("multilabel", "split", {}),
        ("clustering", "other", {}),
    ],
)
def test_shuffled_rows_change_no_score(noisy_tones, type, column, protocol):
    values = ["train", "test"] if column == "split" else range(11)
    rows = [f"{n}.wav,c{n % 3},{values[n % len(values)]}" for n in range(90)]
    first, second = (
        evaluate(noisy_tones, each, f"audio,label,{column}", type=type, protocol=protocol | {"repeats": 2})
        for each in (rows, np.random.default_rng(0).permutation(rows))
    )
    assert 0 < first.score < 1
    assert second.metrics == pytest.approx(first.metrics, abs=1e-9)


@pytest.mark.parametrize("grouped", [False, True])
def test_a_few_more_clips_move_few_between_folds(grouped):
    before, after = (
        fold_of(problem_of(numbers, groups=[n % 4 + n // 12 * 4 for n in numbers] if grouped else None))
        for numbers in (range(600), range(604))
    )
    assert sum(before[name] != after[name] for name in before) <= 4 * 4 * (3 if grouped else 1)


def test_a_few_more_clips_change_few_draws():
    def drawn(size):
        problem = problem_of(range(size), test=np.arange(20), train=np.arange(20, size))
        return set(Case("classification", problem, None, {"repeats": 3}).plan().needs["train"].tolist())

    assert len(drawn(1000)) > 80
    assert len(drawn(1000) - drawn(1010)) <= 4


def test_training_files_are_only_sampled_unless_their_samples_agree(tmp_path, monkeypatch):
    rng, read = np.random.default_rng(0), []
    for n in range(6):
        write_wav(tmp_path / f"{n}.wav", np.r_[rng.random(9) / 2, rng.random(9000) * (n < 4) / 2])
    monkeypatch.setattr(FileClip, "_digest", lambda clip, _: read.append(clip.name) or clip.name)
    clips = [FileClip(tmp_path / f"{n}.wav", str(n)) for n in range(6)]
    assert len(set(Labelled([0] * 6, np.arange(1), np.arange(1, 6), clips=clips).keys)) == 6
    assert read == ["0", "4", "5"]


@pytest.mark.parametrize("seed", range(20))
def test_no_fold_is_empty_and_no_class_is_left_in_one(seed):
    rng = np.random.default_rng(seed)
    labels = np.arange(24) % 12
    groups = np.concatenate([rng.choice(9, 2, replace=False) for _ in range(12)]).reshape(12, 2).T.ravel()
    splits = make_splits(Labelled(labels.tolist(), np.arange(24), groups=groups.tolist()), labels, RULES)
    assert len(splits) == 5
    assert all(len(split.test) and set(labels[split.train]) == set(labels) for split in splits)


def test_folds_are_named():
    case = labelled("classification", np.random.default_rng(0), test=90, repeats=1)

    def names(**columns):
        problem = Labelled(case.problem.labels, case.problem.test, **columns)
        return Case(case.type, problem, case.vectors, case.settings).score().fold_names

    assert names() == names(groups=[*range(9)] * 10) == ("1", "2", "3", "4", "5")
    assert names(folds=[10, 2, 7] * 30) == ("2", "7", "10")
    assert names(groups=["theo", "ada"] * 45) == ("ada", "theo")


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """Ten recordings of eight stretches. Only a recording's own pitch could give its class away."""
    folder, rng = tmp_path_factory.mktemp("recordings"), np.random.default_rng(0)
    for n in range(10):
        write_wav(folder / f"{n}.wav", tone(300 + 600 * n, 0.8) + rng.uniform(-0.1, 0.1, 12_800))
    return folder


def stretches(folder, count, label=lambda n, take: n % 2, more="other", **keys):
    rows = [
        f"{n}.wav,{take / 10},0.1,{label(n, take)},{take // 4}" for n in range(count) for take in range(8)
    ]
    return evaluate(folder, rows, f"audio,offset,duration,label,{more}", **keys)


def test_a_recording_stays_in_one_fold_unless_a_column_divides_it(recordings):
    assert stretches(recordings, 10).score < 0.75
    assert stretches(recordings, 10, more="fold").score > 0.85


def test_too_few_recordings(recordings):
    with pytest.raises(EarmarkError, match=r"in only one recording.*a `fold` or `split` column"):
        stretches(recordings, 2)
    with pytest.raises(EarmarkError, match=r"5 folds need as many recordings.* stretches of 4\."):
        stretches(recordings, 4, protocol={"folds": 5})
    assert 0 < stretches(recordings, 1, label=lambda n, take: take % 2, more="fold").score < 1


@pytest.mark.parametrize(
    ("type", "key"), [("classification", "probe"), ("multilabel", "probe"), ("clustering", "order")]
)
def test_results_from_before_these_defaults_are_not_comparable(noisy_tones, tmp_path, type, key):
    rows = [f"{n}.wav,c{n % 3},{('train', 'test')[n % 2]}" for n in range(30)]

    def stored(conventions):
        keys = {"type": type, "conventions": conventions, "protocol": {"repeats": 1}}
        evaluate(noisy_tones, rows, "audio,label,split", **keys).save(tmp_path / conventions)
        (file,) = (tmp_path / conventions).rglob("*.json")
        return file, read_result(file)

    assert key not in stored("mteb")[1].setup.protocol
    file, new = stored("default")
    old = json.loads(file.read_text())
    del old["setup"]["protocol"][key]
    file.write_text(json.dumps(old))
    (reason,) = obstacles(read_result(file), new)
    assert "before an upgrade changed" in reason
