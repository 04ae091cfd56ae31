"""Assigns rows to splits by lists of their files, or of their ids or groups."""

import re
from collections import Counter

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
        lines = read_lines(file, file.name)
        for (line, place), rows in zip(lines, index.rows(lines), strict=True):
            words = _words(line)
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


def _words(line: str) -> list[str]:
    return [word.strip('" ') for word in re.split(r"[\t,;|]" if re.search(r"[\t,;|]", line) else " ", line)]


class _Index:
    def __init__(self, task: EmbeddingSpec, table: Table, audio: str) -> None:
        self._files = positions(loose_path(cells.text(clip)) for clip in table[audio])
        self._endings = by_ending(self._files)
        keys = filter(None, [table.find("id"), roles.optional(task.columns, table, "group")])
        self._values = {key: positions(loose_path(cells.text(cell)) for cell in table[key]) for key in keys}
        self.columns = set(map(loosely, [*table.names, *roles.USUAL["audio"]]))

    def rows(self, lines: list[tuple[str, str]]) -> list[list[int]]:
        """Return the rows of each line. Where `3` is a file and a speaker, the other lines tell which."""
        readings = []
        for line, _ in lines:
            words = _words(line)
            readings.append(self._readings(line) or self._readings(next(filter(is_audio, words), words[0])))
        counts = Counter(kind for each in readings for kind in {kind for kind, _ in each})
        found = []
        for (line, place), each in zip(lines, readings, strict=True):
            most = max((counts[kind] for kind, _ in each), default=0)
            likely = {(kind, name): rows for (kind, name), rows in each.items() if counts[kind] == most}
            first, *others = [*likely.values()] or [[]]
            if any(rows != first for rows in others):
                raise EarmarkError(
                    f"data.held_out: {line} ({place}) could be any of "
                    f"{some(f'the {kind} {name}' for kind, name in likely)}. List the files by their paths."
                )
            found.append(first)
        return found

    def _readings(self, entry: str) -> dict[tuple[str, str], list[int]]:
        """Return what an entry may name. A list's paths may start above those of the data, or below."""
        if not (name := loose_path(entry)):
            return {}
        parts = name.split("/")
        shorter = ("/".join(parts[start:]) for start in range(len(parts)))
        files = self._endings.get(name) or [it for it in shorter if it in self._files][:1]
        found = {("file", it): self._files[it] for it in ([name] if name in self._files else files[:3])}
        return found | {(key, name): rows[name] for key, rows in self._values.items() if name in rows}
