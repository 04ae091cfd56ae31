"""Verification, regression, anomaly and detection, as users run them."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import NearestNeighbors

import earmark
from earmark.errors import EarmarkError
from earmark.specs.catalogue import Catalogue, read_task
from earmark.task_types.labelled.problem import Labelled
from earmark.task_types.regression import ridge
from tests.protocols.test_field_metrics import equal_error
from tests.support.scoring import Case
from tests.support.sounds import noise, tone, wav

QUICK = Catalogue().tasks
CLIPS = QUICK["QuickVerification"].data.path.parent
TASKS = {
    "verification": ("pairs.csv", {}),
    "regression": ("pitch.csv", {"columns": {"label": "hertz", "group": "sentence"}}),
    "anomaly": ("candidates.csv", {"normal": ["bell", "knock"]}),
    "detection": ("events.csv", {"columns": {"start": "onset", "end": "offset"}}),
}


class Spectrum(torch.nn.Module):
    def __init__(self, scale=1.0, offset=0.0):
        super().__init__()
        self.scale, self.offset = scale, offset

    def forward(self, waves):
        bands = torch.nn.functional.adaptive_avg_pool1d(torch.fft.rfft(waves).abs()[:, None], 32)[:, 0]
        return bands.log1p() * self.scale + self.offset


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(type):
    return (CLIPS / TASKS[type][0]).read_text().splitlines()


def task(type, rows=None, **keys):
    """The type's quick task, with other rows or keys."""
    Path("data.csv").write_text("\n".join(rows or lines(type)))
    return {"type": type, "data": {"path": "data.csv", "audio_folder": str(CLIPS)}, **TASKS[type][1], **keys}


def run(spec, model=None, **options):
    return earmark.evaluate(model or Spectrum(), spec, sample_rate=16_000, **options)


def with_column(type, name, value):
    header, *rows = lines(type)
    return [f"{header},{name}", *(f"{row},{value(row)}" for row in rows)]


def notes(spec):
    return read_task(Path.cwd() / "Task.yaml", spec).load().notes


@pytest.mark.parametrize("type", TASKS)
def test_neither_the_scale_of_vectors_nor_the_order_of_rows_matters(type):
    usual = run(task(type))
    header, *rows = lines(type)
    shuffled = task(type, [header, *np.random.default_rng(0).permutation(rows)])
    for scale in (1e-4, 1e4):
        other = run(shuffled, Spectrum(scale))
        assert other.metrics == pytest.approx(usual.metrics, abs=1e-4)
        assert other.interval == pytest.approx(usual.interval, abs=1e-3)


@pytest.mark.parametrize(
    ("type", "chance"),
    [
        ("verification", {"eer": 0.5, "auc": 0.5, "min_dcf": 1}),
        ("regression", {"spearman": 0, "pearson": 0}),
        ("anomaly", {"auc": 0.5, "partial_auc": 0.5}),
        ("detection", {"auc": 0.5}),
    ],
)
def test_constant_vectors_score_as_chance(type, chance):
    found = run(task(type), Spectrum(0, 0.3)).metrics
    assert {name: found[name] for name in chance} == pytest.approx(chance)


@pytest.mark.parametrize("type", TASKS)
def test_mtebs_conventions_are_refused(type):
    with pytest.raises(EarmarkError, match=f"conventions: mteb has no protocol for {type}"):
        run(task(type, conventions="mteb"))


def test_verification_scores_its_predictions_and_each_slice():
    rows = with_column("verification", "topic", lambda row: row[7])
    result = run(task("verification", rows, slices="topic", protocol={"target_prior": 0.5}))
    table = result.predictions
    target = table.label == "target"
    assert result.metrics["eer"] == pytest.approx(equal_error(target, table.similarity)) == 1 - result.score
    assert result.metrics["auc"] == pytest.approx(metrics.roc_auc_score(target, table.similarity))
    alarms, hits, _ = metrics.roc_curve(target, table.similarity)
    assert result.metrics["min_dcf"] == pytest.approx((1 - hits + alarms).min())
    assert (table.label != table.predicted).mean() == pytest.approx(result.metrics["eer"], abs=0.01)
    for topic, part in table.groupby("topic"):
        expected = 1 - equal_error(part.label == "target", part.similarity)
        assert result.record.breakdowns["topic"][topic].score == pytest.approx(expected)


def test_a_slice_of_pairs_has_its_own_average_precision():
    rows = with_column("verification", "topic", lambda row: row[7])
    result = run(task("verification", rows, slices=["topic", "same"]) | {"type": "pair"})
    for topic, part in result.predictions.groupby("topic"):
        expected = metrics.average_precision_score(part.label == "same", part.similarity)
        assert result.record.breakdowns["topic"][topic].score == pytest.approx(expected)
    assert not result.record.breakdowns["same"]


def test_speakers_follow_from_target_trials_or_from_columns():
    a, b, c, d = (f"sounds/bell/{take}.opus" for take in range(4))
    rows = ["audio,audio2,label,one,two", f"{a},{b},1,x,x", f"{b},{c},0,x,y", f"{d},{a},0,y,x"]

    def speakers(**columns):
        (part,) = (
            read_task(Path.cwd() / "Task.yaml", task("verification", rows, columns=columns)).load().parts
        )
        blocks = part.problem.blocks()
        return [len(block) for block in blocks], len({speaker for block in blocks for speaker in block})

    assert speakers() == ([1, 2, 2], 3)
    assert speakers(group="one", group2="two") == ([1, 2, 2], 2)


@pytest.mark.parametrize(
    ("name", "header"),
    [("trials.txt", ["label", "audio", "audio2"]), ("trials", ["audio", "audio2", "label"])],
)
def test_trial_lists_as_voxceleb_and_kaldi_ship_them(shared, name, header):
    script = f"import sys; sys.path[0] = {str(shared / 'cases')!r}; import make; make.voxceleb(make.Path())"
    subprocess.run([sys.executable, "-B", "-c", script], check=True)
    result = run({"type": "verification", "data": {"path": name, "audio_folder": "wav", "header": header}})
    assert (len(result.predictions), result.metrics["eer"], result.score) == (36, 0, 1)


@pytest.mark.parametrize("width", [8, 100])
def test_ridge_and_its_penalty_equal_scikit_learns(width):
    rng = np.random.default_rng(0)
    vectors = (rng.normal(size=(70, width)) / np.arange(1, width + 1) + 5).astype(np.float32)
    targets, folds = vectors[:60, :3].sum(axis=1) + rng.normal(0, 0.5, 60), np.arange(60) % 5
    train = vectors[:60].astype(np.float64)
    penalties = ridge.PENALTIES * np.square(train - train.mean(axis=0)).sum()
    theirs = RidgeCV(penalties, cv=PredefinedSplit(folds), scoring="neg_mean_squared_error").fit(
        train, targets
    )
    ours = ridge.learn(vectors[:60], targets, folds)
    assert ours.predict(vectors[60:]) == pytest.approx(theirs.predict(vectors[60:]))


def test_regression_scores_its_predictions():
    result = run(task("regression"))
    table = result.predictions
    assert result.metrics == pytest.approx(
        {
            "spearman": stats.spearmanr(table.label, table.aligned).statistic,
            "pearson": stats.pearsonr(table.label, table.aligned).statistic,
            "mae": metrics.mean_absolute_error(table.label, table.predicted),
            "rmse": metrics.mean_squared_error(table.label, table.predicted) ** 0.5,
            "r2": metrics.r2_score(table.label, table.predicted),
        }
    )
    assert result.record.cells[0].fold_names == tuple("12345")


def test_the_means_of_unlike_folds_do_not_leak_into_a_correlation():
    rng = np.random.default_rng(0)
    groups = np.arange(120) % 4
    labels = 10.0 * groups + rng.normal(size=120)
    problem = Labelled(labels.tolist(), np.arange(120), groups=groups.tolist())

    def score(vectors):
        return Case("regression", problem, vectors.astype(np.float32)).score().score

    assert abs(np.mean([score(rng.normal(size=(120, 8))) for _ in range(30)])) < 0.05
    assert score(labels[:, None] * [1, -2]) == pytest.approx(1)


def test_regression_learns_from_a_training_split_and_keeps_it_clean_under_a_condition():
    rows = with_column("regression", "split", lambda row: "test" if "music" in row else "train")
    result = run(task("regression", rows))
    table = result.predictions
    assert len(table) == 18 and table.aligned.tolist() == pytest.approx(table.predicted.tolist())
    noisy = task("regression", rows, conditions=[{"noise": "white", "snr": 0}])
    costs = [earmark.evaluate("logmel", noisy, condition=it).record.cost for it in (None, "white-snr0db")]
    assert [cost.encoded for cost in costs] == [72, 18]


def test_ratings_can_have_a_decimal_comma():
    header, *rows = (row.replace(",", ";") for row in lines("regression"))
    rated = [f"{row.rpartition(';')[0]};{('3,5', '-0,125', '4')[n % 3]}" for n, row in enumerate(rows)]
    assert set(run(task("regression", [header, *rated])).predictions.label) == {3.5, -0.125, 4}


@pytest.mark.parametrize("cell", ["high", "nan", "inf", '"1,234"', '"1,2,3"'])
def test_a_label_that_is_no_number_is_named(cell):
    rows = lines("regression")
    rows[3] = f"{rows[3].rpartition(',')[0]},{cell}"
    with pytest.raises(EarmarkError, match=r"must hold numbers.*data\.csv:4"):
        run(task("regression", rows))


@pytest.mark.parametrize("neighbours", [1, 3])
def test_anomaly_learns_only_from_the_normal_training_clips(neighbours):
    rows = with_column("anomaly", "split", lambda row: "train" if row.split(".")[0][-1] < "3" else "test")
    spec = task("anomaly", rows, protocol={"neighbours": neighbours})
    assert notes(spec) == ["Training rows left out for not being normal: 6."]
    result, embedded = run(spec), earmark.embed(Spectrum(), spec, sample_rate=16_000)
    known = (embedded.rows.split == "train") & embedded.rows.label.isin(["bell", "knock"])
    search = NearestNeighbors(n_neighbors=neighbours, metric="cosine").fit(embedded.vectors[known])
    distances = search.kneighbors(embedded.vectors[embedded.rows.split == "test"])[0].mean(axis=1)
    table = result.predictions
    assert table.distance.tolist() == pytest.approx(distances, abs=1e-6)
    for name, limit in {"auc": None, "partial_auc": 0.1}.items():
        expected = metrics.roc_auc_score(table.label == "anomalous", distances, max_fpr=limit)
        assert result.metrics[name] == pytest.approx(expected)


def test_without_a_training_split_no_clip_is_its_own_neighbour():
    table = run(task("anomaly")).predictions
    assert len(table) == 24 and (table.distance > 0).all()


def test_only_a_label_called_normal_needs_no_naming():
    for take in range(12):
        folder = "train/Normal" if take < 6 else "test/Normal" if take < 9 else "test/worn"
        wav(f"fan/{folder}/{take}.wav", tone(3000 if "worn" in folder else 300, 0.1) + noise(take, 0.1) / 50)
    assert run({"type": "anomaly", "data": {"path": "fan"}}).score == 1
    unnamed = {key: value for key, value in task("anomaly").items() if key != "normal"}
    with pytest.raises(EarmarkError, match=r"under `normal:`\. The labels are: bell, chirp"):
        run(unnamed)
    with pytest.raises(EarmarkError, match="No clip has the label 'knok'"):
        run(task("anomaly", normal=["bell", "knok"]))
    with pytest.raises(EarmarkError, match="0 of the 24 scored clips are anomalous"):
        run(task("anomaly", normal=["bell", "chirp", "knock", "siren"]))


def calls(count=5):
    """Recordings of 3.5 s with a beep from 1 s to 2 s, and one with none."""
    rows = [{"audio": "quiet.wav", "site": "b"}]
    wav("quiet.wav", noise(99, 3.5) / 10)
    for number in range(count):
        wav(f"{number}.wav", noise(number, 3.5) / 10 + np.pad(tone(), (16_000, 24_000)))
        rows.append(
            {"audio": f"{number}.wav", "offset": 1, "duration": 1, "label": "beep", "site": "ab"[number % 2]}
        )
    return rows


def events(rows, **keys):
    Path("events.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return {"type": "detection", "data": {"path": "events.jsonl"}, **keys}


def test_detection_scores_all_windows_of_all_recordings():
    result = run(events(calls(), slices="site"))
    table = result.predictions
    assert result.metrics == {"map": 1, "auc": 1, "f1": 1}
    assert table.start.tolist() == [0, 1, 2, 2.5] * 6 and (table.end - table.start == 1).all()
    assert [*map(list, table.label)] == [[]] * 4 + [[], ["beep"], [], []] * 5
    assert {site: it.count for site, it in result.record.breakdowns["site"].items()} == {"a": 12, "b": 12}
    assert len(run(events(calls(), protocol={"window": 0.5, "hop": 0.25})).predictions) == 6 * 13


@pytest.mark.parametrize("columns", [{}, {"group": "{audio}"}, {"fold": "{audio}"}])
def test_detection_keeps_a_recording_in_one_fold_without_its_name(columns):
    record = run(events(calls(3), columns=columns)).record
    assert record.cells[0].fold_names == tuple("1234")
    assert ".wav" not in record.model_dump_json()


def test_detection_scores_its_predictions():
    result = run(task("detection", protocol={"window": 0.5}))
    table, names = result.predictions, ["bell", "siren"]
    truth, predicted = (
        [[name in row for name in names] for row in table[it]] for it in ("label", "predicted")
    )
    scores = table[[f"score_{name}" for name in names]]
    assert result.metrics == pytest.approx(
        {
            "map": metrics.average_precision_score(truth, scores),
            "auc": metrics.roc_auc_score(truth, scores),
            "f1": metrics.f1_score(truth, predicted, average="macro"),
        }
    )


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        ({"offset": 9}, {}, r"outside their files: 0\.wav \[9 to 10 s\] in 3\.5 s \(events\.jsonl:7\)"),
        ({"label": None}, {}, r"times and no label: events\.jsonl:7"),
        ({"offset": None, "duration": None}, {}, "a label and no times"),
        ({"audio": "gone.wav"}, {}, r"gone\.wav"),
        ({"label": "rare"}, {}, "rare"),
        ({"site": "c"}, {"columns": {"group": "site"}}, r"'site' differs between the rows of 0\.wav"),
        ({}, {"protocol": {"hop": 2}}, "would leave gaps"),
    ],
)
def test_events_that_cannot_be_scored_are_named(change, keys, message):
    rows = calls()
    with pytest.raises(EarmarkError, match=message):
        run(events([*rows, rows[1] | change], **keys))


def test_detection_learns_from_the_windows_of_a_training_split():
    spec = events([row | {"split": "test" if row["audio"] == "0.wav" else "train"} for row in calls()])
    assert run(spec).predictions.name.str.startswith("0.wav [").tolist() == [True] * 4
    rows = earmark.embed(Spectrum(), spec, sample_rate=16_000).rows
    assert rows.split.tolist() == ["train"] * 20 + ["test"] * 4


def test_a_recording_cannot_be_both_learnt_from_and_scored():
    rows = [row | {"split": "train"} for row in calls()]
    with pytest.raises(EarmarkError, match=r"in both train and test.*0\.wav"):
        run(events([*rows, rows[1] | {"split": "test", "offset": 2}]))


def test_one_recording_cannot_be_cross_validated():
    with pytest.raises(EarmarkError, match=r"All events are in 0\.wav"):
        run(events(calls(1)[1:]))


def test_too_many_windows_are_refused_before_any_is_cut():
    wav("long.wav", np.zeros(1_100 * 100, np.float32), rate=100)
    with pytest.raises(EarmarkError, match="windows, and the limit is 1,000,000"):
        run(events([*calls(1), {"audio": "long.wav"}], protocol={"hop": 0.001}))


def test_an_empty_label_file_makes_its_recording_background():
    for row in calls():
        Path(row["audio"]).with_suffix(".txt").write_text("1.0\t2.0\tbeep\n" * ("label" in row))
    result = run({"type": "detection", "data": {"path": "*.txt"}})
    assert (len(result.predictions), result.score) == (24, 1)


def machines(labels, **keys):
    """Two machines with these normal labels, one each. Their other clips are noise."""
    rows = ["file_name,label,machine"]
    for machine, label in zip("ab", labels, strict=True):
        for take in range(12):
            sound = tone(500 + 7 * len(rows), 0.1) if take < 6 else noise(len(rows), 0.1)
            wav(f"{len(rows)}.wav", sound)
            rows.append(f"{len(rows)}.wav,{label if take < 6 else 9},{machine}")
    Path("machines.csv").write_text("\n".join(rows))
    return {"type": "anomaly", "data": {"path": "machines.csv"}, "columns": {"subset": "machine"}, **keys}


def test_a_subset_need_not_have_every_normal_label():
    spec = machines(["ok", "idle"], normal=["ok", "idle"])
    assert run(spec).score == run(spec, subsets=["a"]).score == 1
    with pytest.raises(EarmarkError, match=r"No clip has the label 'idel'.*idle"):
        run(spec | {"normal": ["ok", "idel"]})


@pytest.mark.parametrize("normal", [0, True])
def test_a_normal_label_may_be_a_number_or_a_truth(normal):
    assert run(machines([normal, normal], normal=normal)).score == 1


@pytest.mark.parametrize(("exponent", "message"), [(200, "must hold numbers"), (-200, "no two different")])
def test_labels_whose_squares_no_float_holds_are_refused(exponent, message):
    rows = with_column("regression", "size", lambda row: f"{len(row) + row.count('1')}e{exponent}")
    with pytest.raises(EarmarkError, match=message):
        run(task("regression", rows, columns={"label": "size"}))


def test_a_speaker_is_the_same_in_any_letter_case():
    header, *rows = lines("verification")

    def blocks(names):
        listed = [f"{header},speaker", *(f"{row},{names[at % 2]}" for at, row in enumerate(rows))]
        spec = task("verification", listed, columns={"group": "speaker"})
        return len(set(read_task(Path.cwd() / "Task.yaml", spec).load().parts[0].problem.sources))

    assert blocks(["Ann", "ann"]) == blocks(["ann", "ann"])
