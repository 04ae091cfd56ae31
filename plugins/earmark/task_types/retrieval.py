"""Retrieval: how high each query ranks its relevant documents."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from earmark.arrays import Vectors
from earmark.audio.clips import Clip
from earmark.data import cells, checks, roles
from earmark.data.checks import Findings
from earmark.data.tables import Collection, Table
from earmark.encoders.prompt import Prompt
from earmark.errors import MAX_NAMED, EarmarkError, some
from earmark.specs.faults import fault
from earmark.specs.task import Columns, Modality, Settings
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores
from earmark.task_types.search import ranks, scoring
from earmark.task_types.search.judgements import judge, refuse_certainty
from earmark.task_types.search.problem import Ids, Item, Search
from earmark.task_types.search.task import Judgements, SearchTask

LISTED = 10
"""How many relevant and retrieved documents a query's prediction names."""


class RetrievalColumns(Columns):
    audio2: str | None = None
    """The clip that a query should find."""
    text: str | None = None


class RetrievalSettings(Settings):
    skip_first_result: bool = False
    """Under `conventions: mteb`: discard each query's top hit."""


class Retrieval(SearchTask):
    HEADING = "Retr"
    METRICS = ("ndcg_at_10", "accuracy", *(f"{it}_at_{k}" for it in ranks.MEASURES for k in scoring.CUTOFFS))

    columns: RetrievalColumns = RetrievalColumns()
    protocol: RetrievalSettings = RetrievalSettings()

    @property
    def clip_roles(self) -> tuple[str, ...]:
        return ("audio2",)

    @classmethod
    def metric_choices(cls) -> str:
        return ", ".join(f"{measure}_at_K" for measure in ranks.MEASURES) + f", with K in {scoring.CUTOFFS}"

    @model_validator(mode="after")
    def _text_has_a_side(self) -> Self:
        if self.data.path and self.columns.text and "text" not in self.needs:
            raise fault("add `query: text` or `document: text` to say which side it is.", "columns", "text")
        return self

    def prompt_for(self, role: Role) -> Prompt:
        return Prompt(self.prompt, self.type, "query" if role == "query" else "document")

    def items(self, table: Table, findings: Findings) -> tuple[list[Item], list[Item]]:
        if "text" in self.query and "text" in self.document:
            raise EarmarkError("A table has one text a row. For text on both sides, use a `pairs` step.")
        first = second = self.row_clips(table, findings)
        if "audio" in self.query and roles.optional(self.columns, table, "audio2"):
            second = self.clips(table, "audio2")
        texts = (
            cells.filled(table, roles.required(self.columns, table, "text")) if "text" in self.needs else []
        )
        absent = [None] * len(table)

        def side(has: Sequence[Modality], audio: list[Clip]) -> list[Item]:
            return list(map(Item, audio if "audio" in has else absent, texts if "text" in has else absent))

        return side(self.query, first), side(self.document, second)

    def row_clips(self, table: Table, findings: Findings) -> list[Clip]:
        """Reads each row's clip. One that is stored again for each of its captions is still one clip."""
        audio = self.clips(table)
        if self.conventions == "mteb" or "text" not in self.needs:
            return audio
        distinct = list(dict.fromkeys(audio))
        original = {distinct[row]: distinct[rows[0]] for rows in checks.copies(distinct) for row in rows[1:]}
        findings.drop("Clips merged with another that has the same audio", len(original))
        return [original.get(clip, clip) for clip in audio]

    def collection(
        self, table: Table, queries: list[Item], documents: list[Item], ids: Ids, findings: Findings
    ) -> Collection:
        collection = self.matched(table, queries, documents, ids, findings)
        if queries == documents and self.conventions != "mteb":
            alone = (query for query, relevant in collection.judgements.items() if len(relevant) == 1)
            findings.note("Clips that are alone in their class are searched, but ask no query", alone)
        return collection

    def matches_by_label(self, queries: list[Item], documents: list[Item]) -> bool:
        return queries == documents or self.columns.label is not None

    def matched(
        self, table: Table, queries: list[Item], documents: list[Item], ids: Ids, findings: Findings
    ) -> Collection:
        """Matches queries and documents within each row, or wherever their labels are equal."""
        if not self.matches_by_label(queries, documents):
            return super().collection(table, queries, documents, ids, findings)
        judgements: Judgements = {}
        classes: dict[object, dict[str, int]] = {}
        twice: dict[str, None] = {}
        for query, document, label in zip(queries, documents, self.labels(table, findings), strict=True):
            members = classes.setdefault(label, {})  # Shared by a class's queries, to keep memory linear.
            members[ids[document]] = 1
            if judgements.setdefault(ids[query], members) is not members:
                twice[ids[query]] = None
        if twice:
            raise EarmarkError(
                f"Some queries are listed with two labels: {some(twice, MAX_NAMED)}. Keep one."
            )
        if queries == documents and not self.as_published:
            audio = [item.audio for item in dict.fromkeys(documents) if item.audio]
            checks.leaks(
                audio, range(len(audio)), "there twice, so a query would find its own copy", findings
            )
        return Collection(ids.table(queries), ids.table(documents), judgements)

    def plan(self, problem: Search, rules: Rules[RetrievalSettings]) -> Plan:
        skip = rules.settings.skip_first_result
        if skip and not rules.like_mteb:
            raise EarmarkError(
                "`skip_first_result` is for `conventions: mteb`. Remove it: no query retrieves itself here."
            )
        judged = judge(problem, rules)
        refuse_certainty(judged, rules)

        def rank(block: range, standing: scoring.Standing) -> scoring.Columns:
            values = ranks.measure(judged, block, standing, skip_first=skip)
            return values | {"best": scoring.best_slots(standing, LISTED + skip)[:, int(skip) :]}

        def score(vectors: Mapping[Role, Vectors]) -> Scores:
            values = scoring.search(judged, vectors, rules, rank, skip)
            retrieved = [judged.named(query, slots) for query, slots in enumerate(values.pop("best"))]
            relevant = np.split(judged.relevant.items, judged.relevant.starts[1:-1])
            columns: dict[str, Sequence[object]] = {
                "label": [judged.named(query, slots[:LISTED]) for query, slots in enumerate(relevant)],
                "predicted": [next(iter(names), None) for names in retrieved],
                "retrieved": retrieved,
                "relevant": judged.relevant.sizes.tolist(),
            }
            metrics, groups = ranks.means(values, rules), [""] * len(judged)
            return Scores(rules.metric, metrics, judged.rows, groups, values[rules.metric], columns)

        return Plan(judged.needs, score)
