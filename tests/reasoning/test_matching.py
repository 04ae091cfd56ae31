from string import ascii_uppercase

import pytest

from earmark.task_types.reasoning.matching import extract, official, split_reasoning


def letter(row):
    return ascii_uppercase[row["choices"].index(row["answer"])]


# Each way of answering, with the number of MMAR's 1,000 questions that its own script gives it.
ANSWERS = {
    "gold": (lambda row: row["answer"], 1000),
    "first": (lambda row: row["choices"][0], 280),
    "second": (lambda row: row["choices"][1], 310),
    "last": (lambda row: row["choices"][-1], 310),
    "longest": (lambda row: max(row["choices"], key=len), 300),
    "B": (lambda row: "B", 0),
    "letter": (letter, 0),
    "letter and gold": (lambda row: f"{letter(row)}. {row['answer']}", 985),
    "the answer is": (lambda row: f"The answer is {row['answer']}", 910),
    "sentence": (
        lambda row: f"Based on the audio, I think it is {row['answer']}, and that is a good fit.",
        816,
    ),
    "tags": (lambda row: f"<answer>{row['answer']}</answer>", 996),
    "thinking": (lambda row: f"{row['thinking']} {row['answer']}", 692),
    "not": (lambda row: f"Not {row['answer']}", 974),
    "question": (lambda row: row["question"], 13),
    "all choices": (lambda row: " ".join(row["choices"]), 12),
    "empty": (lambda row: "", 0),
}
EXTRACTED = {
    **dict.fromkeys(["gold", "letter", "letter and gold", "the answer is", "sentence", "tags"], 1000),
    **dict.fromkeys(["not", "all choices", "empty"], 0),
    **{"first": 273, "second": 302, "B": 302},
}


@pytest.mark.parametrize("way", ANSWERS)
def test_the_official_rule_gives_the_figures_of_mmars_script(mmar, way):
    reply, right = ANSWERS[way]
    assert sum(official(reply(row), row["answer"], row["choices"]) for row in mmar) == right


@pytest.mark.parametrize("way", EXTRACTED)
def test_extraction_on_mmar(mmar, way):
    reply, _ = ANSWERS[way]
    right = sum(extract(reply(row), row["choices"]) == row["choices"].index(row["answer"]) for row in mmar)
    assert right == EXTRACTED[way]


@pytest.mark.parametrize("form", ["{}", "The answer is {}", "I think it is {}, from the sound."])
def test_extraction_accepts_no_reordered_choice(mmar, form):
    reordered = [
        (row["choices"], position)
        for row in mmar
        for position, choice in enumerate(row["choices"])
        if choice != row["answer"] and official(choice, row["answer"], row["choices"])
    ]
    assert len(reordered) == 28
    for choices, position in reordered:
        assert extract(form.format(choices[position]), choices) == position


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("b", 1),
        ("(C)", 2),
        ("**D**", 3),
        ("Option B", 1),
        ("The answer is C.", 2),
        ("The answer is C because it is not faint.", 2),
        ("The correct option is (b).", 1),
        ("Final answer: **B**\nRain would hiss.", 1),
        ("I would go with option C here.", 2),
        ("B) since I hear barking", 1),
        ("\\boxed{C}", 2),
        ("答案是B", 1),
        ("\uff22", 1),
        ("A dog", 1),
        ("A dog is what I hear.", 1),
        ("The answer is a dog", 1),
        ("It is very loud.", 3),
        ("It isn't rain but a dog.", 1),
        ("<think>The answer is A</think>Loud", 2),
        ("At first the answer is A. On reflection, the answer is B", 1),
        ("A. A dog", None),
        ("A or B", None),
        ("The answer is A or B", None),
        ("A, B", None),
        ("A. Rain\nB. A dog\nC. Loud\nD. Very loud", None),
        ("Rain or a dog", None),
        ("Not option B", None),
        ("The answer is not rain", None),
        ("A cat", None),
        ("E", None),
        ("I cannot tell.", None),
        ("<think>It must be rain", None),
    ],
)
def test_extraction(reply, chosen):
    assert extract(reply, ["Rain", "A dog", "Loud", "Very loud"]) == chosen


@pytest.mark.parametrize(
    ("choices", "reply", "chosen"),
    [
        (["C", "A", "G"], "A", 1),
        (["C", "A", "G"], "The answer is C.", 0),
        (["C", "A", "G"], "B", 1),
        (["C major", "C# major"], "It is in C# major", 1),
        (["B-flat", "A minor"], "B-flat, I think", 0),
        (["B flat", "A minor"], "The answer is A minor, I think", 1),
        (["5", "-5", "2.5"], "About -5 dB", 1),
        (["5", "-5", "2.5"], "About 2.5 dB", 2),
        (["下雨", "狗叫"], "我听到狗叫的声音", 1),
        (["Yes", "No", ""], "...", None),
    ],
)
def test_choices_that_look_like_letters_or_like_each_other(choices, reply, chosen):
    assert extract(reply, choices) == chosen


@pytest.mark.parametrize(
    ("reply", "reasoning", "answer"),
    [
        ("Rain", "", "Rain"),
        ("<think>It hisses.</think>\nRain", "It hisses.", "Rain"),
        ("It hisses.</think>Rain", "It hisses.", "Rain"),
        ("<THINKING>It hisses.</THINKING><answer> Rain </answer>", "It hisses.", "Rain"),
        ("It hisses. <answer>Rain</answer> Anything else?", "It hisses.", "Rain"),
        ("<think>It hisses, so", "It hisses, so", ""),
    ],
)
def test_reasoning_is_split_from_the_answer(reply, reasoning, answer):
    assert split_reasoning(reply) == (reasoning, answer)
