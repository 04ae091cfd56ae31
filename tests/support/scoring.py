"""Seeded scoring problems with made-up vectors, and both earmark and mteb run on them."""

import time
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from earmark.results.record import Cell, pack_blocks, pack_outcomes
from earmark.specs.catalogue import read_task
from earmark.task_types.embedding.protocol import Rules
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.pair import Paired
from earmark.task_types.search.problem import Search


def load(task, subsets=()):
    return task.load(subsets)


@dataclass
class Case:
    type: str
    problem: object
    vectors: np.ndarray
    settings: dict = field(default_factory=dict)
    similarity: str = "cosine"

    def task(self, conventions="default", metric=None):
        keys = {"type": self.type, "data": {"path": "."}, "protocol": self.settings}
        return read_task(Path("Case.yaml"), keys | {"conventions": conventions, "metric": metric})

    def plan(self, conventions="default", metric=None):
        task = self.task(conventions, metric)
        rules = Rules(task.protocol, task.main_metric, conventions == "mteb", self.similarity)
        return task.plan(self.problem, rules)

    def score(self, conventions="default", metric=None):
        planned = self.plan(conventions, metric)
        return planned.score({role: self.vectors[rows] for role, rows in planned.needs.items()})


def changed(case, **fields):
    return replace(case, problem=replace(case.problem, **fields))


def cell(scores, subset="default", blocks=()):
    outcomes = pack_outcomes(scores.groups, scores.values)
    return Cell(
        subset=subset,
        score=scores.score,
        repeats=scores.repeats,
        folds=scores.folds,
        outcomes=outcomes,
        blocks=pack_blocks(scores.groups, blocks),
    )


def noisy(rng, signal, strength):
    """Like pooled hidden states: a shared offset, and a few directions that vary far more than the rest."""
    width = signal.shape[1]
    noise = rng.standard_normal(signal.shape, dtype=np.float32)
    spectrum = 4 / np.sqrt(1 + np.arange(width))
    return ((strength * signal + noise) * spectrum + rng.standard_normal(width) / 2).astype(np.float32)


def labelled(type, rng, *, test, train=0, classes=4, width=16, strength=0.6, **settings):
    """Uneven classes, each with two clips or more on either side. Multilabel clips have up to three."""
    odds = rng.dirichlet(np.full(classes, 5))
    sides = [
        rng.permutation(
            np.r_[np.arange(2 * classes) % classes, rng.choice(classes, size - 2 * classes, p=odds)]
        )
        for size in (test, train)
        if size
    ]
    labels = np.concatenate(sides).tolist()
    centres = rng.standard_normal((classes, width))
    signal = centres[labels]
    if type == "multilabel":
        extra = rng.choice([0, 1, 2], len(labels), p=[0.8, 0.15, 0.05])
        labels = [
            tuple(dict.fromkeys([label, *rng.choice(classes, count).tolist()]))
            for label, count in zip(labels, extra, strict=True)
        ]
        signal = np.array([centres[list(tags)].sum(axis=0) for tags in labels])
    problem = Labelled(labels, np.arange(test), np.arange(test, test + train) if train else None)
    return Case(type, problem, noisy(rng, signal, strength), settings)


def rated(rng, *, test, train=0, width=16, strength=0.6):
    """Each clip's number moves its vector along one direction."""
    labels = rng.standard_normal(test + train)
    problem = Labelled(labels.tolist(), np.arange(test), np.arange(test, test + train) if train else None)
    return Case("regression", problem, noisy(rng, labels[:, None] * rng.standard_normal(width), strength))


def pairs(rng, *, count, width=16, strength=0.6):
    same = rng.permutation(count) < count // 2
    sources = rng.standard_normal((2, count, width))
    sources[1, same] = sources[0, same]
    vectors = noisy(rng, sources.reshape(-1, width), strength)
    return Case("pair", Paired(np.arange(count), count + np.arange(count), same), vectors)


def search(
    type, rng, *, queries, documents, relevant=1, grades=(1,), candidates=None, width=16, strength=1.0
):
    """Each query resembles the first of its judged documents."""
    judged = [rng.choice(documents, candidates or relevant, replace=False) for _ in range(queries)]
    query_ids, document_ids = [f"q{n}" for n in range(queries)], [f"d{n}" for n in range(documents)]
    relevance = {
        query: {document_ids[n]: int(rng.choice(grades)) for n in chosen[:relevant]}
        for query, chosen in zip(query_ids, judged, strict=True)
    }
    listed = candidates and {
        query: [document_ids[n] for n in rng.permutation(chosen)]
        for query, chosen in zip(query_ids, judged, strict=True)
    }
    sources = rng.standard_normal((documents, width))
    vectors = noisy(rng, np.r_[sources[[chosen[0] for chosen in judged]], sources], strength)
    rows = np.arange(queries), queries + np.arange(documents)
    return Case(type, Search(*rows, query_ids, document_ids, relevance, listed), vectors)


def shared_ids(rng, *, rows, ids, width=16, strength=1.0):
    """As in Fleurs: several recordings of a sentence share its id, as queries (one text) and as documents."""
    sentence = rng.permutation(np.arange(rows) % ids)
    sources = rng.standard_normal((ids, width))
    vectors = noisy(rng, np.r_[sources, sources[sentence]], strength)
    names = [str(n) for n in sentence]
    problem = Search(sentence, ids + np.arange(rows), names, names, {name: {name: 1} for name in names})
    return Case("retrieval", problem, vectors)


class Mteb:
    """An mteb task that holds a case. Each of its clips is one sample long: a row number in the vectors."""

    def __init__(self, case, clock=time.perf_counter):
        import mteb
        from mteb.models.abs_encoder import AbsEncoder
        from mteb.models.model_meta import ModelMeta, ScoringFunction

        self.clock = clock
        self.seconds = 0.0  # spent in `score`, outside the encoder
        outer = self

        class Lookup(AbsEncoder):
            mteb_model_meta = ModelMeta.create_empty(
                {
                    "name": "tests/lookup",
                    "modalities": ["audio"],
                    "similarity_fn_name": ScoringFunction(case.similarity),
                }
            )

            def encode(self, inputs, **_):
                start = clock()
                vectors = case.vectors[[int(clip["array"][0]) for batch in inputs for clip in batch["audio"]]]
                outer.seconds -= clock() - start
                return vectors

        self.model = Lookup()
        with warnings.catch_warnings(action="ignore"):
            self.task = mteb.get_task(_TASKS[case.type])
            self.task.dataset = _dataset(self.task, case)
        self.task.hf_subsets, self.task.data_loaded = ["default"], True
        for name, value in _attributes(case).items():
            setattr(self.task, name, value)

    def score(self):
        options = {"batch_size": 1024, "show_progress_bar": False}
        start = self.clock()
        with warnings.catch_warnings(action="ignore"):
            scores = self.task.evaluate(self.model, split="test", encode_kwargs=options)["default"]
        self.seconds += self.clock() - start
        return scores


_TASKS = {
    "classification": "FSDD",
    "multilabel": "FSD2019Kaggle",
    "clustering": "VehicleSoundClustering",
    "pair": "CREMADPairClassification",
    "retrieval": "JamAltArtistA2ARetrieval",
    "zeroshot": "JamAltArtistA2ARetrieval",  # mteb scores zero-shot tasks as retrieval
    "reranking": "GTZANAudioReranking",
}


def _attributes(case):
    settings = case.task().protocol
    if case.type == "clustering":
        return {"n_clusters": settings.repeats}
    if isinstance(case.problem, Labelled):
        crossed = case.problem.train is None
        return {
            "samples_per_label": settings.examples_per_class,
            "n_experiments": settings.repeats,
            "max_eval_samples": getattr(settings, "max_test_rows", None),
            "is_cross_validation": crossed,
            "n_splits": settings.folds or 5,
            "train_split": "test" if crossed else "train",
        }
    return {"skip_first_result": getattr(settings, "skip_first_result", False)}


def _dataset(task, case):
    from datasets import Dataset, DatasetDict

    def clips(rows):
        return [{"array": [float(row)], "sampling_rate": 16000} for row in rows]

    match case.problem:
        case Labelled(labels=labels, test=test, train=train):
            tables = {
                split: {
                    task.input_column_name: clips(rows),
                    task.label_column_name: [labels[n] for n in rows],
                }
                for split, rows in {"test": test, "train": train}.items()
                if rows is not None
            }
        case Paired(first=first, second=second, same=same):
            columns = task.input1_column_name, task.input2_column_name, task.label_column_name
            tables = {
                "test": dict(zip(columns, [clips(first), clips(second), same.astype(int)], strict=True))
            }
        case Search() as problem:
            split = {
                "queries": Dataset.from_dict({"id": problem.query_ids, "audio": clips(problem.queries)}),
                "corpus": Dataset.from_dict({"id": problem.document_ids, "audio": clips(problem.documents)}),
                "relevant_docs": problem.relevance,
                "top_ranked": problem.candidates,
            }
            return {"default": {"test": split}}
    splits = DatasetDict({split: Dataset.from_dict(table) for split, table in tables.items()})
    return {"default": splits} if task.metadata.is_multilingual else splits
