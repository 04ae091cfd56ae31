"""Finds MMAR's corrected answer key, to score a file of predictions that comes without one."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.files import digest_json
from earmark.task_types.reasoning.questions import KEY_FIELDS, AnswerKey
from earmark.task_types.reasoning.rows import Row, RowFile, read_rows
from earmark.task_types.reasoning.specs import ReasoningSpec

SOURCE = "MMAR (for other questions, pass --meta FILE)"
QUESTIONS = 1000
_ID = re.compile(r"\d[-_:]\d\d")  # An id of MMAR's holds the times of its clip.
# The digest of the questions, reasoning and rubrics in the file that tasks/reasoning/MMAR.yaml pins.
JUDGING_DIGEST = "b4084c9759cdcfd9f0d1e9252ea611e8"
# The position of the right choice, where MMAR's first key had an answer that no choice matches.
CORRECTED = {
    "BV1NtQuYTELJ_00-00-00_00-00-26": 1,
    "BV1NX4y1p7Xq_00-33-16_00-33-45": 3,
    "BV16j411E7Z9_00-00-13_00-00-34": 3,
    "BV1mifMY4Ebq_00-02-41_00-03-10": 1,
    "BV1P4411677K_0-00_0-20": 0,
}


def are_other_questions(submitted: Mapping[str, Row]) -> bool:
    """Whether the rows hold questions with their right answers, and nothing marks any of them as MMAR's."""
    return all(
        "question" in row and row.keys() & KEY_FIELDS and "modality" not in row and not _ID.search(name)
        for name, row in submitted.items()
    )


def official_key(submitted: Mapping[str, Row], file: Path, cache: Path, *, judged: bool) -> AnswerKey:
    """Return MMAR's key: from the submitted rows if they hold an unchanged copy, or else by download."""
    if key := _verified_copy(submitted, judged):
        return key

    from earmark.specs.catalogue import BUILTIN, read_task
    from earmark.task_types.reasoning.downloads import download

    task = read_task(BUILTIN / "tasks" / "reasoning" / "MMAR.yaml")
    assert isinstance(task, ReasoningSpec)
    flaw = (
        f"holds no unchanged copy of MMAR's {'key and rubrics' if judged else 'key'}"
        if len(submitted) == QUESTIONS
        else f"has {len(submitted):,} rows, and MMAR has {QUESTIONS:,} questions"
    )
    advice = f"It is needed because {file} {flaw}.\nFor MMAR, pass --meta MMAR-meta.jsonl."
    if all(row.keys() & KEY_FIELDS for row in submitted.values()):
        advice += f"\nTo score these rows alone, trusting their own `answer`, pass --meta {file}."
    meta = download(str(task.data.url), str(task.data.sha256), cache, advice)
    return AnswerKey(read_rows(meta), SOURCE, judged=judged)


def _verified_copy(submitted: Mapping[str, Row], judged: bool) -> AnswerKey | None:
    """Read the answer key from the submitted rows. Return None unless its digests are MMAR's."""
    with suppress(EarmarkError, LookupError, TypeError):
        corrected = {
            name: submitted[name] | {"answer": submitted[name]["choices"][position]}
            for name, position in CORRECTED.items()
        }
        key = AnswerKey(RowFile({**submitted, **corrected}, []), SOURCE, judged=judged)
        judging = digest_json([(item.text, item.reference, item.rubric) for item in key.items])
        if key.is_mmar and (not judged or judging == JUDGING_DIGEST):
            return key
    return None
