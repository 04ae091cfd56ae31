"""A task like MMAR's: pinned questions from the web, and audio from an archive on a stand-in Hub."""

import hashlib
import io
import tarfile
from types import SimpleNamespace

import pytest

from earmark.errors import EarmarkError
from earmark.specs.catalogue import Catalogue
from earmark.task_types.reasoning import downloads
from tests.support import hub as stand_in
from tests.support.chat import Response, question, write_lines

GOLD = "A dog barking"


def archive(*members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, data in members:
            member = tarfile.TarInfo(name)
            if isinstance(data, bytes):
                member.size = len(data)
            else:
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with stand_in.serving() as hub:
        stand_in.point_at(hub.url, tmp_path / "hf", monkeypatch)
        yield hub


@pytest.fixture
def task(quiz, server, hub):
    key = quiz.questions([question(0), question(1, audio_path="./audio/another_name.wav")]).read_bytes()
    clip = (quiz.folder / "audio" / "clip0.wav").read_bytes()
    files = {"audio.tar.gz": archive(("audio/clip0.wav", clip), ("./audio/another_name.wav", clip))}
    hub.add("dataset", "owner/quiz", stand_in.COMMIT, files)
    server.script = lambda request: GOLD if request.body else Response(key)
    data = {"url": f"{server.url}/key.jsonl", "sha256": hashlib.sha256(key).hexdigest()}
    return quiz.task(
        data=data | {"hub": "owner/quiz", "revision": stand_in.COMMIT, "archive": "audio.tar.gz"}
    )


def test_audio_is_found_by_its_path_and_fetched_once(quiz, task, hub, tmp_path):
    assert quiz.run(quiz.endpoint(), task).score == 1
    hub.failure = 503
    assert quiz.run(quiz.endpoint(model="another"), task).score == 1
    assert hub.downloads == ["audio.tar.gz"]
    assert not list(tmp_path.parent.rglob("tmp/*/audio.tar.gz")) + list(tmp_path.rglob("audio.tar.gz"))


def test_a_disk_that_is_too_small_is_refused_first(quiz, task, hub, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=10))
    with pytest.raises(EarmarkError, match=r"audio\.tar\.gz needs .*EARMARK_CACHE"):
        quiz.run(quiz.endpoint(), task)
    assert not hub.downloads


def test_neither_predictions_nor_a_refusal_fetch_audio(quiz, task, hub):
    write_lines(quiz.folder / "p.jsonl", [{"id": "q01", "answer_prediction": GOLD}])
    assert quiz.run(quiz.model(adapter="predictions", predictions="../p.jsonl"), task).score == 0.5
    with pytest.raises(EarmarkError, match="needs 2 requests"):
        quiz.run(quiz.endpoint(url="https://model.invalid/v1"), task)
    assert not hub.requests


@pytest.mark.parametrize(
    ("files", "message"),
    [({"audio.tar.gz": archive()}, "has no 'audio/clip0.wav'"), ({}, "has no file 'audio.tar.gz'")],
    ids=["clip", "archive"],
)
def test_what_the_hub_lacks_is_named_before_any_request(quiz, task, hub, server, files, message):
    hub.add("dataset", "owner/quiz", stand_in.COMMIT, files)
    with pytest.raises(EarmarkError, match=message):
        quiz.run(quiz.endpoint(), task)
    assert not any(request.body for request in server.requests)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda home: archive(("a.wav", b"1"), ("../../outside", b"1")), "unsafe"),
        (lambda home: archive((f"{home}/outside", b"1")), "unsafe"),
        (lambda home: archive(("link", str(home)), ("link/outside", b"1")), "unsafe"),
        (lambda home: archive(("a.wav", bytes(200_000))), "more than the limit"),
        (lambda home: archive(("a.wav", bytes(range(256)) * 200))[:300], "Cannot unpack"),
    ],
    ids=["parent", "absolute", "link", "too large", "cut short"],
)
def test_a_bad_archive_leaves_nothing_behind(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(downloads, "MAX_UNPACKED_BYTES", 100_000)
    file = tmp_path / "audio.tar.gz"
    file.write_bytes(content(tmp_path))
    with pytest.raises(EarmarkError, match=message):
        downloads.unpack(file, tmp_path / "unpacked")
    assert list(tmp_path.iterdir()) == [file]


def test_the_built_in_task_on_the_real_key(quiz, server, mmar, mmar_file):
    server.script = lambda request: Response(mmar_file.read_bytes())
    rows = [{"id": row["id"], "answer_prediction": f"The answer is {row['answer']}"} for row in mmar]
    write_lines(quiz.folder / "p.jsonl", rows)
    model = quiz.model(adapter="predictions", predictions="../p.jsonl")
    result = quiz.run(model, Catalogue(quiz.folder).tasks["MMAR"])
    assert result.metrics == {"accuracy": 0.91, "accuracy_extracted": 1}
    sizes = {name.split()[0]: len(values) for name, values in result.cells[0].values().items()}
    assert sizes == {"Signal": 43, "Perception": 404, "Semantic": 412, "Cultural": 141}
