"""Questions of one's own are marked strictly, and MMAR's by its official rule."""

import pytest

from earmark.task_types.reasoning.matching import strict
from tests.support.chat import question, write_lines

ALIKE = [
    ["C", "C#", "D"],
    ["B", "B♭"],
    ["A", "A sharp"],
    ["C major", "C# major"],
    ["+3 dB", "-3 dB", "3 dB"],
    ["<5 s", ">5 s"],
    ["Near to far", "Far to near"],
    ["1:3", "3:1"],
    ["1.5 s", "5.1 s"],
]


@pytest.mark.parametrize("form", ["{}", "The answer is {}.", "I hear {}, on balance."])
@pytest.mark.parametrize("choices", ALIKE, ids=" or ".join)
def test_only_the_right_one_of_choices_that_look_alike_scores(tmp_path, score, choices, form):
    for right, expected in ((True, 1), (False, 0)):
        pairs = [(answer, said) for answer in choices for said in choices if (answer == said) == right]
        rows = [
            question(number, choices=choices, answer=answer, answer_prediction=form.format(said))
            for number, (answer, said) in enumerate(pairs)
        ]
        file = write_lines(tmp_path / "p.jsonl", rows)
        assert score(file, "--meta", file).report["accuracy"] == expected


@pytest.mark.parametrize(
    ("choices", "reply", "right"),
    [
        (["C", "D"], "C#", False),
        (["C", "C#"], "C sharp", False),
        (["C#", "C"], "It is C♯.", True),
        (["+3 dB", "-3 dB"], "\u22123 dB", False),
        (["-3 dB", "+3 dB"], "minus 3 dB", True),
        (["3 dB", "6 dB"], "-3 dB", False),
        (["3", "4"], "3.5", False),
        (["3", "4"], "3.0", True),
        (["Rain", "Wind"], "Not rain", False),
        (["Rain", "Wind"], "There is no rain", False),
        (["Rain", "Wind"], "Is it loud? It is not. Rain.", True),
        (["Rain", "Wind"], "No, rain", True),
        (["Near to far", "Static"], "Far to near", False),
        (["Near to far", "Static"], "From near to very far", True),
        (["Piano before drums", "Both at once"], "Drums before piano", False),
        (["Not rain", "Wind"], "Not rain", True),
        (["A dog barking", "Wind"], "Barking, from a dog", True),
        (["Sharp", "Dull"], "A sharp sound", True),
    ],
)
def test_other_spellings_and_replies_that_are_not_among_the_choices(choices, reply, right):
    assert strict(reply, choices[0], choices) == right


def test_the_strict_rule_loses_no_right_answer_on_mmars_questions(mmar):
    assert all(strict(row["answer"], row["answer"], row["choices"]) for row in mmar)


def test_a_task_is_marked_strictly_unless_it_asks_for_the_official_rule(quiz, server):
    server.script = lambda request: "C#"
    assert quiz.run(quiz.endpoint()).setup.protocol == {}
    quiz.questions([question(0, choices=["C", "C#"], answer="C")])
    own, official = (quiz.run(quiz.endpoint(), quiz.task(official_rule=rule)) for rule in (None, True))
    assert (own.score, own.setup.protocol) == (0, {"rule": "strict"})
    assert (official.score, official.setup.protocol) == (1, {})


def test_mmar_on_disk_keeps_its_official_rule(quiz, mmar, mmar_file, score):
    rows = [{"id": row["id"], "answer_prediction": f"Not {row['answer']}"} for row in mmar]
    file = write_lines(quiz.folder / "p.jsonl", rows)
    task = quiz.task(data={"path": str(mmar_file)})
    result = quiz.run(quiz.model(adapter="predictions", predictions="../p.jsonl"), task)
    assert (result.score, result.setup.protocol) == (0.974, {})
    assert score(file, "--meta", mmar_file).report["accuracy"] == 0.974
