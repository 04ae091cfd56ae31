import threading
from pathlib import Path

import numpy as np
import pytest
import torch

from earmark.audio.clips import FileClip, Input
from earmark.encoders.adapters.own.specs import PythonModel
from earmark.encoders.encoder import Encoder, Usage
from earmark.encoders.pipeline.batching import Budget
from earmark.errors import EarmarkError
from tests.support.workshop import tone, write_wav

DEVICES = [
    "cpu",
    pytest.param("cuda:0", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


class Listener:
    """Keeps what it is given, and runs out of memory above `room` clips."""

    def __init__(self, room=1000):
        self.room = room
        self.calls = []

    def embed_audio(self, clips):
        if len(clips) > self.room:
            raise torch.OutOfMemoryError
        self.calls.append([clip.cpu() for clip in clips])
        return torch.stack([torch.stack([clip.abs().mean(), clip.new_tensor(len(clip))]) for clip in clips])


def encoder(model, device="cpu", **keys):
    spec = PythonModel(name="m", file=Path("m.yaml"), adapter="python", factory="a:b", **keys)
    return Encoder(spec, device=device, model=model)


@pytest.fixture
def clip(tmp_path):
    def make(samples, rate=16000):
        name = f"{len(list(tmp_path.iterdir()))}.wav"
        return Input(name, FileClip(write_wav(tmp_path / name, samples, rate), name))

    return make


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("rate", [8000, 16000, 44100, 48000])
def test_audio_reaches_the_model_at_its_rate(clip, rate, device):
    model = Listener()
    encoder(model, device).embed([clip(tone(1000, 1, rate), rate)])
    [[heard]] = model.calls
    assert len(heard) == 16000 and torch.fft.rfft(heard).abs().argmax() == 1000


@pytest.mark.parametrize("device", DEVICES)
def test_resampling_in_batches_gives_the_same_samples_and_the_same_count_of_cuts(clip, device):
    inputs = [
        clip(tone(700, seconds, rate), rate) for rate in (8000, 44100) for seconds in (0.3, 0.5, 0.52, 2)
    ]
    heard, usages = [], []
    for in_batches in (False, True):
        model = Listener()
        under_test = encoder(model, device, batching="any", max_seconds=0.5)
        under_test.pipeline.resamples_in_batches = in_batches
        usages.append(usage := Usage())
        heard.append(under_test.embed(inputs, usage=usage))
    np.testing.assert_allclose(*heard, rtol=1e-5)
    assert usages[0].cut == usages[1].cut and len(usages[0].cut) == 4


def test_short_and_silent_clips_give_finite_vectors(clip):
    vectors = encoder(Listener(), min_samples=400).embed([clip(tone(440, 0.005)), clip([0] * 800)])
    assert vectors[:, 1].tolist() == [400, 800] and np.isfinite(vectors).all()


@pytest.mark.parametrize(("batching", "sizes"), [("single", [1] * 5), ("equal", [3, 2]), ("any", [5])])
def test_clips_share_a_call_only_as_the_model_allows(clip, batching, sizes):
    model = Listener()
    inputs = [clip(tone(300 + n, seconds)) for n, seconds in enumerate([0.1, 0.2, 0.1, 0.2, 0.1])]
    vectors = encoder(model, batching=batching).embed([*inputs, inputs[0]])
    assert [len(call) for call in model.calls] == sizes
    assert vectors[:, 1].tolist() == [1600, 3200, 1600, 3200, 1600, 1600]


def test_a_batch_halves_until_it_fits(clip):
    model = Listener(room=3)
    inputs = [clip(tone(300 + n, 0.5)) for n in range(40)]
    vectors = encoder(model, batching="any").embed(inputs)
    np.testing.assert_array_equal(vectors, encoder(Listener()).embed(inputs))
    with pytest.raises(EarmarkError, match=r"ran out of memory on 0\.wav alone"):
        encoder(Listener(room=0)).embed(inputs[:1])


def test_a_gpus_budget_doubles_while_there_is_room_and_stops_after_an_overflow():
    budget = Budget(8, grows=True)
    budget.went_well(8, elapsed=0.1, memory_left=0.9)
    budget.went_well(16, elapsed=0.1, memory_left=0.3)
    assert budget.seconds == 16
    budget.overflowed(16)
    budget.went_well(8, elapsed=0.1, memory_left=0.9)
    assert budget.seconds == 8


def test_windows_are_weighted_by_duration_and_hear_what_truncation_loses(clip):
    start = tone(440, 40, 8000)
    inputs = [clip(np.concatenate([start, tone(440, 25, 8000) * gain]), 8000) for gain in (1, 0)]
    cut = encoder(Listener(), sample_rate=8000).embed(inputs, usage=(usage := Usage()))
    np.testing.assert_array_equal(*cut)
    assert len(usage.cut) == 2
    loud, fading = encoder(Listener(), sample_rate=8000, long_audio="windows", batching="any").embed(inputs)
    assert fading[0] / loud[0] == pytest.approx(40 / 65, abs=1e-3)
    assert loud[1] / 8000 == pytest.approx((30 * 30 + 30 * 30 + 5 * 5) / 65)


def test_thread_safe_adapters_get_one_core_a_call_and_the_process_keeps_its_own(clip):
    seen = set()

    class Spy(Listener):
        def embed_audio(self, clips):
            seen.add((threading.current_thread() is threading.main_thread(), torch.get_num_threads()))
            return super().embed_audio(clips)

    cores = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        for thread_safe, expected in ((False, (True, 2)), (True, (False, 1))):
            under_test = encoder(Spy())
            under_test.adapter.thread_safe = thread_safe
            under_test.embed([clip(tone(300 + n, 0.1)) for n in range(9)])
            assert (seen.pop(), seen, torch.get_num_threads()) == (expected, set(), 2)
    finally:
        torch.set_num_threads(cores)
