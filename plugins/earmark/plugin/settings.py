"""Reads and checks earmark's options on pytest's command line."""

import os
import re
import shlex
import uuid
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import pytest

from earmark.encoders.devices import DEVICE
from earmark.files import default_cache
from earmark.gate.baseline import Baseline, is_baseline
from earmark.plugin.workers import from_controller
from earmark.results.store import Store
from earmark.run.progress import Progress
from earmark.specs.project import INI_FILES, project_folder


@dataclass(frozen=True)
class Settings:
    project: Path
    """The folder with the user's own `tasks/`, `models/` and `suites/`."""
    here: Path
    """The folder that pytest was started in."""
    suite: str | None
    subsets: tuple[str, ...]
    shard: tuple[int, int] | None
    device: str
    precision: str | None
    cache: Path
    results: Store
    gate: Baseline | None
    """The baseline that items are held to."""
    recording: Baseline | None
    """The baseline that is being written instead."""
    tolerance: float | None
    allow_remote: bool
    allow_download: bool
    country: str | None
    record_options: tuple[str, ...]
    run_id: str
    """The same in all processes of one run."""

    @classmethod
    def of(cls, config: pytest.Config) -> Self:
        option, here = config.option, config.invocation_params.dir
        project = _project(config)

        def folder(name: str, default: Path) -> Path:
            given = getattr(option, f"earmark_{name}")
            start = here if _is_typed(config, f"--earmark-{name}") else config.rootpath
            return (start / Path(given).expanduser() if given else default).resolve()

        for name in ("baseline", "suite", "results"):  # An unset shell variable must not turn the gate off.
            _require(getattr(option, f"earmark_{name}") != "", f"--earmark-{name} is empty.")
        results = folder("results", project / "results" / "latest")
        baseline = Baseline(folder("baseline", project / "results" / "baseline"))
        in_use = option.earmark_baseline or option.earmark_record
        _require(
            not is_baseline(results) and not (in_use and results == baseline.folder),
            f"{results} is the baseline, which a run's results would overwrite. "
            "Choose another --earmark-results; only --earmark-record writes a baseline.",
        )
        device = option.earmark_device or "auto"
        _require(
            DEVICE.fullmatch(device), f"--earmark-device takes auto, cpu, cuda, cuda:N or mps, not {device}."
        )
        tolerance = option.earmark_tolerance
        _require(
            tolerance is None or 0 <= tolerance < 1,
            "--earmark-tolerance runs from 0 to below 1, like scores: 0.01 means one point.",
        )
        repeated = [
            *[f"--earmark-baseline={option.earmark_baseline}"] * _is_typed(config, "--earmark-baseline"),
            *(
                f"--earmark-{name}={value}"
                for name in ("suite", "precision")
                if (value := getattr(option, f"earmark_{name}"))
            ),
            *(f"--earmark-subset={subset}" for subset in option.earmark_subset or ()),
        ]
        return cls(
            project=project,
            here=here,
            suite=option.earmark_suite,
            subsets=tuple(option.earmark_subset or ()),
            shard=_shard(option.earmark_shard),
            device=device,
            precision=option.earmark_precision,
            cache=folder("cache", default_cache()),
            results=Store(results),
            gate=baseline if in_use and not option.earmark_record else None,
            recording=baseline if option.earmark_record else None,
            tolerance=tolerance,
            allow_remote=bool(option.earmark_allow_remote),
            allow_download=bool(option.earmark_allow_download),
            country=_country(option.earmark_energy),
            record_options=tuple(repeated),
            run_id=from_controller(config, "run_id") or uuid.uuid4().hex,
        )

    @property
    def uses_baseline(self) -> bool:
        """Whether this run is gated or recorded."""
        return bool(self.gate or self.recording)

    def record_command(self, nodeid: str) -> str:
        place, _, name = nodeid.partition("::")
        item = f"{Path(os.path.relpath(self.project / place, self.here)).as_posix()}::{name}"
        return shlex.join(["pytest", item, *self.record_options, "--earmark-record"])


SETTINGS = pytest.StashKey[Settings]()
PROGRESS = pytest.StashKey[Progress]()


def _require(condition: object, message: str) -> None:
    if not condition:
        raise pytest.UsageError(message)


def _is_typed(config: pytest.Config, option: str) -> bool:
    """Whether an option comes from the command line or the environment, and not from the ini file."""
    arguments = [*map(str, config.invocation_params.args), *os.environ.get("PYTEST_ADDOPTS", "").split()]
    return any(argument.partition("=")[0] == option for argument in arguments)


def _project(config: pytest.Config) -> Path:
    """Not simply pytest's rootdir, which any existing path on the command line can move."""
    here = config.invocation_params.dir
    paths = config.args if config.args_source == pytest.Config.ArgsSource.ARGS else []
    named = ((here / path.partition("::")[0]).resolve() for path in paths)
    below_root = config.inipath and here.is_relative_to(config.rootpath)
    project = project_folder(here, *named, otherwise=config.rootpath if below_root else here)
    _require_configuration(config, project)
    return project


def _require_configuration(config: pytest.Config, project: Path) -> None:
    """A run that pytest roots elsewhere would silently lose the project's fixtures, suite or gate."""
    highest = Path(config.known_args_namespace.confcutdir or config.rootpath)
    _require(
        not (project in highest.parents and (project / "conftest.py").exists()),
        f"pytest does not read {project / 'conftest.py'} from here. Run it in {project}, "
        "or put a pytest.ini there.",
    )
    if config.option.inifilename or (config.inipath and config.inipath.is_relative_to(project)):
        return
    for file in filter(Path.is_file, (project / name for name in INI_FILES)):
        _require(
            not re.search(rb"(?m)^(earmark_suite|addopts.*(\n[ \t].*)*--earmark-)", file.read_bytes()),
            f"pytest passed over {file}, since a path on the command line moved its root folder. "
            f"Write options as --option=PATH, or add -c {shlex.quote(str(file))}.",
        )


def _shard(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    number, count = map(int, match.groups()) if match else (0, 0)
    _require(1 <= number <= count, f"--earmark-shard takes K/N with K from 1 to N, such as 2/8, not {text}.")
    return number, count


def _country(code: str | None) -> str | None:
    if code is None:
        return None
    _require(find_spec("codecarbon"), "--earmark-energy needs codecarbon: pip install 'codecarbon>=3'")
    from codecarbon.input import DataSource

    known = code.upper() in DataSource().get_global_energy_mix_data()
    _require(known, f"--earmark-energy takes a country's code of three letters, such as DEU, not {code}.")
    return code.upper()
