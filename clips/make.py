"""Makes the quick suite's clips and manifests, all synthesized. Needs espeak-ng: `python clips/make.py`."""

import csv
import subprocess
from itertools import product
from pathlib import Path

import av
import numpy as np

from earmark.audio import waveforms as audio
from earmark.audio.clips import BytesClip

HERE = Path(__file__).parent
RATE = 16_000
VOICES = ("en-us+m3", "en-us+f3", "en-gb+m1", "en-gb+f2")
SENTENCES = {
    "weather": (
        "Heavy rain is on the way.",
        "The snow fell all night.",
        "It will be sunny and warm.",
        "A cold wind is blowing.",
        "Take a coat with you.",
        "Dark clouds fill the sky.",
    ),
    "cooking": (
        "Bake the bread for an hour.",
        "The soup needs more salt.",
        "Fry the onions in butter.",
        "Dinner is in the oven.",
        "Stir it until it thickens.",
        "Boil the rice in water.",
    ),
    "travel": (
        "Our flight leaves at noon.",
        "I have lost my passport.",
        "The hotel is near the beach.",
        "Which train goes to Paris?",
        "Pack your bags tonight.",
        "We drove through the snow.",
    ),
    "music": (
        "She plays the piano well.",
        "The band sang a new song.",
        "My guitar is out of tune.",
        "The concert starts at eight.",
        "Turn it up a little.",
        "He hit the drums too hard.",
    ),
}
BACKGROUNDS = ("hum", "beep", "hiss")
SOUNDS = ("bell", "siren", "chirp", "knock")
TAKES = 6
SCENES, SCENE_SECONDS = 6, 4

random = np.random.default_rng(0)


def sound(kind, seconds):
    """One take of a kind of sound, with a peak of 1."""
    time = np.arange(round(seconds * RATE)) / RATE
    pitch, pace = random.uniform(500, 1100), random.uniform(2, 5)
    beat = time * pace % 1

    def tone(hertz):
        return np.sin(2 * np.pi * np.cumsum(np.broadcast_to(hertz, time.shape)) / RATE)

    samples = {
        "bell": lambda: sum(tone(pitch * k) / k for k in (1, 2.76, 5.4)) * np.exp(-4 * beat),
        "siren": lambda: np.tanh(2 * tone(pitch * (1 + 0.3 * tone(pace / 2)))),
        "chirp": lambda: tone(pitch * (2 + 3 * beat)) * np.sin(np.pi * np.minimum(3 * beat, 1)),
        "knock": lambda: (tone(pitch / 4) + 0.3 * random.standard_normal(len(time))) * np.exp(-30 * beat),
        "hum": lambda: sum(tone(pitch / 8 * k) / k for k in (1, 2, 3)),
        "beep": lambda: tone(2 * pitch) * (beat < 0.2),
        "hiss": lambda: random.standard_normal(len(time)),
    }[kind]()
    return samples / np.abs(samples).max()


def speak(sentence, voice):
    speed, pitch = random.integers(135, 165), random.integers(35, 65)
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", str(speed), "-p", str(pitch), sentence]
    spoken = BytesClip(subprocess.run(command, check=True, capture_output=True).stdout, sentence)
    samples = audio.load(spoken, RATE, 10).samples
    return samples / np.abs(samples).max()


def save(name, samples, bit_rate=40_000):
    (HERE / name).parent.mkdir(parents=True, exist_ok=True)
    samples = (samples / np.abs(samples).max() * random.uniform(0.4, 0.8)).astype(np.float32)
    with av.open(str(HERE / name), "w", container_options={"fflags": "+bitexact"}) as file:
        stream = file.add_stream("libopus", rate=RATE, layout="mono")
        stream.codec_context.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])


def write(name, rows):
    with (HERE / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def make_speech():
    """Each sentence in three of the four voices, over one or two backgrounds."""
    rows = []
    for topic, number, take in product(SENTENCES, range(6), range(3)):
        sentence, voice = SENTENCES[topic][number], VOICES[(len(rows) // 3 + take) % len(VOICES)]
        samples = speak(sentence, voice)
        tags = sorted(random.choice(BACKGROUNDS, random.integers(1, 3), replace=False))
        for tag in tags:
            samples = samples + random.uniform(0.005, 0.03) * sound(tag, len(samples) / RATE)
        name = f"speech/{topic}-{number}-{take}.opus"
        save(name, samples)
        rows.append(
            {"file_name": name, "topic": topic, "text": sentence, "voice": voice, "tags": ";".join(tags)}
        )
    write("speech.csv", rows)
    return rows


def make_pairs(speech):
    """Each clip with another sentence in its own voice, and with one in another voice."""
    rows = []
    for row, same in product(speech, (1, 0)):
        others = [o for o in speech if o["text"] != row["text"] and (o["voice"] == row["voice"]) == same]
        rows.append({"audio1": row["file_name"], "audio2": random.choice(others)["file_name"], "same": same})
    write("pairs.csv", rows)


def make_sounds():
    """Each sound over a background, with two of its kind and six others as its candidates."""
    names = {f"sounds/{kind}/{take}.opus": kind for kind, take in product(SOUNDS, range(TAKES))}
    rows = []
    for name, kind in names.items():
        background = random.uniform(0.02, 0.1) * sound(random.choice(BACKGROUNDS), 1.5)
        save(name, sound(kind, 1.5) + background)
        alike = random.choice([other for other in names if names[other] == kind and other != name], 2, False)
        unlike = random.choice([other for other in names if names[other] != kind], 6, False)
        rows.append({"file_name": name, "label": kind, "candidates": ";".join(sorted([*alike, *unlike]))})
    write("candidates.csv", rows)


def make_pitch(speech):
    """Each clip's median pitch in hertz, by the autocorrelation of the louder half of its frames."""
    rows, shortest = [], RATE // 300
    for name in (row["file_name"] for row in speech):
        samples = audio.load(BytesClip((HERE / name).read_bytes(), name), RATE, 10).samples
        frames = np.lib.stride_tricks.sliding_window_view(samples, 640)[::160]
        lags = np.fft.irfft(np.abs(np.fft.rfft(frames, 1280)) ** 2)
        periods = shortest + lags[lags[:, 0] > np.median(lags[:, 0]), shortest : RATE // 60].argmax(axis=1)
        rows.append(
            {"file_name": name, "sentence": Path(name).stem[:-2], "hertz": round(RATE / np.median(periods))}
        )
    write("pitch.csv", rows)


def make_scenes():
    """Recordings of a background. All but the last have a bell and a siren, which may overlap."""
    global random
    random, rows = np.random.default_rng(1), []  # These can be made again without espeak-ng.
    for number in range(SCENES):
        name = f"scenes/{number}.opus"
        samples = 0.1 * sound(random.choice(BACKGROUNDS), SCENE_SECONDS)
        for kind in SOUNDS[:2] if number < SCENES - 1 else ():
            start, seconds = (
                round(random.uniform(0, SCENE_SECONDS - 1.5), 1),
                round(random.uniform(0.6, 1.5), 1),
            )
            event = random.uniform(0.2, 1) * sound(kind, seconds)
            samples[round(start * RATE) :][: len(event)] += event
            rows.append(
                {"file_name": name, "onset": start, "offset": round(start + seconds, 1), "label": kind}
            )
        save(name, samples, 8_000)
    write("events.csv", [*rows, {"file_name": name}])


if __name__ == "__main__":
    speech = make_speech()
    make_pairs(speech)
    make_sounds()
    make_pitch(speech)
    make_scenes()
