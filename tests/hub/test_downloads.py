"""Rate limits, progress and disk space, with the real clients against the stand-in."""

import shutil
import time
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import HfFileSystem, snapshot_download

from earmark.errors import EarmarkError, UnreachableError
from earmark.hub import downloads
from earmark.specs.catalogue import BUILTIN, Catalogue, read_task
from tests.support.hub import COMMIT, dataset_files
from tests.support.hub_datasets import wav
from tests.support.scoring import load

BIRDS = {"audio": [wav(row) for row in range(12)], "label": ["owl", "wren"] * 6}
SPENT = {"RateLimit": '"api";r=0;t=55', "RateLimit-Policy": '"fixed window";"api";q=500;w=300'}


@pytest.fixture
def run(hub, tmp_path):
    hub.add("dataset", "lab/birds", COMMIT, dataset_files({"default": {"test": BIRDS}}, shards=2))

    def run(name="lab/birds", more=""):
        file = tmp_path / "Birds.yaml"
        file.write_text(f"type: clustering\ndata: {{hub: {name}, revision: {COMMIT}{more}}}")
        return [item.audio.open().read() for item in load(read_task(file)).parts[0].inputs]

    return run


@pytest.fixture
def waits(hub, monkeypatch):
    """The long sleeps, which take no time. Each ends a rate limit, unless the Hub is `stubborn`."""
    waits, short_sleep = [], time.sleep

    def sleep(seconds):
        if seconds < 1:
            return short_sleep(seconds)
        waits.append(seconds)
        if not hub.stubborn and seconds > 55:
            hub.limited = {}
        return None

    hub.stubborn = False
    monkeypatch.setattr(time, "sleep", sleep)
    return waits


def test_a_rate_limit_from_any_request_on_changes_nothing(hub, run, waits, caplog):
    run()
    for number in range(1, len(hub.requests) + 1):
        shutil.rmtree(hub.home)
        HfFileSystem.clear_instance_cache()
        hub.requests.clear()
        hub.limited = dict.fromkeys(range(number, 1000), SPENT)
        assert run() == BIRDS["audio"], hub.requests[number - 1]
    assert max(waits) == 56
    said = [record for record in caplog.records if record.name.startswith("earmark")]
    assert ["Waiting 56 s" in record.getMessage() for record in said] == [True] * waits.count(56)


@pytest.mark.parametrize(
    ("headers", "expected"),
    [({"Retry-After": "7"}, [8] * 5), ({}, [10, 20, 40, 80, 160]), ({"Retry-After": "3600"}, [])],
)
def test_waiting_has_an_end_and_is_done_once(hub, run, waits, monkeypatch, headers, expected):
    monkeypatch.setattr("earmark.hub.errors._limited_since", {})
    hub.limited, hub.stubborn = dict.fromkeys(range(100), headers), True
    for _ in range(2):
        with pytest.raises(UnreachableError, match=r"HTTP 429.*HF_TOKEN"):
            run()
    assert waits == expected


def test_the_data_is_stored_once(hub, run):
    run()
    holders = [file for file in hub.home.rglob("*") if file.is_file() and b"RIFF" in file.read_bytes()]
    assert [file.suffix for file in holders] == [".arrow"] * 2


def test_a_broken_download_goes_on_where_it_stopped(hub, run):
    files = hub.repos["dataset", "lab/birds"].files
    second = "data/test-00001-of-00002.parquet"
    whole, files[second] = files[second], b"PAR1 and no more"
    with pytest.raises(EarmarkError, match="Cannot load lab/birds"):
        run()
    files[second] = whole
    hub.downloads.clear()
    assert run() == BIRDS["audio"]
    assert hub.downloads == [second]


def test_a_disk_that_is_too_small_is_refused_first(hub, run, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2000))
    with pytest.raises(EarmarkError, match=r"'test' of lab/birds needs \d+ kB .* 2 kB is free.*HF_HOME"):
        run()
    assert hub.downloads == ["README.md"]


@pytest.mark.parametrize("storage", ["parquet", "folder"])
def test_paths_fit_the_limit_of_windows(hub, run, monkeypatch, storage):
    tasks = [task for task in Catalogue(BUILTIN).tasks.values() if task.type != "reasoning" and task.data.hub]
    name, config = max(
        ((task.data.hub, subset) for task in tasks for subset in [*task.subsets, "default"]),
        key=lambda names: len("".join(names)),
    )
    files = dataset_files({config: {"test": BIRDS}})
    if storage == "folder":
        config = "default"
        files = {f"test/{label}/{row}.wav": wav(row) for row, label in enumerate(BIRDS["label"])}
    hub.add("dataset", name, COMMIT, files)
    made = []
    monkeypatch.setattr(shutil, "rmtree", lambda path, **_: made.extend(hub.home.rglob("*")))
    run(name, f", config: {config}")
    home = r"C:\Users\a-name-of-20-letters\.cache\huggingface"
    longest = max((str(path.relative_to(hub.home)) for path in [*made, *hub.home.rglob("*")]), key=len)
    assert len(f"{home}\\{longest}") < 260, longest


@pytest.fixture
def slow(hub, monkeypatch):
    hub.seconds_a_file = 0.4
    monkeypatch.setattr(downloads, "POLL_SECONDS", 0.02)
    monkeypatch.setattr("huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE", 2**16)
    monkeypatch.setattr("earmark.run.progress.LINE_EVERY_SECONDS", 0)


def test_a_first_run_shows_bytes_time_left_and_waits(hub, shop, slow, capfd):
    audio = [wav(row) + np.random.default_rng(row).bytes(200_000) for row in range(12)]
    hub.add("dataset", "lab/birds", COMMIT, dataset_files({"default": {"test": BIRDS | {"audio": audio}}}))
    hub.limited = {1: {"Retry-After": "0"}, 2: {"Retry-After": "0"}}
    (shop.path / "tasks/Owls.yaml").write_text("type: clustering\ndata: {hub: lab/birds}")
    result = shop.run("--log-level=ERROR", select="Owls and mine")
    result.assert_outcomes(passed=1)
    pytest.LineMatcher(capfd.readouterr().err.splitlines()).re_match_lines(
        [r"earmark: .* Waiting 1 s", r"earmark: Downloading lab/birds: .*B of 2\.4 MB, .*B/s, 0:00:\d\d left"]
    )


def test_weights_are_measured_with_their_fellow_shards(hub, slow, monkeypatch):
    files = {f"model-0000{n}-of-00002.safetensors": bytes([n]) * 2_000_000 for n in (1, 2)}
    hub.add("model", "lab/ears", COMMIT, files | {"model.onnx": bytes(9_000_000)})
    seen = []
    monkeypatch.setattr(downloads, "displays", [lambda what: nullcontext(lambda *both: seen.append(both))])
    downloads.fetch(
        "model",
        "lab/ears",
        COMMIT,
        lambda: snapshot_download("lab/ears", revision=COMMIT, allow_patterns="*.safetensors", max_workers=1),
    )
    assert {total for _, total in seen} == {4_000_000}
    assert any(0 < done < 2_000_000 for done, _ in seen)
