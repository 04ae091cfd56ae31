"""Chooses a task's type and the role of each column, and says what it chose."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from earmark.commands.drafts import divisions, labels, words
from earmark.commands.drafts.layout import Layout
from earmark.commands.drafts.options import NO_GROUP, Options
from earmark.commands.drafts.words import quoted
from earmark.data import roles, times
from earmark.data.checks import Findings
from earmark.data.local import reader
from earmark.data.tables import Table, concatenate
from earmark.errors import EarmarkError, some
from earmark.specs.catalogue import read_task
from earmark.specs.task import TASK_TYPES, EmbeddingSpec

SEARCHES = ("retrieval", "reranking")
PAIRS = ("pair", "verification")
TEXTS = {*roles.USUAL["text"], "captions", "description"}


class Choices:
    """The keys of a task for one layout. Raises where the data leaves a choice open."""

    def __init__(self, layout: Layout, options: Options, file: Path) -> None:
        self.layout, self.options = layout, options
        self.columns = dict(layout.columns)
        self.other_keys: dict[str, Any] = {}
        self.remarks = list(layout.remarks)
        self.table, self.sides = _read(layout, file)
        table = self.table
        self.audio = table.find(self.columns.get("audio", "audio")) or "audio"
        self.times = times.usual(table) or times.likely(table)
        self.split, self.fold = divisions.split_column(table), divisions.fold_column(table)
        self.groups = divisions.group_columns(table)
        self.texts = _texts(table)
        taken = {self.audio, *layout.second_clips, self.split, self.fold, *(self.times or ()), *self.texts}
        taken |= {table.find("start"), table.find("end")} if self.times else set()
        self.free = [it for it in table.names if it not in taken and it != table.find("candidates")]
        self.free = [it for it in self.free if not any(isinstance(cell, bytes | dict) for cell in table[it])]
        self.label = self._label()
        self._set_times()
        self.type, alternatives = (options.type, []) if options.type else self._type()
        self.remarks.insert(0, _choice("Type", self.type, alternatives, "--type"))
        self._set_roles()
        self._set_splits()
        self._set_group()

    @property
    def keys(self) -> dict[str, Any]:
        return {"type": self.type, "data": self.layout.data, "columns": self.columns, **self.other_keys}

    def _label(self) -> list[str]:
        table, options = self.table, self.options
        if options.label:
            return [*map(table.name_of, options.label)]
        named = labels.named(table, self.free)
        if self.texts and (options.type or self.layout.type) in SEARCHES and "candidates" not in table:
            return []
        possible = labels.candidates(table, self.free)
        plain = [it for it in possible if it not in self.groups and it != options.group]
        if self.texts:  # Such as the id of a sentence that several speakers read.
            plain = [it for it in plain if not words.are_alike(table, it, self.texts[0])]
        if self.layout.second_clips:
            plain = [it for it in self.free if labels.are_truths(table, it)] or plain
        is_captioned = any(words.words(it) & {"caption", "captions", "description"} for it in self.texts)
        if self.texts and not named and options.type in (None, *SEARCHES) and (is_captioned or not plain):
            return []
        if found := named or plain or possible:
            return labels.choose(table, found, bool(self.texts))
        if self.layout.second_clips and options.type in SEARCHES:
            return []
        others = f" Or give --label with one of: {quoted(self.free)}." if self.free else ""
        raise EarmarkError(f"The data has no labels. Add a column called label, or one called text.{others}")

    def _set_times(self) -> None:
        if not (found := self.times):
            return
        named = quoted(filter(None, found))
        if self.options.type != "detection" and divisions.are_cut(self.table, self.audio, found):
            self.times, self.columns["start"] = None, None
            self.remarks.append(f"Times: none. The files are already as long as {named} say.")
        elif found.end or found.duration:  # With a start alone, loading the task asks what it means.
            divisions.refuse_other_units(found)
            self.columns |= {role: name for role, name in found._asdict().items() if name}
            unit = "milliseconds" if times.in_milliseconds(found.start) else "seconds"
            self.remarks.append(f"Times: {named}, in {unit}. For whole files, write `start: null`.")

    def _type(self) -> tuple[str, list[str]]:
        table, layout = self.table, self.layout
        if "candidates" in table:
            return "reranking", []
        if not self.label:
            return "retrieval", []
        if len(self.label) > 1:
            return "multilabel", []
        if layout.type and not self.options.label:
            return layout.type, []
        label = self.label[0]
        if layout.second_clips and (labels.are_truths(table, label) or table.find(*roles.USUAL["audio2"])):
            names = " ".join([layout.name, *table.names, *words.distinct(table, label)]).casefold()
            is_trials = "header" in layout.data or any(it in names for it in ("trial", "enrol", "nontarget"))
            return ("verification", ["pair"]) if is_trials else ("pair", ["verification"])
        values = words.values(table, label)
        learnt = {it.casefold() for it, side in zip(values, self._sides(), strict=True) if side == "train"}
        if learnt == {"normal"}:
            return "anomaly", []
        type, others = labels.type_of(table, label)
        if type == "classification" and self.times and "start" in self.columns:
            overlap = divisions.overlap(table, self.audio, label, self.times)
            if "event" in words.words(label) or (overlap and "onset" in words.words(self.times.start)):
                return "detection", [type]
            if overlap:
                raise EarmarkError(
                    "Cannot tell the type: stretches with different labels overlap. Choose --type detection "
                    "to find them in the recordings, or --type classification to tell them apart."
                )
            others = ["detection", *others]
        return type, others + ["retrieval"] * bool(self.texts)

    def _set_roles(self) -> None:
        table, columns, seconds = self.table, self.columns, self.layout.second_clips
        others = [it for it in labels.candidates(table, self.free) if it not in self.label]
        if self.label:
            columns["label"] = self.label[0] if len(self.label) == 1 else self.label
            others = [it for it in others if not words.are_alike(table, it, self.label[0])]
            found = some((repr(it[:30]) for it in sorted(words.distinct(table, self.label[0]))), 3)
            chosen = quoted(self.label) + f" ({found})" * (len(self.label) == 1)
            self.remarks.insert(1, _choice("Label", chosen, map(repr, others), "--label"))
            if self.type == "multilabel" and labels.has_spaced_lists(table, self.label[0]):
                self.other_keys["separator"] = " "
        elif self.texts:
            columns["text"] = self.texts[0] if len(self.texts) == 1 else self.texts
            ranks_texts = self.type == "reranking" and table.find("candidates") not in seconds
            self.other_keys["document" if ranks_texts else "query"] = "text"
            shown = f" For a label instead, give --label with one of: {quoted(others)}." * bool(others)
            self.remarks.insert(1, f"Text: {quoted(self.texts)}.{shown}")
        seconds = [it for it in seconds if it not in self.label and it != table.find("candidates")]
        if seconds and (self.type in PAIRS or not (self.label or self.texts)):
            second = Table({it: [] for it in seconds}).find(*roles.USUAL["audio2"]) or seconds[0]
            columns["audio2"] = second
        elif seconds:
            self.remarks.append(_choice("Clips", repr(self.audio), map(repr, seconds), "--audio"))
        if self.type == "reranking" and "candidates" in table:
            columns["candidates"] = table.find("candidates")
        if self.type == "zeroshot":
            self.other_keys["template"] = "This is the sound of {label}"

    @property
    def _is_probed(self) -> bool:
        return bool(getattr(TASK_TYPES[self.type], "PROBED", False))

    @property
    def _has_split_paths(self) -> bool:
        return isinstance(self.layout.data["path"], dict) or "held_out" in self.layout.data

    def _sides(self) -> list[str]:
        """Return each row's split."""
        if self.split and not self._has_split_paths and self.split not in self.label:
            return [*map(roles.split_name, words.values(self.table, self.split))]
        return self.sides

    def _set_splits(self) -> None:
        sides = self._sides()
        if self.split and sides is not self.sides and len(set(sides)) > 1:
            self.columns["split"] = self.split
        if len(set(sides)) > 1:
            counts = (f"{side} has {sides.count(side):,}" for side in sorted(set(sides)))
            origin = f"by {self.split!r}, " * ("split" in self.columns)
            unused = f" The folds in {self.fold!r} are not used." * bool(self.fold)
            self.remarks.append(f"Splits: {origin}{some(counts)} rows.{unused}")
        elif self._is_probed and self.fold and self.fold not in self.label:
            self.columns["fold"] = self.fold
            self.remarks.append(f"Splits: the folds in {self.fold!r}.")
        elif self._is_probed:
            self.remarks.append("Splits: none were found, so the clips are cross-validated.")
            if unread := [it for it in divisions.unread_splits(self.table) if it not in self.label]:
                self.remarks[-1] += f" To divide them by {quoted(unread)}, write train or test in its cells."

    def _set_group(self) -> None:
        table, given = self.table, self.options.group
        if given and given != NO_GROUP:
            self.columns["group"] = table.name_of(given)
        if given or not self._is_probed:
            return
        sides = words.values(table, self.fold) if self.fold and "fold" in self.columns else self._sides()
        groups = [it for it in self.groups if it not in self.label]
        # Where each class is one speaker, no fold can keep speakers apart.
        alike = [it for it in groups if any(words.are_alike(table, it, of) for of in self.label)]
        if alike and words.values(table, alike[0]) != words.values(table, self.label[0]):
            self.remarks.append(f"Each class has one {alike[0]!r}, so the score may measure that instead.")
        if crossing := [it for it in groups if it not in alike and divisions.crosses(table, it, sides)]:
            self.remarks.append(f"The given splits share values of {quoted(crossing)}, so that is no group.")
        if groups := [it for it in groups if it not in alike + crossing]:
            self.columns["group"] = groups[0]
            others = [*map(repr, groups[1:]), NO_GROUP]
            self.remarks.append(_choice("Group", repr(groups[0]), others, "--group"))
        elif len(set(sides)) == 1:
            kept = "each recording stays in one fold" if self.times else "none"
            self.remarks.append(f"Group: {kept}. If clips share a speaker or a source, give --group.")


def _read(layout: Layout, file: Path) -> tuple[Table, list[str]]:
    """Return all rows as a task would read them, and the split of each."""
    task = read_task(file, {"type": "clustering", "data": layout.data, "columns": layout.columns})
    assert isinstance(task, EmbeddingSpec)
    [splits] = reader.read(task, Findings()).values()
    tables = {split: table for split, table in splits.items() if isinstance(table, Table)}
    return concatenate([*tables.values()]), [split for split, it in tables.items() for _ in range(len(it))]


def _texts(table: Table) -> list[str]:
    """Return the column of texts, or the numbered ones such as `caption_1` to `caption_5`."""
    if usual := table.find(*roles.USUAL["text"]):
        return [usual]
    return [it for it in table.names if len(name := words.words(it)) == 1 and name <= TEXTS]


def _choice(what: str, chosen: str, others: Iterable[str], option: str) -> str:
    shown = some(others, 8)
    return f"{what}: {chosen}." + f" It could also be {shown} ({option})." * bool(shown)
