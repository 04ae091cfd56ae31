"""Turns a table of timed events into one with a row for each window of each recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from earmark.audio.clips import Clip, FileClip
from earmark.audio.segments import Segment, seconds
from earmark.data import cells, roles, segments
from earmark.data.checks import Findings
from earmark.data.tables import LINE, Table, positions
from earmark.errors import EarmarkError
from earmark.task_types.detection import windows
from earmark.task_types.embedding.task import EmbeddingTask
from earmark.task_types.labelled import content

MAX_WINDOWS = 1_000_000


@dataclass(frozen=True)
class Recording:
    clip: Clip
    length: float
    rows: list[int]
    events: dict[str, list[tuple[float, float]]]
    """The start and end of each event, by its label."""


def recordings(task: EmbeddingTask, table: Table, findings: Findings) -> list[Recording]:
    """Gathers each recording's events. A row with neither a label nor times only names its recording."""
    clips, column = task.clips(table), roles.required(task.columns, table, "label")
    labels = [label.strip() for label in cells.single(table, column)]
    times = segments.times(task.columns, table)
    if not any(times):
        raise EarmarkError(
            "Detection needs the times of events. Name their columns, as in `columns: {start: onset, end: "
            "offset}`. For labels of whole clips, use `type: multilabel`."
        )
    findings.fault(
        "Some rows have a label and no times, or times and no label",
        (table.place(row) for row, label in enumerate(labels) if bool(label) != bool(times[row])),
        "Give both for an event, or neither for a recording that has none.",
    )
    found, outside = [], []
    for rows in positions(map(_identity, clips)).values():
        if (clip := clips[rows[0]]).missing:
            continue
        with findings.gathering():
            found.append(recording := Recording(clip, length := seconds(clip), rows, {}))
            for row in rows:
                if labels[row] and (stretch := times[row]):
                    start, end = stretch[0], length if stretch[1] is None else stretch[1]
                    if start >= length or end > length + segments.WHOLE_ROUNDING:
                        outside.append(f"{Segment(clip, *stretch).name} in {length:g} s ({table.place(row)})")
                    recording.events.setdefault(labels[row], []).append((start, min(end, length)))
    findings.fault("Some events lie outside their files", outside, "Times are in seconds.")
    return found


def _identity(clip: Clip) -> object:
    """Rows of a Hub dataset hold a copy each of their recording, perhaps each under another name."""
    return (clip.name, content.identity(clip)) if isinstance(clip, FileClip) else content.identity(clip, None)


def of_windows(
    task: EmbeddingTask, table: Table, found: Sequence[Recording], window: float, hop: float
) -> Table:
    """Windows get their events' labels as a list, and the columns that describe whole recordings."""
    if (count := sum(windows.count(each.length, window, hop) for each in found)) > MAX_WINDOWS:
        raise EarmarkError(
            f"The recordings would make {count:,} windows, and the limit is {MAX_WINDOWS:,}. "
            "Raise `protocol.hop` and `protocol.window`, or use fewer recordings."
        )
    clips: list[Segment] = []
    labels: list[list[str]] = []
    rows: list[int] = []
    for each in found:
        starts, ends = windows.cut(each.length, window, hop)
        held: list[list[str]] = [[] for _ in starts]
        for label, events in sorted(each.events.items()):
            for at in windows.holding(starts, ends, events).tolist():
                held[at].append(label)
        clips += (Segment(each.clip, *stretch) for stretch in zip(starts, ends, strict=True))
        labels += held
        rows += [each.rows[0]] * len(starts)
    audio, label = (roles.required(task.columns, table, role) for role in ("audio", "label"))
    columns = {**_shared_columns(task, table, found).take(rows).columns, audio: clips, label: labels}
    columns |= {"start": [clip.start for clip in clips], "end": [clip.end for clip in clips]}
    return Table(columns, table.class_names)


def _shared_columns(task: EmbeddingTask, table: Table, found: Sequence[Recording]) -> Table:
    needed = {roles.optional(task.columns, table, role) for role in ("group", "fold")}
    needed |= {table.find(name) for name in task.slices}
    kept: dict[str, list[Any]] = {}
    for name, column in table.columns.items():
        mixed = [each.clip.name for each in found if len({cells.text(column[row]) for row in each.rows}) > 1]
        if not mixed or name == LINE:
            kept[name] = column
        elif name in needed:
            raise EarmarkError(
                f"{name!r} differs between the rows of {mixed[0]}. In detection, a group, a fold or a slice "
                "holds whole recordings."
            )
    return Table(kept)
