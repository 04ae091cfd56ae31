"""How the time for segments compares with that for separate clips, and with one decode of a long MP3.

python -m benchmarks.segments FSDD/metadata.csv [--hours 3] [--only lossless|mp3]

Each figure comes from a fresh process with an empty cache. Imports are not timed.
"""

import argparse
import csv
import io
import logging
import math
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

import earmark
from earmark.audio import waveforms
from earmark.audio.clips import BytesClip, FileClip, Input, Samples
from earmark.audio.damage import decoded_seconds
from earmark.audio.segments import seconds
from earmark.data.tables import positions
from earmark.encoders.encoder import Encoder
from earmark.specs.catalogue import Catalogue, read_task
from earmark.specs.model import EncoderSpec

SEGMENTS = 10_000
MP3_RATE = 44_100
RANDOM = np.random.default_rng(0)


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    value: float

    def against(self, other: "Measured") -> str:
        return (
            f"{self.seconds:.1f} s ({self.seconds / other.seconds:.2f}x), "
            f"CPU {self.cpu_seconds:.1f} s ({self.cpu_seconds / other.cpu_seconds:.2f}x), "
            f"{self.megabytes:.0f} MB"
        )


def measure(work: Callable[[Path], float], path: Path) -> Measured:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure_here, work, path).result()


def _measure_here(work: Callable[[Path], float], path: Path) -> Measured:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["EARMARK_CACHE"] = cache
        logging.disable(logging.WARNING)
        earmark.evaluate("logmel", "QuickClassification")
        started, cpu = time.perf_counter(), time.process_time()
        value = work(path)
        spent = time.perf_counter() - started, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Measured(*spent, peak, value)


def keys(manifest: Path) -> dict[str, object]:
    protocol = {"examples_per_class": "all"}
    return {"type": "classification", "data": {"path": str(manifest)}, "protocol": protocol}


def score(manifest: Path) -> float:
    return earmark.evaluate("logmel", keys(manifest)).score


def decode(file: Path) -> float:
    return decoded_seconds(FileClip(file, file.name), None)


def embed_whole(file: Path) -> float:
    spec = Catalogue().models.named("logmel").model_copy(update={"long_audio": "windows", "max_seconds": 1})
    assert isinstance(spec, EncoderSpec)
    return len(Encoder(spec).embed([Input(file.name, FileClip(file, file.name))]))


def read_segments(manifest: Path) -> float:
    """Load and check the task, hash the recording, and decode every row in the manifest's order."""
    (part,) = read_task(manifest.with_suffix(".yaml"), keys(manifest)).load().parts  # type: ignore[attr-defined]
    heard = (waveforms.load(source.audio, None, None) for source in part.inputs if source.audio.digest())
    return sum(len(audio.samples) / audio.rate for audio in heard)


def encoded(channels: Samples, rate: int, container: str, codec: str) -> bytes:
    """Encode as 16-bit audio. An MP3 gets no header, so that several can be joined."""
    options = {"write_xing": "0", "id3v2_version": "0"} if container == "mp3" else {}
    layout = "mono" if len(channels) == 1 else "stereo"
    with av.open(file := io.BytesIO(), "w", format=container, container_options=options) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.bit_rate = 128_000
        for at in range(0, channels.shape[1], rate):
            second = (channels[:, at : at + rate] * 2**15).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(second, format="s16p", layout=layout)
            frame.sample_rate, frame.pts = rate, at
            output.mux(stream.encode(frame))
        if container != "mp3":  # LAME can fail to flush, and its last frames are not needed.
            output.mux(stream.encode(None))
    return file.getvalue()


def write_manifest(path: Path, header: str, rows: Iterable[Iterable[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])
    return path


def lossless(manifest: Path, folder: Path) -> None:
    """Join each speaker's clips into one recording."""
    rows = list(csv.DictReader(manifest.read_text(encoding="utf-8").splitlines()))
    files = [(manifest.parent / row["file_name"]).resolve() for row in rows]
    clips = [waveforms.load(FileClip(file, file.name), None, None) for file in files]
    rate = clips[0].rate
    spans: dict[int, Iterable[float]] = {}
    for speaker, own in positions(row["speaker"] for row in rows).items():
        order = RANDOM.permutation(own)
        lengths = np.array([len(clips[row].samples) for row in order])
        spans |= dict(zip(order, np.stack([lengths.cumsum() - lengths, lengths], 1) / rate, strict=True))
        joined = np.concatenate([clips[row].samples for row in order])[None]
        for suffix, codec in (("wav", "pcm_s16le"), ("flac", "flac")):
            (folder / f"{speaker}.{suffix}").write_bytes(encoded(joined, rate, suffix, codec))
    listed = ((file, row["digit"], row["split"]) for file, row in zip(files, rows, strict=True))
    alone = measure(score, write_manifest(folder / "clips.csv", "audio label split", listed))
    print(f"{len(rows):,} separate clips: {alone.against(alone)}, score {alone.value:.6f}", flush=True)
    for suffix in ("wav", "flac"):
        timed = (
            (f"{row['speaker']}.{suffix}", row["digit"], row["split"], *spans[at])
            for at, row in enumerate(rows)
        )
        cut = measure(score, write_manifest(folder / "cut.csv", "audio label split offset duration", timed))
        print(f"As segments of {suffix.upper()}: {cut.against(alone)}, score {cut.value:.6f}", flush=True)


def lossy(hours: float, folder: Path) -> None:
    """Cut stretches of one second from a stereo MP3, in random order."""
    minute = RANDOM.uniform(-0.3, 0.3, (2, 60 * MP3_RATE)).astype(np.float32)
    content = encoded(minute, MP3_RATE, "mp3", "libmp3lame")
    with (folder / "long.mp3").open("wb") as file:
        file.writelines([content] * math.ceil(3600 * hours / seconds(BytesClip(content, "minute"))))
    length = seconds(FileClip(folder / "long.mp3", "long.mp3"))
    starts = RANDOM.permutation(np.linspace(0, length - 1, SEGMENTS).round(3))
    rows = (("long.mp3", at % 10, "test" if at % 7 else "train", it, 1) for at, it in enumerate(starts))
    manifest = write_manifest(folder / "long.csv", "audio label split offset duration", rows)
    once = measure(decode, folder / "long.mp3")
    print(f"One decode of {once.value / 3600:.2f} hours of MP3: {once.against(once)}", flush=True)
    print(f"Reading {SEGMENTS:,} segments: {measure(read_segments, manifest).against(once)}", flush=True)
    scored, whole = measure(score, manifest), measure(embed_whole, folder / "long.mp3")
    print(f"Also resampling, embedding and scoring them: {scored.against(once)}")
    print(f"The same, against embedding the whole file in windows of 1 s: {scored.against(whole)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path, help="with the columns file_name, digit, speaker and split")
    parser.add_argument("--hours", type=float, default=3)
    parser.add_argument("--only", choices=["lossless", "mp3"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.only != "mp3":
            lossless(args.manifest, Path(scratch))
        if args.only != "lossless":
            lossy(args.hours, Path(scratch))


if __name__ == "__main__":
    main()
