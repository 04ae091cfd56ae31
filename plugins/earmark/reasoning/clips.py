"""Clips as models get them: checked first, and as 16-bit WAV, the one form that every chat API accepts."""

import io
import wave
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from earmark.data import audio
from earmark.data.clips import BytesClip, Clip, Samples
from earmark.errors import EarmarkError

SILENCE_RATE = 16_000


def check_clips(clips: Sequence[Clip]) -> None:
    """Fetch the audio and name every damaged clip, before a model is loaded or a request is paid for."""
    faults = []
    for clip in {clip.name: clip for clip in clips}.values():
        clip.open().close()  # A download that fails is no fault of one clip.
        try:
            audio.load(clip, None, None)
        except EarmarkError as error:
            faults.append(str(error))
    if faults:
        raise EarmarkError("\n".join(faults))


def silence() -> Clip:
    """One second of it. OpenAI's audio models refuse a request that has no audio at all."""
    return BytesClip(_encoded(np.zeros(SILENCE_RATE, np.float32), SILENCE_RATE), "silence")


def as_wav(clip: Clip) -> bytes:
    heard = audio.load(clip, None, None)
    if clip.effect is None:
        # A file that is already right goes as it is, since some questions are about its channels.
        with clip.open() as file, suppress(wave.Error, EOFError), wave.open(file) as stored:
            if stored.getsampwidth() == 2 and stored.getnchannels() <= 2:
                file.seek(0)
                return file.read()
    return _encoded(heard.samples, heard.rate)


def _encoded(samples: Samples, rate: int) -> bytes:
    samples = samples / max(1.0, float(np.abs(samples).max()))  # Added noise can pass full scale.
    content = io.BytesIO()
    with wave.open(content, "wb") as out:
        out.setparams((1, 2, rate, 0, "NONE", ""))
        out.writeframes(np.round(samples * 32767).astype(np.int16).tobytes())
    return content.getvalue()
