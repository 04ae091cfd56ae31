"""`earmark cache` and replies, which may have cost money."""

import json
import os
import time

import pytest

from earmark.commands.main import main
from tests.reasoning.conftest import FAST, PROMPT
from tests.support.chat import rating


@pytest.fixture
def cache(capsys):
    """Runs `earmark cache`, and gives the bytes that are left, by kind and model."""

    def cache(*arguments):
        assert main(["cache", *map(str, arguments), "--json"]) == 0
        return {(it["kind"], it["model"]): it["bytes"] for it in json.loads(capsys.readouterr().out)["parts"]}

    return cache


def files(quiz):
    return sorted(quiz.cache.glob("reasoning/replies/*/*.json"))


def age(file, days):
    os.utime(file, (time.time() - days * 86_400,) * 2)


@pytest.mark.parametrize("more", [[], ["--all"], ["--model", "mine"]])
def test_only_old_replies_go(quiz, cache, more):
    quiz.run(quiz.endpoint())
    old, *recent = files(quiz)
    age(old, 31)
    cache("prune", "--older-than", 30)
    assert old.exists()
    cache("prune", "--replies", "--older-than", 30, *more)
    assert files(quiz) == recent


def test_a_reply_is_as_old_as_its_last_use(quiz, cache):
    quiz.run(quiz.endpoint())
    for file in files(quiz):
        age(file, 31)
    quiz.run(quiz.endpoint())
    cache("prune", "--replies", "--older-than", 30)
    assert len(files(quiz)) == 4


def test_the_least_recently_used_replies_go_down_to_the_size(quiz, cache):
    quiz.run(quiz.endpoint())
    before = files(quiz)
    for days, file in enumerate(before):
        age(file, days)
    cache("prune", "--replies", "--max-size", 2.5 * before[0].stat().st_size / 1e9)
    assert files(quiz) == before[:2]


def test_a_models_replies_go_but_not_those_that_another_uses(quiz, server, cache, capsys):
    server.script = lambda request: rating(5) if request.body["model"] == "judge" else "A dog barking"
    captioner = {"url": server.url, "model": "ear", **FAST}
    task = quiz.task(judge={"url": server.url, "model": "judge", **FAST})
    for name in ("a", "b"):
        quiz.run(quiz.endpoint(name, captioner=captioner, prompt=name + "{caption}" + PROMPT), task)

    def left(*arguments):
        return {model for _, model in cache(*arguments)}

    assert left() == {"a", "b", "a, b", "judge"}
    assert main(["cache", "prune", "--model", "a"]) == 2
    assert "Add --replies" in capsys.readouterr().err
    assert left("prune", "--replies", "--model", "a") == {"b", "a, b", "judge"}
    assert left("prune", "--replies", "--model", "a", "--model", "b") == {"judge"}
    assert left("prune", "--replies") == set()


@pytest.mark.parametrize("limit", ["--older-than=-1", "--max-size=nan"])
def test_a_limit_that_makes_no_sense_deletes_nothing(quiz, limit):
    quiz.run(quiz.endpoint())
    assert main(["cache", "prune", "--replies", limit]) == 2
    assert len(files(quiz)) == 4


def test_vectors_of_unfinished_runs_are_listed_and_pruned(private_cache, cache):
    file = private_cache / "runs" / "one" / "segment.npz"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"12345")
    assert cache("prune", "--older-than", 1) == {("vectors of unfinished runs", ""): 5}
    age(file, 2)
    assert cache("prune", "--older-than", 1) == {}
    assert not file.exists()
