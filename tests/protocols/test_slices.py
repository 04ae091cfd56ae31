"""Slices score one shared probe again, and intervals count a group once."""

import json

import numpy as np
import pytest
from sklearn.metrics import f1_score

import earmark
from earmark.commands.main import main
from earmark.errors import EarmarkError
from tests.support.workshop import tone, write, write_wav

NOISE = {"ann": 0.05, "bo": 0.05, "cy": 0.3, "di": 0.3, "ed": 0.6, "<b>flo": 0.6}


@pytest.fixture
def voices(shop):
    """Two pitches by six speakers, of whom the later ones often give the wrong one."""
    random = np.random.default_rng(0)
    rows = ["file_name,label,Speaker,room"]
    for speaker, slips in NOISE.items():
        for take in range(30):
            pitch = (300, 2000)[take % 2 ^ (random.random() < slips)] * random.uniform(0.9, 1.1)
            write_wav(shop.path / f"voices/{len(rows)}.wav", tone(pitch, 0.05))
            rows.append(f"{len(rows)}.wav,{take % 2},{speaker},{('', '3', '3.0')[take % 3]}")
    write(shop.path / "voices/metadata.csv", "\n".join(rows))
    return shop


def task(**keys):
    return {"type": "classification", "data": {"path": "voices"}} | keys


def test_a_slice_is_the_mean_of_its_rows_and_changes_no_score(voices):
    result = earmark.evaluate("logmel", task(slices=["speaker", "room"]))
    assert result.score == earmark.evaluate("logmel", task()).score
    expected = result.predictions.groupby("Speaker").score.mean().to_dict()
    assert {name: it.score for name, it in result.slices["speaker"].items()} == pytest.approx(expected)
    assert {name: it.count for name, it in result.slices["room"].items()} == {"(empty)": 60, "3": 120}
    assert result.slices["speaker"]["ann"].interval[0] > result.slices["speaker"]["ed"].score
    assert result.scalars("")["speaker/ann"] == pytest.approx(expected["ann"])


def test_a_metric_that_is_no_mean_is_computed_anew_on_each_slice(voices):
    result = earmark.evaluate("logmel", task(slices="speaker", metric="f1", protocol={"repeats": 1}))
    for name, rows in result.predictions.groupby("Speaker"):
        expected = f1_score(rows.label, rows.predicted, average="macro")
        assert result.slices["speaker"][name].score == pytest.approx(expected)


def test_slices_are_printed_stored_and_reported(voices, capsys):
    voices.task("Voices", "slices: speaker\ncolumns: {fold: speaker}", data="../voices")
    voices.run(select="Voices and logmel").stdout.fnmatch_lines(["Voices by speaker (%)", "*ann*30* to *"])
    stored = voices.result("Voices", "logmel")
    assert sorted(stored["breakdowns"]["speaker"]) == sorted(NOISE)
    by_fold = dict(zip(stored["cells"][0]["fold_names"], stored["cells"][0]["folds"], strict=True))
    assert by_fold == pytest.approx(
        {name: it["score"] for name, it in stored["breakdowns"]["speaker"].items()}
    )
    assert main(["report", "--html", "page.html"]) == 0
    page = (voices.path / "page.html").read_text()
    assert "By speaker" in page and "By fold" in page and "<b>flo" not in page


def test_adding_slices_keeps_the_baseline_and_a_regression_names_them(voices):
    voices.task("Voices", data="../voices")
    voices.run("--earmark-record", select="Voices and mine").assert_outcomes(passed=1)
    voices.task("Voices", "slices: speaker", data="../voices")
    gate = "--earmark-baseline=results/baseline"
    voices.run(gate, select="Voices and mine").assert_outcomes(passed=1)
    voices.run("--earmark-record", select="Voices and mine")
    voices.set_weights(0.0)
    voices.edit("bands.py", "@ self.weights", "@ self.weights + torch.tensor([[len(clips[0]) * 1.0]])")
    voices.run(gate, select="Voices and mine").stdout.fnmatch_lines(
        ["*Slices that fell most*", "*speaker: ann"]
    )


def test_a_column_that_is_not_there_is_named_before_any_encoding(voices):
    with pytest.raises(EarmarkError, match=r"slices: There is no column 'speeker'.*Speaker"):
        earmark.evaluate("mine", task(slices="speeker"))
    assert voices.heard() == 0


def test_held_out_speakers_who_differ_give_students_interval_over_speakers(voices):
    lines = (voices.path / "voices/metadata.csv").read_text().splitlines()
    rows = [f"{line},{'train' if ',ann,' in line else 'test'}" for line in lines[1:]]
    write(voices.path / "voices/metadata.csv", "\n".join([f"{lines[0]},split", *rows]))
    plain, grouped = (earmark.evaluate("logmel", task(columns=it)) for it in ({}, {"group": "speaker"}))
    means = grouped.predictions.groupby("Speaker").score.mean()
    assert grouped.score == plain.score
    assert np.ptp(grouped.interval) > 2 * np.ptp(plain.interval)
    assert np.ptp(grouped.interval) == pytest.approx(2 * 2.776 * means.sem(), rel=0.15)
    assert "ed" not in json.dumps(list(grouped.record.cells[0].blocks.values()))


def test_a_group_may_be_a_template(voices):
    named, made = (
        earmark.evaluate("logmel", task(columns={"group": it})) for it in ("speaker", "{speaker}!")
    )
    assert made.record.cells[0].blocks == named.record.cells[0].blocks != {}


def test_a_curve_is_in_the_order_of_its_counts(voices):
    result = earmark.evaluate(
        "logmel", task(protocol={"examples_per_class": [1, 4, 16, "all"], "repeats": 2})
    )
    curve = result.slices["examples_per_class"]
    assert list(curve) == ["1", "4", "16", "all"]
    assert result.score == pytest.approx(np.mean([it.score for it in curve.values()]))


def test_the_names_of_clips_are_no_slices(voices):
    with pytest.raises(EarmarkError, match="slices: 'file_name' holds clips"):
        earmark.evaluate("logmel", task(slices="file_name"))


def test_a_point_of_a_curve_has_the_interval_of_that_count_alone(voices):
    def run(counts):
        return earmark.evaluate("logmel", task(protocol={"examples_per_class": counts, "repeats": 3}))

    curve = run([1, "all"]).slices["examples_per_class"]
    for count in (1, "all"):
        assert curve[str(count)].interval == pytest.approx(run(count).interval)


def test_a_slice_of_all_cross_validated_rows_has_the_interval_of_the_task(voices):
    header, *rows = (voices.path / "voices/metadata.csv").read_text().splitlines()
    write(voices.path / "voices/metadata.csv", "\n".join([f"{header},site", *(f"{it},a" for it in rows)]))
    result = earmark.evaluate("logmel", task(slices="site", columns={"group": "speaker"}))
    assert result.slices["site"]["a"].interval == pytest.approx(result.interval)


def test_a_share_in_a_pooled_metric_is_not_shown_as_the_score_of_a_fold(voices):
    earmark.evaluate("logmel", task(metric="f1", protocol={"repeats": 1}), save="results/latest")
    assert main(["report", "--html", "page.html"]) == 0
    assert "By fold" not in (voices.path / "page.html").read_text()
