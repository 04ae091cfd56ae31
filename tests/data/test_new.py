"""`earmark new`: what it writes must run."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import torch

from earmark.commands.main import main
from earmark.specs.catalogue import BUILTIN, read_model, read_task

CLIPS = BUILTIN / "clips"
NET = """
import torch

class Block(torch.nn.Module):
    def forward(self, x):
        return x.abs()

class Net(torch.nn.Module):
    sample_rate = 8000

    def __init__(self):
        super().__init__()
        self.conv, self.block = torch.nn.Conv1d(1, 16, 64, 32), Block()

    def forward(self, samples):
        return self.block(self.conv(samples[:, None]))
"""
FACTORY = """
import torch

class Bands:
    def embed_audio(self, clips):
        return torch.stack([torch.fft.rfft(clip, 64).abs() for clip in clips])

def make(device):
    return Bands()
"""
HEAR = """
import torch

class Model(torch.nn.Module):
    sample_rate = 8000

def load_model(path=""):
    return Model()

def get_scene_embeddings(audio, model):
    return torch.fft.rfft(audio, 64).abs()
"""


@pytest.mark.parametrize(
    ("path", "type"),
    [("sounds", "classification"), ("pairs.csv", "pair"), ("candidates.csv", "reranking")],
)
def test_the_printed_command_runs_the_new_task(project, capsys, path, type):
    shutil.copytree(CLIPS, "my données #1")
    assert main(["new", "task", f"my données #1/{path}", "--name", "Mine"]) == 0
    command = shlex.split(capsys.readouterr().out.split("Next: pytest")[1])
    assert read_task(Path("tasks/Mine.yaml")).type == type
    assert str(project.path) not in Path("tasks/Mine.yaml").read_text()
    project.runpytest(*command).assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("options", "type", "label"),
    [
        ([], "multilabel", "tags"),
        (["--label", "voice"], "classification", "voice"),
        (["--label", "topic", "--type", "zeroshot"], "zeroshot", "topic"),
    ],
)
def test_the_type_follows_the_columns(project, options, type, label):
    assert main(["new", "task", str(CLIPS / "speech.csv"), *options]) == 0
    task = read_task(Path("tasks/speech.yaml"))
    assert (task.type, task.columns.label) == (type, label)


def test_unusual_columns_and_audio_in_another_folder(here):
    Path("audio").mkdir()
    Path("meta").mkdir()
    for file in Path().glob("*.wav"):
        file.rename("audio" / file)
    rows = [f"{n}.wav;{n};{n % 2};{'test' if n < 4 else 'train'}" for n in range(12)]
    Path("meta/list.csv").write_text("\n".join(["My list", "Datei;Nr;Art: Tier;Teil", *rows]))
    assert main(["new", "task", "meta/list.csv"]) == 0
    task = read_task(here / "tasks/list.yaml")
    assert (task.columns.audio, task.columns.label, task.columns.split) == ("Datei", "Art: Tier", "Teil")
    assert task.data.audio_folder == here / "audio"


def test_faulty_data_is_named_and_nothing_is_overwritten(here, capsys):
    Path("few.csv").write_text("file_name,label\n0.wav,a\n1.wav,b\n")
    assert main(["new", "task", "few.csv"]) == 1
    assert "too few clips" in capsys.readouterr().err
    Path("tasks/few.yaml").write_text("mine")
    assert main(["new", "task", "few.csv"]) == 2
    assert Path("tasks/few.yaml").read_text() == "mine"


@pytest.mark.parametrize(("source", "rate"), [(NET, 8000), (FACTORY, 16000), (HEAR, 8000)], ids=range(3))
def test_a_new_model_runs(project, source, rate):
    Path("mine.py").write_text(source)
    assert main(["new", "model", "mine.py"]) == 0
    assert read_model(Path("models/mine.yaml")).sample_rate == rate
    project.runpytest("-k", "mine and QuickClustering").assert_outcomes(passed=1)


@pytest.mark.parametrize("weights", ["net.pt", "net.safetensors"])
def test_the_wrapper_loads_the_weights_and_pools_time(project, weights):
    from safetensors.torch import save_file

    Path("mine.py").write_text(NET)
    state = {"conv.weight": torch.zeros(16, 1, 64), "conv.bias": torch.arange(16.0)}
    (torch.save if weights.endswith(".pt") else save_file)(state, weights)
    assert main(["new", "model", "mine.py"]) == 0
    project.syspathinsert()
    encoder = __import__("mine_earmark").build("cpu")
    assert encoder.embed_audio([torch.ones(500), torch.ones(900)]).tolist() == [[*range(16)]] * 2


def test_a_choice_between_classes_is_the_users(project, capsys):
    Path("mine.py").write_text(NET + NET.replace("Net", "Other"))
    assert main(["new", "model", "mine.py"]) == 2
    assert "several encoders: Net, Other" in capsys.readouterr().err
    assert main(["new", "model", "mine.py:Other"]) == 0
    assert ".Other(" in Path("mine_earmark.py").read_text()


def test_a_hugging_face_folder(project):
    Path("tuned").mkdir()
    Path("tuned/config.json").write_text(json.dumps({"model_type": "wav2vec2"}))
    assert main(["new", "model", "tuned"]) == 0
    model = read_model(Path("models/tuned.yaml"))
    assert (model.adapter, model.checkpoints[0].location) == ("transformers", project.path / "tuned")
