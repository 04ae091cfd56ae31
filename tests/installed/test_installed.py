"""earmark as users get it: installed outside the checkout, and run by its commands."""

import json
import os
import re
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support.workshop import write, write_clips

ROOT = Path(__file__).parents[2]


def install(folder, source):
    """A new environment with earmark from `source`. It borrows this one's other packages."""
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-deps", "--no-compile", source], check=True)
    write(next(folder.glob("lib/*/site-packages")) / "borrowed.pth", "\n".join(site.getsitepackages()))
    write(folder / "bin/pytest", f'#!/bin/sh\nexec "{folder}/bin/python" -P -m pytest "$@"').chmod(0o755)

    def shell(command, cwd):
        environment = os.environ | {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}", "COLUMNS": "100"}
        environment["PYTHONPATH"] = str(ROOT / "tests/support/startup")  # And not the checkout's earmark.
        return subprocess.run(command, shell=True, cwd=cwd, env=environment, text=True, capture_output=True)

    assert str(folder) in shell("python -c 'import earmark; print(earmark.__file__)'", folder).stdout
    return shell


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    return next(folder.glob("*.whl"))


def test_the_walkthrough_and_the_rest_of_the_story(wheel, tmp_path):
    page = (ROOT / "docs/walkthrough.md").read_text()
    *setup, damage, gate = re.findall(r"^\$ (.*)", page, re.MULTILINE)
    assert len(setup) + 3 < 10  # With the install.
    shell, home = install(tmp_path / "env", wheel), tmp_path / "project"

    import torch

    write_clips(home / "sounds")
    source = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    exec(source, names := {})
    torch.manual_seed(0)
    torch.save(
        {key: 10 * value for key, value in names["MyEncoder"]().state_dict().items()}, home / "weights.pt"
    )
    weights = (home / "weights.pt").read_bytes()
    write(home / "helper.py", "def rectify(frames):\n    return frames.abs()\n")
    with_helper = source.replace(
        "self.filters(waveforms[:, None]).abs()", "rectify(self.filters(waveforms[:, None]))"
    )
    write(home / "my_encoder.py", f"from helper import rectify\n{with_helper}")

    for command in setup:
        done = shell(command, home)
        assert done.returncode == 0, command + done.stdout + done.stderr

    shell(damage, home)
    failed = shell(gate, home)
    assert failed.returncode == 1 and "Regression: accuracy fell" in failed.stdout and ".wav" in failed.stdout

    (home / "weights.pt").write_bytes(weights)
    assert shell(gate, home).returncode == 0
    assert json.loads((home / "results/latest/mine/Sounds.json").read_text())["cost"]["encoded"] == 30

    write(home / "helper.py", "def rectify(frames):\n    return frames * 0\n")
    assert "Regression: accuracy fell" in shell(gate, home).stdout


@pytest.mark.exhaustive
def test_the_quick_suite_runs_in_an_empty_folder_from_a_wheel_and_from_git(wheel, tmp_path):
    for name, source in {"wheel": wheel, "git": f"git+{ROOT.as_uri()}"}.items():
        (empty := tmp_path / f"{name}-project").mkdir()
        done = install(tmp_path / name, source)("pytest --earmark", empty)
        assert done.returncode == 0 and "Borda" in done.stdout, done.stdout + done.stderr
        results = [json.loads(file.read_text()) for file in empty.glob("results/latest/*/*.json")]
        worst = {result["type"]: result["score"] for result in sorted(results, key=lambda it: -it["score"])}
        assert len(results) == 25 and len(worst) == 7 and max(worst.values()) < 1


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflow_passes_actionlint():
    assert subprocess.run(["actionlint", ROOT / "examples/github-actions.yml"]).returncode == 0
