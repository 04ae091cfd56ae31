"""What `evaluate` takes, what it refuses, and how its result shows."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import earmark
from earmark.api.live import device_of
from earmark.commands.main import main
from earmark.results.store import Store
from tests.support import checkpoints
from tests.support.workshop import write

TASK = {"type": "classification", "data": {"path": "digits/metadata.csv"}}


@pytest.mark.parametrize(
    ("model", "task", "keys", "message"),
    [
        ("logmell", "Digits", {}, "no model 'logmell'. Did you mean 'logmel'"),
        ("logmel", "digits", {}, "no task 'digits'. Did you mean 'Digits'"),
        ("logmel", "tasks/Absent.yaml", {}, "Absent.yaml.*No such file"),
        ("logmel", 3, {}, "A task is a name"),
        (
            "logmel",
            TASK | {"protocol": {"repeat": 2}},
            {},
            "Task: protocol.repeat: unknown key. Did you mean",
        ),
        ("logmel", TASK | {"name": "../up"}, {}, "may hold only letters"),
        ("logmel", "Digits", {"samplerate": 8000}, "Did you mean 'sample_rate'"),
        ("logmel", "Digits", {"subsets": "fr"}, "no subset 'fr'"),
        ("logmel", "Digits", {"condition": "white"}, "has no condition 'white'"),
        ("logmel", "Digits", {"device": "gpu"}, "no device 'gpu'"),
        ("logmel.L1", "Digits", {}, "It is no sweep"),
        ("logmel", "QuickZeroshot", {}, "needs a model that embeds text"),
        ("logmel", "MMAR", {}, "needs a model that answers questions"),
        (3, "Digits", {}, "This is a int"),
        (torch.nn.Identity, "Digits", {}, "Pass an instance"),
        (torch.nn.Identity(), "Digits", {}, "Pool over time"),
        (lambda waves: (waves,), "Digits", {}, r"returned a tuple.*model\(waves\)\[0\]"),
        (lambda waves: {"frames": waves}, "Digits", {}, r"model\(waves\)\['frames'\]"),
        ("logmel", "digits/metadata.csv", {}, "not a YAML file. To score data"),
        ("logmel", Path("digits"), {}, "not a YAML file. To score data"),
        ("digits/low/0.wav", "Digits", {}, "not a YAML file. To score weights"),
        ("logmel", "Digits", {"progress": True}, "`progress` is a function"),
        ("logmel", "Digits", {"save": True}, "saved to a folder"),
        ("logmel", "Digits", {"save": "tasks/Digits.yaml"}, "saved to a folder"),
        ({"adapter": "predictions", "predictions": "none.jsonl"}, "MMAR", {"subsets": "x"}, "has no subsets"),
        (lambda waves: waves[:, :2] / 0, "Digits", {}, "NaN or infinity"),
        (lambda waves: torch.fft.rfft(waves, 64), "Digits", {}, "complex numbers"),
        (lambda waves: waves[:, :2], "Digits", {"batching": "any"}, "clips of one length"),
    ],
)
def test_refusals(digits, model, task, keys, message):
    with pytest.raises(earmark.EarmarkError, match=message):
        earmark.evaluate(model, task, **keys)


def test_every_way_to_name_them_gives_one_result(digits):
    write("models/plain.yaml", "adapter: logmel")
    pairs = [
        ("logmel", "Digits"),
        (Path("models/plain.yaml"), Path("tasks/Digits.yaml")),
        ({"adapter": "logmel"}, TASK),
    ]
    first, *others = (earmark.evaluate(*pair) for pair in pairs)
    assert [earmark.compare(first, other).verdict for other in others] == ["same", "same"]


def test_an_object_with_both_sides_and_its_own_rate(digits):
    class Both:
        sample_rate = 8000

        def embed_audio(self, clips):
            peaks = [torch.fft.rfft(clip, 8000).abs().argmax() for clip in clips]
            return torch.tensor([[peak < 700, 700 < peak < 2000, peak > 2000] for peak in peaks]).float()

        def embed_text(self, texts):
            return torch.tensor([[text == it for it in ("low", "middle", "high")] for text in texts]).float()

    result = earmark.evaluate(Both(), TASK | {"type": "zeroshot"})
    assert (result.model, result.score) == ("Both", 1)
    assert earmark.embed(Both(), TASK | {"type": "zeroshot"}).rows.text.count() == 3


def test_a_readout_a_condition_and_a_subset_equal_the_items(digits):
    write(
        "models/sweep.yaml",
        f"adapter: transformers\ncheckpoint: {checkpoints.waveform(digits.path / 'w')}\nlayers: 0-1",
    )
    keys = "columns: {subset: speaker}\nprotocol: {folds: 3}\nconditions: {noise: white, snr: 0}"
    write("tasks/Digits.yaml", Path("tasks/Digits.yaml").read_text() + keys)
    item = "tasks/Digits.yaml::Digits[sweep.L1-mean+white-snr0db]"
    digits.runpytest(item, "--earmark-subset=speaker1", "--earmark-record").assert_outcomes(passed=1)
    result = earmark.evaluate(
        "sweep.L1-mean", "Digits", subsets=["speaker1"], condition="white-snr0db", save="out"
    )
    file = "sweep.L1-mean/Digits+white-snr0db+only-speaker1.json"
    assert earmark.compare(f"results/baseline/{file}", f"out/{file}").verdict == "same"
    assert all(re.fullmatch(r"Digits/white-snr0db/\w+", key) for key in result.scalars())
    assert earmark.embed("sweep", "Digits", readout="L0-mean").vectors.shape == (30, 32)
    with pytest.raises(earmark.EarmarkError, match="L0-mean, L1-mean"):
        earmark.evaluate("sweep", "Digits")
    with pytest.raises(earmark.EarmarkError, match="is a baseline"):
        result.save("results/baseline")


def test_a_result_shows_its_score_and_keeps_text_as_text(digits):
    manifest = Path("digits/metadata.csv")
    write(manifest, manifest.read_text().replace(",low,", ",<b>low,"))
    result = earmark.evaluate("logmel", "Digits")
    assert f"accuracy {result.score:.4f}" in repr(result) and f"{result.score:.4f}" in result._repr_html_()
    assert result.scalars("")["score"] == result.scalars()["Digits/accuracy"] == result.score
    assert {type(value) for value in result.scalars().values()} == {float}
    page = earmark.compare(result, earmark.evaluate("random", "Digits"))._repr_html_()
    assert "&lt;b&gt;low" in page and "<b>low" not in page


class Lengths(torch.nn.Module):
    """Gives each clip's number of samples. It has a text side, and no `embed_audio`."""

    def __init__(self, sample_rate=8000):
        super().__init__()
        self.sample_rate = sample_rate

    def forward(self, waves):
        return torch.full((len(waves), 1), waves.shape[1])

    def embed_text(self, texts):
        return torch.ones(len(texts), 1)


@pytest.mark.parametrize(
    "make",
    [
        Lengths,
        lambda: Lengths(8000.0),
        lambda: Lengths(np.int64(8000)),
        lambda: Lengths(torch.tensor(8000)),
        lambda: Lengths().forward,
        lambda: torch.nn.DataParallel(Lengths()),
        lambda: torch.compile(torch.nn.DataParallel(Lengths()), backend="eager"),
    ],
)
def test_a_models_rate_and_name_are_found_in_any_form(digits, make):
    expected = earmark.embed(Lengths(None), "Digits", sample_rate=8000).vectors
    assert np.array_equal(earmark.embed(make(), "Digits").vectors, expected)
    assert earmark.evaluate(make(), "Digits", name=None, subsets=None).model == "Lengths"


def test_a_module_can_have_a_text_side(digits):
    assert earmark.embed(Lengths(), TASK | {"type": "zeroshot"}).rows.text.count() == 3


def test_a_model_that_fails_is_told_what_it_was_given(digits):
    with pytest.raises(RuntimeError, match=r"float32 waveforms of shape \(1, \d+\).*\.half\(\)"):
        earmark.evaluate(torch.nn.Conv1d(1, 2, 3).half(), "Digits")


def test_the_device_is_that_of_the_model_which_a_function_names():
    class On(torch.nn.Module):
        def __init__(self, device):
            super().__init__()
            self.parameters = lambda: [SimpleNamespace(device=device, is_meta=False)]

    script = {"teacher": On("cuda:0"), "student": On("cuda:1")}
    exec("def helper(waves): return student(teacher(waves))", script)
    assert device_of(eval("lambda waves: student(waves)", script)) == "cuda:1"
    assert device_of(eval("lambda waves: teacher(waves)", script)) == "cuda:0"
    with pytest.raises(earmark.EarmarkError, match=r"cuda:0, cuda:1\. Pass `device`"):
        device_of(eval("lambda waves: helper(waves)", script))


def test_compare_refuses_a_stale_result_and_a_folder(digits):
    result = earmark.evaluate("logmel", "Digits")
    file = result.save("out")
    Store(Path("out")).mark_stale("logmel", "Digits")
    for side, message in [
        (file, "marked stale"),
        ("out", "whole folders"),
        (0.9, "what `evaluate` returned"),
    ]:
        with pytest.raises(earmark.EarmarkError, match=message):
            earmark.compare(result, side)


def test_a_comparison_names_both_metrics_if_they_differ(digits):
    both = (earmark.evaluate("logmel", TASK | {"type": it}) for it in ("classification", "clustering"))
    assert re.match(r"not comparable: accuracy \S+ -> v_measure ", repr(earmark.compare(*both)))


def test_the_command_starts_no_blank_line_and_the_cache_lists_all_that_it_wrote(digits, capsys, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(digits.path / "cache"))
    step = "\nsteps: [{filter: {column: speaker, not_in: [speaker0]}}]"
    write("tasks/Digits.yaml", Path("tasks/Digits.yaml").read_text() + step)
    assert main(["embed", "logmel", "Digits", "-o", "vectors.npz"]) == 0
    assert capsys.readouterr().err.startswith("earmark: Digits: Rows left out")
    assert main(["cache", "prune", "--all"]) == 0
    assert not any(path.is_file() for path in Path("cache").rglob("*"))
