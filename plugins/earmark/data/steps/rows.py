"""The steps that choose rows."""

import sys
from typing import Any

import numpy as np

from earmark.audio import waveforms
from earmark.audio.clips import Clip
from earmark.data.cells import canonical, unified
from earmark.data.hub.clips import ArrowClip
from earmark.data.steps.cells import as_text, class_names, clips, groups_of, items, spellings
from earmark.data.stratify import iterative_subsample
from earmark.data.tables import Splits, Table
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.steps import Filter, Subsample

_UNDECODABLE = -1


def keep(step: Filter, table: Table) -> Table:
    wanted, unwanted = ({*texts, *map(canonical, texts)} for texts in (step.in_ or (), step.not_in or ()))
    names = class_names(table, step.column)
    undecodable: list[str] = []

    def passes(cell: Any) -> bool:
        texts = {text for item in items(cell) for text in spellings(item, names)}
        texts |= {text.strip() for text in texts}
        if (step.in_ is not None and not texts & wanted) or texts & unwanted:
            return False
        if step.not_empty and all(text.strip() in ("", "NaN") for text in texts):
            return False
        if not step.decodes:
            return True
        if (length := _length(cell)) == _UNDECODABLE and step.undecodable == "error":
            undecodable.append(cell.name)
        return length >= (step.min_samples or 1)

    cells = clips(table, step.column) if step.decodes else table[step.column]
    kept = table.take(row for row, cell in enumerate(cells) if passes(cell))
    if undecodable:
        raise EarmarkError(
            f"Cannot decode {some(undecodable, MAX_NAMED)}. Add `undecodable: drop` to leave such clips out."
        )
    if len(table) and not len(kept):
        found = some(map(repr, dict.fromkeys(map(as_text, cells))))
        raise EarmarkError(f"No row is left. The column {step.column!r} holds {found}.")
    return kept


def _length(clip: Clip | None) -> int:
    if clip is None:
        return 0
    return clip.recall("samples", _count_samples) if isinstance(clip, ArrowClip) else _count_samples(clip)


def _count_samples(clip: Clip) -> int:
    try:
        return sum(len(window.samples) for window in waveforms.windows(clip, None, 60))
    except waveforms.CancellingError:  # Such a clip decodes. It is named when a model is to hear it.
        return sys.maxsize
    except (waveforms.EmptyError, waveforms.NonFiniteError):
        return 0
    except waveforms.UndecodableError:
        return _UNDECODABLE


def subsample(step: Subsample, table: Table) -> Table:
    labels = table[step.label]
    if len(labels) <= step.n:
        return table
    if any(isinstance(label, list | tuple) for label in labels):
        return table.take(iterative_subsample([items(label or []) for label in labels], step.n, step.seed))
    return table.take(_stratified(step, labels, numbered=bool(class_names(table, step.label))))


def _stratified(step: Subsample, labels: list[Any], numbered: bool) -> list[int]:
    """The sampler of `datasets` itself, since any other would pick other rows than mteb does."""
    from datasets.utils.stratify import stratified_shuffle_split_generate_indices

    classes = groups_of(labels)
    if lone := [label for label, members in classes.items() if len(members) == 1]:
        raise EarmarkError(f"Each label needs two rows, and {some(lone)} has one. `filter` it out first.")
    rest = len(labels) - step.n
    if min(step.n, rest) < len(classes):
        raise EarmarkError(
            f"With {len(classes)} labels and {len(labels)} rows, `n` must be from {len(classes)} to "
            f"{len(labels) - len(classes)}, or at least {len(labels)}."
        )
    keys = np.array(labels if numbered else unified([*map(as_text, labels)]))
    draws = stratified_shuffle_split_generate_indices(keys, rest, step.n, np.random.default_rng(step.seed))
    return [int(row) for row in next(draws)[1]]


def number_labels(column: str, splits: Splits) -> Splits:
    """mteb numbers labels in their order as text before it subsamples, and so a probe sees 10 before 2."""
    tables = {split: table for split, table in splits.items() if isinstance(table, Table)}
    labels = [label for table in tables.values() for label in table[column]]
    if not all(type(label) is int for label in labels) or any(
        class_names(t, column) for t in tables.values()
    ):
        return splits
    names = sorted(set(map(str, labels)))
    numbers = {int(name): number for number, name in enumerate(names)}
    return splits | {
        split: Table(
            {**table.columns, column: [numbers[label] for label in table[column]]},
            {**table.class_names, column: names},
        )
        for split, table in tables.items()
    }
