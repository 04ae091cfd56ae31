"""The real Hub client against the stand-in: what is fetched, what is remembered, and how it fails."""

import io
import socket
import sys
import tarfile
import tracemalloc
import zipfile

import numpy as np
import pytest

from earmark.audio import waveforms as audio
from earmark.audio.clips import FileClip
from earmark.errors import EarmarkError, UnreachableError
from earmark.specs.catalogue import read_task
from tests.support.hub import COMMIT, dataset_files, point_at
from tests.support.hub_datasets import wav
from tests.support.scoring import load

PINNED = f"data: {{hub: lab/birds, revision: {COMMIT}}}"


def birds(start=0):
    return {"audio": [wav(start + row) for row in range(12)], "label": ["owl", "wren"] * 6}


def clips(data):
    return [item.audio for part in data.parts for item in part.inputs]


@pytest.fixture
def run(tmp_path):
    def run(*lines, type="clustering", only=()):
        file = tmp_path / "Birds.yaml"
        file.write_text("\n".join([f"type: {type}", *lines]))
        return load(read_task(file), only)

    return run


@pytest.fixture
def serve(hub):
    def serve(configs=None, *, token=None, gated=False, **options):
        files = dataset_files(configs or {"default": {"test": birds()}}, **options)
        hub.add("dataset", "lab/birds", COMMIT, files, token=token, gated=gated)
        return files

    return serve


def test_fetches_only_what_is_scored_and_says_nothing(hub, serve, run, capfd, caplog, recwarn):
    splits = {"train": birds(), "validation": birds(20), "test": birds(40)}
    serve({"en": splits, "fr": splits}, shards=2)
    data = run(PINNED, "subsets: {en: eng-Latn, fr: fra-Latn}", type="classification", only=["fr"])
    assert data.only == ("fr",)
    assert {clip.open().read() for clip in clips(data)} == {*birds()["audio"], *birds(40)["audio"]}
    shards = [f"fr/{split}-0000{shard}-of-00002.parquet" for split in ("test", "train") for shard in (0, 1)]
    assert sorted(hub.downloads) == ["README.md", *shards]
    assert (*capfd.readouterr(), caplog.text, recwarn.list) == ("", "", "", [])


def test_leaves_the_cache_of_datasets_whole(serve, run):
    import datasets

    serve({"default": {"train": birds(), "test": birds(20)}})
    run(PINNED)
    assert list(datasets.load_dataset("lab/birds", revision=COMMIT)) == ["train", "test"]


def test_uses_what_datasets_has_loaded(hub, serve, run):
    import datasets

    serve({"default": {"train": birds(), "test": birds(20)}})
    datasets.load_dataset("lab/birds", revision=COMMIT)
    hub.failure = 500
    assert [clip.open().read() for clip in clips(run(PINNED))] == birds(20)["audio"]
    assert len(list(hub.home.rglob("*.arrow"))) == 2


def test_never_falls_back_to_another_revision(hub, serve, run):
    import datasets

    serve()
    datasets.load_dataset("lab/birds", revision=COMMIT)
    hub.add("dataset", "lab/birds", "d1" * 20, {"README.md": b"The data has gone."})
    for layout in ("table", "configs"):
        with pytest.raises(EarmarkError, match="Cannot load lab/birds"):
            run(
                f"data: {{hub: lab/birds, layout: {layout}}}",
                "query: audio",
                "document: audio",
                type="retrieval",
            )


def test_a_rerun_asks_hashes_and_decodes_nothing(hub, serve, run, monkeypatch, tmp_path):
    table = birds()
    table["audio"][:2] = [wav(-1), b"not audio"]
    serve({"default": {"test": table}})
    lines = PINNED, "steps: [filter: {column: audio, min_samples: 500, undecodable: drop}]"
    first = [clip.digest() for clip in clips(run(*lines))]
    (tmp_path / "same.wav").write_bytes(wav(2))
    assert len(first) == 10
    assert first[0] == FileClip(tmp_path / "same.wav", "same.wav").digest()
    hub.requests.clear()
    monkeypatch.delattr("earmark.data.hub.clips.AudioColumn.content")
    assert [clip.digest() for clip in clips(run(*lines))] == first
    assert hub.requests == []


def test_audio_stays_out_of_memory(serve, run):
    import pyarrow as pa

    serve({"default": {"test": birds() | {"audio": [wav(250_000 + row) for row in range(12)]}}})  # 24 MB
    run(PINNED)
    wav.cache_clear()
    before = pa.total_allocated_bytes()
    tracemalloc.start()
    data = run(PINNED)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(clips(data)) == 12
    assert peak + pa.total_allocated_bytes() - before < 4e6


def test_a_branch_is_followed_online_and_remembered_offline(hub, serve, run, monkeypatch, request):
    import huggingface_hub.utils

    serve()
    run("data: {hub: lab/birds}")
    hub.add("dataset", "lab/birds", "d1" * 20, dataset_files({"default": {"test": birds(20)}}))
    assert clips(run("data: {hub: lab/birds}"))[0].open().read() == wav(20)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    if reset := getattr(
        huggingface_hub.utils, "reset_sessions", None
    ):  # Before 1.0, a session keeps the flag.
        reset()
        request.addfinalizer(reset)
    hub.requests.clear()
    assert clips(run("data: {hub: lab/birds}"))[0].open().read() == wav(20)
    assert clips(run(PINNED))[0].open().read() == wav(0)
    with pytest.raises(UnreachableError, match="HF_HUB_OFFLINE is set"):
        run("data: {hub: lab/frogs}")
    assert hub.requests == []


@pytest.mark.parametrize(("gated", "message"), [(True, "is gated"), (False, "if it is private")])
def test_a_token_opens_what_is_locked(hub, serve, run, monkeypatch, gated, message):
    serve(token="hf_secret", gated=gated)
    with pytest.raises(UnreachableError, match=f"{message}.*HF_TOKEN"):
        run(PINNED)
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    assert len(clips(run(PINNED))) == 12
    assert not any(b"hf_secret" in file.read_bytes() for file in hub.home.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["data: {hub: lab/frogs}"], "The Hub has no dataset lab/frogs"),
        (["data: {hub: lab/birds/en}"], "owner/name"),
        (["data: {hub: lab/birds, revision: v9}"], "no revision 'v9'"),
        (["data: {hub: lab/birds}"], "needs a `config:`. Its configs are: english, french"),
        (["data: {hub: lab/birds, config: frensh}"], "no config 'frensh'. Did you mean 'french'"),
        (["data: {hub: lab/birds, config: french}", "splits: tset"], "no split 'tset'. Did you mean 'test'"),
        (["data: {hub: lab/birds, config: french}", "columns: {label: lable}"], "Did you mean 'label'"),
    ],
)
def test_a_mistake_is_named(serve, run, lines, message):
    serve({"english": {"test": birds()}, "french": {"test": birds()}})
    with pytest.raises(EarmarkError, match=message):
        run(*lines)


def test_a_damaged_file_is_an_error(serve, run):
    serve()["data/test-00000-of-00001.parquet"] = b"PAR1 and no more"
    for _ in range(2):
        with pytest.raises(EarmarkError, match="Cannot load lab/birds"):
            run(PINNED)


def test_a_missing_shard_is_an_error(serve, run):
    del serve(shards=2)["data/test-00001-of-00002.parquet"]
    with pytest.raises(EarmarkError, match="Cannot load lab/birds"):
        run(PINNED)


def test_a_failing_hub_is_one_cause(hub, run):
    hub.failure = 503
    with pytest.raises(UnreachableError, match="answered with HTTP 503"):
        run(PINNED)
    assert len([path for path in hub.requests if "birds" in path]) == 1


def test_a_silent_hub_is_waited_for_once(run, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        point_at(f"http://me:secret@127.0.0.1:{silent.getsockname()[1]}", tmp_path, monkeypatch)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 0.1)
        with pytest.raises(UnreachableError, match="Cannot reach") as first:
            run(PINNED)
        monkeypatch.delattr("earmark.hub.errors.HfApi")
        with pytest.raises(UnreachableError) as second:
            run("data: {hub: lab/frogs}")
    assert str(first.value) == str(second.value)
    assert "secret" not in str(first.value)


@pytest.mark.parametrize(
    "storage",
    ["bytes", "arrays", "arrays declared audio", "paths", "urls", "folder", "described folder", "zip", "tar"],
)
def test_audio_loads_however_it_is_stored_without_torchcodec(hub, serve, run, monkeypatch, storage):
    table = birds()
    loose = {f"test/{label}/{row:02}.wav": wav(row) for row, label in enumerate(table["label"])}
    if storage.startswith("arrays"):
        table["audio"] = [
            {"array": [1000 / 2**15] * (600 + 4 * row), "sampling_rate": 16000} for row in range(12)
        ]
    elif storage in ("paths", "urls"):
        prefix = f"hf://datasets/lab/birds@{COMMIT}/" if storage == "urls" else ""
        table["audio"] = [{"bytes": None, "path": prefix + path} for path in loose]
    files = serve({"default": {"test": table}})
    if storage == "arrays declared audio":
        files["README.md"] = dataset_files({"default": {"test": birds()}})["README.md"]
    if storage in ("folder", "described folder", "zip", "tar"):
        files.clear()
    metadata = "file_name,label\n" + "".join(f"{path},{path.split('/')[1]}\n" for path in loose)
    if storage == "described folder":
        features = "[{name: audio, dtype: {audio: {sampling_rate: 16000}}}, {name: label, dtype: string}]"
        loose["README.md"] = f"---\ndataset_info: {{features: {features}}}\n---\n".encode()
        loose["test/metadata.csv"] = metadata.replace("test/", "").encode()
    if storage == "tar":  # A WebDataset.
        with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
            for row, label in enumerate(table["label"]):
                for suffix, content in (("wav", wav(row)), ("txt", label.encode())):
                    member = tarfile.TarInfo(f"{row}.{suffix}")
                    member.size = len(content)
                    archive.addfile(member, io.BytesIO(content))
        loose = {"test.tar": file.getvalue()}
    if storage == "zip":
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for path, content in loose.items():
                archive.writestr(path, content)
            archive.writestr("metadata.csv", metadata)
        loose = {"test.zip": file.getvalue()}
    files.update(loose)
    monkeypatch.setattr("datasets.config.TORCHCODEC_AVAILABLE", False)
    for module in ("torchcodec", "torchcodec.encoders", "torchcodec.decoders"):
        monkeypatch.setitem(sys.modules, module, None)
    for _ in ("online", "offline"):
        data = run(PINNED, "columns: {label: txt}" if storage == "tar" else "")
        heard = [audio.load(clip, None, None).samples for clip in clips(data)]
        assert sorted(map(len, heard)) == list(range(600, 648, 4))
        assert np.all(np.concatenate(heard) == 1000 / 2**15)
        hub.failure = 500


def test_a_row_cannot_point_at_a_local_file(serve, run, tmp_path):
    (tmp_path / "mine.wav").write_bytes(wav(0))
    serve(
        {"default": {"test": birds() | {"audio": [{"bytes": None, "path": str(tmp_path / "mine.wav")}] * 12}}}
    )
    with pytest.raises(EarmarkError, match="points outside"):
        [clip.open() for clip in clips(run(PINNED))]


def test_the_stated_rate_and_class_names_hold(serve, run):
    from datasets import Audio, ClassLabel

    features = {"audio": Audio(sampling_rate=8000), "label": ClassLabel(names=["wren", "owl", "other"])}
    serve({"default": {"test": birds() | {"label": [0, 1, 2] * 4}}}, features=features)
    data = run(PINNED, "steps: [filter: {column: label, not_in: other}]")
    problem = data.parts[0].problem
    assert [problem.class_names[label] for label in problem.labels] == ["wren", "owl"] * 4
    assert len(audio.load(clips(data)[0], None, None).samples) == 300


def test_retrieval_configs_work_offline_with_numbers_for_ids(hub, serve, run):
    serve(
        {
            "corpus": {"corpus": {"_id": [1, 2], "title": ["Owl", None], "text": ["hoots ", " sings"]}},
            "queries": {
                "test": {"id": [7, 8], "audio": [wav(0), wav(1)]},
                "dev": {"id": [9], "audio": [wav(2)]},
            },
            "qrels": {"test": {"query-id": ["7", "8"], "corpus-id": [1, 2], "score": [1.0, 2.0]}},
        }
    )
    for _ in ("online", "offline"):
        lines = PINNED.replace("}", ", layout: configs}"), "query: audio", "document: text"
        [part] = run(*lines, type="retrieval").parts
        assert part.problem.relevance == {"7": {"1": 1}, "8": {"2": 2}}
        assert [part.inputs[row].text for row in part.problem.documents] == ["Owl hoots", "sings"]
        hub.failure = 500


@pytest.mark.parametrize("labels", [[[0], [1]], [[0.0], [1.0]], [[False], [True]]])
def test_pairs_with_plain_bytes_and_labels_in_lists(hub, run, labels):
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table({"audio1": [wav(0), wav(1)], "audio2": [wav(2), wav(3)], "label": labels})
    pq.write_table(table, file := io.BytesIO())
    hub.add("dataset", "lab/birds", COMMIT, {"test.parquet": file.getvalue()})
    data = run(PINNED, "conventions: mteb", type="pair")
    assert data.parts[0].problem.same.tolist() == [False, True]
    assert [clip.open().read() for clip in clips(data)] == [wav(row) for row in range(4)]


def test_audio_in_both_splits_is_found_on_the_hub_too(serve, run):
    serve({"default": {"train": birds(), "test": birds(11)}})
    with pytest.raises(EarmarkError, match="The same audio is in both train and test"):
        run(PINNED, type="classification")


def test_a_clip_stored_once_for_each_caption_is_one_document(serve, run):
    serve({"default": {"test": {"audio": [wav(0), wav(1)] * 3, "text": [*"abcdef"]}}})
    assert len(run(PINNED, "query: text", type="retrieval").parts[0].problem.documents) == 2


def test_a_cut_clip_is_scored_only_where_mteb_scores_it(serve, run, caplog):
    serve({"default": {"test": birds() | {"audio": [wav(row)[:500] for row in range(12)]}}})
    with pytest.raises(EarmarkError, match="is damaged"):
        audio.load(clips(run(PINNED))[0], None, None)
    assert len(audio.load(clips(run(PINNED, "conventions: mteb"))[0], None, None).samples)
    assert "test/audio/0000000 is damaged" in caplog.text
