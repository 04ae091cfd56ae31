"""Assigns rows to splits by lists of their files, or of their ids or groups."""

import re

from earmark.audio.folders import by_ending, is_audio, loose_path
from earmark.data import cells, roles
from earmark.data.checks import Findings
from earmark.data.local.manifests import read_lines
from earmark.data.tables import Table, loosely, positions
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.task import EmbeddingSpec


def listed(task: EmbeddingSpec, table: Table, audio: str, findings: Findings) -> dict[int, str]:
    """Return the split of each row that one of the task's lists names."""
    index = _Index(task, table, audio)
    splits: dict[int, str] = {}
    for written, file in task.data.held_out.items():
        split, known = roles.split_name(written), 0
        unknown: list[str] = []
        for line, place in read_lines(file, file.name):
            words = [
                word.strip('" ')
                for word in re.split(r"[\t,;|]" if re.search(r"[\t,;|]", line) else " ", line)
            ]
            rows = index.rows(line, place) or index.rows(next(filter(is_audio, words), words[0]), place)
            is_header = not known and not unknown and index.columns.intersection(map(loosely, words))
            if not rows and not is_header and not line.startswith("#") and any(words):
                unknown.append(f"{line} ({place})")
            known += bool(rows)
            for row in rows:
                if splits.setdefault(row, split) != split:
                    raise EarmarkError(f"data.held_out: {line} ({place}) is also in the {splits[row]} list.")
        if not known:
            raise EarmarkError(
                f"data.held_out: {file.name} names none of the clips, such as {cells.text(table[audio][0])}. "
                f"It has {some(unknown) or 'no lines'}."
            )
        if task.data.missing_audio == "drop":
            findings.drop(f"Lines of {file.name} that name no clip", len(unknown))
        elif unknown:
            findings.errors.append(
                f"data.held_out: the data has no {some(unknown, MAX_NAMED)}. Correct them, or pass over them "
                "with `missing_audio: drop` under `data:`."
            )
    return splits


class _Index:
    def __init__(self, task: EmbeddingSpec, table: Table, audio: str) -> None:
        self._files = positions(loose_path(cells.text(clip)) for clip in table[audio])
        self._endings = by_ending(self._files)
        keys = filter(None, [table.find("id"), roles.optional(task.columns, table, "group")])
        self._values = [positions(loose_path(cells.text(cell)) for cell in table[key]) for key in keys]
        self.columns = set(map(loosely, [*table.names, *roles.USUAL["audio"]]))

    def rows(self, entry: str, place: str) -> list[int]:
        """Return the rows of a file. The list's paths may start above those of the data, or below."""
        if not (name := loose_path(entry)):
            return []
        parts = name.split("/")
        shorter = ("/".join(parts[start:]) for start in range(len(parts)))
        files = self._endings.get(name) or [it for it in shorter if it in self._files][:1]
        if len(files) > 1 and name not in self._files:
            raise EarmarkError(f"data.held_out: {entry} ({place}) could be any of {some(files)}.")
        if files:
            return self._files.get(name) or self._files[files[0]]
        return next((values[name] for values in self._values if name in values), [])
