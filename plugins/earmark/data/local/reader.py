"""Reads local data into one table a split: finds the clips, and adds the columns that keys give."""

from earmark.data import cells, derived, templates
from earmark.data.checks import Findings
from earmark.data.local import manifests, sources, splits
from earmark.data.local.clips import audio_columns, with_clips
from earmark.data.local.joins import joined
from earmark.data.tables import DEFAULT, SOURCE, Subsets, Table, concatenate
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.task import EmbeddingSpec, Join


def read(task: EmbeddingSpec, findings: Findings) -> Subsets:
    found = sources.read(task, findings)
    table = concatenate([it.table.with_column(SOURCE, [it] * len(it.table)) for it in found])
    # A join may bring the column that names the audio, or need one that the audio's name gives.
    later = list(task.data.join)
    while later and later[0].on in table:
        table = _join(task, table, later.pop(0), findings)
    clip_roles = ["audio", *task.clip_roles, *task.clip_list_roles]
    table = derived.columns(task.columns, table, findings, clip_roles)
    table = with_clips(task, table, found, findings)
    if task.data.pattern:
        table = _with_pattern(task, table, templates.Pattern(task.data.pattern), findings)
    for join in later:
        table = _join(task, table, join, findings)
    others = [role for role in type(task.columns).model_fields if role not in clip_roles]
    table = derived.columns(task.columns, table, findings, others)
    of_rows = splits.of_rows(task, table, findings)
    if "split" not in table and any(it.split for it in found):
        table = table.with_column("split", [*of_rows])
    columns = {name: column for name, column in table.columns.items() if name != SOURCE}
    tables = Table(columns, table.class_names).grouped(of_rows)
    findings.drop("Rows left out for being in none of the `held_out` lists", len(tables.pop("", ())))
    return {DEFAULT: {**tables}}


def _join(task: EmbeddingSpec, table: Table, join: Join, findings: Findings) -> Table:
    other = manifests.read(
        join.path, join.path.name, [join.key or join.on], join.header, sources.text_columns(task)
    )
    return joined(table, other, join, findings)


def _with_pattern(task: EmbeddingSpec, table: Table, pattern: templates.Pattern, findings: Findings) -> Table:
    if taken := some(repr(name) for name in pattern.names if name in table):
        raise EarmarkError(f"data.pattern: the data has a column {taken} already. Choose another name.")
    column = audio_columns(task, table)[0]
    cells.refuse_gaps(table, column, (row for row, clip in enumerate(table[column]) if clip is None))
    names = [clip.name for clip in table[column]]
    values = {name: pattern.match(name) for name in dict.fromkeys(names)}
    kept = {row: found for row, name in enumerate(names) if (found := values[name])}
    if odd := [name for name, found in values.items() if not found]:
        if not kept or not all(source.is_listing for source in table[SOURCE]):
            raise EarmarkError(
                f"data.pattern: {pattern.text!r} does not fit {some(odd, MAX_NAMED if kept else 5)}."
            )
        findings.drop(f"Clips passed over for not fitting `pattern` ({some(odd, 3)})", len(odd))
    table = table.take(kept)
    for at, name in enumerate(pattern.names):
        table = table.with_column(name, [found[at] for found in kept.values()])
    return table
