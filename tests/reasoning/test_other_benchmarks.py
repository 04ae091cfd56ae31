"""`earmark score` on predictions in the layouts of MMAU and MMSU."""

import json
import runpy

import pytest

from earmark.commands.main import main
from earmark.task_types.reasoning.matching import extract, official, strict
from earmark.task_types.reasoning.mmar import are_other_questions


@pytest.mark.parametrize(("name", "accuracy", "repeats"), [("mmau", 1, True), ("mmsu", 0.8, False)])
def test_an_example_needs_no_option(shared, tmp_path, capsys, name, accuracy, repeats):
    runpy.run_path(shared / "cases/make.py")[name](tmp_path)
    [file] = map(str, tmp_path.glob("predictions.*"))
    for options in ([], ["--meta", file]):
        assert main(["score", file, "--json", *options]) == 0
        report = json.loads(capsys.readouterr().out)
        assert (report["accuracy"], report["accuracy_extracted"]) == (accuracy, accuracy)
        assert any("twice" in note and "'q3'" in note for note in report["notes"]) == repeats


@pytest.mark.parametrize("reply", ["six", "B", "(c)", "It is six."])
def test_either_copy_of_a_choice_is_that_choice(reply):
    choices = ["four", "six", "six"]
    assert choices[extract(reply, choices)] == "six"
    assert strict(reply, "six", choices)
    assert not strict(reply, "four", choices)


def test_a_letter_is_a_choices_text_first_and_never_passes_the_official_rule():
    assert strict("A", "A", ["G", "A"])
    assert not strict("A", "G", ["G", "A"])
    assert not official("B", "Rain", ["Wind", "Rain"])


def test_no_row_of_mmar_is_its_own_key(mmar):
    assert not any(are_other_questions({row["id"]: row}) for row in mmar)
