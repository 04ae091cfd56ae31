"""Counts how often the 95% intervals of each type of task hold the true value.

    python -m benchmarks.coverage [--runs 400] [--seed 0] [TYPE ...]

Each run writes a fresh manifest, makes up the vectors of two models, and scores both as a real run would.
The mean over all runs stands for the true value. In grouped data, twelve speakers of unequal size each have
their own offset and their own clarity, which differs between the models too.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np

from earmark.results.intervals import paired
from earmark.specs.catalogue import read_task
from earmark.specs.model import EncoderSpec
from earmark.task_types.embedding.outcomes import Scored
from tests.support.workshop import write_wav

CLIPS, SPEAKERS, WIDTH, CLASSES, SECONDS = 240, 12, 10, 4, 20
MEANS = np.eye(CLASSES, WIDTH)


class World:
    """One draw of speakers. `vectors` holds what both models make of each clip, window or text."""

    def __init__(self, rng, grouped):
        self.rng, self.vectors = rng, {}
        self.speakers = rng.choice(SPEAKERS, CLIPS, p=rng.dirichlet(np.full(SPEAKERS, 8))).tolist()
        self.offsets = grouped * 0.3 * rng.standard_normal((SPEAKERS, WIDTH))
        self.noise = np.exp(grouped * 0.3 * rng.standard_normal((SPEAKERS, 2)))

    def hear(self, name, signal, speaker):
        first, more = self.rng.standard_t(8, (2, WIDTH)) * self.noise[speaker][:, None]
        heard = signal + self.offsets[speaker] + first
        self.vectors[name] = np.array([heard, heard + 0.7 * more], np.float32)
        return name

    def clip(self, number, signal):
        name = self.hear(f"{number}.wav", signal, self.speakers[number])
        return {"file_name": name, "speaker": self.speakers[number]}

    def text(self, text, signal):
        self.vectors[text] = np.array([signal, signal], np.float32)
        return text


def classes(world):
    labels = world.rng.choice(CLASSES, CLIPS, p=[0.35, 0.25, 0.2, 0.2]).tolist()
    for label in range(CLASSES):
        world.text(f"c{label}", MEANS[label])
    return [world.clip(n, 2.5 * MEANS[label]) | {"label": f"c{label}"} for n, label in enumerate(labels)]


def tags(world):
    present = world.rng.random((CLIPS, CLASSES)) < 0.35
    return [
        world.clip(n, 2 * row @ MEANS) | {"label": ";".join(f"c{it}" for it in np.flatnonzero(row))}
        for n, row in enumerate(present)
        if row.any()
    ]


def numbers(world):
    targets = world.rng.gamma(4, 0.5, CLIPS).tolist()
    return [world.clip(n, 1.2 * it * MEANS[0]) | {"label": it} for n, it in enumerate(targets)]


def faults(world):
    odd = (world.rng.random(CLIPS) < 0.3).tolist()
    signals = (1.5 + it * 1.5 * world.rng.standard_normal(WIDTH) for it in odd)
    return [world.clip(n, it) | {"label": "odd" if odd[n] else "normal"} for n, it in enumerate(signals)]


def pairs(world):
    rows = []
    for n in range(CLIPS):
        same, sources = world.rng.random() < 0.4, world.rng.standard_normal((2, WIDTH))
        second = world.hear(f"{CLIPS + n}.wav", sources[0 if same else 1], world.speakers[n])
        rows.append(world.clip(n, sources[0]) | {"audio2": second, "label": int(same)})
    return rows


def trials(world):
    """Each clip is tried against two of its own speaker and two of any."""
    voices, speakers = world.rng.standard_normal((SPEAKERS, WIDTH)), np.array(world.speakers)
    clips, rows = [world.clip(n, voices[it]) for n, it in enumerate(speakers)], []
    for n, own in enumerate(speakers):
        others = [*world.rng.choice(np.flatnonzero(speakers == own), 2), *world.rng.choice(CLIPS, 2)]
        rows += [
            clips[n] | {"audio2": f"{it}.wav", "speaker2": speakers[it], "label": int(speakers[it] == own)}
            for it in others
            if it != n
        ]
    return rows


def captions(world):
    rows = []
    for n, meaning in enumerate(world.rng.standard_normal((CLIPS, WIDTH))):
        listed = ";".join(f"t{it}" for it in {n, *world.rng.choice(CLIPS, 30).tolist()})
        rows.append(world.clip(n, meaning) | {"text": world.text(f"t{n}", meaning), "candidates": listed})
    return rows


def events(world):
    rows = []
    for speaker in range(SPEAKERS):
        for start, row in enumerate(world.rng.random((SECONDS, 2)) < 0.3):
            world.hear((f"long{speaker}.wav", start), 1.8 * row @ MEANS[:2], speaker)
            place = {"file_name": f"long{speaker}.wav", "speaker": speaker, "offset": start, "duration": 1}
            rows += [place | {"label": f"c{it}"} for it in np.flatnonzero(row)]
    return rows


FEW = {"protocol": {"repeats": 3}}
TYPES = {
    "classification": (classes, FEW),
    "multilabel": (tags, FEW | {"separator": ";"}),
    "clustering": (classes, FEW),
    "pair": (pairs, {}),
    "retrieval": (captions, {"document": "text"}),
    "reranking": (captions, {"document": "text", "separator": ";"}),
    "zeroshot": (classes, {}),
    "verification": (trials, {}),
    "regression": (numbers, {}),
    "anomaly": (faults, {}),
    "detection": (events, {"protocol": {"window": 1, "hop": 1}}),
}


def write_audio(folder):
    """The sound is never decoded. It only gives each file its length and a content of its own."""
    rng = np.random.default_rng(0)
    for n in range(2 * CLIPS):
        write_wav(folder / f"{n}.wav", rng.uniform(-0.5, 0.5, 16))
    for n in range(SPEAKERS):
        write_wav(folder / f"long{n}.wav", rng.uniform(-0.5, 0.5, 1000 * SECONDS), 1000)


def run(kind, grouped, rng, folder):
    """Returns the cells of the two models."""
    make, keys = TYPES[kind]
    rows = make(world := World(rng, grouped))
    with (folder / "rows.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    columns = {"group": "speaker"} if grouped else {}
    task = read_task(
        folder / "T.yaml", {"type": kind, "data": {"path": "rows.csv"}, "columns": columns} | keys
    )
    data = task.load()
    [part], [plan] = data.parts, task.plans(data, EncoderSpec.model_construct())
    names = [
        it.text or ((it.audio.recording.name, it.audio.start) if it.audio.recording else it.audio.name)
        for it in part.inputs
    ]
    for vectors in np.stack([world.vectors[name] for name in names], axis=1):
        scores = plan.score({role: vectors[needed] for role, needed in plan.needs.items()})
        yield Scored(part, scores, task.units(part, scores), task.columns.group).cell(())


def coverage(kind, grouped, runs, seed, folder):
    """Returns the mean score, and the share of single and of paired intervals that hold the true value."""
    rng = np.random.default_rng([seed, list(TYPES).index(kind), grouped])
    cells = [[*run(kind, grouped, rng, folder)] for _ in range(runs)]
    before, after = np.mean([[cell.score for cell in both] for both in cells], axis=0)
    single = [first.interval for first, _ in cells]
    change = [paired([first], [second]) for first, second in cells]
    spans = (single, before), (change, after - before)
    return before, *(np.mean([low <= truth <= high for low, high in each]) for each, truth in spans)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("types", nargs="*", default=list(TYPES))
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Type | Score | Single | Paired | Grouped: score | Single | Paired |\n|---|" + "--:|" * 6)
    with tempfile.TemporaryDirectory() as folder:
        write_audio(Path(folder))
        for kind in options.types:
            both = [coverage(kind, it, options.runs, options.seed, Path(folder)) for it in (False, True)]
            figures = (f"{score:.2f} | {single:.1%} | {change:.1%}" for score, single, change in both)
            print(f"| {kind} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
