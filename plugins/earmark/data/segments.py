"""Turns rows that name a stretch of a file into segments, and checks that the stretches exist.

A reader of label files gives its table the columns `offset` and `duration`, which a task need not name.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from earmark.audio.clips import Clip, FileClip
from earmark.audio.segments import Segment, seconds
from earmark.data import roles
from earmark.data import times as timing
from earmark.data.cells import text
from earmark.data.checks import Findings
from earmark.data.tables import Collection, Subsets, Table, all_tables
from earmark.data.times import Stretch, TimeColumns
from earmark.errors import MAX_NAMED, EarmarkError, UnreachableError, some
from earmark.specs.task import EmbeddingSpec, Times

ROUNDING = 0.1
"""By how many seconds a row's end may miss its file's, since times are rounded and codecs pad."""
WHOLE_ROUNDING = 0.5
"""The same, for times that are given in whole seconds."""
_FOR_WHOLE_FILES = "To use whole files, add `columns: {start: null}`."


def times(columns: Times, table: Table) -> list[Stretch | None]:
    """Return each row's start and end in seconds, or None for a row that has no times."""
    if timing.means_whole_files(columns):
        return [None] * len(table)
    if found := timing.named(columns, table) if timing.is_named(columns) else timing.usual(table):
        return timing.read(table, found)
    if likely := timing.likely(table):
        raise _not_named(likely)
    return [None] * len(table)


def cut(
    task: EmbeddingSpec, subsets: Subsets, findings: Findings, steps: Callable[[Subsets], Subsets]
) -> Subsets:
    """Run the loading `steps`, and replace the clip of each row that has times with that stretch of it.

    The steps come first, since they may add or repair the times, unless one of them works on the audio.
    """
    is_exempt = task.as_published and not timing.is_named(task.columns)
    if is_exempt or not task.CUTS_SEGMENTS or timing.means_whole_files(task.columns):
        return steps(subsets)
    cutter = _Cutter(task, findings)
    if any(step.audio_columns() or getattr(step, "decodes", False) for step in task.steps):
        subsets = steps(cutter.each_table(subsets, is_final=False))
    else:
        subsets = steps(subsets)
    if not cutter.found_times:
        subsets = cutter.each_table(subsets, is_final=True)
    cutter.check(subsets)
    return subsets


def _not_named(likely: TimeColumns) -> EarmarkError:
    return EarmarkError(
        f"These columns look like times: {some(map(repr, filter(None, likely)))}. If each row is a stretch "
        f"of its file, in seconds, add `{likely.as_yaml()}`. {_FOR_WHOLE_FILES}"
    )


class _Cutter:
    def __init__(self, task: EmbeddingSpec, findings: Findings) -> None:
        self._task, self._findings = task, findings
        self._segment = cache(Segment)  # Rows that name one stretch share one clip, as they do for a file.
        self._shared = cache(self._first_like)
        self._length = cache(self._measure)
        self._recordings: dict[object, Clip] = {}
        self.found_times = False

    def each_table(self, subsets: Subsets, *, is_final: bool) -> Subsets:
        """Cut all tables. Unless this `is_final`, named columns may be absent, for a step to add."""
        columns = self._task.columns
        given = [name for name in (columns.start, columns.end, columns.duration) if name]

        def side(table: Table) -> Table:
            return self._cut(table) if all(name in table for name in given) else table

        def split(data: Table | Collection) -> Table | Collection:
            if isinstance(data, Table):
                return self._cut(data) if is_final else side(data)
            if is_final and not any(all(name in it for name in given) for it in (data.queries, data.corpus)):
                timing.named(columns, data.corpus)  # Raises, and lists the columns.
            return replace(data, queries=side(data.queries), corpus=side(data.corpus))

        return {
            subset: {name: split(data) for name, data in splits.items()} for subset, splits in subsets.items()
        }

    def _cut(self, table: Table) -> Table:
        columns = self._task.columns
        is_named = timing.is_named(columns)
        certain = timing.named(columns, table) if is_named else timing.usual(table)
        first = certain or timing.likely(table)
        if not first or not (audio := self._audio_columns(table)):
            return table
        self.found_times = True
        sources = timing.of_each_clip(first, audio, table)
        try:
            timed = {name: timing.read(table, it) for name, it in sources.items()}
        except EarmarkError as error:
            if is_named:
                raise
            raise (EarmarkError(f"{error} {_FOR_WHOLE_FILES}") if certain else _not_named(first)) from None
        rows = (row for name, stretches in timed.items() for row in zip(table[name], stretches, strict=True))
        if not is_named and all(self._is_whole(*row) for row in rows):
            return table
        if not certain:
            raise _not_named(first)
        whole = [name for name in audio if name not in timed]
        self._findings.note("These columns have no times of their own, so they name whole files", whole)
        for name, stretches in timed.items():
            written = zip(table[name], *(table[column] for column in sources[name] if column), strict=True)
            self._findings.note(
                "In rows with an empty time, the stretch reaches to that end of the file",
                (
                    table.place(row)
                    for row, (clip, *own) in enumerate(written)
                    if clip and "" in map(text, own)
                ),
            )
            clips = zip((clip and self._shared(clip) for clip in table[name]), stretches, strict=True)
            table = table.with_column(
                name, [self._segment(clip, *it) if clip and it else clip for clip, it in clips]
            )
        return self._with_candidates(table, audio[-1])

    def _first_like(self, clip: Clip) -> Clip:
        """Return one clip for a recording, though several manifests name it or Hub rows each store it."""
        if isinstance(clip, FileClip):
            key: object = clip.name, clip.path, clip.via_rate
        else:
            key = clip.digest() if clip.has_stored_digest else clip
        return self._recordings.setdefault(key, clip)

    def _audio_columns(self, table: Table) -> list[str]:
        """Return the column of each row's clip, and that of its second clip if it has one."""
        task = self._task
        names = [table.find(*roles.names(task.columns, role)) for role in ("audio", *task.clip_roles)]
        names += [table.find(name) for step in task.steps for name in step.audio_columns()]
        names.append(table.find("audio"))
        distinct = dict.fromkeys(filter(None, names))
        return [name for name in distinct if any(isinstance(cell, Clip) for cell in table[name])]

    def _with_candidates(self, table: Table, documents: str) -> Table:
        """Let a candidate that names a file stand for the stretch that the rows give that file."""
        stretches: dict[Clip, dict[Clip, None]] = {}
        for role in self._task.clip_list_roles:
            for clip in filter(None, table[documents]):
                stretches.setdefault(clip.recording or self._shared(clip), {})[clip] = None
            column = roles.required(self._task.columns, table, role)
            listed = [cell if isinstance(cell, list) else None for cell in table[column]]
            if any(listed):
                cells = [
                    cell and [it for file in cell for it in stretches.get(self._shared(file), [file])]
                    for cell in listed
                ]
                table = table.with_column(column, cells)
        return table

    def _is_whole(self, clip: Clip | None, stretch: Stretch | None) -> bool:
        """Whether a file is as long as its row says, as when it was already cut from a longer one."""
        if (
            not clip
            or not stretch
            or stretch == (0, None)
            or (length := self._length(self._shared(clip))) is None
        ):
            return True
        start, end = stretch
        if end is None or (start > 0 and end <= length):
            return False
        return abs(end - start - length) <= min(ROUNDING, max(length / 20, 0.01))

    def _measure(self, recording: Clip) -> float | None:
        """Return a file's length. One that is missing or damaged is reported by other checks."""
        try:
            return None if recording.missing else seconds(recording)
        except UnreachableError:
            raise
        except EarmarkError:
            return None

    def check(self, subsets: Subsets) -> None:
        """Report the stretches that are empty, or that lie outside their files."""
        if not self.found_times:
            return
        places: dict[Segment, str] = {}
        for table in all_tables(subsets):
            for cells in table.columns.values():
                for row, cell in enumerate(cells):
                    if isinstance(cell, Segment) and cell not in places:
                        places[cell] = table.place(row)
        self._refuse(
            "Some stretches have no length",
            (f"{it.name} ({place})" for it, place in places.items() if it.start == it.end),
            "Give each an end after its start, or leave them out with a `filter` step.",
        )
        is_coarse = all(time.is_integer() for it in places for time in (it.start, it.end or 0.0))
        slack = WHOLE_ROUNDING if is_coarse else ROUNDING
        self._refuse(
            "Some stretches lie outside their files",
            (
                f"{it.name} in a file of {round(length, 3):g} s ({place})"
                for it, place in places.items()
                if (length := self._length(it.recording)) is not None
                and (it.start >= length or (it.end or 0) > length + slack)
            ),
            "Times are in seconds. If the files are already cut, add `columns: {start: null}`.",
        )

    def _refuse(self, what: str, cases: Iterable[str], fix: str) -> None:
        if shown := some(cases, MAX_NAMED):
            self._findings.errors.append(f"{what}: {shown}. {fix}")
