"""When an endpoint is asked again, and when its cached replies stand."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from filelock import FileLock

from earmark.files import digest_file, digest_json
from earmark.task_types.reasoning import reply_cache
from tests.reasoning.conftest import FAST, PROMPT, Quiz
from tests.support.chat import failure, question, rating

GOLD = "A dog barking"
OWN = ["--earmark-suite", "own", "-k", "mine"]
GATE = [*OWN, "--earmark-baseline=results/baseline"]


@pytest.fixture
def quiz(project, private_cache, server):
    return Quiz(project.path, private_cache, server)


@pytest.fixture
def replies(quiz, server):
    """What a captioner and a judge say. The model `mine` repeats its caption, in two tasks."""
    replies = {"ear": GOLD, "judge": rating(5)}
    server.script = lambda request: replies.get(request.body["model"]) or request.text.partition("|")[0]
    quiz.task(suites="own")
    quiz.task("Judged", suites="own", judge={"url": server.url, "model": "judge", **FAST})
    captioner = {"url": server.url, "model": "ear", "request": {}, **FAST}
    quiz.endpoint(captioner=captioner, prompt="{caption}|" + PROMPT, request={})
    return replies


def sent(server):
    counts = [len(server.asked(model)) for model in ("ear", "m", "judge")]
    server.requests.clear()
    return counts


@pytest.mark.parametrize("damaged", ["ear", "m"])
def test_the_gate_fails_a_worse_endpoint_on_a_warm_cache(project, server, replies, damaged):
    project.runpytest(*OWN, "--earmark-record").assert_outcomes(passed=2)
    sent(server)
    project.runpytest(*GATE).assert_outcomes(passed=2)
    assert sent(server) == [4, 4, 0]
    project.runpytest(*OWN).assert_outcomes(passed=2)
    assert sent(server) == [0, 0, 0]
    replies[damaged] = "Rain"
    project.runpytest(*GATE).assert_outcomes(failed=2)


def test_workers_record_with_one_request_for_each_question(project, server, replies):
    project.runpytest(*OWN).assert_outcomes(passed=2)
    sent(server)
    project.runpytest_subprocess(*OWN, "--earmark-record", "-n", "2").assert_outcomes(passed=2)
    assert sent(server) == [4, 4, 0]
    assert len((project.path / "results/latest/mine/Judged.jsonl").read_text().splitlines()) == 4


def test_cache_false_asks_once_in_every_run(project, quiz, server, replies):
    quiz.endpoint(cache=False)
    for _ in range(2):
        project.runpytest(*OWN).assert_outcomes(passed=2)
        assert sent(server)[1] == 4


def test_replies_are_counted_as_reused_only_when_an_earlier_run_got_them(quiz, server):
    server.script = lambda request: GOLD if request.body["model"] == "m" else rating(5)
    model, task = quiz.endpoint(), quiz.task(judge={"url": server.url, **FAST})
    runs = [{"run_id": "one"}, {"run_id": "one"}, {}, {"uses_baseline": True}]
    outcomes = [quiz.evaluate(model, task, **options) for options in runs]
    assert [(each.reused, each.computed) for each in outcomes] == [(0, 24), (0, 0), (24, 0), (20, 4)]


def test_a_plain_run_notices_other_weights_on_this_machine(quiz, server):
    quiz.questions(question(number, audio_path="audio/clip0.wav") for number in range(20))
    server.script = lambda request: f"<think>{request.number}</think>{GOLD}"
    quiz.run(quiz.endpoint())
    assert (quiz.evaluate(quiz.endpoint()).reused, len(server.requests)) == (20, 28)
    server.script = lambda request: "Rain"
    outcome = quiz.evaluate(quiz.endpoint())
    assert (outcome.result.score, outcome.reused, outcome.computed) == (0, 0, 20)


def test_cached_replies_outlast_their_server_in_a_plain_run(quiz, server):
    server.script = lambda request: GOLD
    quiz.run(quiz.endpoint())
    server.script = lambda request: failure(404, "Now serving the judge")
    assert quiz.run(quiz.endpoint()).score == 1
    assert "cannot be checked" in quiz.announced[0]


def test_a_paid_reply_that_release_0_1_0_cached_is_found(quiz, server, remote):
    quiz.questions([question(0)])
    text = "What is heard in clip 0?\nRain\nA dog barking\nChurch bells\nTraffic"
    folder = quiz.cache / "reasoning" / "replies" / digest_json([server.url, "m", None, {"temperature": 0}])
    message = digest_json([None, text, digest_file(quiz.folder / "audio" / "clip0.wav"), 0])
    folder.mkdir(parents=True)
    (folder / f"{message}.json").write_text(json.dumps({"text": GOLD, "reasoning": "", "cut": False}))
    outcome = quiz.evaluate(quiz.endpoint())
    assert (outcome.result.score, outcome.reused, server.requests) == (1, 1, [])


def test_a_run_that_waits_for_another_says_so(quiz, monkeypatch):
    monkeypatch.setattr(reply_cache, "QUIET_SECONDS", 0)
    model, task, said = quiz.endpoint(), quiz.task(), Event()
    quiz.run(model, task)
    options = {"announce": lambda message: (quiz.announced.append(message), said.set())}
    (folder,) = quiz.cache.glob("reasoning/replies/*")
    with ThreadPoolExecutor() as pool, FileLock(folder / ".lock"):
        waiting = pool.submit(quiz.evaluate, model, task, **options)
        assert said.wait(60)
        assert not waiting.done()
    assert waiting.result().reused == 4
    assert quiz.announced[0].startswith("Waiting for another process that is asking m at")
