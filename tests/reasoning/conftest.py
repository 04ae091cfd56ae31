import base64
import json
import wave
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest
import yaml

from earmark.commands.main import main
from earmark.run.runner import run
from earmark.specs.case import Case
from earmark.specs.catalogue import read_model, read_task
from earmark.task_types.context import Context
from tests.support.chat import ChatServer, question, write_lines

PROMPT = "{question}\n{choices}"
FAST = {"qps": 5000, "retry_interval": 0}


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Also the default endpoint, so that no test can reach a real one."""
    with ChatServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        yield server


@pytest.fixture(autouse=True)
def no_pinned_download(monkeypatch, server):
    """Sends every download of questions to the test's own server."""
    import httpx2

    stream = httpx2.stream
    monkeypatch.setattr(httpx2, "stream", lambda method, _, **options: stream(method, server.url, **options))


@pytest.fixture(scope="session")
def mmar_file(shared):
    return shared / "data" / "mmar" / "MMAR-meta.jsonl"


@pytest.fixture(scope="session")
def mmar(mmar_file):
    return [json.loads(line) for line in mmar_file.read_bytes().splitlines()]


@pytest.fixture
def score(capsys):
    """Runs `earmark score --json`."""

    def score(*arguments):
        status = main(["score", "--json", *map(str, arguments)])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, report=json.loads(out) if out else None, err=err)

    return score


def audio_of(request):
    part = request.body["messages"][-1]["content"][0]
    assert (part["type"], part["input_audio"]["format"]) == ("input_audio", "wav")
    return base64.b64decode(part["input_audio"]["data"])


def write_wav(path, hertz, channels=1, width=2, rate=16000, seconds=0.5):
    path.parent.mkdir(parents=True, exist_ok=True)
    tone = np.sin(2 * np.pi * hertz * np.arange(rate * seconds) / rate).repeat(channels) / 2
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes((tone * 2 ** (8 * width - 1)).astype(f"<i{width}").tobytes())
    return path


Outcome = namedtuple("Outcome", "result replies reused computed")


class Quiz:
    """A project with four questions about four tones."""

    def __init__(self, folder, cache, server):
        self.folder, self.cache, self.server = folder, cache, server
        self.announced = []
        self.questions([question(number) for number in range(4)])
        for number in range(4):
            write_wav(folder / "audio" / f"clip{number}.wav", 200 + 300 * number)

    def questions(self, rows):
        return write_lines(self.folder / "questions.jsonl", rows)

    def write(self, name, keys):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(yaml.safe_dump({key: value for key, value in keys.items() if value is not None}))
        return path

    def task(self, name="Quiz", **keys):
        keys = {"type": "reasoning", "data": {"path": "../questions.jsonl"}, **keys}
        return read_task(self.write(f"tasks/{name}.yaml", keys))

    def model(self, name="mine", **keys):
        return read_model(self.write(f"models/{name}.yaml", keys))

    def endpoint(self, name="mine", **keys):
        usual = {"adapter": "endpoint", "url": self.server.url, "model": "m", "prompt": PROMPT, **FAST}
        return self.model(name, **(usual | keys))

    def run(self, model, task=None, **options):
        return self.evaluate(model, task, **options).result

    def evaluate(self, model, task=None, **options):
        task = task or self.task()
        context = Context(self.cache, **({"announce": self.announced.append} | options))
        done = run(Case(task, model, condition=context.condition), self.load(task), None, context)
        return Outcome(done.result, done.replies, done.work.reused, done.work.computed)

    def load(self, task):
        return task.load((), Context(self.cache))


@pytest.fixture
def quiz(tmp_path, private_cache, server):
    return Quiz(tmp_path, private_cache, server)


@pytest.fixture
def remote(monkeypatch):
    """Has the loopback server pass for another machine."""
    monkeypatch.setattr("earmark.task_types.reasoning.endpoint.on_this_machine", lambda url: False)
    monkeypatch.setenv("no_proxy", "*")
