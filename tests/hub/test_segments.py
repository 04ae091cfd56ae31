"""Hub rows that name a stretch of their audio."""

import numpy as np
import pytest

from earmark.audio import waveforms
from earmark.audio.samples import wav_bytes
from earmark.errors import EarmarkError
from earmark.specs.catalogue import read_task
from tests.support.hub import COMMIT, dataset_files
from tests.support.sounds import noise

CALL = noise(seconds=4)


@pytest.fixture
def clips(hub, tmp_path):
    times = {"start": [0.0, 1.0, 2.0, 3.0], "end": [1.0, 2.0, 3.0, 4.0]}
    rows = {"audio": [wav_bytes(CALL, 16_000)] * 4, "label": ["owl", "wren"] * 2, **times}
    hub.add("dataset", "lab/birds", COMMIT, dataset_files({"default": {"test": rows}}))

    def load(keys):
        file = tmp_path / "Birds.yaml"
        file.write_text(f"type: clustering\ndata: {{hub: lab/birds, revision: {COMMIT}}}\n{keys}")
        return [source.audio for source in read_task(file).load().parts[0].inputs]

    return load


def test_rows_that_each_store_a_recording_share_it(clips):
    with pytest.raises(EarmarkError, match="look like times"):
        clips("")
    found = clips("columns: {start: start, end: end}")
    np.testing.assert_array_equal(
        np.concatenate([waveforms.load(it, None, None).samples for it in found]), CALL
    )
    assert len({clip.recording for clip in found}) == 1


def test_mtebs_conventions_hear_whole_files(clips):
    assert [len(waveforms.load(it, None, None).samples) for it in clips("conventions: mteb")] == [
        len(CALL)
    ] * 4


def test_detection_gathers_the_events_of_rows_that_each_store_a_recording(hub, tmp_path):
    audio = [wav_bytes(noise(seed, seconds=4), 16_000) for seed in (0, 0, 1, 1)]
    rows = {"audio": audio, "label": ["owl", "wren"] * 2, "start": [0.0, 2.0] * 2, "end": [1.0, 3.0] * 2}
    hub.add("dataset", "lab/birds", COMMIT, dataset_files({"default": {"test": rows}}))
    keys = {"data": {"hub": "lab/birds", "revision": COMMIT}, "columns": {"start": "start", "end": "end"}}
    (part,) = read_task(tmp_path / "Birds.yaml", {"type": "detection", **keys}).load().parts
    assert part.problem.labels == [("owl",), (), ("wren",), ()] * 2
