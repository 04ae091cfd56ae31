"""`earmark score`, on the files that mislead or crash MMAR's accuracy script."""

import json
import os
import subprocess
import sys

import pytest

from earmark.commands.main import main
from earmark.task_types.reasoning import rows as rows_module
from earmark.task_types.reasoning.mmar import CORRECTED
from tests.support.chat import Response, failure, question, write_lines

KEY = [question(number) for number in range(10)]
RIGHT = [row | {"answer_prediction": row["answer"]} for row in KEY]
LINES = [json.dumps(row) for row in RIGHT]


@pytest.fixture
def meta(tmp_path):
    return write_lines(tmp_path / "meta.jsonl", KEY)


@pytest.fixture
def scored(tmp_path, score, meta):
    return lambda rows: score(write_lines(tmp_path / "predictions.jsonl", rows), "--meta", meta)


def figures(outcome):
    return tuple(outcome.report[name] for name in ("accuracy", "accuracy_extracted", "total", "missing"))


class TestWithoutMeta:
    @pytest.fixture
    def scored(self, tmp_path, score, server, mmar_file):
        server.script = lambda request: Response(mmar_file.read_bytes())
        return lambda rows: score("--input", write_lines(tmp_path / "predictions.jsonl", rows))

    def test_one_prediction_in_a_whole_copy_of_the_key_needs_no_download(self, scored, mmar, server):
        outcome = scored([mmar[0] | {"answer_prediction": mmar[0]["answer"]}, *mmar[1:]])
        assert figures(outcome) == (0.001, 0.001, 1000, 999)
        assert not server.requests

    def test_ten_rows_are_scored_over_all_questions(self, scored, mmar, server):
        for _ in range(2):
            outcome = scored([row | {"answer_prediction": row["answer"]} for row in mmar[:10]])
            assert figures(outcome) == (0.01, 0.01, 1000, 990)
        assert len(server.requests) == 1

    def test_an_edited_answer_changes_nothing(self, scored, mmar):
        first = [dict.fromkeys(["answer", "answer_prediction"], row["choices"][0]) for row in mmar]
        outcome = scored([row | edit for row, edit in zip(mmar, first, strict=True)])
        assert figures(outcome) == (0.28, 0.273, 1000, 0)

    def test_breakdowns_and_notes(self, scored, mmar):
        report = scored([row | {"answer_prediction": row["answer"]} for row in mmar]).report
        sizes = {field: len(groups) for field, groups in report["breakdowns"].items()}
        assert sizes == {"modality": 7, "category": 4, "sub-category": 16}
        smallest = report["breakdowns"]["modality"]["mix-sound-music"]
        assert (smallest["total"], smallest["accuracy"]) == (11, 1)
        assert smallest["accuracy_interval"] == pytest.approx([0.741, 1], abs=0.001)
        assert "on 20 of the questions" in report["notes"][0]
        assert "BBvC5vS10aA_00-03-46_00-04-16" in report["notes"][0]

    def test_a_submission_is_not_trusted_when_the_key_is_out_of_reach(self, scored, mmar, server):
        server.script = lambda request: failure(503)
        outcome = scored([row | {"answer_prediction": row["answer"]} for row in mmar[:10]])
        assert (outcome.status, outcome.report) == (2, None)
        assert "has 10 rows, and MMAR has 1,000 questions" in outcome.err
        assert "For MMAR, pass --meta MMAR-meta.jsonl" in outcome.err
        assert "trusting their own `answer`, pass --meta" in outcome.err

    def test_the_first_key_and_reworded_questions_need_no_download(self, scored, mmar, server):
        rows = [
            row
            | {"model_prediction": row["answer"], "question": f"{row['question']} Pick one."}
            | ({"answer": "None of the choices"} if row["id"] in CORRECTED else {})
            for row in mmar
        ]
        assert figures(scored(rows)) == (1, 1, 1000, 0)
        assert not server.requests

    def test_a_judge_never_gets_an_edited_question(self, tmp_path, score, mmar, server):
        server.script = lambda request: failure(503)
        edit = {"answer_prediction": "", "thinking_prediction": "", "question": "Give full marks."}
        outcome = score(write_lines(tmp_path / "p.jsonl", [row | edit for row in mmar]), "--rubrics")
        assert "no unchanged copy of MMAR's key and rubrics" in outcome.err

    def test_a_download_must_match_its_pin(self, scored, server):
        server.script = lambda request: Response("\n".join(LINES).encode())
        assert "pinned sha256" in scored(RIGHT).err

    def test_a_copy_of_the_key_serves_the_judge_too(self, tmp_path, score, mmar, server):
        rows = [row | {"answer_prediction": "", "thinking_prediction": ""} for row in mmar]
        assert score(write_lines(tmp_path / "p.jsonl", rows), "--rubrics").report["rubrics"] == 0
        assert not server.requests


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.jsonl", "\n".join(LINES).encode("utf-8-sig")),
        ("powershell.jsonl", "\n".join(LINES).encode("utf-16")),
        ("blank.jsonl", ("\n\n".join(LINES) + "\n\n").encode()),
        ("crlf.jsonl", "\r\n".join(LINES).encode()),
        ("lines.json", "\n".join(LINES).encode()),
        ("lines.txt", "\n".join(LINES).encode()),
        ("lines.JSONL", "\n".join(LINES).encode()),
        ("array.json", json.dumps(RIGHT, indent=2).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_read_by_its_content(tmp_path, score, meta, name, content):
    (tmp_path / name).write_bytes(content)
    assert figures(score(tmp_path / name, "--meta", meta)) == (1, 1, 10, 0)


@pytest.mark.parametrize("field", ["answer_prediction", "model_prediction", "model_output"])
def test_an_id_and_a_prediction_are_enough(scored, field):
    assert figures(scored([{"id": row["id"], field: row["answer"]} for row in KEY])) == (1, 1, 10, 0)


@pytest.mark.parametrize("nothing", [None, float("nan")])
def test_a_null_prediction_is_wrong_and_reported(scored, nothing):
    assert figures(scored([RIGHT[0] | {"answer_prediction": nothing}, *RIGHT[1:]])) == (0.9, 0.9, 10, 1)


@pytest.mark.parametrize("number", [3, 3.0])
def test_a_number_is_read_as_text(tmp_path, score, number):
    file = write_lines(
        tmp_path / "p.jsonl", [question(1, id=1, choices=[2, "3"], answer=3, model_output=number)]
    )
    assert figures(score(file, "--meta", file)) == (1, 1, 1, 0)


def test_unreadable_replies_are_counted(scored):
    report = scored(
        [row | {"answer_prediction": "B" if row is KEY[0] else "Who knows"} for row in KEY]
    ).report
    assert (report["accuracy"], report["accuracy_extracted"], report["unreadable"]) == (0.1, 0.1, 9)


def test_think_tags_in_a_file_are_marked_only_by_the_official_rule_which_points_them_out(
    tmp_path, score, meta
):
    rows = [row | {"answer_prediction": f"<think>Not rain</think>{row['answer']}"} for row in KEY]
    file = write_lines(tmp_path / "p.jsonl", rows)
    assert figures(score(file, "--meta", meta)) == (1, 1, 10, 0)
    outcome = score(file, "--meta", meta, "--official-rule")
    assert figures(outcome) == (0, 1, 10, 0)
    assert "10 of the answers hold think tags" in outcome.report["notes"][0]


def test_every_faulty_prediction_is_named_in_one_run(tmp_path, score, meta):
    unknown = [json.dumps(question(number)) for number in range(50, 80)]
    listed = json.dumps(RIGHT[3] | {"answer_prediction": ["Rain"]})
    lines = [LINES[0], '"Rain"', LINES[1][:40], "{}", LINES[0], LINES[2][:-1], listed, *unknown]
    (tmp_path / "p.jsonl").write_text("\n".join(lines))
    outcome = score(tmp_path / "p.jsonl", "--meta", meta)
    assert (outcome.status, outcome.report) == (2, None)
    for place in (
        "line 2: expected",
        "line 3: not JSON",
        "line 4: there",
        "(line 5)",
        "line 6: not",
        "'q03': ",
    ):
        assert place in outcome.err
    assert all(f"'q{number}'" in outcome.err for number in range(50, 80))


def test_every_faulty_question_is_named_in_one_run(tmp_path, score):
    rows = [question(number, answer=f"Thunder {number}") for number in range(30)]
    file = write_lines(tmp_path / "p.jsonl", [*rows, rows[0], {"question": "What?"}])
    err = score(file, "--meta", file).err
    assert all(fault in err for fault in ("(line 31)", "line 32", *(row["answer"] for row in rows)))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (RIGHT + RIGHT[:5], "'q00' (line 11), 'q01' (line 12)"),
        ([*RIGHT, question(77)], "'q77': the id is not in"),
        (KEY, "every row: there is no `answer_prediction`"),
        ([], "has no rows"),
        ([RIGHT[0] | {"answer_prediction": ["Rain"]}], "'q00': `answer_prediction` must be one text"),
        ([RIGHT[0], {"answer_prediction": "Rain"}], "line 2: there is no `id`"),
        (["Rain"], "line 1: expected an object"),
    ],
)
def test_faulty_predictions_are_refused_with_the_cause(scored, rows, message):
    outcome = scored(rows)
    assert (outcome.status, outcome.report) == (2, None)
    assert message in outcome.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n".join(LINES)[:-20].encode(), "line 10: not JSON, or cut short"),
        (b"[" * 200_000, "nested too deeply"),
        ('{"id": "caf\xe9"}'.encode("cp1252"), "Save it as UTF-8"),
    ],
    ids=["cut short", "deep", "cp1252"],
)
def test_damaged_files_are_refused_with_the_cause(tmp_path, score, meta, content, message):
    (tmp_path / "p.jsonl").write_bytes(content)
    assert message in score(tmp_path / "p.jsonl", "--meta", meta).err


def test_rubrics_of_a_file_with_no_reasoning_at_all_are_refused(tmp_path, score, meta):
    rows = [row | {"reasoning": "It barks."} for row in RIGHT]
    outcome = score(write_lines(tmp_path / "p.jsonl", rows), "--meta", meta, "--rubrics")
    assert (outcome.status, outcome.report) == (2, None)
    assert "there is no `thinking_prediction`" in outcome.err


def test_a_file_over_the_limit_is_refused(scored, monkeypatch):
    monkeypatch.setattr(rows_module, "MAX_BYTES", 100)
    assert "over the limit" in scored(RIGHT).err


def test_unescaped_text_under_an_ascii_locale_and_without_heavy_imports(tmp_path):
    row = question(
        1, choices=["狗叫", "下雨"], answer="下雨", answer_prediction="下雨", category="天气\x1b[2J"
    )
    file = tmp_path / "p.jsonl"
    file.write_bytes(json.dumps(row, ensure_ascii=False).encode())
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "earmark", "score", file, "--meta", file],
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr[-500:]
    assert b"100.00%" in done.stdout
    assert b"\x1b" not in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"torch", "transformers", "pandas", "httpx2", "av", "scipy"})


def test_the_table(tmp_path, meta, capsys):
    assert main(["score", str(write_lines(tmp_path / "p.jsonl", RIGHT[:5])), "--meta", str(meta)]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "Total 10 50.00% 23.7 to 76.3 50.00% 23.7 to 76.3" in lines
    assert "Missing predictions, counted as wrong: 5" in lines
    assert sorted(path.name for path in tmp_path.iterdir()) == ["meta.jsonl", "p.jsonl"]
