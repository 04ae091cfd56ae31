"""earmark beside a project's own tests, plugins, modules and YAML files."""

import pytest

from tests.support.workshop import write

GATE = "--earmark-baseline=results/baseline"


@pytest.mark.parametrize("args", [(), ("-k", "mine"), ("-k", "QuickPair"), (GATE,)])
def test_other_plugins_see_only_real_test_functions(shop, args):
    shop.task("Gone")
    shop.run("--earmark-record", select="mine")
    (shop.path / "tasks/Gone.yaml").unlink()
    shop.pytester.makeconftest("""
        import pytest

        @pytest.hookimpl(tryfirst=True)
        def pytest_collection_modifyitems(items):
            assert all(item.fixturenames is not None and item.path.exists() for item in items)
    """)
    assert sorted(shop.ids("--nf", *args)) == sorted(shop.ids(*args)) != []


def test_a_conftests_hooks_and_markers_apply_to_built_in_tasks(shop):
    shop.pytester.makeconftest("""
        import pytest

        def pytest_itemcollected(item):
            if item.name.startswith("FSDD["):
                item.add_marker("digits")

        def pytest_configure(config):
            config.addinivalue_line("markers", "digits: spoken digits")
    """)
    assert shop.ids("-m", "digits", "-k", "mine") == shop.ids("-k", "digits and mine") == ["FSDD[mine]"]


def test_ordinary_tests_in_the_tasks_folder_run(shop):
    write(shop.path / "tasks/__init__.py", "")
    write(shop.path / "tasks/test_jobs.py", "def test_mine(): assert 0")
    shop.run("tasks", select="mine").assert_outcomes(passed=1, failed=1)


def test_other_tools_yaml_files_are_passed_over_by_name(shop):
    for run in ("run1", "run2"):
        write(shop.path / f"models/{run}/hparams.yaml", "sample_rate: 16000\nlr: !!python/tuple [1, 2]")
    write(shop.path / "models/lora.yaml", "adapter: lora\nrank: 8\nalpha: 16")
    write(shop.path / "models/logmel.yaml", "{% template %}")
    write(shop.path / "tasks/main.yml", "- name: an Ansible task")
    write(shop.path / "suites/smoke.yaml", "browser: firefox\ntasks: [login]\nretries: 2")
    write(shop.path / "test_plain.py", "def test_plain(): pass")
    result = shop.run(select="plain or logmel")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["earmark: passed over, as other tools' files: tasks/main.yml, *and 3 more"])


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("models/a.yaml", "adaptor: python\nfactory: a:b"),
        ("models/a.yaml", "adapter: pyhton\nfactory: a:b"),
        ("models/a.yaml", "factory: a:b"),
        ("models/a.yaml", "adapter: python\nargs: {open"),
        ("models/a.yaml", "{adapter: logmel, a: 1, b: 2, c: 3}"),
        ("tasks/A.yaml", "data: {path: ../clips}"),
        ("tasks/A.yaml", "Type: Classification"),
        ("suites/a.yaml", "taks: [Tones]"),
    ],
)
def test_a_faulty_file_of_ours_is_not_taken_for_another_tools(shop, file, text):
    write(shop.path / file, text)
    result = shop.run()
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines([f"*{file}:*"])


@pytest.mark.parametrize("folder", ["models", "wrappers"])
def test_a_wrapper_named_after_a_library_imports_the_library(shop, tmp_path, folder):
    write(tmp_path / "site-packages/murmur/__init__.py", "def load_model(): return 'real'")
    shop.pytester.syspathinsert(tmp_path / "site-packages")
    wrapper = "import murmur\nfrom bands import build\nassert murmur.load_model() == 'real'"
    write(shop.path / folder / "murmur.py", wrapper)
    shop.model("mine", factory=f"../{folder}/murmur.py:build")
    shop.run().assert_outcomes(passed=1)


def test_paths_in_args_start_at_the_yaml_file_and_other_texts_stay(shop, monkeypatch):
    write(shop.path / "models/small/notes.txt", "")
    shop.edit("bands.py", "gain=1):", "weights, more, gain=1):\n    seen = [torch.load(weights).shape, more]")
    shop.edit(
        "bands.py", "    return Bands", "    (HERE / 'seen.log').write_text(repr(seen[1]))\n    return Bands"
    )
    shop.model("mine", "args: {weights: ../weights.pt, more: [small, a/b, v1.5, small/*.txt]}")
    monkeypatch.chdir(shop.path / "clips/low")
    shop.run().assert_outcomes(passed=1)
    expected = ["small", "a/b", "v1.5", f"{shop.path}/models/small/*.txt"]
    assert (shop.path / "seen.log").read_text() == repr(expected)


def test_the_fixtures_work_in_a_test_of_ones_own(shop):
    write(
        shop.path / "test_own.py",
        """
        import pytest, torch

        def test_width(earmark_encoder):
            assert earmark_encoder.embed_audio([torch.zeros(800), torch.ones(900)]).shape == (2, 16)

        def test_rows(earmark_task, earmark_data):
            assert (earmark_task.name, len(earmark_data.parts[0].inputs)) == ("Tones", 30)

        @pytest.mark.earmark(model=["logmel", "random"])
        def test_both(earmark_data, earmark_encoder):
            assert earmark_encoder.embed(earmark_data.parts[0].inputs).shape == (30, 128)
    """,
    )
    names = ["test_width[mine]", "test_rows[Tones]", "test_both[Tones-logmel]", "test_both[Tones-random]"]
    assert shop.ids("test_own.py") == names
    shop.run("test_own.py", "--strict-markers", select=None).assert_outcomes(passed=4)
    (shop.path / "models/mine.yaml").unlink()
    shop.run("test_own.py", select=None).stdout.fnmatch_lines(["test_width: The project has no model*"])


def test_a_plugin_given_to_pytest_main_overrides_the_encoder(shop):
    class Constant:
        def embed_audio(self, clips):
            return clips[0].new_ones(len(clips), 4)

    class Live:
        model = Constant()

        @pytest.fixture(name="earmark_encoder")
        def live(self, earmark_encoder):
            assert earmark_encoder.spec.name == "mine"
            return self.model

    shop.pytester.inline_run("-k", "mine", plugins=[Live()]).assertoutcome(passed=1)
    assert shop.result()["score"] == pytest.approx(1 / 3)


def test_a_tasks_file_on_the_command_line_turns_earmark_on(shop):
    (shop.path / "tox.ini").unlink()
    shop.run("tasks/Tones.yaml", select="logmel").assert_outcomes(passed=1)
    assert shop.ids("tasks/classification/ESC50.yaml::ESC50[logmel]") == ["ESC50[logmel]"]
