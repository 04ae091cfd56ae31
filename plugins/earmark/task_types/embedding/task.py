"""The base of every type of task that is scored from vectors."""

from collections.abc import Sequence
from typing import Any, ClassVar

from earmark.audio.clips import Clip, Input
from earmark.data import cells, checks, roles
from earmark.data.checks import Findings
from earmark.data.tables import Collection, Label, Table
from earmark.encoders.prompt import Prompt
from earmark.errors import EarmarkError
from earmark.results.predictions import Columns, joined
from earmark.results.record import Units
from earmark.specs.model import EncoderSpec
from earmark.specs.task import EmbeddingSpec, TaskSpec
from earmark.task_types.context import Context
from earmark.task_types.contract import Listing, Measurement, Model, Task
from earmark.task_types.embedding import digests, loading, slices
from earmark.task_types.embedding.outcomes import Scored, predictions
from earmark.task_types.embedding.parts import Part, Parts, Row, RowInput, Unit, columns_of, row_of
from earmark.task_types.embedding.protocol import Plan, Role, Rules, Scores


class EmbeddingTask(EmbeddingSpec, Task):
    """A type turns rows into a `problem`, and has a `plan` to score it. The rest is shared."""

    NOT_SETTINGS: ClassVar[frozenset[str]] = frozenset(TaskSpec.model_fields).difference(["type"]) | {
        *("data", "columns", "splits", "train_split", "subsets", "slices", "steps")
    }
    """Keys that only describe the task or choose its rows. A change to any other one stops a comparison."""

    def problem(self, table: Table, train: Table | None, findings: Findings) -> tuple[Sequence[Input], Any]:
        """Returns one split's inputs, and a dataclass with all else that its score depends on."""
        raise NotImplementedError

    def plan(self, problem: Any, rules: Rules[Any]) -> Plan:
        """Checks that a problem can have a meaningful score, and names the rows whose vectors that takes."""
        raise NotImplementedError

    def collection_problem(self, collection: Collection, findings: Findings) -> tuple[Sequence[Input], Any]:
        """Like `problem`, for data that comes as queries and a corpus."""
        raise EarmarkError(f"A {self.type} task needs one table, and this data has queries and a corpus.")

    def units(self, part: Part, scores: Scores) -> list[Unit]:
        """Names what each of the scores' values is about."""
        sources = (part.inputs[row] for row in scores.rows.tolist())
        return [Unit(source.name, (source,), row_of(source)) for source in sources]

    def prompt_for(self, role: Role) -> Prompt:
        return Prompt(self.prompt, self.type)

    def clips(self, table: Table, role: str = "audio") -> list[Clip]:
        """Reads the column of clips that plays a role."""
        column = roles.required(self.columns, table, role)
        gaps = (row for row, cell in enumerate(table[column]) if not isinstance(cell, Clip))
        cells.refuse_gaps(table, column, gaps)
        return table[column]

    def inputs(self, table: Table) -> list[Input]:
        """Makes an input of each row's clip."""
        return [RowInput(clip.name, clip, row=Row(table, at)) for at, clip in enumerate(self.clips(table))]

    def labels(self, table: Table, findings: Findings) -> list[Any]:
        """Reads each row's label."""
        column = roles.required(self.columns, table, "label")
        if self.as_published:
            cells.refuse_gaps(table, column, (row for row, cell in enumerate(table[column]) if cell is None))
            return table[column]
        written = cells.unified(cells.single(table, column))
        checks.spellings((label for label in written if label.strip()), findings)
        cells.refuse_gaps(table, column, (row for row, label in enumerate(written) if not label.strip()))
        meaning = cells.typed(map(str.strip, written))
        found = [meaning[label.strip()] for label in written]
        if column in table.class_names:  # `datasets` marks an unlabelled row with -1.
            cells.refuse_gaps(table, column, (row for row, label in enumerate(found) if label == -1))
        return found

    def class_names(self, table: Table) -> dict[Label, str]:
        """The names of the labels that are stored as numbers."""
        return dict(enumerate(table.class_names.get(roles.required(self.columns, table, "label"), ())))

    def load(self, subsets: Sequence[str] = (), context: Context | None = None) -> Parts:
        findings = Findings(strict=self.conventions != "mteb")
        parts = []
        with findings.gathering(), loading.naming_unreadable_files():
            chosen, only = loading.read(self, subsets, findings)
            for subset, splits in chosen.items():
                for split, data, train in loading.scored_splits(self, subset, splits, findings):
                    with findings.gathering():
                        self._check_columns(data.queries if isinstance(data, Collection) else data)
                        if isinstance(data, Collection):
                            inputs, problem = self.collection_problem(data, findings)
                        else:
                            inputs, problem = self.problem(data, train, findings)
                        parts.append(Part(subset, split, inputs, problem, train))
        findings.refuse()
        return Parts(parts, findings, only)

    def _check_columns(self, table: Table) -> None:
        """Checks the columns that are not read until the scores are there."""
        slices.check(self.slices, table)
        if group := roles.optional(self.columns, table, "group"):
            cells.filled(table, group)

    def plans(self, data: Parts, model: EncoderSpec) -> list[Plan]:
        rules = Rules(self.protocol, self.main_metric, self.conventions == "mteb", model.similarity)
        return [self.plan(part.problem, rules) for part in data.parts]

    def measure(self, data: Parts, model: Model, context: Context) -> Measurement:
        from earmark.task_types.embedding.vectors import Embedding  # Imports the decoder.

        embedding = Embedding(model, context, self.prompt_for)
        encoder = embedding.encoder
        plans = self.plans(data, encoder.spec)
        scored, group = [], next(iter(roles.names(self.columns, "group")), None)
        for part, plan, vectors in zip(data.parts, plans, embedding.run(data.parts, plans), strict=True):
            scores = plan.score(vectors)
            scored.append(Scored(part, scores, self.units(part, scores), group))
        breakdowns, undefined = slices.breakdowns(self.slices, scored)
        counts = {"inputs": embedding.work.inputs, "clips_cut": len(embedding.usage.cut)}
        return Measurement(
            metric=self.main_metric,
            cells=[each.cell(self.subsets.get(each.part.subset) or self.languages) for each in scored],
            units=[Units([unit.name for unit in each.units], each.scores.groups) for each in scored],
            predictions=predictions(scored),
            setup=digests.setup(data.parts, plans, self.settings(), encoder.precision, encoder.seconds_read),
            work=embedding.work,
            counts=counts | ({"slices_without_score": undefined} if undefined else {}),
            breakdowns=breakdowns,
            provenance={"dataset_revision": self.data.revision, "similarity": encoder.spec.similarity},
        )

    def settings(self) -> dict[str, Any]:
        """How the task is scored, as a result's setup stores it."""
        own = self.model_dump(exclude={*self.NOT_SETTINGS, "protocol"}, exclude_none=True)
        return own | {"metric": self.main_metric, **self.protocol.model_dump()}

    def listing(self, data: Parts, model: EncoderSpec) -> Listing:
        role_of: dict[int, Role] = {}
        if model.takes_prompts:
            for part, plan in zip(data.parts, self.plans(data, model), strict=True):
                for role, rows in reversed([*plan.needs.items()]):
                    role_of |= {id(part.inputs[row]): role for row in rows}
        inputs, subsets, splits = zip(*data.each_input(self.train_split), strict=True)
        own: Columns = {"name": [source.name for source in inputs], "subset": subsets, "split": splits}
        if "text" in self.needs:
            own["text"] = [source.text for source in inputs]
        prompts = [self.prompt_for(role_of.get(id(source), "train")) for source in inputs]
        return Listing(inputs, prompts, joined(own, columns_of([*map(row_of, inputs)])))
