"""Passes samples through a lossy codec and back."""

import io

import av
import numpy as np

from earmark.audio import waveforms
from earmark.audio.clips import BytesClip, Samples

TELEPHONE_BAND = (300, 3400)


def round_trip(samples: Samples, rate: int, codec: str, kbps: int) -> Samples:
    """Encode and decode the samples. The result has the same rate, length and timing."""
    # A codec's own rate does not follow the model's, so that all models get the same artefacts.
    if codec == "mp3":  # Each MPEG version has its own bit rates, and LAME would quietly take another.
        container, encoder, inner = "mp3", "libmp3lame", 44_100 if kbps >= 64 and kbps != 144 else 16_000
    elif codec == "opus":
        container, encoder, inner = "ogg", "libopus", 48_000
    else:
        container, encoder, inner = "wav", "pcm_mulaw", 8_000
    sent = _resampled(np.pad(samples, (0, rate // 10)), rate, inner)  # Short clips need a few whole frames.
    if codec == "telephone":
        sent = _telephone_band(sent, inner)
    file = io.BytesIO()
    # FFmpeg 9 writes the wrong delay into the header of a 16 kHz MP3, so the delay is removed here instead.
    options = {"write_xing": "0"} if codec == "mp3" else {}
    with av.open(file, "w", format=container, container_options=options) as output:
        stream = output.add_stream(encoder, rate=inner, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.bit_rate = kbps * 1000
        packets, fed = stream.encode(_frame(sent, inner, 0)), len(sent)
        # Flushing LAME can overflow FFmpeg's buffer, so silence pushes the last frames out.
        if codec == "mp3":
            while not packets or (packets[-1].pts or 0) < len(sent):
                packets += stream.encode(_frame(np.zeros(inner, np.float32), inner, fed))
                fed += inner
        else:
            packets += stream.encode(None)
        delay = -(packets[0].pts or 0) if codec == "mp3" else 0
        output.mux(packets)
    received = waveforms.load(BytesClip(file.getvalue(), codec), None, (delay + len(sent)) / inner).samples
    return _resampled(received[delay:], inner, rate)[: len(samples)]


def _frame(samples: Samples, rate: int, start: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.clip(samples, -1, 1)[None], format="flt", layout="mono")
    frame.sample_rate, frame.pts = rate, start
    return frame


def _resampled(samples: Samples, source: int, target: int) -> Samples:
    import torch

    return waveforms.resample(torch.from_numpy(samples), source, target).numpy()


def _telephone_band(samples: Samples, rate: int) -> Samples:
    from scipy.signal import butter, sosfiltfilt

    passed: Samples = sosfiltfilt(butter(4, TELEPHONE_BAND, "bandpass", fs=rate, output="sos"), samples)
    return np.ascontiguousarray(passed, np.float32)
