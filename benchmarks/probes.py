"""Accuracy of the default probe beside centred logistic regression with C = 1, which it replaced.

python -m benchmarks.probes --esc10 CSV --fsdd CSV [--probes linear knn mlp]
python -m benchmarks.probes --classes 10000 --clips 100000 [--width 768]

The ESC-10 manifest needs `category` and `fold` columns, and FSDD's `digit` and `split`. All probes get the
same folds and draws. The second form gives the time and memory that scoring takes on made-up vectors.
"""

import argparse
import resource
import time
import warnings
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

import earmark
from earmark.arrays import Vectors
from earmark.specs.catalogue import read_task
from earmark.task_types.classification import draw_trials
from earmark.task_types.embedding.protocol import Rules
from earmark.task_types.labelled.classes import Classes, scored_and_training
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.labelled.splits import make_splits
from tests.support.scoring import Case

MODELS = ("logmel", "whisper-tiny", "wav2vec2-base-960h")
COUNTS = (8, "all")


def embedded(model: str, manifest: Path, label: str) -> tuple[Labelled, Vectors]:
    keys = {"type": "classification", "data": {"path": str(manifest.resolve())}, "columns": {"label": label}}
    (part,) = read_task(Path("Probed.yaml"), keys).load().parts
    found = earmark.embed(model, keys)
    place = {name: row for row, name in enumerate(found.rows["name"])}
    return part.problem, found.vectors[[place[source.name] for source in part.inputs]]


def logistic(case: Case) -> float:
    problem, vectors = case.problem, case.vectors
    rules = Rules(case.task().protocol, "accuracy", False, "cosine")
    classes = Classes.of(problem, scored_and_training(problem))
    splits = make_splits(problem, classes.named(problem.test), rules)
    (trials,) = draw_trials(problem, splits, classes, rules).values()
    right = []
    for fit in (fit for trial in trials for fit in trial):
        centre, test = vectors[fit.train].mean(axis=0), problem.test[fit.test]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression().fit(vectors[fit.train] - centre, classes.of_row[fit.train])
        right += (model.predict(vectors[test] - centre) == classes.of_row[test]).tolist()
    return fmean(right)


def compare(data: dict[str, tuple[Path, str]], probes: list[str]) -> None:
    def show(*cells: object) -> None:
        print("|", " | ".join(f"{it:.1f}" if isinstance(it, float) else str(it) for it in cells), "|")

    show("Encoder", "Data", *(f"{count}: {probe}" for count in COUNTS for probe in ("logistic", *probes)))
    rows = []
    for model in MODELS:
        for name, source in data.items():
            problem, vectors = embedded(model, *source)
            row = []
            for settings in ({"examples_per_class": count} for count in COUNTS):
                row.append(100 * logistic(Case("classification", problem, vectors, settings)))
                cases = (Case("classification", problem, vectors, settings | {"probe": it}) for it in probes)
                row += [100 * case.score().score for case in cases]
            show(model, name, *row)
            rows.append(row)
    show("Mean", "", *np.mean(rows, axis=0))


def at_scale(classes: int, clips: int, width: int) -> None:
    rng, labels = np.random.default_rng(0), np.arange(clips) % classes
    vectors = rng.standard_normal((classes, width), np.float32)[labels]
    vectors += 2 * rng.standard_normal(vectors.shape, np.float32)
    start = time.process_time()
    score = Case("classification", Labelled(labels.tolist(), np.arange(clips)), vectors).score().score
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"accuracy {score:.3f}, {time.process_time() - start:.0f} s of CPU time, {peak:.2f} GB at the peak")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--esc10", type=Path)
    parser.add_argument("--fsdd", type=Path)
    parser.add_argument("--probes", nargs="+", default=["linear"])
    parser.add_argument("--classes", type=int)
    parser.add_argument("--clips", type=int, default=100_000)
    parser.add_argument("--width", type=int, default=128)
    options = parser.parse_args()
    if options.classes:
        at_scale(options.classes, options.clips, options.width)
    elif options.esc10 and options.fsdd:
        compare({"ESC-10": (options.esc10, "category"), "FSDD": (options.fsdd, "digit")}, options.probes)
    else:
        parser.error("give --esc10 and --fsdd, or --classes")
