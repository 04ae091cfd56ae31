"""Replies that version 0.1.0 cached stay usable, since they may have cost money."""

import json

import pytest

from earmark.files import digest_json
from tests.reasoning.conftest import FAST
from tests.support.chat import question, rating

# The names of the files that 0.1.0 wrote for this quiz.
ANSWER = "0bb9aa487db240fc64f7be93341a91f5"
RATINGS = {
    None: [
        "63890da1dfb2af8e258e590e1712b8b3",
        "098e4bb1392f6a062e7dec03f5cf94e6",
        "5fe390a2bf05d16ecaf9f248f9a0b31e",
        "c3a6b49655d929a44c9947922b11a8d9",
        "fbcfc9c2c7e47b3ee07969de6e7b9ab8",
    ],
    "../windows.txt": [
        "a147760d61d6c1a85919a874208865c5",
        "3efb8a990b22b8665590c0be894beedd",
        "40e011dad35c59381439166d316c82fe",
        "ef2b2cbaba5d750404cbd84ae894c9e1",
        "ca8714e938ee40da7b21e37fa6815057",
    ],
}


@pytest.mark.parametrize("prompt_file", RATINGS)
def test_nothing_is_asked_for_again(quiz, server, prompt_file):
    def store(model, request, name, text):
        folder = quiz.cache / "reasoning/replies" / digest_json([server.url, model, None, request])
        folder.mkdir(parents=True, exist_ok=True)
        reply = {"text": text, "reasoning": "", "cut": False, "refusal": None, "clip_cut": False}
        (folder / f"{name}.json").write_text(json.dumps(reply | {"run": "earlier", "models": [model]}))

    store("m", {}, ANSWER, "<think>It barks.</think>A dog barking")
    for name in RATINGS[prompt_file]:
        store("j", {"temperature": 0, "seed": 42}, name, rating(4))
    (quiz.folder / "windows.txt").write_bytes(b"\xef\xbb\xbfMark {reasoning}\r\nby {criteria}\r\n")
    quiz.questions([question(0)])
    task = quiz.task(judge={"url": server.url, "model": "j", "prompt_file": prompt_file, **FAST})
    assert quiz.run(quiz.endpoint(request={}), task).score == pytest.approx(0.8)
    assert not server.requests
