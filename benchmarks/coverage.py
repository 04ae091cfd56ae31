"""Counts how often the 95% intervals of each type of task hold the true value.

    python -m benchmarks.coverage [--seeds 101 102 103] [--runs 200] [--types TYPE ...]

A seed picks a design: how many clips, speakers and dimensions, and how hard the task is. Each run writes a
fresh manifest, makes up the vectors of two models, and scores both as a real run would. The mean over the
runs stands for the true value. In grouped data, each speaker has an own offset and an own clarity, which
differs between the models too.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np

from earmark.results.intervals import interval, paired
from earmark.specs.catalogue import read_task
from earmark.specs.model import EncoderSpec
from earmark.task_types.embedding.outcomes import Scored
from tests.support.workshop import write_wav

MOST_CLIPS, MOST_SPEAKERS, CLASSES, SECONDS = 400, 24, 4, 20


class World:
    """One draw of speakers. `vectors` holds what both models make of each clip, window or text."""

    def __init__(self, design, rng, grouped):
        plan = np.random.default_rng(design)
        self.clips, self.count, self.width = plan.integers(
            [150, 6, 6], [MOST_CLIPS, MOST_SPEAKERS, 20]
        ).tolist()
        level, spread = plan.uniform([0.7, 0.15], [1.2, 0.4])
        self.rng, self.vectors, self.means = rng, {}, np.eye(CLASSES, self.width)
        self.speakers = rng.choice(self.count, self.clips, p=rng.dirichlet(np.full(self.count, 8))).tolist()
        self.offsets = grouped * spread * rng.standard_normal((self.count, self.width))
        self.noise = level * np.exp(grouped * spread * rng.standard_normal((self.count, 2)))

    def hear(self, name, signal, speaker):
        first, more = self.rng.standard_t(8, (2, self.width)) * self.noise[speaker][:, None]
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
    labels = world.rng.choice(CLASSES, world.clips, p=[0.35, 0.25, 0.2, 0.2]).tolist()
    for label in range(CLASSES):
        world.text(f"c{label}", world.means[label])
    return [
        world.clip(n, 2.5 * world.means[label]) | {"label": f"c{label}"} for n, label in enumerate(labels)
    ]


def tags(world):
    present = world.rng.random((world.clips, CLASSES)) < 0.35
    return [
        world.clip(n, 2 * row @ world.means) | {"label": ";".join(f"c{it}" for it in np.flatnonzero(row))}
        for n, row in enumerate(present)
        if row.any()
    ]


def numbers(world):
    targets = world.rng.gamma(4, 0.5, world.clips).tolist()
    return [world.clip(n, 1.2 * it * world.means[0]) | {"label": it} for n, it in enumerate(targets)]


def faults(world):
    odd = (world.rng.random(world.clips) < 0.3).tolist()
    signals = (1.5 + it * 1.5 * world.rng.standard_normal(world.width) for it in odd)
    return [world.clip(n, it) | {"label": "odd" if odd[n] else "normal"} for n, it in enumerate(signals)]


def pairs(world):
    rows = []
    for n in range(world.clips):
        same, sources = world.rng.random() < 0.4, world.rng.standard_normal((2, world.width))
        second = world.hear(f"{world.clips + n}.wav", sources[0 if same else 1], world.speakers[n])
        rows.append(world.clip(n, sources[0]) | {"audio2": second, "label": int(same)})
    return rows


def trials(world):
    """Each clip is tried against two of its own speaker and two of any."""
    voices, speakers = world.rng.standard_normal((world.count, world.width)), np.array(world.speakers)
    clips, rows = [world.clip(n, voices[it]) for n, it in enumerate(speakers)], []
    for n, own in enumerate(speakers):
        others = [*world.rng.choice(np.flatnonzero(speakers == own), 2), *world.rng.choice(world.clips, 2)]
        rows += [
            clips[n] | {"audio2": f"{it}.wav", "speaker2": speakers[it], "label": int(speakers[it] == own)}
            for it in others
            if it != n
        ]
    return rows


def captions(world):
    rows = []
    for n, meaning in enumerate(world.rng.standard_normal((world.clips, world.width))):
        listed = ";".join(f"t{it}" for it in {n, *world.rng.choice(world.clips, 30).tolist()})
        rows.append(world.clip(n, meaning) | {"text": world.text(f"t{n}", meaning), "candidates": listed})
    return rows


def events(world):
    rows = []
    for speaker in range(world.count):
        for start, row in enumerate(world.rng.random((SECONDS, 2)) < 0.3):
            world.hear((f"long{speaker}.wav", start), 1.8 * row @ world.means[:2], speaker)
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
    for n in range(2 * MOST_CLIPS):
        write_wav(folder / f"{n}.wav", rng.uniform(-0.5, 0.5, 16))
    for n in range(MOST_SPEAKERS):
        write_wav(folder / f"long{n}.wav", rng.uniform(-0.5, 0.5, 1000 * SECONDS), 1000)


def run(kind, grouped, world, folder):
    """Returns the cells of the two models."""
    make, keys = TYPES[kind]
    rows = make(world)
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


def simulate(kind, grouped, design, runs, folder):
    rng = np.random.default_rng([design, list(TYPES).index(kind), grouped])
    return [[*run(kind, grouped, World(design, rng, grouped), folder)] for _ in range(runs)]


def coverage(runs):
    """Returns the share of single and of paired intervals that hold the true value."""
    before, after = np.mean([[cell.score for cell in both] for both in runs], axis=0)
    single = [interval([first]) for first, _ in runs]
    change = [paired([first], [second]) for first, second in runs]
    spans = (single, before), (change, after - before)
    return [np.mean([low <= truth <= high for low, high in each]) for each, truth in spans]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--types", nargs="+", default=list(TYPES))
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    print("| Type | Single | Paired | Grouped, single | Grouped, paired |\n|---|" + "--:|" * 4)
    with tempfile.TemporaryDirectory() as name:
        write_audio(folder := Path(name))
        for kind in options.types:
            figures = []
            for grouped in (False, True):
                found = [coverage(simulate(kind, grouped, it, options.runs, folder)) for it in options.seeds]
                figures += (
                    f"{it.mean():.1f} ({it.min():.0f} to {it.max():.0f})" for it in 100 * np.array(found).T
                )
            print(f"| {kind} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
