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

import jsonschema
import pandas as pd
import pytest
import yaml

from earmark import load_results
from tests.support import pages
from tests.support.workshop import PITCHES, write, write_clips

ROOT = Path(__file__).parents[2]


def install(folder, *sources):
    """A new environment with earmark from `sources`. It borrows this one's other packages."""
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-deps", "--no-compile", *sources], check=True)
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
        assert len(results) == 41 and len(worst) == 11 and max(worst.values()) < 1


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflow_passes_actionlint():
    assert subprocess.run(["actionlint", ROOT / "examples/github-actions.yml"]).returncode == 0


def test_another_package_adds_a_type_an_adapter_and_a_step(wheel, tmp_path):
    package, home = tmp_path / "package", tmp_path / "project"
    pages.write_files("extending.md", package)
    (package / "earmark_neighbours/__init__.py").touch()
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=package, check=True)
    shell = install(tmp_path / "env", wheel, *package.glob("dist/*.whl"))
    for folder in ("tasks", "models"):
        shutil.copytree(package / folder, home / folder)
    write_clips(home / "clips")
    rows = [f"{label}/{n}.wav,{label.upper() if n % 2 else label}" for label in PITCHES for n in range(10)]
    write(home / "clips/metadata.csv", "\n".join(["file_name,label", *rows]))
    write(
        home / "tasks/Tones.yaml",
        "type: clustering\ndata: {path: ../clips}\nsteps: [lower_case: {column: label}]",
    )

    def run(command, status=0):
        done = shell(command, home)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    recorded = run("pytest tasks -k 'spectrum or random' --earmark-record")
    assert "4 passed" in recorded and re.search(r"(?s)Clus +Near.*1 +spectrum +2\.0 ", recorded), recorded
    assert "Neighbours" in run("earmark report --markdown - --html report.html")
    assert "Nearby" in (home / "report.html").read_text()
    table = pd.read_parquet(home / "results/latest/spectrum/Nearby.parquet")
    assert table.label.equals(table.predicted) and set(table.label) == set(PITCHES)

    run("earmark schema schemas")
    for kind, file in (("task", "tasks/Nearby.yaml"), ("model", "models/spectrum.yaml")):
        schema = json.loads((home / f"schemas/{kind}.json").read_text())
        validator, keys = jsonschema.Draft202012Validator(schema), (home / file).read_text()
        assert validator.is_valid(yaml.safe_load(keys))
        for key in set(re.findall(r"\b(?:k|column|bands):", keys)):
            assert not validator.is_valid(yaml.safe_load(keys.replace(key, "wrong:")))

    gate = "pytest --earmark-baseline=results/baseline -k 'Nearby and spectrum'"
    run(gate)
    adapter = next(tmp_path.glob("env/lib/*/site-packages/earmark_neighbours/adapter.py"))
    write(adapter, adapter.read_text().replace(".mean(-1)", ".mean(-1) * 0"))
    assert "Regression: purity fell" in run(gate, 1)
    write(home / "tasks/Nearby.yaml", (home / "tasks/Nearby.yaml").read_text().replace("k: 3", "k: 4"))
    write(home / "clips/metadata.csv", "\n".join(["file_name,label", "low/0.wav,high", *rows[1:]]))
    assert "the data changed (labels); the protocol's `k` changed from 3 to 4" in run(gate, 1)
    # The results still open where the package is not installed.
    assert set(load_results(home / "results/baseline").type) == {"neighbours", "clustering"}
