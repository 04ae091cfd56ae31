"""The API key stays out of all that pytest prints and writes."""

import httpx2
import pytest

from tests.reasoning.conftest import Quiz
from tests.support.chat import completion, failure

# Joined here, so that no traceback shows it as a line of this file.
KEY = "-".join(["sk", "test", "0123456789abcdef"])


@pytest.fixture
def printed(project, private_cache, server, monkeypatch, capfd):
    monkeypatch.setenv("MY_KEY", KEY)

    def printed(**keys):
        quiz = Quiz(project.path, private_cache, server)
        quiz.task()
        quiz.endpoint(api_key_env="MY_KEY", retries=1, **keys)
        options = ["-l", "--full-trace", "-vv", "--log-level=DEBUG", "--junitxml=junit.xml"]
        outcome = project.runpytest("tasks/Quiz.yaml::Quiz[mine]", *options, no_reraise_ctrlc=True)
        assert outcome.ret != 0
        return "".join([outcome.stdout.str(), *capfd.readouterr(), (project.path / "junit.xml").read_text()])

    return printed


@pytest.mark.parametrize("kind", [RuntimeError, KeyboardInterrupt])
def test_an_unexpected_exception(printed, monkeypatch, kind):
    def send(transport, request):
        header = request.headers["Authorization"]
        raise kind(f"Cannot send {header}")

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", send)
    text = printed()
    assert kind.__name__ in text
    assert KEY not in text


@pytest.mark.parametrize(
    "response",
    [failure(401, f"Bad {KEY}"), failure(500, f"Bad {KEY}"), completion(None, refusal=f"Bad {KEY}")],
    ids=["401", "500", "refusal"],
)
def test_a_server_that_quotes_the_key(printed, server, response):
    server.script = lambda request: response
    assert KEY not in printed()
    assert server.requests


def test_a_key_that_cannot_be_sent(printed, monkeypatch):
    monkeypatch.setenv("MY_KEY", f"“{KEY}”")
    text = printed()
    assert "holds characters that no key has" in text
    assert KEY not in text


def test_a_key_in_the_base_url(printed, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}?key={KEY}")
    text = printed(url=None)
    assert "may hold no password or query" in text
    assert KEY not in text
