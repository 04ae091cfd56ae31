"""Retries, pacing, the guard against remote calls, and where keys go."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from threading import Barrier
from types import SimpleNamespace

import httpx2
import pytest

from earmark.errors import EarmarkError, UnreachableError
from earmark.task_types.context import Context
from earmark.task_types.reasoning import endpoint, pacing
from earmark.task_types.reasoning.specs import Judge
from tests.reasoning.conftest import FAST
from tests.support.chat import (
    ChatServer,
    Response,
    completion,
    delta,
    failure,
    question,
    rating,
    streamed,
    write_lines,
)

GOLD = "A dog barking"
KEY = "sk-test-0123456789abcdef"

FAULTS = {
    "429": lambda server: failure(429),
    "418": lambda server: failure(418),
    "500": lambda server: failure(500),
    "timeout": lambda server: server.hang(),
    "hang-up": lambda server: None,
    "not JSON": lambda server: Response(b"<html>Bad gateway"),
    "no choices": lambda server: Response({"choices": []}),
    "null content": lambda server: completion(None),
    "content of another type": lambda server: completion({"text": GOLD}),
    "abort": lambda server: completion("A dog", "abort"),
    "out of resources": lambda server: completion("", "insufficient_system_resource"),
    "an error with status 200": lambda server: Response({"error": {"message": "Overloaded"}}),
    "a stream that breaks off": lambda server: streamed("A dog"),
    "a stream that is aborted": lambda server: streamed("A dog", delta("abort"), "[DONE]"),
    "an error in a stream": lambda server: streamed("A dog", {"error": {"message": "Overloaded"}}, "[DONE]"),
}


@pytest.fixture
def clock(monkeypatch):
    """Waiting moves a made-up clock instead of taking time."""
    clock = SimpleNamespace(now=1000.0)
    clock.monotonic = clock.time = lambda: clock.now

    class Event(pacing.Event):
        def wait(self, seconds):
            clock.now += seconds

    monkeypatch.setattr(pacing, "time", clock)
    monkeypatch.setattr(pacing, "Event", Event)
    return clock


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_of_the_model_and_of_the_judge_is_retried(quiz, server, fault):
    def script(request):
        if request.number in (1, 3):  # Request 0 tries out the judge.
            return FAULTS[fault](server)
        return GOLD if request.body["model"] == "m" else rating(4)

    server.script = script
    quiz.questions([question(0)])
    patience = {"timeout": 0.5} if fault == "timeout" else {}
    task = quiz.task(judge={"url": server.url, **FAST, **patience})
    result = quiz.run(quiz.endpoint(**patience), task)
    assert result.metrics == pytest.approx({"accuracy": 1, "accuracy_extracted": 1, "rubrics": 0.8})


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_fails_the_item(quiz, server, fault):
    server.script = lambda request: FAULTS[fault](server)
    with pytest.raises(EarmarkError, match="failed 2 times on one request"):
        quiz.run(quiz.endpoint(retries=2, timeout=0.1 if fault == "timeout" else 60))
    assert not list(quiz.cache.rglob("*.json"))


def test_an_invalid_rating_is_asked_for_again(quiz, server):
    server.script = lambda request: ["{}", GOLD, "Looks good", *[rating(5)] * 5][request.number]
    quiz.questions([question(0)])
    assert quiz.run(quiz.endpoint(), quiz.task(judge={"url": server.url, **FAST})).score == 1


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (failure(429, "insufficient_quota"), "rejected a request with status 429"),
        (failure(429, Retry_After=86400), "asks for a wait of 86400 s"),
        (failure(404, "No such model"), "No such model"),
    ],
)
def test_what_retrying_cannot_mend_fails_at_once(quiz, server, response, message):
    server.script = lambda request: response
    with pytest.raises(EarmarkError, match=message):
        quiz.run(quiz.endpoint(concurrency=1))
    assert len(server.requests) == 1


def test_a_server_that_is_not_running_is_reported_as_such(quiz):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(UnreachableError, match="Is it running"):
            quiz.run(quiz.endpoint(url=f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"))


RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "30s"}


@pytest.mark.parametrize(
    "wait",
    [
        failure(429, Retry_After="30"),
        failure(429, Retry_After=formatdate(1030, usegmt=True)),
        Response([{"error": {"code": 429, "message": "Quota. " * 99, "details": [RETRY_INFO]}}], 429),
    ],
    ids=["seconds", "date", "retryDelay"],
)
def test_requests_keep_to_the_rate_and_to_the_wait_that_is_asked_for(quiz, server, clock, wait):
    times = []

    def script(request):
        times.append(clock.now - 1000)
        return GOLD if request.number else wait

    server.script = script
    quiz.run(quiz.endpoint(qps=2, concurrency=1))
    assert times == [0, 30, 30.5, 31, 31.5]


def test_a_streamed_reply_to_audio_in_a_data_url(quiz, server):
    def dashscope(request):
        if not request.body.get("stream"):
            return failure(400, "This model only supports stream mode")
        if not request.body["messages"][0]["content"][0]["input_audio"]["data"].startswith(
            "data:;base64,Ukl"
        ):
            return failure(400, "The provided URL does not appear to be valid")
        thought, usage = delta(content=None, reasoning_content="汪汪"), {"choices": [], "usage": {}}
        return streamed(delta(role="assistant"), thought, "A dog", " barking", delta("stop"), usage, "[DONE]")

    server.script = dashscope
    with pytest.raises(EarmarkError, match="add `stream: true`"):
        quiz.run(quiz.endpoint())
    outcome = quiz.evaluate(quiz.endpoint(request={"stream": True}, audio_encoding="data-url"))
    assert outcome.result.score == 1
    assert json.loads(outcome.replies.splitlines()[0])["thinking_prediction"] == "汪汪"


def test_requests_overlap(quiz, server):
    together = Barrier(4, timeout=60)
    server.script = lambda request: (together.wait(), GOLD)[1]
    assert quiz.run(quiz.endpoint(concurrency=4, retries=1)).score == 1


def test_two_runs_at_once_pay_once(quiz, server):
    server.script = lambda request: GOLD
    model, task = quiz.endpoint(request={}), quiz.task()
    with ThreadPoolExecutor() as pool:
        assert [result.score for result in pool.map(quiz.run, [model] * 2, [task] * 2)] == [1, 1]
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("host", "local"),
    [
        *((host, True) for host in ("localhost", "LOCALHOST:8000", "127.0.0.1", "[::1]:8000", "0.0.0.0")),
        *((host, False) for host in ("model.invalid", "localhost.invalid", "127.0.0.1.invalid", "192.0.2.1")),
    ],
)
def test_what_counts_as_this_machine(host, local):
    assert endpoint.on_this_machine(httpx2.URL(f"http://{host}/v1")) == local


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*arguments, **options):
        pytest.fail("a connection or a name lookup was attempted")

    for name in ("getaddrinfo", "gethostbyname", "create_connection"):
        monkeypatch.setattr(socket, name, refuse)


def test_a_remote_model_is_refused_with_the_number_of_requests(quiz, no_network):
    with pytest.raises(EarmarkError, match=r"needs 4 requests to m at .*--earmark-allow-remote"):
        quiz.run(quiz.endpoint(url="https://model.invalid/v1"))


def test_a_remote_judge_is_refused_with_the_number_of_requests(tmp_path, score, no_network, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://judge.invalid/v1")
    rows = [
        question(at, answer_prediction=GOLD if at else "Rain", thinking_prediction="So.") for at in range(4)
    ]
    file = write_lines(tmp_path / "p.jsonl", rows)
    outcome = score(file, "--meta", file, "--rubrics")
    assert outcome.status == 2
    assert "needs 15 requests to gpt-6.2-sol at https://judge.invalid/v1" in outcome.err
    assert "Pass --allow-remote" in outcome.err


def test_an_allowed_remote_model_is_announced_first_and_its_cache_needs_no_leave(quiz, server, remote):
    server.script = lambda request: GOLD if quiz.announced else "Rain"
    assert quiz.run(quiz.endpoint(), allow_remote=True).score == 1
    assert quiz.announced == [f"Sending 4 requests to m at {server.url}."]
    assert quiz.run(quiz.endpoint()).score == 1


def test_the_default_judge_is_openais(monkeypatch, tmp_path, no_network):
    monkeypatch.delenv("OPENAI_BASE_URL")
    judge = endpoint.ChatEndpoint(Judge(), Context(tmp_path))
    assert (judge.base, judge.key.variable) == ("https://api.openai.com/v1", "OPENAI_API_KEY")


@pytest.mark.parametrize(
    ("keys", "sent"),
    [({}, None), ({"api_key_env": "MY_KEY"}, f"Bearer {KEY}"), ({"url": None}, "Bearer openai-key")],
)
def test_a_key_goes_only_to_its_own_endpoint(quiz, server, monkeypatch, keys, sent):
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key")
    monkeypatch.setenv("OPENAI_ORG_ID", "openai-org")
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    quiz.run(quiz.endpoint(**keys))
    headers = server.requests[0].headers
    assert headers.pop("authorization", None) == sent
    assert "openai" not in str(headers)


def test_a_missing_key_is_named_before_any_request(quiz, server):
    with pytest.raises(EarmarkError, match="Set UNSET_KEY"):
        quiz.run(quiz.endpoint(api_key_env="UNSET_KEY"))
    assert not server.requests


def test_neither_a_proxy_nor_a_redirect_gets_the_key(quiz, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    with ChatServer() as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.script = lambda request: failure(307, Location=other.url)
        with pytest.raises(EarmarkError, match="redirects elsewhere"):
            quiz.run(quiz.endpoint(api_key_env="MY_KEY"))
    assert not other.requests


@pytest.mark.parametrize("key", [KEY, "hunter2"])
@pytest.mark.parametrize("status", [400, 401, 500])
def test_an_error_never_quotes_the_key(quiz, server, monkeypatch, status, key):
    monkeypatch.setenv("MY_KEY", key)
    server.script = lambda request: failure(status, f"Bad {request.headers['authorization']}")
    with pytest.raises(EarmarkError, match=f"status {status}") as caught:
        quiz.run(quiz.endpoint(api_key_env="MY_KEY", retries=1))
    assert key not in str(caught.value)


def test_nothing_that_is_stored_holds_the_key(quiz, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    server.script = lambda request: completion(KEY, reasoning=KEY)
    outcome = quiz.evaluate(quiz.endpoint(api_key_env="MY_KEY"))
    stored = [file.read_text() for file in quiz.cache.rglob("*.json*")]
    assert len(stored) == 4
    assert KEY not in "".join([*stored, outcome.replies, outcome.result.model_dump_json()])


@pytest.mark.parametrize(
    "keys",
    [{"url": f"https://me:{KEY}@a.invalid"}, {"url": f"https://a.invalid?key={KEY}"}, {"api_key_env": KEY}],
)
def test_a_key_written_in_the_yaml_is_refused_and_not_repeated(quiz, keys):
    with pytest.raises(EarmarkError, match="api_key_env") as caught:
        quiz.endpoint(**keys)
    assert KEY not in str(caught.value).replace(str(quiz.folder), "")


def test_a_stream_may_end_without_a_finish_reason(quiz, server):
    server.script = lambda request: streamed(GOLD, "[DONE]")
    assert quiz.run(quiz.endpoint(request={"stream": True})).score == 1
