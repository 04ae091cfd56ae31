"""Reads a task's tables from the Hugging Face Hub: only the subsets and splits that it scores."""

from collections.abc import Sequence
from typing import Any

from earmark.data.hub.files import Repository
from earmark.data.hub.tables import read_table
from earmark.data.tables import DEFAULT, Collection, Splits, Subsets, Table
from earmark.errors import EarmarkError, some, suggest
from earmark.specs.task import EmbeddingSpec


def read(task: EmbeddingSpec, only: Sequence[str] = ()) -> Subsets:
    """Return the task's data as the Hub has it, before the loading steps."""
    assert task.data.hub is not None
    repository = Repository(task.data.hub, task.data.revision)
    subsets: list[str | None] = [None]
    if task.subsets and not task.columns.subset and not any(step.makes_subsets for step in task.steps):
        subsets = [name for name in task.subsets if not only or name in only]
    reader = _read_collections if task.data.layout == "configs" else _read_tables
    return {subset or DEFAULT: reader(repository, task, subset) for subset in subsets}


def _read_tables(repository: Repository, task: EmbeddingSpec, subset: str | None) -> Splits:
    config = subset or task.data.config
    named = next(filter(None, (step.hub_configs() for step in task.steps)), [None])
    sides = [side or config for side in named]
    splits: Splits = {}
    for split in _needed_splits(task, repository, sides[0]):
        tables = [_read_split(repository, side, split) for side in dict.fromkeys(sides)]
        splits[split] = tables[0] if len(tables) == 1 else Collection(tables[0], tables[1], {})
    return splits


def _needed_splits(task: EmbeddingSpec, repository: Repository, config: str | None) -> list[str]:
    """Return the stored names of the splits to score and to train on, which steps may rename."""
    stored = {split: split for split in repository.splits(config)}
    for step in task.steps:
        stored |= {new: stored.pop(old) for old, new in step.renamed_splits().items() if old in stored}
    if task.columns.split:
        return list(stored.values())
    wanted = list(task.splits or (stored if len(stored) == 1 else ["test"]))
    for split in wanted:
        if split not in stored:
            raise _no_split(repository, config, split, list(stored))
    if task.learns and task.train_split in stored:
        wanted.append(task.train_split)
    return list(dict.fromkeys(stored[split] for split in wanted))


def _read_split(repository: Repository, config: str | None, split: str) -> Table:
    """Read a split. If the config has only one, read that one, whatever its name."""
    stored = repository.splits(config)
    if split not in stored and len(stored) != 1:
        raise _no_split(repository, config, split, stored)
    return read_table(repository, config, split if split in stored else stored[0])


def _no_split(repository: Repository, config: str | None, split: str, known: list[str]) -> EarmarkError:
    where = f"The config {config!r} of {repository.name}" if config else repository.name
    return EarmarkError(
        f"{where} has no split {split!r}.{suggest(split, known)} Set `splits:` to one of: {some(known, 20)}."
    )


def _read_collections(repository: Repository, task: EmbeddingSpec, subset: str | None) -> Splits:
    return {split: _read_collection(repository, subset, split) for split in task.splits or ["test"]}


def _read_collection(repository: Repository, subset: str | None, split: str) -> Collection:
    prefix = "" if subset in (None, DEFAULT) else f"{subset}-"
    configs = repository.configs

    def table(config: str) -> Table:
        repository.require(config)
        return _read_split(repository, config, split)

    def by_query(config: str, column: str) -> dict[str, Any] | None:
        if config not in configs:
            return None
        rows = table(config)
        return dict(zip(map(str, rows["query-id"]), rows[column], strict=True))

    judgements = _judgements(table("default" if not prefix and "default" in configs else f"{prefix}qrels"))
    queries = _with_ids(table("query" if "query" in configs else f"{prefix}queries"))
    corpus = _with_titles(_with_ids(table(f"{prefix}corpus")))
    queries = _with_instructions(queries, by_query(f"{prefix}instruction", "instruction"))
    ranked = by_query(f"{prefix}top_ranked", "corpus-ids")
    candidates = ranked and {query: list(map(str, documents or ())) for query, documents in ranked.items()}
    return Collection(queries, corpus, judgements, candidates)


def _judgements(qrels: Table) -> dict[str, dict[str, int]]:
    judgements: dict[str, dict[str, int]] = {}
    for query, document, score in zip(qrels["query-id"], qrels["corpus-id"], qrels["score"], strict=True):
        try:
            grade = float(score)
        except (TypeError, ValueError):
            grade = float("nan")
        if not grade.is_integer():
            raise EarmarkError(f"The score of {document} for {query} is {score!r}. Use whole numbers.")
        judgements.setdefault(str(query), {})[str(document)] = int(grade)
    return judgements


def _with_ids(table: Table) -> Table:
    return table.with_column("id", list(map(str, table["_id" if "_id" in table else "id"])))


def _with_instructions(queries: Table, by_id: dict[str, str] | None) -> Table:
    instructions = (
        [by_id.get(query) for query in queries["id"]] if by_id else queries.columns.get("instruction")
    )
    if "text" not in queries or instructions is None:
        return queries
    rows = zip(queries["text"], instructions, strict=True)
    return queries.with_column(
        "text", [text if None in (text, more) else f"{text} {more}" for text, more in rows]
    )


def _with_titles(corpus: Table) -> Table:
    if "text" not in corpus:
        return corpus
    rows = zip(corpus.columns.get("title", [None] * len(corpus)), corpus["text"], strict=True)
    return corpus.with_column("text", [f"{title or ''} {text or ''}".strip() for title, text in rows])
