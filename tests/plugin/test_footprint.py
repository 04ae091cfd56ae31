from tests.support.workshop import write

SPY = """
import sys

def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line("imported: " + " ".join(sorted(sys.modules)))
"""


def imported(result):
    return set(next(line for line in result.outlines if line.startswith("imported: ")).split())


def test_in_an_unrelated_project_the_plugin_does_nothing(pytester, private_cache):
    pytester.makeconftest(SPY)
    write(pytester.path / "tasks/main.yaml", "- name: an Ansible task")
    write(pytester.path / "test_plain.py", "def test_plain(): pass")
    result = pytester.runpytest_subprocess("-W", "error")
    result.assert_outcomes(passed=1)
    assert {name for name in imported(result) if "earmark" in name} == {"earmark", "earmark.plugin"}
    assert not imported(result) & {"yaml", "pydantic", "numpy", "torch"}
    assert not (pytester.path / "results").exists() and not any(private_cache.iterdir())


def test_collecting_the_whole_catalogue_imports_nothing_heavy(project):
    project.makeconftest(SPY)
    result = project.runpytest_subprocess("--collect-only", "-qq", "-m", "speech or not nothing")
    assert result.ret == 0
    assert not imported(result) & {
        "torch",
        "transformers",
        "datasets",
        "sklearn",
        "pandas",
        "scipy",
        "pyarrow",
        "av",
    }


def test_a_rerun_from_the_cache_imports_no_torch(shop):
    shop.pytester.makeconftest(SPY)
    shop.run(select="Tones and logmel")
    result = shop.pytester.runpytest_subprocess("-k", "Tones and logmel", "--earmark-device=cpu")
    result.assert_outcomes(passed=1)
    assert "torch" not in imported(result)
