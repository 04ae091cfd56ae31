"""The examples of docs/python.md, as they are written."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import earmark
from earmark.commands.main import main
from tests.support import pages
from tests.support.workshop import PITCHES, write


def example(word):
    (code,) = (block for block in pages.blocks("python.md", "python") if word in block)
    return code


def ran(code):
    exec(code, names := {"earmark": earmark, "__name__": "example"})
    return names


def short(word):
    assert len(example(word).splitlines()) < 10
    return ran(example(word))


def test_the_first_example_writes_nothing(digits):
    before = set(digits.path.rglob("*"))
    result = ran(example(".head()"))["result"]
    assert result.interval[0] < result.score <= result.interval[1]
    assert result.metrics["accuracy"] == result.score
    assert set(digits.path.rglob("*")) == before


def test_training_is_not_disturbed_and_the_last_score_is_the_items(digits):
    code = example("optimizer")
    runs = []
    for variant in (code, code[: code.index("    if step % 20")]):
        torch.manual_seed(1)
        runs.append(ran(variant))
    weights, undisturbed = (run["model"].state_dict() for run in runs)
    assert all(torch.equal(weights[name], undisturbed[name]) for name in weights)

    torch.save(weights, "weights.pt")
    factory = """
    def build(device):
        model = Encoder()
        model.load_state_dict(torch.load(__file__.replace("mine.py", "weights.pt")))
        model.embed_audio = lambda clips: model(torch.stack(clips))
        return model
    """
    write("mine.py", code[: code.index("model = Encoder()")] + write("factory", factory).read_text())
    write("models/mine.yaml", "adapter: python\nfactory: ../mine.py:build")
    digits.runpytest("-k", "Digits and mine", "--earmark-device=cpu").assert_outcomes(passed=1)
    result, stored = runs[0]["result"], json.loads(Path("results/latest/mine/Digits.json").read_text())
    assert 1 / 3 < result.score == stored["score"] < 1
    pd.testing.assert_frame_equal(result.predictions, pd.read_parquet("results/latest/mine/Digits.parquet"))


def test_a_dict_for_a_task(digits):
    result = ran(example("Speakers"))["result"]
    assert (result.task, result.model, result.metric) == ("Speakers", "logmel-32", "v_measure")


def test_a_confusion_matrix(digits):
    confusion = short("crosstab")["confusion"]
    assert list(confusion.index) == list(confusion.columns) == sorted(PITCHES)
    assert confusion.sum(axis=1).tolist() == [10] * 3 and np.trace(confusion) > 20


def test_accuracy_by_speaker(digits):
    names = short("by_speaker")
    assert list(names["by_speaker"].index) == ["speaker0", "speaker1", "speaker2"]
    score = earmark.evaluate("logmel", "Digits").score
    assert np.average(names["by_speaker"], weights=[12, 9, 9]) == pytest.approx(score)


def test_a_plot_of_the_vectors(digits, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = short("scatter")
    names["plt"].close()
    assert names["points"].shape == (30, 2) and names["embedded"].vectors.dtype == np.float32
    assert Path("vectors.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_writes_the_same_vectors(digits, capsys):
    (command,) = pages.blocks("python.md", "sh")
    assert main(shlex.split(command)[1:]) == 0 == main(["embed", "logmel", "Digits", "-o", "v.npz"])
    embedded, table, arrays = (
        earmark.embed("logmel", "Digits"),
        pd.read_parquet("vectors.parquet"),
        np.load("v.npz"),
    )
    assert np.array_equal(np.stack(table.pop("vector")), embedded.vectors)
    pd.testing.assert_frame_equal(table, embedded.rows)
    assert np.array_equal(arrays["vectors"], embedded.vectors) and list(arrays["names"]) == list(table.name)
    assert main(["embed", "logmel", "Digits", "-o", "v.csv"]) == 2
    assert "must end in .parquet or .npz" in capsys.readouterr().err


def test_a_comparison(digits):
    names = ran(example("change ="))
    change = names["change"]
    assert change.verdict == "worse" and change.interval[0] < change.difference < change.interval[1] < 0
    assert change.clips[0].name.endswith(".wav") and "Clips that moved most" in repr(change)
    stored = earmark.compare(names["before"].save("saved"), names["after"])
    assert (stored.interval, stored.clips) == (change.interval, change.clips)
    other = earmark.evaluate("logmel", {"type": "clustering", "data": {"path": "digits"}})
    assert repr(earmark.compare(names["before"], other)).startswith("not comparable")
