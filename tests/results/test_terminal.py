import subprocess
import sys

import pytest
from rich.cells import cell_len

from earmark.report.terminal import summary
from earmark.report.text import terminal_table
from earmark.results.record import Degradation
from tests.support.results import result

TYPES = ["classification", "multilabel", "zeroshot", "clustering", "pair", "retrieval", "reranking"]


@pytest.fixture
def lines(catalogue):
    def render(results, tasks=(), models=(), suite=None):
        tasks = tasks or sorted({each.task for each in results})
        models = models or sorted({each.model for each in results})
        found = summary(results, tasks=tasks, models=models, suite=suite, width=80, catalogue=catalogue)
        assert max(map(cell_len, found)) <= 80
        return [" ".join(line.split()) for line in found]

    return render


def names_in(lines, end, column):
    """The names in a table whose rows finish with `end`. A line that does not continues a name."""
    names = []
    for line in lines:
        names.append(line.split()[column] if line.endswith(end) else names.pop() + line.strip())
    return names


def test_53_long_names_and_seven_types_fit_80_columns(lines):
    models = [f"wav2vec2-xls-r-{size}m-finetuned-on-a-long-list-of-corpora" for size in range(100, 153)]
    results = [result(kind, m, 1 - i / 100, kind) for kind in TYPES for i, m in enumerate(models)]
    found = lines(results)
    assert found[1] == "# Model Points Mean Clf Clus Mult Pair Rrnk Retr Zero Tasks"
    rows = [line for line in found if line.endswith("7/7")]
    assert len(rows) == 53
    assert names_in(found[3:-2], "7/7", 1) == models


@pytest.mark.parametrize(
    "names",
    [
        [f"wav2vec2-base-960h-finetuned.layer{layer}-mean" for layer in range(13)],
        ["x" * 30 + middle + "y" * 30 for middle in "abc"],
        ["a-very-long-name-of-one-model", "a-very-long-name-of-one-model*"],
        ["音声モデル" * 4 + end for end in "一二"],
    ],
)
def test_shortening_keeps_rows_distinct(names):
    table = terminal_table(["Model", "Score"], [[name, "1.0"] for name in names], 24)
    shown = names_in(table[2:], "1.0", 0)
    assert len(set(shown)) == len(names)
    assert all(name == short or "…" in short for name, short in zip(names, shown, strict=True))
    assert {cell_len(line) for line in table if line.endswith("1.0")} == {24}


@pytest.mark.parametrize("width", range(1, 70, 3))
def test_figures_stay_whole_at_any_width(width):
    row = ["m" * 30, "-100.0 to -100.0", "n" * 20, "1,000.0", "-1,000,000"]
    table = terminal_table(["A", "B", "C", "D", "E"], [row], width)
    assert all(f" {row[at]} " in f"{table[2]} " for at in (1, 3, 4))
    assert max(map(len, table)) <= max(width, 57)


@pytest.mark.parametrize("variable", ["FORCE_COLOR=1", "TERM=dumb", "COLUMNS=5"])
def test_tables_are_plain_text_in_any_environment(monkeypatch, variable):
    monkeypatch.setenv(*variable.split("="))
    table = terminal_table(["[b]Name", "Score"], [["[red]:smile:", "1.0"]], 80)
    assert table == ["[b]Name       Score", "------------  -----", "[red]:smile:    1.0"]


def test_audio_only_tasks_get_a_second_ranking(lines):
    results = [result("A", "ears", 0.9), result("A", "both", 0.5)]
    results += [result(task, "both", 0.3, "retrieval", audio_only=False) for task in "XY"]
    found = lines(results)
    assert found[1:6] == ["Task both ears", "---- ---- ----", "A 50.0 90.0", "X 30.0 -", "Y 30.0 -"]
    assert found[10:12] == ["1 both 2.0 36.7 50.0 30.0 3/3", "2 ears 1.0 - 90.0 - 1/3"]
    second = found.index("Borda ranking: audio only, 1 task")
    assert found[second + 3] == "1 ears 1.0 90.0 1/1"
    assert not any("audio only" in line for line in lines(results[:2]))


def test_what_was_selected_and_gave_nothing_shows_as_missing(lines, catalogue):
    results = [result("GTZANGenre", "sweep.l1", 0.5), result("GTZANGenre", "sweep.l2", 0.6)]
    found = lines(results, ["GTZANGenre", "CREMA_D"], ["sweep", "skipped"], catalogue.suite("maeb"))
    assert found[3:7] == [
        "GTZANGenre 60.0 50.0 -",
        "CREMA_D - - -",
        "",
        "Borda ranking: 2 of the 30 tasks of maeb",
    ]
    assert found[9:12] == ["1 sweep.l2 1.0 - 1/2", "2 sweep.l1 0.0 - 1/2", "- skipped 0.0 - 0/2"]
    assert lines([], ["ESC50"], ["logmel"]) == ["No result for logmel."]


def test_small_runs_show_intervals(lines):
    assert "1 a 1.0 80.0 77.0 to 83.0 1/1" in lines([result("T", "a", 0.8), result("T", "b", 0.4)])
    assert "U classification accuracy 40.0 37.0 to 43.0" in lines(
        [result("T", "a", 0.8), result("U", "a", 0.4)]
    )


def test_reasoning_has_a_table_of_its_own(lines):
    more = {
        "metrics": {"accuracy": 0.6, "accuracy_extracted": 0.65},
        "counts": {"unreadable": 7, "missing": 2},
    }
    deaf = Degradation(name="no-audio", family="no-audio")
    found = lines(
        [
            result("Q", "llm", 0.6, "reasoning", **more),
            result("Q", "llm", 0.3, "reasoning", condition=deaf),
            result("R", "llm", 0.4, "reasoning", metric="rubrics", **more),
        ]
    )
    assert not any("Borda" in line for line in found)
    assert found[3:5] == ["1 llm 60.0 57.0 to 63.0 65.0 7 2", "llm+no-audio 30.0 27.0 to 33.0 - - -"]
    assert found[-1] == "1 llm 60.0 65.0 7 2 40.0 37.0 to 43.0"


def test_conditions_are_listed_below_the_ranking(lines):
    noisy = result("T", "a", 0.3, condition=Degradation(name="white-snr0db", family="white"))
    found = lines([result("T", "a", 0.8), noisy])
    assert found[-4] == "Not ranked (%)"
    assert found[-1] == "T a white-snr0db 30.0 27.0 to 33.0"


def test_the_summary_and_the_package_import_nothing_heavy():
    code = (
        "import sys, earmark; assert 'pydantic' not in sys.modules; import earmark.report.terminal; "
        "assert not {'pandas', 'numpy', 'scipy', 'matplotlib', 'torch', 'rich'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_selected_task_whose_file_is_gone_does_not_stop_the_summary(catalogue):
    options = {"models": ["m"], "suite": None, "width": 80, "catalogue": catalogue}
    lines = summary([result("ESC50", "m", 0.5)], tasks=["Gone", "ESC50"], **options)
    assert lines[0].startswith("Borda ranking: ESC50")


def test_refused_questions_get_a_column_when_there_are_any(lines):
    found = lines(
        [result("Q", "llm", 0.6, "reasoning", counts={"unreadable": 0, "missing": 1, "refused": 3})]
    )
    assert found[1].endswith("Missing Refused") and found[3].endswith("0 1 3")


def test_long_model_names_give_way_in_the_scores_by_task(lines):
    models = ["whisper-tiny", "logmel", "cascade-whisper-tiny-minilm", "wav2vec2-base-960h"]
    found = lines(
        [result(task, model, 0.5) for task in ("QuickClassification", "QuickPair") for model in models]
    )
    assert found[3] == "QuickClassification 50.0 50.0 50.0 50.0"
