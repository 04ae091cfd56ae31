"""Scores real encoders on verification and regression from FSDD, and anomaly and detection from ESC-10.

python -m benchmarks.field_tasks FSDD ESC10 [--models NAME ...] [--types TYPE ...]

Each folder has a metadata.csv with `file_name`. FSDD's also has `digit`, `speaker` and `split`, and
ESC-10's has `category` and `fold`.
"""

import argparse
import csv
import tempfile
from itertools import combinations, product
from pathlib import Path

import numpy as np

import earmark
from earmark.audio import waveforms
from earmark.audio.clips import FileClip
from earmark.audio.samples import wav_bytes

RATE = 16_000
MODELS = ("logmel", "whisper-tiny", "wav2vec2-base-960h", "random")
BACKGROUNDS = ("rain", "sea_waves", "crackling_fire", "helicopter")
EVENTS = ("dog", "rooster", "crying_baby", "sneezing")
FOLDS = "12345"


def read(folder: Path) -> list[dict[str, str]]:
    with (folder / "metadata.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: list[dict[str, object]]) -> dict[str, str]:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return {"path": str(path)}


class Mixer:
    """Makes recordings from ESC-10. Each takes its sounds from one fold, so no source is in two."""

    def __init__(self, esc10: Path, out: Path) -> None:
        self.esc10, self.out, self.rows = esc10, out, read(esc10)
        self.random = np.random.default_rng(0)

    def files(self, category: str, fold: str) -> list[str]:
        return sorted(it["file_name"] for it in self.rows if (it["category"], it["fold"]) == (category, fold))

    def loudest(self, name: str, seconds: float) -> np.ndarray:
        """A clip's loudest stretch, with a power of 1."""
        samples = waveforms.load(FileClip(self.esc10 / name, name), RATE, 10).samples
        size, energy = round(seconds * RATE), np.r_[0, np.square(samples, dtype=np.float64).cumsum()]
        stretch = samples[(energy[size:] - energy[:-size]).argmax() :][:size]
        return stretch / stretch.std()

    def event(self, category: str, fold: str) -> np.ndarray:
        return self.loudest(self.random.choice(self.files(category, fold)), 1)

    def save(self, name: str, samples: np.ndarray) -> str:
        (self.out / name).write_bytes(wav_bytes((0.03 * samples).clip(-1, 1).astype(np.float32), RATE))
        return name


def verification(fsdd: Path, esc10: Path, out: Path) -> dict[str, object]:
    """Every pair of test clips with different digits."""
    clips = [row for row in read(fsdd) if row["split"] == "test"]
    trials = [
        {"audio": a["file_name"], "audio2": b["file_name"], "label": int(a["speaker"] == b["speaker"])}
        for a, b in combinations(clips, 2)
        if a["digit"] != b["digit"]
    ]
    return {"data": write(out / "trials.csv", trials) | {"audio_folder": str(fsdd)}}


def regression(fsdd: Path, esc10: Path, out: Path) -> dict[str, object]:
    """The value of the spoken digit, for each speaker from the other five."""
    columns = {"label": "digit", "group": "speaker"}
    return {"data": {"path": str(fsdd)}, "columns": columns, "splits": "test", "protocol": {"folds": 6}}


def anomaly(fsdd: Path, esc10: Path, out: Path) -> dict[str, object]:
    """Two seconds of a background. Each test clip is also there with an event that is as loud."""
    mixer, rows = Mixer(esc10, out), []
    for background, fold in product(BACKGROUNDS, FOLDS):
        for source in mixer.files(background, fold):
            clips = {"normal": mixer.loudest(source, 2)}
            if is_test := fold > "3":
                event = mixer.event(mixer.random.choice(EVENTS), fold)
                mixed = clips["normal"] + np.pad(event, RATE // 2)
                clips["anomalous"] = mixed / mixed.std()
            rows += (
                {"file_name": mixer.save(f"{label}-{Path(source).stem}.wav", samples), "label": label}
                | {"split": "test" if is_test else "train", "background": background, "source": source}
                for label, samples in clips.items()
            )
    return {"data": write(out / "clips.csv", rows), "columns": {"subset": "background", "group": "source"}}


def detection(fsdd: Path, esc10: Path, out: Path) -> dict[str, object]:
    """Twenty recordings of 12 s, each with one event of every kind, 6 dB above the background."""
    mixer, rows = Mixer(esc10, out), []
    for background, fold in product(BACKGROUNDS, FOLDS):
        name = f"{background}-{fold}.wav"
        samples = np.concatenate([mixer.loudest(source, 3) for source in mixer.files(background, fold)[:4]])
        for label in EVENTS:
            start = mixer.random.integers(11 * RATE)
            samples[start : start + RATE] += 2 * mixer.event(label, fold)
            rows.append(
                {"file_name": name, "offset": start / RATE, "duration": 1, "label": label, "fold": fold}
            )
        mixer.save(name, samples)
    return {"data": write(out / "events.csv", rows)}


TASKS = {make.__name__: make for make in (verification, regression, anomaly, detection)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("fsdd", type=Path)
    parser.add_argument("esc10", type=Path)
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--types", nargs="+", default=[*TASKS], choices=TASKS)
    options = parser.parse_args()
    for type in options.types:
        with tempfile.TemporaryDirectory() as out:
            task = TASKS[type](options.fsdd.resolve(), options.esc10.resolve(), Path(out)) | {"type": type}
            for model in options.models:
                result = earmark.evaluate(model, task)
                low, high = result.interval
                metrics = ", ".join(f"{name} {value:.3f}" for name, value in result.metrics.items())
                units = len(result.predictions)
                print(
                    f"{type}, {model}, {units} units: {result.score:.3f} ({low:.3f} to {high:.3f}); {metrics}"
                )


if __name__ == "__main__":
    main()
