import pytest
from scipy import stats

from earmark.leaderboard import analyses
from earmark.leaderboard.ranking import make_leaderboard
from earmark.results.record import Cost
from earmark.specs.catalogue import Catalogue
from tests.support.results import result, save

RISING = [0.1, 0.2, 0.3, 0.4, 0.5]
MIXED = [0.3, 0.5, 0.1, 0.4, 0.2]


def column(task, scores, seconds, domain="music", cached=0):
    cost = Cost(seconds=seconds, cached=cached)
    return [result(task, f"m{i}", score, domain=domain, cost=cost) for i, score in enumerate(scores)]


@pytest.fixture
def run(tmp_path):
    return save(
        tmp_path / "results" / "latest",
        *column("GTZANGenre", RISING, 90),
        *column("NSynth", RISING, 10),
        *column("MridinghamTonic", RISING, 1, cached=5),
        *column("BeijingOpera", MIXED, 50),
        *column("BirdCLEF", MIXED[::-1], 500, "bioacoustics"),
    )


def test_correlations_are_scipys(published, catalogue):
    leaderboard = make_leaderboard(published, catalogue, catalogue.suite("maeb"))
    for pair in analyses.correlations(leaderboard)[::20]:
        first, second = leaderboard.scores[pair.task], leaderboard.scores[pair.other]
        both = [(first[model], second[model]) for model in first if model in second]
        assert (pair.spearman, pair.models) == (pytest.approx(stats.spearmanr(both).statistic), len(both))


def test_selection_of_the_published_tasks_loses_no_coverage(published, catalogue):
    choices = analyses.select(make_leaderboard(published, catalogue, catalogue.suite("maeb-extended")))
    kept = {choice.task for choice in choices if choice.kept}

    def coverage(tasks):
        return {(catalogue.tasks[task].type, catalogue.tasks[task].domain) for task in tasks}

    assert len(kept) < len(choices) == 89
    assert coverage(kept) == coverage(choice.task for choice in choices)
    assert all(choice.nearest in kept and choice.spearman > 0.8 for choice in choices if not choice.kept)


def test_selection_keeps_the_quickest_of_alike_tasks_and_writes_a_suite(run, earmark, tmp_path):
    assert earmark("analyze", "correlate", "--json")[0]["spearman"] == 1
    assert "pytest --earmark-suite short" in earmark("analyze", "select", "--write", "short")
    assert Catalogue(tmp_path).suite("short").tasks == ("BeijingOpera", "BirdCLEF", "NSynth")
    assert "already" in earmark("analyze", "select", "--write", "short", status=2)


def test_pytest_runs_a_selected_suite(run, earmark, project, monkeypatch):
    monkeypatch.chdir(project.path)
    earmark("analyze", "select", run, "--write", "short")
    outcome = project.runpytest("--earmark-suite", "short", "-k", "logmel", "--collect-only", "-q")
    assert outcome.ret == 0
    items = sorted(line.partition("::")[2] for line in outcome.outlines if "::" in line)
    assert items == ["BeijingOpera[logmel]", "BirdCLEF[logmel]", "NSynth[logmel]"]


def test_a_redundant_task_stays_if_nothing_else_covers_its_domain(catalogue):
    results = [*column("A", RISING, 1), *column("B", RISING, 9, "speech"), *column("C", RISING, 5, "speech")]
    reasons = {choice.task: choice.reason for choice in analyses.select(make_leaderboard(results, catalogue))}
    assert reasons == {"A": "distinct", "C": "coverage", "B": "redundant"}


def test_speed_up_is_never_taken_from_cached_runs(run, earmark, tmp_path):
    (tmp_path / "suites").mkdir()
    for name, tasks in {"a": "NSynth", "b": "NSynth, GTZANGenre", "c": "NSynth, MridinghamTonic"}.items():
        (tmp_path / "suites" / f"{name}.yaml").write_text(f"tasks: [{tasks}]")
    found = earmark("analyze", "agree", "--suite", "a", "--against", "b", "--json")
    assert [found[key] for key in ("pearson", "spearman", "speedup", "n")] == pytest.approx([1, 1, 10, 5])
    assert "unknown" in earmark("analyze", "agree", "--suite", "a", "--against", "c")
    assert "at least 3 models" in earmark("analyze", "agree", status=2)


def test_regression_of_llms_on_their_encoders(tmp_path, earmark):
    save(
        tmp_path / "r",
        *column("ESC50", RISING, 1),
        result("FSDD", "m0", 0.9),
        result("Q", "c", 0.2, "reasoning"),
    )
    llms = ["--llm", "a=m0=10", "--llm", "b=m1=30", "--llm", "c=m2", "--llm", "d=m3=40"]
    found = earmark("analyze", "regress", "r", *llms, "--json")
    assert [found[key] for key in ("r2", "p", "n", "slope")] == pytest.approx([0.64, 0.2, 4, 0.8])
    assert found["tasks"] == ["ESC50"]
    assert "R² 0.64, p 0.200, n 4" in earmark("analyze", "regress", "r", *llms)
    assert "at least 3" in earmark("analyze", "regress", "r", *llms[:4], status=2)
    assert "no reasoning result" in earmark("analyze", "regress", "r", "--llm", "e=m0", status=2)


def test_a_few_models_on_a_projects_own_tasks(tmp_path, earmark):
    save(tmp_path / "few", *column("A", RISING[:2], 1), *column("B", RISING[:2], 1))
    assert "Tasks with results here: 2. Models: 2." in earmark("analyze", "select", "few", status=2)

    save(tmp_path / "r", *column("A", RISING, 1), *column("B", MIXED, 1), *column("C", RISING[:2], 1))
    out = " ".join(earmark("analyze", "correlate", "r").split())
    assert "No correlation for 2 pairs" in out
    assert "With only 5 models" in out
    reasons = {row["task"]: row["reason"] for row in earmark("analyze", "select", "r", "--json")["tasks"]}
    assert reasons == {"A": "distinct", "B": "distinct", "C": "too few models"}
    llms = [f"--llm=llm{number}=m{number}={10 * number}" for number in range(3)]
    assert earmark("analyze", "regress", "r", *llms, "--json")["tasks"] == ["A", "B"]
