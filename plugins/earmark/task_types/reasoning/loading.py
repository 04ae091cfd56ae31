"""Loads a reasoning task's questions, and finds their audio."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from earmark.audio.clips import Clip, FileClip, Input
from earmark.audio.folders import Locator
from earmark.audio.segments import Segment
from earmark.data.segments import times
from earmark.data.tables import LINE, Table
from earmark.encoders.prompt import Prompt
from earmark.results.predictions import Columns, joined
from earmark.task_types.contract import Listing, TaskData
from earmark.task_types.reasoning.downloads import Archive, ArchiveClip, download
from earmark.task_types.reasoning.questions import AnswerKey
from earmark.task_types.reasoning.rows import Fault, raise_faults, read_rows
from earmark.task_types.reasoning.specs import ReasoningSpec


class Questions(AnswerKey, TaskData):
    """A task's validated questions and their clips. No audio is decoded until a model needs it."""

    def __init__(self, task: ReasoningSpec, cache: Path) -> None:
        data = task.data
        if data.path:
            file = data.path / "MMAR-meta.jsonl" if data.path.is_dir() else data.path
        else:
            advice = f"To use a copy on disk, save tasks/{task.name}.yaml with `data: {{path: FOLDER}}`."
            file = download(str(data.url), str(data.sha256), cache, advice)
        source, judged = data.url or str(file), task.judge is not None
        super().__init__(read_rows(file), source, judged=judged, official_rule=task.official_rule)
        self._locator = Locator(data.audio_folder or file.parent)
        self._channel, self._times = data.channel, task.columns
        self._archive = None
        if data.hub and data.revision and data.archive:
            self._archive = Archive(data.hub, data.revision, data.archive, cache)

    @cached_property
    def _clips(self) -> list[Clip]:
        paths = [(item.audio, f"id {item.id!r}") for item in self.items if item.audio]
        archive = self._archive
        clips: list[Clip] = [
            ArchiveClip(archive, path) if archive else self._locator.clip(path, at) for path, at in paths
        ]
        for clip in clips:
            clip.channel, clip.strict = self._channel, not self.is_mmar
        if self.is_mmar:
            return clips
        fields = self.table({LINE: [f"id {name!r}" for name in self.names]})
        table = Table({name: list(cells) for name, cells in fields.items()})
        stretches = times(self._times, table.take(at for at, item in enumerate(self.items) if item.audio))
        return [Segment(clip, *it) if it else clip for clip, it in zip(clips, stretches, strict=True)]

    def clips(self) -> list[Clip]:
        faults = (Fault(repr(it.id), "there is no `audio_path`.") for it in self.items if not it.audio)
        raise_faults(self.source, faults)
        clips = self._clips
        self._locator.refuse_missing()
        return clips

    @cached_property
    def clip_digests(self) -> dict[str, str]:
        """A digest of each question's audio, if it is there. Scoring a file of predictions needs none."""
        names = (item.id for item in self.items if item.audio)
        return {
            name: clip.digest() for name, clip in zip(names, self._clips, strict=True) if not clip.missing
        }

    def __len__(self) -> int:
        return len(self.items)

    def files(self) -> Iterator[Path]:
        whole = (clip.recording or clip for clip in self._clips)
        return (clip.path for clip in whole if isinstance(clip, FileClip))

    def table(self, columns: Columns) -> Columns:
        """Return a table of the questions: their ids, then `columns`, then the fields of their file."""
        rows = [self.rows[name] for name in self.names]
        fields = dict.fromkeys(field for row in rows for field in row if field != "id")
        return joined({"name": self.names, **columns}, {it: [row.get(it) for row in rows] for it in fields})

    def listing(self) -> Listing:
        inputs = list(map(Input, self.names, self.clips()))
        return Listing(inputs, [Prompt()] * len(inputs), self.table({}))
