"""Reasoning tasks as pytest runs them."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import pytest

from earmark.results.store import Store
from earmark.specs.catalogue import Catalogue
from tests.reasoning.conftest import FAST, Quiz
from tests.support.chat import failure, question, rating, write_lines

GOLD = "A dog barking"


@pytest.fixture
def quiz(project, private_cache, server):
    return Quiz(project.path, private_cache, server)


@pytest.fixture
def results(project):
    return Store(project.path / "results" / "latest")


def test_models_are_stored_ranked_and_gated(project, quiz, server, results):
    server.script = lambda request: GOLD if request.body["model"] == "m" else rating(3)
    quiz.task(suites="own", controls=["no-audio", "shuffled"])
    quiz.task("Judged", suites="own", judge={"url": server.url, **FAST}, models="mine")
    quiz.endpoint()
    quiz.model("saved", adapter="predictions", predictions="../p.jsonl")
    rows = [{"id": f"q0{number}", "answer_prediction": GOLD} for number in range(4)]
    write_lines(project.path / "p.jsonl", rows[:3])
    selection = ["--earmark-suite", "own", "-k", "mine or saved"]

    outcome = project.runpytest(*selection)
    outcome.assert_outcomes(passed=5)
    outcome.stdout.fnmatch_lines(["*Quiz*", "*mine*100.0*", "*saved*75.0*"])
    assert {(result.model, result.label): round(result.score, 2) for result in results.load()} == {
        ("mine", "Judged"): 0.6,
        ("mine", "Quiz"): 1,
        ("mine", "Quiz+no-audio"): 1,
        ("mine", "Quiz+shuffled"): 1,
        ("saved", "Quiz"): 0.75,
    }

    results.folder.rename(project.path / "baseline")
    write_lines(project.path / "p.jsonl", [row | {"answer_prediction": "Rain"} for row in rows])
    project.runpytest(*selection, "--earmark-baseline", "baseline").assert_outcomes(passed=4, failed=1)


def test_a_failing_judge_fails_its_item_and_stores_no_score(project, quiz, server, results):
    server.script = lambda request: GOLD if request.body["model"] == "m" else failure(500)
    quiz.task(judge={"url": server.url, "retries": 2, **FAST})
    quiz.endpoint()
    project.runpytest("tasks/Quiz.yaml::Quiz[mine]").assert_outcomes(failed=1)
    assert not results.load()


def test_a_remote_model_waits_for_the_option(project, quiz, server, monkeypatch, capfd):
    monkeypatch.setattr("earmark.task_types.reasoning.endpoint.on_this_machine", lambda url: False)
    monkeypatch.setenv("no_proxy", "*")
    quiz.task()
    quiz.endpoint()
    outcome = project.runpytest("tasks/Quiz.yaml::Quiz[mine]")
    outcome.assert_outcomes(failed=1)
    outcome.stdout.fnmatch_lines(["*needs 4 requests*--earmark-allow-remote*"])
    assert not server.requests
    outcome = project.runpytest("tasks/Quiz.yaml::Quiz[mine]", "--earmark-allow-remote")
    outcome.assert_outcomes(passed=1)
    assert "Sending 4 requests" in outcome.stdout.str() + outcome.stderr.str() + capfd.readouterr().err


@pytest.mark.parametrize(
    ("suite", "variants"),
    [
        ("reasoning", ["MMAR[{}]", "MMAR-Rubrics[{}]"]),
        ("reasoning-controls", ["MMAR[{}]", "MMAR[{}+no-audio]", "MMAR[{}+shuffled]"]),
    ],
)
def test_what_the_built_in_suites_select(project, quiz, suite, variants):
    quiz.endpoint()
    lines = project.runpytest("--earmark-suite", suite, "--collect-only", "-q").outlines
    expected = {variant.format(model) for variant in variants for model in ("mine", "captions-smollm2")}
    assert {line.partition("::")[2] for line in lines if "::" in line} == expected


@pytest.fixture
def example(tmp_path):
    return Catalogue(tmp_path).models["captions-smollm2"]


@pytest.fixture
def smollm2(example, tmp_path):
    """The URL of a real `transformers serve`, and the name of its model."""
    from huggingface_hub import hf_hub_download

    for name in ("config", "generation_config", "tokenizer", "tokenizer_config", "special_tokens_map"):
        hf_hub_download(example.checkpoint, f"{name}.json", revision=example.revision)
    folder = str(
        Path(hf_hub_download(example.checkpoint, "model.safetensors", revision=example.revision)).parent
    )
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [
        "serve",
        folder,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--device",
        "cpu",
        "--dtype",
        "float32",
    ]
    log = tmp_path / "serve.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            [sys.executable, "-m", "transformers.cli.transformers", *command],
            env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"},
            stdout=file,
            stderr=file,
        )
    try:
        for _ in range(3000):
            assert process.poll() is None, log.read_text()
            try:
                httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False)
                break
            except httpx2.TransportError:
                time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1", folder
    finally:
        process.kill()
        process.wait()


def test_whisper_captions_into_a_real_server(shared, project, quiz, results, example, smollm2):
    url, name = smollm2
    topics = {"agent-loginok": "logged in", "vm-newpassword": "password", "queue-thankyou": "thank you"}
    fields = {"question": "What is said?", "choices": list(topics.values())}
    quiz.questions(
        question(number, audio_path=f"{clip}.flac", answer=topic, **fields)
        for number, (clip, topic) in enumerate(topics.items())
    )
    quiz.task(data={"path": "../questions.jsonl", "audio_folder": str(shared / "data/prompts/audio/en")})
    common = {
        "captioner": example.captioner.model_dump(include={"checkpoint", "revision"}),
        "prompt": example.prompt,
    }
    quiz.endpoint(
        "served", url=url, model=name, request={"temperature": 0, "max_tokens": 12}, concurrency=1, **common
    )
    quiz.model(
        "direct",
        adapter="generate",
        checkpoint=example.checkpoint,
        revision=example.revision,
        max_new_tokens=12,
        **common,
    )

    outcome = project.runpytest("tasks/Quiz.yaml", "-k", "served or direct")
    outcome.assert_outcomes(passed=2)
    outcome.stdout.fnmatch_lines(["Reasoning: Quiz*", "*served*"])
    captions = " ".join(file.read_text().lower() for file in quiz.cache.glob("reasoning/replies/*/*.json"))
    assert "please enter your new password" in captions
    assert "thank you for your patience" in captions
    served, direct = (
        [json.loads(line)["answer_prediction"] for line in (results.folder / model / "Quiz.jsonl").open()]
        for model in ("served", "direct")
    )
    assert served == direct
    assert all(any(topic in reply for topic in topics.values()) for reply in served)
    assert results.get("served", "Quiz").counts["missing"] == 0
