"""Checks the clips of a reasoning task, and converts them to 16-bit WAV, which every chat API accepts."""

import wave
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from weakref import WeakKeyDictionary

import numpy as np

from earmark.audio import waveforms
from earmark.audio.clips import BytesClip, Clip
from earmark.audio.damage import DamagedClipsError, decoded_seconds, failures
from earmark.audio.samples import wav_bytes

SILENCE_RATE = 16_000
MAX_HELD_BYTES = 256 << 20
"""How much converted audio `check_clips` keeps in memory. Further clips are decoded again when sent."""

# What `check_clips` got from decoding, so that `duration` and `as_wav` need not decode again.
_seconds: WeakKeyDictionary[Clip, float] = WeakKeyDictionary()
_converted: WeakKeyDictionary[Clip, bytes] = WeakKeyDictionary()


def check_clips(clips: Sequence[Clip], *, for_endpoint: bool = False) -> None:
    """Fetch the audio and report every damaged clip, before a model is loaded or a request is paid for."""
    distinct = {clip.name: clip for clip in clips}
    for clip in distinct.values():
        clip.open().close()  # A failed download is one error, and not one for each clip.
    held = 0

    def decode(clip: Clip) -> None:
        nonlocal held
        unchanged = for_endpoint and _is_sent_unchanged(clip)
        if for_endpoint and not unchanged and held < MAX_HELD_BYTES:
            audio = waveforms.load(clip, None, None)
            _seconds[clip], _converted[clip] = len(audio.samples) / audio.rate, _encode(audio)
            held += 2 * len(audio.samples)
        else:
            _seconds[clip] = decoded_seconds(_one_channel(clip) if unchanged else clip, None)

    if messages := failures(decode, distinct.values()):
        raise DamagedClipsError(messages)
    _seconds.update({clip: _seconds[distinct[clip.name]] for clip in clips})


def duration(clip: Clip) -> float:
    return _seconds.get(clip) or decoded_seconds(_one_channel(clip), None)


def _one_channel(clip: Clip) -> Clip:
    """Return a copy that decodes one channel, for uses where it does not matter if the channels cancel."""
    single = copy(clip)
    single.channel = clip.channel or 1
    return single


def silence() -> Clip:
    """Return one second of silence. OpenAI's audio models refuse a request that has no audio at all."""
    return BytesClip(wav_bytes(np.zeros(SILENCE_RATE, np.int16), SILENCE_RATE), "silence")


def as_wav(clip: Clip) -> bytes:
    if _is_sent_unchanged(clip):
        with clip.open() as file:
            return file.read()
    return _converted.pop(clip, None) or _encode(waveforms.load(clip, None, None))


def _is_sent_unchanged(clip: Clip) -> bool:
    """Whether a clip is 16-bit WAV already. It then keeps its channels, which some questions are about."""
    if clip.effect is None and clip.channel is None and clip.recording is None:
        with clip.open() as file, suppress(wave.Error, EOFError), wave.open(file) as stored:
            return bool(stored.getsampwidth() == 2 and stored.getnchannels() <= 2)
    return False


def _encode(audio: waveforms.Audio) -> bytes:
    peak = max(1.0, float(np.abs(audio.samples).max()))  # Added noise can pass full scale.
    return wav_bytes(np.round(audio.samples / peak * 32767).astype(np.int16), audio.rate)
