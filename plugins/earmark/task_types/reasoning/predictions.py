"""Reads a model's answers from a file of predictions."""

from pathlib import Path
from typing import NamedTuple

from earmark.errors import some
from earmark.task_types.reasoning.matching import has_think_tags, split_reasoning
from earmark.task_types.reasoning.questions import AnswerKey
from earmark.task_types.reasoning.rows import Fault, Row, RowFile, as_text, raise_faults

# MMAR's name, the one that it had until February 2026, MMAU's and MMSU's.
ANSWER_FIELDS = ("answer_prediction", "model_prediction", "model_output", "response")
REASONING_FIELD = "thinking_prediction"


class Prediction(NamedTuple):
    answer: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    """Why the model or its content filter gave no answer."""

    def as_row(self) -> Row:
        row = {REASONING_FIELD: self.reasoning, ANSWER_FIELDS[0]: self.answer}
        return row | {"refusal": self.refusal} if self.refusal else row


def read_predictions(submitted: RowFile, key: AnswerKey, file: Path) -> list[Prediction]:
    """Return one prediction for each question of `key`. A right answer in the rows is never read."""
    rows, faults = submitted.rows, list(submitted.faults)
    fields = dict.fromkeys(field for row in rows.values() for field in row)
    field = next((field for field in ANSWER_FIELDS if field in fields), ANSWER_FIELDS[0])
    for needed in [field, *[REASONING_FIELD] * key.judged]:
        if needed not in fields:
            faults.append(Fault("every row", f"there is no `{needed}`, only {some(map(repr, fields), 20)}."))
    for name, row in rows.items():
        if name not in key.rows:
            faults.append(Fault(repr(name), f"the id is not in {key.source}."))
        faults += [
            Fault(repr(name), f"`{each}` must be one text, not a list or an object.")
            for each in (field, REASONING_FIELD)
            if isinstance(row.get(each), list | dict)
        ]
    raise_faults(file, faults)
    return [_prediction(rows.get(name, {}), field, key.official_rule) for name in key.names]


def _prediction(row: Row, field: str, official_rule: bool) -> Prediction:
    """Read a row. Think tags stay in the answer under the official rule, as they do in MMAR's script."""
    answer, reasoning = as_text(row.get(field)), as_text(row.get(REASONING_FIELD))
    if answer and has_think_tags(answer) and not official_rule:
        thoughts, answer = split_reasoning(answer)
        reasoning = reasoning or thoughts
    return Prediction(answer, reasoning)


def think_tag_warnings(predictions: list[Prediction]) -> list[str]:
    """Warn about answers that still hold think tags."""
    if not (mixed := sum(has_think_tags(prediction.answer or "") for prediction in predictions)):
        return []
    return [
        f"{mixed} of the answers hold think tags. The official rule scores all of their text, like MMAR's "
        f"script, and accuracy_extracted only the answer. Move the reasoning to `{REASONING_FIELD}`."
    ]
