"""Decides which split each row of local data is in."""

from earmark.data import cells, roles
from earmark.data.checks import Findings
from earmark.data.local import held_out
from earmark.data.local.clips import audio_columns
from earmark.data.local.sources import folder_splits
from earmark.data.tables import SOURCE, Table
from earmark.specs.task import EmbeddingSpec

UNSPLIT = "test"
"""The name of the only split of data that has none."""


def of_rows(task: EmbeddingSpec, table: Table, findings: Findings) -> list[str]:
    """Return each row's split, or "" to leave the row out."""
    own = _own(task, table)
    if not task.data.held_out:
        return own or [UNSPLIT] * len(table)
    listed = held_out.listed(task, table, audio_columns(task, table)[0], findings)
    closed = set(map(roles.split_name, task.data.held_out))  # A list holds all of its split.
    rest = ("" if split in closed else split for split in own or ["train"] * len(table))
    return [listed.get(row, split) for row, split in enumerate(rest)]


def _own(task: EmbeddingSpec, table: Table) -> list[str] | None:
    """Return the splits that the rows' files, a column or the clips' folders give."""
    column = roles.optional(task.columns, table, "split")
    is_named, is_stated = bool(task.columns.split), isinstance(task.data.path, dict)
    # Folds that the task asks for come before splits that merely happen to be there.
    if task.has_fold_column and not (is_named or is_stated or task.splits):
        return None
    of_files: list[str] = [source.split for source in table[SOURCE]]
    if all(of_files):
        # A file's split comes first, but a development set's own column may set its training rows apart.
        if not column or (not is_named and (is_stated or "train" in of_files)):
            return of_files
        written = (roles.split_name(cell.strip()) for cell in cells.single(table, column))
        pairs = zip(written, of_files, strict=True)
        return [cell if cell and (is_named or split != "test") else split for cell, split in pairs]
    if column:
        return list(map(roles.split_name, cells.filled(table, column)))
    names = ([cells.text(clip) for clip in table[column]] for column in audio_columns(task, table))
    return next(filter(None, map(folder_splits, names)), None)
