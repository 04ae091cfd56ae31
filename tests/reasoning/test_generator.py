"""Audio LLMs on this machine, with tiny random weights."""

import json

import pytest

from earmark.errors import EarmarkError
from tests.extras import qwen
from tests.reasoning.conftest import FAST, PROMPT, write_wav
from tests.support.chat import question


@pytest.mark.parametrize("build", [qwen.qwen2_audio, qwen.omni])
def test_the_reply_depends_on_the_clip_and_is_cached_by_the_weights(quiz, build):
    checkpoint = build(quiz.folder / "tiny")
    quiz.questions([question(number, question="What?") for number in range(2)])
    model = quiz.model(adapter="generate", checkpoint="../tiny", prompt=PROMPT, max_new_tokens=12)
    result, replies, *_ = quiz.evaluate(model)
    first, second = (json.loads(row)["answer_prediction"] for row in replies.splitlines())
    assert first != second
    assert "What?" not in first
    assert (result.counts["replies_cut"], result.provenance["checkpoint"]) == (2, "tiny")

    assert result.cost.peak_memory_mb > 0
    cached = quiz.run(model, uses_baseline=True).cost
    assert (cached.encoded, cached.peak_memory_mb) == (0, None)
    (checkpoint / "config.json").write_text((checkpoint / "config.json").read_text() + "\n")
    assert quiz.run(model, precision="float32").cost.encoded == 2


def test_a_clip_that_is_cut_is_said_and_cache_false_runs_the_checkpoint_again(quiz):
    qwen.qwen2_audio(quiz.folder / "tiny")
    quiz.questions([question(0), question(1)])
    for number, seconds in enumerate([30, 31]):
        write_wav(quiz.folder / "audio" / f"clip{number}.wav", 440, seconds=seconds)
    model = quiz.model(adapter="generate", checkpoint="../tiny", prompt=PROMPT, max_new_tokens=1, cache=False)
    assert quiz.run(model).counts["clips_cut"] == 1
    assert "1 of the clips were longer than the model can hear" in quiz.announced[0]
    assert quiz.evaluate(model).computed == 2


def test_a_class_that_writes_no_text_is_refused_before_any_caption_is_paid_for(quiz, server):
    qwen.qwen2_audio(quiz.folder / "tiny")
    model = quiz.model(
        adapter="generate",
        checkpoint="../tiny",
        model_class="Qwen2AudioEncoder",
        captioner={"url": server.url, "model": "ear", **FAST},
        prompt="{caption}" + PROMPT,
    )
    with pytest.raises(EarmarkError, match="no transformers class that writes text"):
        quiz.run(model)
    assert not server.requests
