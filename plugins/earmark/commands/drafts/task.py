"""Drafts a task's YAML from a folder of audio or a manifest, inferring the type and the columns."""

from pathlib import Path

from earmark.audio.folders import is_audio, is_hidden
from earmark.commands.drafts.draft import DRAFTED_TYPES, Draft
from earmark.data import cells, roles
from earmark.data.local import manifests
from earmark.data.local import reader as local
from earmark.data.tables import Table
from earmark.errors import EarmarkError, some

SAMPLE = 20
MEANINGS = {
    "audio": "each clip's file",
    "audio2": "the second clip",
    "label": "what is to be told apart",
    "text": "each clip's text",
    "candidates": "what each row ranks",
    "split": "train or test",
    "fold": "the folds of cross-validation",
}


def draft_task(draft: Draft, path: Path, type: str | None, label: str | None) -> None:
    path = _only_manifest(path) or path
    found = local.find_manifests(path)
    table, columns = Table({}), {}
    if found:
        name, file, _ = found[0]
        table = manifests.read(file, name, roles.USUAL["audio"])
        columns = _columns(table, label, type)
    type = type or _type(table, columns)
    draft.set("type", type, f"one of {', '.join(DRAFTED_TYPES)}")
    draft.set("data")
    draft.set("  path", path, "relative to this file" if found else "a folder for each class")
    if found:
        if folder := _audio_folder(found[0][1].parent, table[columns["audio"]][0]):
            draft.set("  audio_folder", folder, "where the manifest's paths start")
        _set_columns(draft, table, columns, type)
    if type == "zeroshot":
        draft.set("template", "This is the sound of {label}", "the text for each class")
    draft.lines.append("")
    if type in ("classification", "multilabel"):
        draft.offer("protocol", "{examples_per_class: 8}", "the training clips that the probe is given")
    draft.offer("tolerance", "0.01", "how far the score may drop below its baseline")
    draft.offer("min_score", "0.5", "a floor that needs no baseline")
    draft.offer("conditions", "[{noise: white, snr: [20, 10, 0]}]", "run it in noise as well")


def _only_manifest(path: Path) -> Path | None:
    """Find the one manifest in a folder that names audio files, if none is called metadata."""
    if not path.is_dir() or local.find_manifests(path):
        return None
    found = []
    for file in local.manifests_in(path):
        try:
            if _audio_columns(manifests.read(file, file.name, roles.USUAL["audio"])):
                found.append(file)
        except EarmarkError as error:
            raise EarmarkError(f"{error} If it is not this data's manifest, move it away.") from None
    if len(found) > 1:
        raise EarmarkError(f"{path} has several manifests: {some(file.name for file in found)}. Name one.")
    return found[0] if found else None


def _audio_columns(table: Table) -> list[str]:
    def names_audio(cell: object) -> bool:
        embedded = isinstance(cell, bytes) or (isinstance(cell, dict) and "bytes" in cell)
        return embedded or (isinstance(cell, str) and is_audio(cell.strip()))

    return [column for column in table.names if any(map(names_audio, table[column][:SAMPLE]))]


def _columns(table: Table, label: str | None, type: str | None) -> dict[str, str]:
    columns = {role: column for role, names in roles.USUAL.items() if (column := table.find(*names))}
    spare = [column for column in _audio_columns(table) if column not in columns.values()]
    if "audio" not in columns:
        if not spare:
            raise EarmarkError(f"No column names audio files. The columns are: {some(table.names, 20)}.")
        columns["audio"] = spare.pop(0)
    if label:
        table[label]  # Refuses a column that is not there.
        return {**{role: name for role, name in columns.items() if name != label}, "label": label}
    searched = "text" in columns and type in (None, "retrieval", "reranking")
    if "label" not in columns and not searched:
        others = [column for column in table.names if column not in [*columns.values(), *spare]]
        likely = [column for column in others if _repeats(table, column)] or others
        if not likely:
            raise EarmarkError("The manifest has no labels. Add a column called label, or one called text.")
        columns["label"] = likely[0]
    matches = "label" in columns and {cells.text(c).casefold() for c in table[columns["label"]]} <= {
        *cells.TRUTHS
    }
    if spare and (type == "pair" or (type is None and matches)):
        columns.setdefault("audio2", spare[0])
    return columns


def _repeats(table: Table, column: str) -> bool:
    return 2 <= len(set(map(cells.text, table[column]))) <= len(table) / 2


def _type(table: Table, columns: dict[str, str]) -> str:
    if "candidates" in columns:
        return "reranking"
    if columns and "label" not in columns:
        return "retrieval"
    if "audio2" in columns:
        return "pair"
    labels = table[columns["label"]] if columns else []
    if any(isinstance(cell, list) or any(mark in str(cell) for mark in ";|[") for cell in labels):
        return "multilabel"
    return "classification"


def _set_columns(draft: Draft, table: Table, columns: dict[str, str], type: str) -> None:
    probed = type in ("classification", "multilabel")
    by_text = type in ("retrieval", "reranking") and "label" not in columns
    used = {
        "audio2": type == "pair",
        "text": by_text,
        "candidates": type == "reranking",
        "fold": probed and "split" not in columns,
    }
    draft.set("columns")
    for role, meaning in MEANINGS.items():
        if role in columns and used.get(role, True):
            draft.set(f"  {role}", columns[role], meaning)
    others = [column for column in table.names if column not in columns.values() and _repeats(table, column)]
    if others and "label" in columns and type != "pair":
        draft.remarks.append(
            f"The label is {columns['label']!r}. It could also be: {some(map(repr, others))}."
        )
    for column in others if "split" not in columns else ():
        if {cells.text(cell).casefold() for cell in table[column]} <= {*roles.SPLITS}:
            draft.set("  split", column, MEANINGS["split"])
            break
    if probed:
        draft.offer("  group", "speaker", "keeps each speaker or recording on one side of the folds")
    if by_text:
        ranks_texts = type == "reranking" and columns.get("candidates") not in _audio_columns(table)
        draft.set("document" if ranks_texts else "query", "text", "the other side is audio")


def _audio_folder(start: Path, first: object) -> Path | None:
    """Find the folder near the manifest that holds its first clip. None if it is the manifest's own."""
    if not isinstance(first, str):
        return None
    name = first.strip().replace("\\", "/")
    near = [start, *sorted(start.iterdir()), start.parent, *sorted(start.parent.glob("audio*"))]
    found = next((f for f in near if not is_hidden(f.name) and (f / name).is_file()), start)
    return None if found == start else found
