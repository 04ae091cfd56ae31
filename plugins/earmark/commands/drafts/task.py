"""Drafts a task's YAML from a data set as it is shipped, and checks the draft by loading it."""

import os
from collections import Counter
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from earmark.audio.clips import Clip, FileClip
from earmark.audio.segments import Segment
from earmark.commands.drafts import layouts
from earmark.commands.drafts.choices import Choices
from earmark.commands.drafts.draft import NULL, Draft
from earmark.commands.drafts.layout import Layout
from earmark.commands.drafts.options import Options
from earmark.data import cells, roles
from earmark.data.checks import Findings
from earmark.data.tables import Table
from earmark.errors import EarmarkError, some
from earmark.specs.catalogue import BUILTIN, Catalogue, read_task
from earmark.specs.model import EncoderSpec
from earmark.task_types.context import Context
from earmark.task_types.embedding import loading
from earmark.task_types.embedding.task import EmbeddingTask
from earmark.task_types.reasoning.loading import Questions
from earmark.task_types.reasoning.task import ReasoningTask

MEANINGS = {
    "path": "relative to this file",
    "audio_folder": "where the paths of the clips start",
    "header": "the columns of the list",
    "pattern": "columns from each clip's path",
    "held_out": "the lists of held-out clips",
    "audio": "each clip's file",
    "audio2": "the second clip",
    "label": "what is to be predicted",
    "text": "each clip's text",
    "candidates": "what each row ranks",
    "split": "train or test",
    "fold": "the folds of cross-validation",
    "group": "stays on one side of every fold",
    "subset": "each is scored on its own",
    "start": "null means whole files",
    "query": "the other side is audio",
    "document": "the other side is audio",
    "separator": "between the labels of a cell",
    "template": "the text for each class",
}
MAX_COMPARED = 6
"""How many descriptions in one folder are read, to see whether they agree."""


def draft_task(draft: Draft, path: Path, options: Options) -> None:
    layout, *others = _preferred(layouts.find(path, options), path, options, draft.file)
    if (options.type or layout.type) == "reasoning":
        keys, remarks = _questions(layout), ["Type: reasoning.", *layout.remarks]
    else:
        choices = Choices(layout, options, draft.file)
        keys, remarks = choices.keys, choices.remarks
    for key, title in (("path", "Data"), ("held_out", "Held out"), ("audio_folder", "Audio")):
        if paths := layout.data.get(key):
            each = paths.items() if isinstance(paths, dict) else [("", paths)]
            shown = (os.path.relpath(it) + f" ({split})" * bool(split) for split, it in each)
            draft.remarks.append(f"{title}: {some(shown)}.")
    if others:
        draft.remarks[0] += f" It could also be {some(it.name for it in others)}."
    draft.remarks += remarks
    _set(draft, keys)
    draft.lines.append("")
    if keys["type"] in ("classification", "multilabel"):
        draft.offer("protocol", "{examples_per_class: 8}", "the training clips that the probe is given")
    draft.offer("tolerance", "0.01", "how far the score may drop below its baseline")
    draft.offer("min_score", "0.5", "a floor that needs no baseline")
    draft.offer("conditions", "[{noise: white, snr: [20, 10, 0]}]", "run it in noise as well")


def _set(draft: Draft, keys: dict[str, Any], indent: str = "") -> None:
    for key, value in keys.items():
        if isinstance(value, dict):
            if value:
                draft.set(indent + key, comment=MEANINGS.get(key, ""))
                _set(draft, value, f"{indent}  ")
        else:
            draft.set(indent + key, NULL if value is None else value, MEANINGS.get(key, ""))


def _questions(layout: Layout) -> dict[str, Any]:
    path = layout.data["path"]
    if isinstance(path, dict):
        layout.data["path"] = path.get("test") or [*path.values()][-1]
        if isinstance(folders := layout.data.get("audio_folder"), dict):
            layout.data["audio_folder"] = folders.get("test") or [*folders.values()][-1]
    if layout.data["path"].suffix.lower() in (".csv", ".tsv", ".parquet"):
        raise EarmarkError(f"{layout.name} holds questions, which are read from JSON. Save it as JSON Lines.")
    return {"type": "reasoning", "data": layout.data}


def _preferred(found: list[Layout], path: Path, options: Options, file: Path) -> list[Layout]:
    """Put first the one layout that has splits, or any if all give the same rows. Otherwise raise."""
    divided = [it for it in found if isinstance(it.data["path"], dict)]
    if len(found) == 1 or len(divided) == 1:
        return sorted(found, key=lambda it: it not in divided)
    try:
        rows = [_rows(Choices(it, options, file), file) for it in found] if len(found) <= MAX_COMPARED else []
    except EarmarkError:
        rows = []
    if not rows or any(it != rows[0] for it in rows):
        raise EarmarkError(f"{path} has several manifests: {some((it.name for it in found), 20)}. Name one.")
    return found


def _rows(choices: Choices, file: Path) -> Counter[Hashable]:
    """Return what a draft would score, in a form that does not depend on how it was written down."""
    task = read_task(file, choices.keys)
    assert isinstance(task, EmbeddingTask)
    rows: Counter[Hashable] = Counter()
    for splits in loading.read(task, (), Findings())[0].values():
        for split, table in splits.items():
            assert isinstance(table, Table)
            names = (
                table.find(*roles.names(task.columns, it)) for it in ("audio", "audio2", "label", "text")
            )
            columns = [map(_content, table[name]) for name in names if name]
            rows.update((task.type, split, *row) for row in zip(*columns, strict=True))
    return rows


def _content(cell: object) -> Hashable:
    if isinstance(cell, Segment):
        return _content(cell.recording), round(cell.start, 3), cell.end and round(cell.end, 3)
    if isinstance(cell, Clip):
        return cell.path.resolve() if isinstance(cell, FileClip) else cell.digest()
    return cells.TRUTHS.get(text := cells.text(cell).strip(), text)


def check(file: Path) -> tuple[list[str], str]:
    """Load a task as a run would. Return what that found, and a built-in model that can run it."""
    task = read_task(file.resolve())
    if isinstance(task, ReasoningTask):
        questions = Questions(task, Context().cache)
        questions.clips()
        return [
            f"It is a reasoning task with {len(questions):,} questions.",
            *questions.notes,
        ], "captions-smollm2"
    assert isinstance(task, EmbeddingTask)
    data, model = task.load(), Catalogue(BUILTIN).models.named("logmel")
    assert isinstance(model, EncoderSpec)
    task.plans(data, model)
    clips = {input.audio for part in data.parts for input in part.inputs if input.audio}
    article = "an" if task.type[0] in "aeiou" else "a"
    found = [f"It is {article} {task.type} task with {len(clips):,} clips.", *data.notes]
    return found, "cascade" if "text" in task.needs else "logmel"
