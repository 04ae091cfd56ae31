"""The table of predictions, for every type of task."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import earmark
from earmark.specs.catalogue import Catalogue
from earmark.specs.task import TASK_TYPES
from tests.support.chat import ChatServer, question, write_lines
from tests.support.workshop import write

TASK = {"type": "classification", "data": {"path": "digits/metadata.csv"}}


@pytest.mark.parametrize("name", Catalogue().suite("quick").tasks)
def test_a_row_for_each_unit_whose_scores_average_to_the_result(name):
    result = earmark.evaluate("random" if "Zero" in name else "logmel", name)
    table, (cell,) = result.predictions, result.record.cells
    assert list(table.columns[:3]) == ["name", "label", "predicted"] and table.predicted.notna().all()
    assert table.score.mean() == pytest.approx(result.score)
    digests = [word for lines in cell.digests.values() for word in " ".join(lines).split()]
    assert len(table) == len(set(digests)) == sum(map(len, cell.values().values()))


def test_one_repeat_predicts_what_it_scores(digits):
    table = earmark.evaluate("random", TASK | {"protocol": {"repeats": 1}}).predictions
    assert table.score.tolist() == (table.label == table.predicted).tolist() and 0 < table.score.mean() < 1
    assert table.name.tolist() == table.file_name.tolist()
    assert table.label.tolist() == [name.split("/")[0] for name in table.name]
    assert table.speaker.tolist() == [f"speaker{int(name[-5]) % 3}" for name in table.name]


def test_zero_shot_and_multilabel_predict_what_they_score():
    table = earmark.evaluate("random", "QuickZeroshot").predictions
    assert table.score.tolist() == (table.label == table.predicted).tolist() and table.label.equals(
        table.topic
    )
    clips = str(Catalogue().tasks["QuickMultilabel"].data.path)
    keys = {
        "data": {"path": clips},
        "columns": {"label": "tags"},
        "metric": "accuracy",
        "protocol": {"repeats": 1},
    }
    table = earmark.evaluate("logmel", keys | {"type": "multilabel"}).predictions
    assert table.score.tolist() == [set(row.label) == set(row.predicted) for row in table.itertuples()]


def test_pairs_and_clusters():
    result = earmark.evaluate("logmel", "QuickPair")
    table = result.predictions
    assert (table.name == table.audio1 + " | " + table.audio2).all()
    assert (
        table.similarity[table.predicted == "same"].min() > table.similarity[table.predicted != "same"].max()
    )
    assert (table.label[table.predicted == "same"] == "same").mean() == pytest.approx(
        result.metrics["cosine_precision"]
    )
    table = earmark.evaluate("logmel", "QuickClustering").predictions
    assert all(set(rows.predicted) <= set(rows.label.mode()) for _, rows in table.groupby("cluster"))


@pytest.mark.parametrize("conventions", ["default", "mteb"])
@pytest.mark.parametrize("name", ["QuickRetrieval", "QuickReranking"])
def test_a_query_retrieves_its_nearest_documents(name, conventions):
    spec = Catalogue().tasks[name]
    task = {"type": spec.type, "data": {"path": spec.data.path}, "columns": {"label": spec.columns.label}}
    task |= {"conventions": conventions, "metric": "precision_at_3"}
    embedded = earmark.embed("logmel", task)
    vectors = dict(
        zip(
            embedded.rows.name,
            embedded.vectors / np.linalg.norm(embedded.vectors, axis=1)[:, None],
            strict=True,
        )
    )
    for row in earmark.evaluate("logmel", task).predictions.itertuples():
        others = [it for it in getattr(row, "candidates", vectors) if it != row.name or conventions == "mteb"]
        nearest = sorted((vectors[it] @ vectors[row.name] for it in others), reverse=True)[:10]
        assert [vectors[it] @ vectors[row.name] for it in row.retrieved] == pytest.approx(nearest, abs=1e-5)
        assert row.predicted == row.retrieved[0] and row.relevant == len(row.label)
        assert row.score == pytest.approx(len(set(row.retrieved[:3]) & set(row.label)) / 3)


def test_reasoning_has_the_caption_and_the_reply(digits):
    write_lines(
        digits.path / "digits/quiz.jsonl", [question(n) | {"audio_path": f"low/{n}.wav"} for n in range(3)]
    )
    task = {"type": "reasoning", "data": {"path": "digits/quiz.jsonl"}}
    replies = {"ears": "A hum.", "brain": "<think>It hums.</think>Rain"}
    with ChatServer(lambda request: replies[request.body["model"]]) as server:
        model = {"adapter": "endpoint", "prompt": "{caption} {question} {choices}", "model": "brain"}
        result = earmark.evaluate(model, task, url=server.url, captioner={"url": server.url, "model": "ears"})
    row = result.predictions.iloc[0]
    assert (row.caption, row.reasoning, row.reply, row.predicted) == ("A hum.", "It hums.", "Rain", "Rain")
    assert (row["name"], row.label, row.score, row.modality) == ("q00", question(0)["answer"], 0, "sound")
    assert result.save("out").with_suffix(".jsonl").exists()
    assert earmark.embed("logmel", task).rows.audio_path.tolist() == ["low/0.wav", "low/1.wav", "low/2.wav"]


def test_columns_of_any_name_and_type_are_kept(digits):
    rows = pd.read_csv("digits/metadata.csv").to_dict("records")
    odd = [{"score": n, "name": "=1+1", "mixed": n % 2 or "a", "meta": {}, "big": 10**30} for n in range(30)]
    write_lines(Path("digits/odd.jsonl"), [row | more for row, more in zip(rows, odd, strict=True)])
    result = earmark.evaluate("logmel", TASK | {"data": {"path": "digits/odd.jsonl"}})
    table = pd.read_parquet(result.save("out").with_suffix(".parquet"))
    assert table.data_score.astype(int).tolist() == list(range(30)) and table.score.max() <= 1
    assert (table.data_name[0], table.mixed[0], table.big[0]) == ("=1+1", "a", str(10**30))


def test_a_file_name_that_is_not_utf8(shop):
    Path("clips/low/0.wav").rename(os.fsdecode(b"clips/low/\xe9.wav"))
    shop.run(select="Tones and logmel").assert_outcomes(passed=1)
    assert len(pd.read_parquet("results/latest/logmel/Tones.parquet")) == 30


def test_embed_lists_the_training_rows_once(digits):
    table = pd.read_csv("digits/metadata.csv").assign(part=["train", "train", "train", "test", "val"] * 6)
    table.to_csv("digits/metadata.csv", index=False)
    rows = earmark.embed("logmel", TASK | {"columns": {"split": "part"}, "splits": ["test", "val"]}).rows
    assert rows.split.value_counts().to_dict() == {"train": 18, "test": 6, "validation": 6}


def test_a_baseline_holds_digests_of_content_and_no_name(shop):
    def recorded():
        shop.run("--earmark-record", "-n1", select="Tones and logmel").assert_outcomes(passed=1)
        return Path("results/baseline/logmel/Tones.json").read_text()

    text = recorded()
    assert [file.name for file in Path("results/baseline/logmel").iterdir()] == ["Tones.json"]
    assert ".wav" not in text and "0.wav" in pd.read_parquet("results/latest/logmel/Tones.parquet").name[0]
    shutil.move("clips/low/0.wav", "clips/low/renamed.wav")
    before, after = (json.loads(it)["cells"][0]["digests"]["low"][0].split() for it in (text, recorded()))
    assert after == before[1:] + before[:1] and len(set(before)) == 10


def test_a_fixture_can_change_a_tasks_type(shop):
    code = """
    import pytest

    @pytest.fixture
    def earmark_task(earmark_task):
        return earmark_task.model_copy(update={"type": "clustering"})
    """
    write("conftest.py", code)
    shop.run(select="Tones and logmel").assert_outcomes(passed=1)
    assert shop.result(model="logmel")["metric"] == "v_measure"


def test_recording_over_a_folder_of_results_removes_their_predictions(shop):
    earmark.evaluate("logmel", "Tones", save="old")
    shop.run("--earmark-record", "--earmark-baseline=old", select="Tones and logmel").assert_outcomes(
        passed=1
    )
    assert [file.name for file in Path("old/logmel").iterdir()] == ["Tones.json"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"metrics": {"accuracy": 36.0}}, "gave a score of 36. It must be from 0 to 1"),
        ({"predictions": {"predicted": ["low"]}}, "gave 1 of 'predicted' for 30 scored rows"),
    ],
)
def test_a_type_that_breaks_the_contract_is_refused(digits, monkeypatch, fault, message):
    def plan(*arguments):
        right = original(*arguments)
        return replace(right, score=lambda vectors: replace(right.score(vectors), **fault))

    original = TASK_TYPES["classification"].plan
    monkeypatch.setattr(TASK_TYPES["classification"], "plan", plan)
    with pytest.raises(earmark.EarmarkError, match=message):
        earmark.evaluate("logmel", "Digits")
