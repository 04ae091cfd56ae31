import logging
import os
import sys
from pathlib import Path

import pytest

from tests.support.ffmpeg import load_bundled_ffmpeg
from tests.support.startup import sitecustomize
from tests.support.workshop import Workshop


def pytest_configure(config):
    load_bundled_ffmpeg()
    # These cover collection and the fixtures that outlive a test.
    for message, category in sitecustomize.DEPRECATIONS:
        config.addinivalue_line(
            "filterwarnings", f"error:{message}:{category.__name__}:{sitecustomize.MODULES}"
        )


@pytest.fixture(autouse=True)
def deprecations_are_errors(monkeypatch):
    """Fails a test in which earmark uses something deprecated, in this process or in one that it starts."""
    sitecustomize.forbid_deprecations()
    monkeypatch.setenv("PYTHONPATH", str(Path(sitecustomize.__file__).parent), prepend=os.pathsep)


@pytest.fixture(autouse=True)
def quiet_terminal(monkeypatch):
    """Keeps the warnings that tests provoke off the terminal of the run that holds them."""
    monkeypatch.setattr(logging.getLogger("earmark"), "handlers", [])


@pytest.fixture(scope="session")
def shared():
    """The folder with `data/` (real audio) and `reference/` (published tables)."""
    if not os.environ.get("EARMARK_TEST_DATA"):
        pytest.skip("EARMARK_TEST_DATA does not name the folder of real audio and published tables")
    return Path(os.environ["EARMARK_TEST_DATA"]).resolve()


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """An empty earmark cache for each test, and the usual model downloads although pytester moves HOME."""
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("EARMARK_CACHE", str(cache))
    monkeypatch.setenv("HF_HOME", HF_HOME)
    return cache


HF_HOME = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))


@pytest.fixture
def project(pytester):
    """An empty project with earmark turned on. Add `tasks/` and `models/`, then `project.runpytest(...)`."""
    pytester.makeini("[pytest]\nearmark = true\n")
    return pytester


@pytest.fixture(autouse=True)
def keep_libraries_imported(monkeypatch):
    """pytester forgets the modules that a run imported, but native ones cannot be imported twice."""

    def forget_project_modules(snapshot):
        for name, module in list(sys.modules.items()):
            if "/pytest-of-" in str(getattr(module, "__dict__", {}).get("__file__")):
                del sys.modules[name]

    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", forget_project_modules)


@pytest.fixture
def shop(project):
    return Workshop(project)
