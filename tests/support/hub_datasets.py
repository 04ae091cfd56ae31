"""Made-up datasets in the layout of each catalogue task, and vectors that depend only on their content."""

import zlib
from functools import cache

import numpy as np

from earmark.audio.samples import wav_bytes

RATE = 16_000
CLASSES = 4


@cache
def wav(number):
    """A clip that is known by its length, which resampling keeps. Number -1 is too short for some filters."""
    return wav_bytes(np.full(600 + 4 * number if number >= 0 else 100, 1000, "<i2"), RATE)


def audio_vector(seconds):
    number = abs(round((seconds * RATE - 600) / 4))
    return (np.random.default_rng(number).normal(size=8) + 1.5 * np.eye(8)[number % CLASSES]).astype(
        "float32"
    )


def text_vector(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=8).astype("float32")


def subsets_of(task):
    """A couple of subsets stand for all."""
    return list(task.subsets)[:2]


def named(steps, name):
    return [step for step in steps if step.step_name == name]


def made_up(task):
    """{config: {split: {column: cells}}}, with rows for each of the task's steps to act on."""
    subsets = subsets_of(task)
    if task.data.layout == "configs":
        prefixes = [f"{subset}-" for subset in subsets] or [""]
        return {config: splits for prefix in prefixes for config, splits in _configs(task, prefix).items()}
    pairs = next(iter(named(task.steps, "pairs")), None)
    if pairs and pairs.queries.config:
        return {side.config: {"test": _paired_table([side], 0)} for side in (pairs.queries, pairs.corpus)}
    partition = next(iter(named(task.steps, "partition")), None)
    configs = {}
    for offset, config in enumerate(
        subsets if subsets and not partition else [task.data.config or "default"]
    ):
        if pairs:
            table = _paired_table([pairs.queries, pairs.corpus], offset, task.steps)
            if task.name in (
                "FleursA2TRetrieval",
                "FleursT2ARetrieval",
            ):  # An id names a sentence, read twice.
                table["id"] = [row // 2 for row in range(60)]
                table["transcription"] = [f"line {row // 2}" for row in range(60)]
            if partition:
                table[partition.column] = _cycle([*subsets, *subsets, "unlisted"], 60)
            configs[config] = {"test": table}
        else:
            splits = enumerate(_stored_splits(task))
            configs[config] = {split: _labelled_table(task, split, 2 * offset + n) for n, split in splits}
    return configs


def _cycle(values, rows):
    return [values[row % len(values)] for row in range(rows)]


def _stored_splits(task):
    renamed = {step.to: step.split for step in named(task.steps, "rename") if step.split}
    trains = task.type in ("classification", "multilabel") and not getattr(task.protocol, "folds", None)
    return dict.fromkeys(renamed.get(split, split) for split in [*task.splits, *["train"] * trains])


def _labelled_table(task, split, offset):
    caps = [step.n for step in named(task.steps, "subsample")] or [
        getattr(task.protocol, "max_test_rows", None) or 0
    ]
    rows = 103 + (caps[0] * 21 // 20 if split in task.splits else 0)
    rng = np.random.default_rng(offset)
    numbers = (rng.permutation(rows) % 200 + 200 * offset).tolist()
    table = {task.columns.audio: [wav(number) for number in numbers]}
    label = task.columns.label
    if task.type == "pair":
        others = rng.integers(200, 400, rows).tolist()
        same = [
            int(first % CLASSES == second % CLASSES) for first, second in zip(numbers, others, strict=True)
        ]
        return table | {task.columns.audio2: [wav(number) for number in others], label: same}
    # As text, these numbers sort in another order.
    classes = [2, 10, 1, 33] if len(task.name) % 2 else ["owl", "Bell", "rain", "car"]
    for step in named(task.steps, "map"):
        label = step.column
        classes = [int(key) if key.isdecimal() else key for key in step.values][:CLASSES]
        classes = [key.title() for key in classes] if step.ignore_case else classes
    if any(step.not_in for step in named(task.steps, "filter")):
        classes = list(map(str, classes))
    labels = [classes[number % len(classes)] for number in numbers]
    if task.type == "multilabel":
        labels = [sorted({name, classes[number % 3]}) for name, number in zip(labels, numbers, strict=True)]
        if task.name.startswith("FSD50K"):
            labels = [",".join(f"{name}{'xyzw'[classes.index(name)]}" for name in names) for names in labels]
    table[label] = labels
    if fold := getattr(task.columns, "fold", None):
        table[fold] = _cycle([1, 2, 3, 4, 5], rows)
    _add_rows_to_drop(task, table, label)
    for step in named(task.steps, "rename"):
        if step.column:
            table[step.column] = table.pop(step.to)
    return table


def _add_rows_to_drop(task, table, label):
    for step in task.steps:
        if step.step_name == "map" and step.unknown == "drop":
            table[label][3:6] = [None, "", "unlisted"]
        if step.step_name == "filter":
            cells = table[step.column]
            for row, value in enumerate(step.not_in or ()):
                cells[row] = cells[row + 10] = value
            if step.not_empty:
                cells[7] = []
            if step.min_samples:
                cells[8] = wav(-1)
            if step.undecodable == "drop":
                cells[9] = wav(0)[:40] + bytes(4)  # A header with no samples after it.


def _paired_table(sides, offset, steps=()):
    rows = range(60)
    shuffled = np.random.default_rng(offset).permutation(60).tolist()
    names = [f"r{row}" for row in rows]
    table = {}
    for side in sides:
        table[side.key] = _cycle(names[:20], 60) if f"{{{side.key}}}" not in side.id else names
    for side in sides:
        for field in side.id.split("{")[1:]:
            name, index, _ = field.partition("}")[0].partition("[")
            table[name] = [[row, row + 1] for row in rows] if index else names
        if side.audio:
            table[side.audio] = [{"bytes": wav(n + 60 * offset), "path": f"{n}.wav"} for n in shuffled]
        if side.text:
            table[side.text] = [f" line {row % 50 if side.key == side.text else row} " for row in rows]
    for step in steps:
        if step.step_name == "split_text":
            table[step.column] = [f"First {row}. Second {row}{'.' * (row == 5)}" for row in rows]
            del table[step.position]
        if step.step_name == "add_key":
            table.pop(step.to, None)
            if step.rank_by:  # Two recordings of each sentence, and two ids for some sentences.
                table["id"] = [row // 2 for row in rows]
                table["transcription"] = [f"line {row // 2 % 27}" for row in rows]
            if step.fold_text:
                table[step.fold_text] = [
                    f"Café {row % 25}?" if row < 30 else f"cafe  {row % 25}" for row in rows
                ]
    return table


def _configs(task, prefix):
    """Repositories differ in which of the accepted names they use, so the task's name picks among them."""
    coin = zlib.crc32(task.name.encode())
    id_column = "_id" if coin & 1 else "id"
    queries = {id_column: [f"q{row}" for row in range(25)]}
    corpus = {id_column: [f"d{row}" for row in range(30)]}
    sides = ((queries, task.query or ["audio"], 0), (corpus, task.document or ["text"], 100))
    for table, modalities, start in sides:
        rows = range(start, start + len(table[id_column]))
        if "audio" in modalities:
            table["audio"] = [wav(row) for row in rows]
        if "text" in modalities:
            table["text"] = [f" text {row} " for row in rows]
    if "text" in corpus and coin & 2:
        corpus["title"] = _cycle(["", "A title"], 30)
    for step in task.steps:
        queries[step.column] = _cycle(["bass", "drums"], 25)
    judged = range(24)  # One query has no judgement.
    grades = [(row, row, 1) for row in judged]
    if task.type != "zeroshot":
        grades += [(row, row + 3, row % 3) for row in judged]
    qrels = {
        "query-id": [f"q{query}" for query, _, _ in grades],
        "corpus-id": [f"d{document}" for _, document, _ in grades],
        "score": [grade for _, _, grade in grades],
    }
    tables = {
        "default" if coin & 4 and not prefix else "qrels": qrels,
        "query" if coin & 8 and not prefix else "queries": queries,
        "corpus": corpus,
    }
    asked = [f"q{row}" for row in judged]
    if task.type == "reranking":
        candidates = [[f"d{document}" for document in range(row, row + 4 + row % 3)] for row in judged]
        tables["top_ranked"] = {"query-id": asked, "corpus-ids": candidates}
    if "text" in queries and coin & 16 and not task.steps:
        tables["instruction"] = {"query-id": asked, "instruction": [f"Do {row}." for row in judged]}
    split = task.splits[0]
    return {
        prefix + name: {name if name == "corpus" and coin & 32 else split: rows}
        for name, rows in tables.items()
    }
