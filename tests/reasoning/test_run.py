"""From a task's and a model's YAML to a result."""

import io
import json
import wave

import numpy as np
import pytest

from earmark.errors import EarmarkError
from earmark.specs.catalogue import Catalogue
from tests.reasoning.conftest import FAST, audio_of, write_wav
from tests.support.chat import completion, failure, question, rating, write_lines

GOLD = "A dog barking"


def test_a_result(quiz, server):
    replies = {"0": GOLD, "1": "Option B", "2": "Rain", "3": "Pardon?"}
    server.script = lambda request: replies[request.text.partition("?")[0][-1]]
    result, lines, *_ = quiz.evaluate(quiz.endpoint(system="Listen.", category="LALM"))
    assert (result.type, result.metric, result.score) == ("reasoning", "accuracy", 0.25)
    assert result.metrics == {"accuracy": 0.25, "accuracy_extracted": 0.5}
    assert result.interval == pytest.approx((0.046, 0.699), abs=0.001)
    assert result.counts == {"total": 4, "missing": 0, "refused": 0, "unreadable": 1, "replies_cut": 0}
    assert result.cells[0].values() == {"Semantic Layer": [0, 0], "Signal Layer": [1, 0]}
    assert {name: each.score for name, each in result.breakdowns["modality"].items()} == {
        "music": 0,
        "sound": 0.5,
    }
    assert (result.provenance["prompt"], result.provenance["system"]) == ("{question}\n{choices}", "Listen.")
    assert str(quiz.folder) not in result.model_dump_json()

    (quiz.folder / "Quiz.jsonl").write_text(lines)
    replayed = quiz.run(quiz.model(adapter="predictions", predictions="../Quiz.jsonl"))
    assert (replayed.cells, replayed.setup) == (result.cells, result.setup)


def test_the_model_gets_the_clip_and_nothing_that_gives_the_answer_away(quiz, server):
    stereo = write_wav(quiz.folder / "audio" / "clip0.wav", 440, channels=2, rate=44100)
    quiz.questions([question(0, question="Is {choices} text?")])
    model = quiz.endpoint(prompt="{question}\n{lettered_choices}\n{choice_list}")
    quiz.run(model, quiz.task(judge={"url": server.url, **FAST}))
    (request,) = server.asked("m")
    assert audio_of(request) == stereo.read_bytes()
    assert request.text.splitlines() == [
        *("Is {choices} text?", "A. Rain", "B. A dog barking", "C. Church bells", "D. Traffic"),
        '["Rain", "A dog barking", "Church bells", "Traffic"]',
    ]
    assert "SECRET" not in json.dumps(request.body)


def test_other_audio_is_sent_as_16_bit_wav(quiz, server):
    write_wav(quiz.folder / "audio" / "clip0.wav", 440, width=4, rate=8000)
    quiz.questions([question(0)])
    quiz.run(quiz.endpoint())
    with wave.open(io.BytesIO(audio_of(server.requests[0]))) as sent:
        assert sent.getparams()[:4] == (1, 2, 8000, 4000)


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>Not rain, and no traffic.</think>{GOLD}",
        completion(GOLD, reasoning_content="Not rain, and no traffic."),
        completion(GOLD, reasoning="Not rain, and no traffic."),
    ],
)
def test_accuracy_and_rubrics_share_the_answers_and_only_the_judge_sees_the_reasoning(quiz, server, reply):
    server.script = lambda request: reply if request.body["model"] == "m" else rating(3)
    plain = quiz.run(quiz.endpoint(), run_id="one")
    judged = quiz.run(quiz.endpoint(), quiz.task("Judged", judge={"url": server.url, **FAST}), run_id="one")
    assert (plain.score, judged.metric, judged.score) == (1, "rubrics", pytest.approx(0.6))
    assert [request.body["model"] for request in server.requests].count("m") == 4
    assert (plain.cost.encoded, judged.cost.encoded, judged.cost.cached) == (4, 0, 4)
    assert 'reasoning: "Not rain, and no traffic."' in server.requests[-1].text
    assert judged.setup.protocol["judge"] == judged.provenance["judge"]["model"] == "gpt-6.2-sol"


def test_a_reply_cut_while_thinking_is_wrong_and_counted(quiz, server):
    server.script = lambda request: completion(None, "length", reasoning=GOLD)
    result = quiz.run(quiz.endpoint())
    assert (result.score, result.counts["replies_cut"], result.counts["unreadable"]) == (0, 4, 4)
    assert quiz.announced[0].startswith("Quiz[mine]: 4 of the replies ended at the limit on tokens.")


def test_only_what_changed_is_asked_again(quiz, server):
    before = quiz.run(quiz.endpoint())
    write_wav(quiz.folder / "audio" / "clip2.wav", 1234)
    after = quiz.run(quiz.endpoint("renamed", concurrency=1))
    assert after.cost.encoded == 1
    assert after.setup != before.setup
    for change in ({"revision": "2"}, {"request": {"temperature": 1}}, {"system": "Hark."}, {"model": "n"}):
        assert quiz.run(quiz.endpoint(**change)).cost.encoded == 4


def test_the_order_of_the_file_does_not_matter_and_its_key_does(quiz):
    before = quiz.run(quiz.endpoint())
    quiz.questions([question(number) for number in (3, 1, 0, 2)])
    assert quiz.run(quiz.endpoint()).setup == before.setup
    quiz.questions([question(number, answer="Rain") for number in range(4)])
    assert quiz.run(quiz.endpoint()).setup.data["key"] != before.setup.data["key"]


def test_a_text_model_gets_captions_and_no_audio(quiz, server):
    server.script = lambda request: "<think>Hm.</think>Woof." if request.body["model"] == "ear" else GOLD
    captioner = {"url": server.url, "model": "ear", "prompt": "Describe it.", **FAST}
    result = quiz.run(quiz.endpoint(captioner=captioner, prompt="Heard: {caption} {question} {choices}"))
    assert [request.text for request in server.asked("ear") if audio_of(request)] == ["Describe it."] * 4
    assert all(
        each.body["messages"][0]["content"].startswith("Heard: Woof. What") for each in server.asked("m")[1:]
    )
    assert (result.score, result.provenance["captioner"]["prompt"]) == (1, "Describe it.")


def test_cost_credits_only_what_a_model_did_in_this_run(quiz, server):
    captioner = {"url": server.url, "model": "ear", **FAST}

    def cost(prompt):
        return quiz.run(
            quiz.endpoint(captioner=captioner, prompt=prompt + "{caption} {question} {choices}")
        ).cost

    fresh, cached, reworded = cost(""), cost(""), cost("Heard: ")
    assert (fresh.encoded, fresh.cached, fresh.audio_seconds, fresh.peak_memory_mb) == (8, 0, 2, None)
    assert fresh.real_time_factor == pytest.approx(fresh.encode_seconds / 2, abs=0.001)
    assert (cached.encoded, cached.cached, cached.encode_seconds, cached.real_time_factor) == (
        0,
        8,
        None,
        None,
    )
    assert (reworded.encoded, reworded.cached, reworded.real_time_factor) == (4, 4, None)


class TestVariants:
    def results(self, quiz, **keys):
        model, task = quiz.endpoint(prompt="{question}\n{lettered_choices}"), quiz.task(**keys)
        (condition,) = task.variants(model, task.conditions)
        return quiz.run(model, task), quiz.run(model, task, condition=condition)

    def test_no_audio_is_a_silent_clip(self, quiz, server):
        def openai(request):
            if "input_audio" not in str(request.body):
                return failure(400, "This model requires that either input or output contain audio.")
            with wave.open(io.BytesIO(audio_of(request))) as sent:
                return GOLD if any(sent.readframes(sent.getnframes())) else "Rain"

        server.script = openai
        plain, control = self.results(quiz, controls="no-audio")
        assert (plain.score, control.score, control.label) == (1, 0, "Quiz+no-audio")
        assert (plain.setup.protocol, control.setup.protocol) == ({}, {"no_audio": "silence"})

    def test_no_audio_gives_a_text_model_an_empty_caption(self, quiz, server):
        captioner, task = {"url": server.url, "model": "ear"}, quiz.task(controls="no-audio")
        model = quiz.endpoint(captioner=captioner, prompt="{caption} {question} {choices}")
        assert quiz.run(model, task, condition=task.variants(model, ())[0]).setup.protocol == {}
        assert [each.body["messages"][0]["content"][:6] for each in server.requests] == ["(none)"] * 4

    def test_shuffled_letters_are_read_in_the_order_that_was_shown(self, quiz, server):
        server.script = lambda request: next(line[0] for line in request.text.splitlines() if GOLD in line)
        _, control = self.results(quiz, controls="shuffled")
        assert (control.metrics["accuracy_extracted"], control.label) == (1, "Quiz+shuffled")
        assert len({request.text for request in server.requests}) == 8

    def test_noise(self, quiz, server):
        _, noisy = self.results(quiz, conditions=[{"noise": "white", "snr": 0}])
        assert (noisy.label, noisy.condition.level) == ("Quiz+white-snr0db", 0)
        assert len({audio_of(request) for request in server.requests}) == 8

    def test_a_file_of_predictions_has_none(self, quiz):
        task, model = quiz.task(controls="shuffled"), quiz.model(adapter="predictions", predictions="p.jsonl")
        assert task.variants(model, ()) == ()
        with pytest.raises(EarmarkError, match="cannot be asked"):
            quiz.run(model, task, condition=task.variants(quiz.endpoint(), ())[0])


def test_mmaus_layout(quiz, server):
    server.script = lambda request: "Woman"
    row = {"id": "x", "audio_id": "./audio/clip1.wav", "question": "Who?", "choices": ["Man", "Woman"]}
    row |= {"answer": "woman ", "task": "speech", "difficulty": "easy"}
    (quiz.folder / "mmau.json").write_text(json.dumps([row]))
    result = quiz.run(quiz.endpoint(), quiz.task(data={"path": "../mmau.json"}))
    assert (result.score, list(result.breakdowns)) == (1, ["task", "difficulty"])


def test_every_fault_of_a_key_is_named_on_loading(quiz):
    quiz.questions(
        [
            question(0, answer="Thunder"),
            question(1, choices=["Rain", "Rain"]),
            question(3, choices="Rain, Traffic"),
        ]
    )
    with pytest.raises(EarmarkError) as caught:
        quiz.load(quiz.task())
    for fault in ("'q00': the answer 'Thunder'", "'q01': the choice 'Rain' is repeated", "'q03'"):
        assert fault in str(caught.value)


def test_only_a_judge_needs_a_rubric(quiz):
    quiz.questions([question(0, rubric=None)])
    assert quiz.load(quiz.task()).names == ["q00"]
    with pytest.raises(EarmarkError, match="a judge needs a `rubric`"):
        quiz.load(quiz.task(judge={"url": quiz.server.url}))


def test_missing_audio_is_named_before_any_request_and_predictions_need_none(quiz, server):
    (quiz.folder / "audio" / "clip3.wav").unlink()
    with pytest.raises(EarmarkError, match=r"missing from .*clip3\.wav"):
        quiz.run(quiz.endpoint())
    assert not server.requests
    write_lines(quiz.folder / "p.jsonl", [{"id": "q03", "answer_prediction": GOLD}])
    result = quiz.run(quiz.model(adapter="predictions", predictions="../p.jsonl"))
    assert (result.score, result.counts["missing"]) == (0.25, 3)


def test_channels_that_cancel_go_as_they_are_unless_one_is_chosen(quiz, server):
    left = (8000 * np.sin(np.arange(8000) / 5)).astype("<i2")
    with wave.open(str(quiz.folder / "audio/clip0.wav"), "wb") as file:
        file.setparams((2, 2, 16000, 0, "NONE", ""))
        file.writeframes(np.stack([left, -left], axis=1).tobytes())
    quiz.questions([question(0)])
    quiz.run(quiz.endpoint())
    assert audio_of(server.requests[-1]) == (quiz.folder / "audio/clip0.wav").read_bytes()
    quiz.run(quiz.endpoint(), quiz.task(data={"path": "../questions.jsonl", "channel": 2}))
    with wave.open(io.BytesIO(audio_of(server.requests[-1]))) as sent:
        np.testing.assert_allclose(np.frombuffer(sent.readframes(8000), "<i2"), -left, atol=1)


def test_every_damaged_clip_is_named_before_any_request(quiz, server):
    for number in (1, 3):
        (quiz.folder / "audio" / f"clip{number}.wav").write_text("<html>Not found")
    with pytest.raises(EarmarkError, match=r"(?s)clip1\.wav.*clip3\.wav"):
        quiz.run(quiz.endpoint())
    assert not server.requests


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"prompt": "{question} {choices} {thinking}"}, "{thinking} is not known"),
        ({"prompt": "{question}"}, "the prompt needs {choices}"),
        ({"prompt": "{caption} {question} {choices}"}, "go together"),
        ({"url": "localhost:8000"}, "expected a URL"),
        ({"request": {"n": 2}}, "earmark sets n"),
        ({"captioner": {"checkpoint": "x", "revison": "y"}}, "Did you mean 'revision'"),
    ],
)
def test_faults_in_a_model_file(quiz, keys, message):
    with pytest.raises(EarmarkError, match=message):
        quiz.endpoint(**keys)


def test_the_catalogue_has_each_category_and_one_key_for_both_tasks(tmp_path):
    catalogue = Catalogue(tmp_path)
    names = [name for name, file in catalogue.models.files.items() if file.parent.name == "reasoning"]
    assert {catalogue.models[name].category for name in names} == {"LALM", "LARM", "OLM", "LLM", "LRM"}
    assert catalogue.tasks["MMAR"].data == catalogue.tasks["MMAR-Rubrics"].data
