"""Questions that a filter blocks, and later stages that cannot run at all."""

import json

import pytest

from earmark.errors import EarmarkError
from tests.reasoning.conftest import FAST, PROMPT, audio_of
from tests.support.chat import Response, completion, delta, failure, question, rating, streamed

GOLD = "A dog barking"
GEMINI = Response({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0}]})
BLOCKS = {
    "Gemini": GEMINI,
    "cut off by the filter": completion(GOLD, "content_filter"),
    "with no reason": streamed(delta("OTHER"), "[DONE]"),
    "in a stream": streamed(GOLD, delta("content_filter"), "[DONE]"),
    "the model's own": completion(None, refusal=f"I cannot say that it is {GOLD}."),
    "Azure": Response({"error": {"code": "content_filter", "message": "The response was filtered."}}, 400),
    "OpenAI": failure(400, "Invalid prompt: flagged as potentially violating our usage policy."),
    "DeepSeek": failure(400, "Content Exists Risk"),
    "DashScope": Response({"error": {"code": "data_inspection_failed"}}, 400),
}


def cascade(quiz, **keys):
    captioner = {"url": quiz.server.url, "model": "ear", **FAST}
    return quiz.endpoint(captioner=captioner, prompt="{caption} " + PROMPT, **keys)


def judged(quiz, **keys):
    return quiz.task(judge={"url": quiz.server.url, "model": "judge", **FAST, **keys})


@pytest.mark.parametrize("block", BLOCKS)
def test_a_blocked_question_counts_as_refused_and_is_said(quiz, server, block):
    server.script = lambda request: BLOCKS[block] if "clip 2" in request.text else GOLD
    result, replies, *_ = quiz.evaluate(quiz.endpoint())
    assert (result.score, len(server.requests)) == (0.75, 4)
    assert [result.counts[name] for name in ("refused", "missing", "unreadable")] == [1, 0, 0]
    assert "Quiz[mine]: The model refused 1 of 4 questions, which score 0: 'q02'." in quiz.announced[0]
    assert json.loads(replies.splitlines()[2])["refusal"]


def test_a_refusal_lasts_for_one_run(quiz, server):
    model = quiz.endpoint(request={})
    server.script = lambda request: GEMINI if "clip 2" in request.text else GOLD
    quiz.run(model, run_id="first")
    server.script = lambda request: GOLD
    assert [quiz.run(model, run_id=run).score for run in ("first", "second")] == [0.75, 1]
    assert len(server.requests) == 5


@pytest.mark.parametrize("refuser", ["ear", "m", "judge"])
def test_a_stage_that_refuses_everything_gives_no_score(quiz, server, refuser):
    replies = {"ear": "Woof.", "m": GOLD, "judge": rating(5), refuser: GEMINI}
    server.script = lambda request: replies[request.body["model"]]
    with pytest.raises(EarmarkError, match=f"{refuser} at .* refused every request.*PROHIBITED_CONTENT"):
        quiz.run(cascade(quiz), judged(quiz))


def test_a_question_whose_caption_is_blocked_is_not_guessed_at(quiz, server):
    blocked = (quiz.folder / "audio" / "clip1.wav").read_bytes()
    server.script = lambda it: GEMINI if it.body["model"] == "ear" and audio_of(it) == blocked else GOLD
    result = quiz.run(cascade(quiz))
    assert (result.score, result.counts["refused"]) == (0.75, 1)
    assert not any("clip 1" in request.text for request in server.requests)


def test_the_ratings_that_a_judge_does_give_still_count(quiz, server):
    quiz.questions([question(0), question(1)])
    some_given = iter([GEMINI, rating(2), GEMINI, rating(4), GEMINI])

    def script(request):
        if request.body["model"] == "m":
            return GOLD
        return next(some_given) if "clip 0" in request.text else GEMINI

    server.script = script
    result = quiz.run(quiz.endpoint(), judged(quiz))
    assert (result.score, result.counts["judge_refused"]) == (pytest.approx(0.3), 1)
    assert "The judge refused 1 of 2 questions, which score 0: 'q01'." in quiz.announced[0]


def test_an_error_that_only_quotes_a_filters_code_is_no_refusal(quiz, server):
    server.script = lambda request: failure(400, "Unknown parameter: content_filter")
    with pytest.raises(EarmarkError, match="rejected a request"):
        quiz.run(quiz.endpoint())


@pytest.mark.parametrize("retired", ["m", "judge"])
def test_a_retired_model_stops_the_run_before_any_caption(quiz, server, retired):
    server.script = lambda request: failure(404, "Retired") if request.body["model"] == retired else GOLD
    with pytest.raises(EarmarkError, match=f"{retired} at .*Retired"):
        quiz.run(cascade(quiz), judged(quiz))
    assert not server.asked("ear")


def test_a_judge_that_refuses_its_temperature_stops_the_run_before_any_answer(quiz, server):
    server.script = lambda request: failure(400, "'temperature' does not support 0")
    with pytest.raises(EarmarkError, match=r"use `request: \{\}`"):
        quiz.run(quiz.endpoint(), judged(quiz))
    assert not server.asked("m")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"url": "https://judge.invalid/v1"}, "up to 20 requests to judge"),
        ({"api_key_env": "UNSET"}, "Set UNSET"),
    ],
)
def test_a_judge_without_consent_or_a_key_stops_the_run_before_any_request(quiz, server, keys, message):
    with pytest.raises(EarmarkError, match=message):
        quiz.run(cascade(quiz), judged(quiz, **keys))
    assert not server.requests


def test_paid_answers_are_not_asked_again_for_a_judge_that_is_gone(quiz, server, remote):
    server.script = lambda request: GOLD if request.body["model"] == "m" else rating(5)
    quiz.run(quiz.endpoint(), judged(quiz), allow_remote=True)
    server.script = lambda request: failure(404, "Retired")
    with pytest.raises(EarmarkError, match=r"judge at .*Retired"):
        quiz.run(quiz.endpoint(), judged(quiz), allow_remote=True, uses_baseline=True)
    assert len(server.asked("m")) == 4
