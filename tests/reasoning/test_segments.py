"""A question can be about a stretch of a recording, and then the model hears nothing else."""

import io
import wave

import pytest

from earmark.errors import EarmarkError
from tests.reasoning.conftest import audio_of
from tests.support.chat import question


def seconds_sent(quiz):
    files = (wave.open(io.BytesIO(audio_of(request))) for request in quiz.server.asked("m"))  # noqa: SIM115
    return sorted(file.getnframes() / file.getframerate() for file in files)


def test_offset_and_duration_need_no_naming(quiz):
    quiz.questions([question(n, offset=0.1, duration=0.1 * (n + 1)) for n in range(3)] + [question(3)])
    quiz.run(quiz.endpoint())
    assert seconds_sent(quiz) == pytest.approx([0.1, 0.2, 0.3, 0.5])


@pytest.mark.parametrize(("columns", "seconds"), [({"start": "start"}, 0.2), ({"start": None}, 0.5)])
def test_other_times_are_named_or_declined(quiz, columns, seconds):
    quiz.questions([question(n, start=0.1, end=0.3) for n in range(4)])
    with pytest.raises(EarmarkError, match=r"look like times.*start: null"):
        quiz.run(quiz.endpoint())
    quiz.run(quiz.endpoint(), quiz.task(columns=columns))
    assert seconds_sent(quiz) == pytest.approx([seconds] * 4)


def test_a_stretch_outside_its_file_is_named_before_any_request(quiz):
    quiz.questions([question(n, offset=2 * n, duration=0.2) for n in range(2)])
    with pytest.raises(EarmarkError, match=r"clip1.wav \[2 to 2.2 s\] lies outside"):
        quiz.run(quiz.endpoint())
    assert not quiz.server.asked("m")
