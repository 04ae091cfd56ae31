"""Clips as models get them: checked first, and as 16-bit WAV, the one form that every chat API accepts."""

import io
import wave
from collections.abc import Sequence
from contextlib import suppress
from copy import copy

import numpy as np

from earmark.audio import waveforms
from earmark.audio.clips import BytesClip, Clip, Samples
from earmark.audio.damage import DamagedClipsError, find_damaged

SILENCE_RATE = 16_000


def check_clips(clips: Sequence[Clip], *, for_endpoint: bool = False) -> None:
    """Fetch the audio and name every damaged clip, before a model is loaded or a request is paid for."""
    distinct = list({clip.name: clip for clip in clips}.values())
    for clip in distinct:
        clip.open().close()  # A download that fails is no fault of one clip.
    if for_endpoint:
        distinct = [_one_channel(clip) if _goes_as_it_is(clip) else clip for clip in distinct]
    if messages := find_damaged(distinct, None):
        raise DamagedClipsError(messages)


def duration(clip: Clip) -> float:
    heard = waveforms.load(_one_channel(clip), None, None)
    return len(heard.samples) / heard.rate


def _one_channel(clip: Clip) -> Clip:
    """The clip for a use that never averages its channels, and so does not mind if they cancel."""
    single = copy(clip)
    single.channel = clip.channel or 1
    return single


def silence() -> Clip:
    """One second of it. OpenAI's audio models refuse a request that has no audio at all."""
    return BytesClip(_encoded(np.zeros(SILENCE_RATE, np.float32), SILENCE_RATE), "silence")


def as_wav(clip: Clip) -> bytes:
    if _goes_as_it_is(clip):
        with clip.open() as file:
            return file.read()
    heard = waveforms.load(clip, None, None)
    return _encoded(heard.samples, heard.rate)


def _goes_as_it_is(clip: Clip) -> bool:
    """Whether a file is already right. It keeps its channels, since some questions are about them."""
    if clip.effect is None and clip.channel is None:
        with clip.open() as file, suppress(wave.Error, EOFError), wave.open(file) as stored:
            return bool(stored.getsampwidth() == 2 and stored.getnchannels() <= 2)
    return False


def _encoded(samples: Samples, rate: int) -> bytes:
    samples = samples / max(1.0, float(np.abs(samples).max()))  # Added noise can pass full scale.
    content = io.BytesIO()
    with wave.open(content, "wb") as out:
        out.setparams((1, 2, rate, 0, "NONE", ""))
        out.writeframes(np.round(samples * 32767).astype(np.int16).tobytes())
    return content.getvalue()
