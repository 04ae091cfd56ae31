"""Reads and validates multiple-choice questions, in the layout of MMAR, MMAU or MMSU."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from earmark.errors import some
from earmark.files import digest_json
from earmark.task_types.reasoning.matching import LETTERS, ambiguous, words
from earmark.task_types.reasoning.rows import Fault, Row, RowFile, as_text, raise_faults

AUDIO_FIELDS = ("audio_path", "audio_id")
KEY_FIELDS = ("answer", "answer_gt")
"""MMAR's and MMAU's name for the right answer, and MMSU's."""
BREAKDOWNS = ("modality", "task", "category", "sub-category", "difficulty")
MAX_NAMED = 20
# The digest of the ids, choices, answers and tags in the file that tasks/reasoning/MMAR.yaml pins.
MMAR_DIGEST = "037fb4758bd6f88973ccee3ca47dc599"


class Criterion(NamedTuple):
    name: str
    rule: str
    points: tuple[float, ...]


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    choices: tuple[str, ...]
    answer: str
    """One of the choices."""
    audio: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    """Its value for each of the `BREAKDOWNS` that it has."""
    reference: str = ""
    """The reasoning that comes with the right answer. Like the rubric, it is read only for a judge."""
    rubric: tuple[Criterion, ...] = ()


class AnswerKey:
    """Questions with their right answers, sorted by id so that the file's order does not matter."""

    def __init__(self, file: RowFile, source: str, *, judged: bool, official_rule: bool = False) -> None:
        self.rows = file.rows
        self.source = source
        self.judged = judged
        self.items: list[Question] = []
        faults = list(file.faults)
        for name in sorted(self.rows):
            try:
                self.items.append(_question(name, self.rows[name], judged))
            except ValueError as fault:
                faults.append(Fault(repr(name), str(fault)))
        raise_faults(source, faults)
        for_scoring = [(item.id, item.choices, item.answer, item.tags) for item in self.items]
        self.is_mmar = digest_json(for_scoring) == MMAR_DIGEST
        self.official_rule = official_rule or self.is_mmar
        """Whether replies are scored by MMAR's official rule, and not by its strict form."""

    @property
    def names(self) -> list[str]:
        return [item.id for item in self.items]

    @property
    def groups(self) -> list[str]:
        return [item.tags.get("category", "all") for item in self.items]

    @cached_property
    def ambiguous(self) -> list[str]:
        """The questions on which the official rule accepts a wrong choice."""
        return [item.id for item in self.items if ambiguous(item.answer, item.choices)]

    @cached_property
    def notes(self) -> list[str]:
        """Warnings about the questions, which do not stop a run."""
        repeats = some((repr(it.id) for it in self.items if _repeats_a_choice(it)), MAX_NAMED)
        notes = [f"Some questions list a choice twice, and either counts as that choice: {repeats}."]
        notes = notes if repeats else []
        if not (self.official_rule and (names := list(map(repr, self.ambiguous)))):
            return notes
        return [
            *notes,
            f"The official rule ignores word order and signs, so it accepts a wrong choice on {len(names)} "
            f"of the questions; accuracy_extracted does not: {some(names, MAX_NAMED)}.",
        ]

    @cached_property
    def digests(self) -> dict[str, str]:
        """Digests of the content, by which a gate tells whether two results are comparable."""
        covered: dict[str, object] = {
            "questions": [(item.id, item.text, item.choices, item.tags) for item in self.items],
            "key": [item.answer for item in self.items],
        }
        if self.judged:
            covered["rubrics"] = [(item.reference, item.rubric) for item in self.items]
        return {name: digest_json(value) for name, value in covered.items()}


def _question(name: str, row: Row, judged: bool) -> Question:
    text, choices = _required(row, "question"), _choices(row)
    return Question(
        id=name,
        text=text,
        choices=choices,
        answer=_answer(_required(row, next((key for key in KEY_FIELDS if key in row), "answer")), choices),
        audio=next(filter(None, (as_text(row.get(key)) for key in AUDIO_FIELDS)), None),
        tags={key: value for key in BREAKDOWNS if (value := as_text(row.get(key)))},
        reference=_required(row, "thinking") if judged else "",
        rubric=_rubric(row) if judged else (),
    )


def _required(row: Row, key: str) -> str:
    text = as_text(row.get(key))
    if not text or text.isspace():
        raise ValueError(f"there is no text in `{key}`.")
    return text


def _choices(row: Row) -> tuple[str, ...]:
    given = row["choices"] if "choices" in row else _choice_columns(row)
    if not isinstance(given, list) or not 2 <= len(given) <= len(LETTERS):
        raise ValueError(f"`choices` must be a list of 2 to {len(LETTERS)} texts.")
    choices = tuple((as_text(choice) or "").strip() for choice in given)
    if len(set(choices)) < 2:
        raise ValueError(f"the choice {choices[0]!r} is repeated, and there is no other.")
    return choices


def _choice_columns(row: Row) -> list[object]:
    """Read `choice_a`, `choice_b` and so on. A question with fewer choices leaves the last ones empty."""
    given = [row.get(f"choice_{letter}") for letter in LETTERS.lower()]
    while given and not as_text(given[-1]):
        given.pop()
    return given


def _repeats_a_choice(question: Question) -> bool:
    filled = [*filter(None, question.choices)]  # MMAR itself has blank ones.
    return len(set(filled)) < len(filled)


def _answer(answer: str, choices: tuple[str, ...]) -> str:
    if not words(answer):
        raise ValueError(f"the answer {answer!r} has no words, so the official rule cannot match it.")
    for form in (str.strip, lambda text: text.strip().casefold()):
        if len(found := {choice for choice in choices if form(choice) == form(answer)}) == 1:
            return found.pop()
    raise ValueError(f"the answer {answer!r} is not the text of one of the choices.")


def _rubric(row: Row) -> tuple[Criterion, ...]:
    given = row.get("rubric")
    if not isinstance(given, list) or not given:
        raise ValueError("a judge needs a `rubric`: a list of criteria.")
    return tuple(map(_criterion, given))


def _criterion(given: object) -> Criterion:
    match given:
        case {"name": str(name), "scoring_point": str(rule), "choices": list(points)} if all(
            type(point) in (int, float) and 0 <= point < math.inf for point in points
        ) and any(points):
            return Criterion(name, rule, tuple(points))
    raise ValueError("each criterion of `rubric` needs `name`, `scoring_point` and `choices` such as [0, 1].")
