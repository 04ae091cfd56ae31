"""The built-in YAML files, shadowed by a project's own."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

from earmark.errors import EarmarkError, suggest
from earmark.specs.base import Spec
from earmark.specs.model import ADAPTERS, ModelSpec
from earmark.specs.project import project_folder
from earmark.specs.reader import Document, S
from earmark.specs.recognition import is_ours, yaml_files
from earmark.specs.suite import SuiteSpec
from earmark.specs.task import TASK_TYPES, TaskSpec

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the files inside the package; a checkout has them at its root.
BUILTIN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parents[1]


def read_task(file: Path, keys: Mapping[str, Any] | None = None) -> TaskSpec:
    """Reads `file`, or takes `keys` for what it holds."""
    document = Document(file, keys)
    return document.validate(document.pick("type", TASK_TYPES), TASK_TYPES)


def read_model(file: Path, keys: Mapping[str, Any] | None = None) -> ModelSpec:
    document = Document(file, keys)
    return document.validate(document.pick("adapter", ADAPTERS))


def read_suite(file: Path) -> SuiteSpec:
    return Document(file).validate(SuiteSpec)


def _by_name(files: Iterable[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for file in files:
        if found.setdefault(file.stem, file) != file:
            raise EarmarkError(f"{found[file.stem]} and {file} have the same name. Rename one.")
    return found


class SpecFolder(Mapping[str, S], Generic[S]):
    """The specs of one kind, by name, each read when it is first asked for."""

    def __init__(self, kind: str, project: Path, reader: Callable[[Path], S]) -> None:
        self.kind = kind
        self._project = project
        found = [] if project == BUILTIN else list(yaml_files(project / f"{kind}s"))
        self.own = _by_name(file for file in found if is_ours(file, kind))
        self.foreign = [file for file in found if self.own.get(file.stem) != file]
        """The project's YAML files that belong to other tools."""
        self.files = _by_name(yaml_files(BUILTIN / f"{kind}s")) | self.own
        self._reader = reader
        self._specs: dict[str, S] = {}

    def __getitem__(self, name: str) -> S:
        if name not in self._specs:
            self._specs[name] = self._reader(self.files[name])
        return self._specs[name]

    def __contains__(self, name: object) -> bool:
        return name in self.files

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def place(self, name: str) -> str:
        """The file's path from `tasks/`, `models/` or `suites/` on."""
        return self.files[name].relative_to(self._project if name in self.own else BUILTIN).as_posix()

    def file(self, name: str) -> Path:
        """Looks up a name that a user typed."""
        if name not in self:
            raise EarmarkError(f"There is no {self.kind} {name!r}.{suggest(name, self)}")
        return self.files[name]

    def named(self, name: str) -> S:
        return self[self.file(name).stem]


class Catalogue:
    def __init__(self, project: Path | None = None) -> None:
        self.project = (project or project_folder()).resolve()
        self.tasks = SpecFolder("task", self.project, read_task)
        self.models = SpecFolder("model", self.project, read_model)
        self.suite_files = SpecFolder("suite", self.project, read_suite)

    @cached_property
    def suites(self) -> dict[str, SuiteSpec]:
        """Every suite, with all its members under `tasks`. Naming one in a task's file creates it."""
        suites = dict(self.suite_files)
        for suite in suites.values():
            self._check_references(suite)
        members = {name: dict.fromkeys(suite.tasks) for name, suite in suites.items()}
        for task in self.tasks.values():
            for name in task.suites:
                suites.setdefault(name, SuiteSpec(name=name, file=task.file))
                members.setdefault(name, {})[task.name] = None
        return {
            name: suites[name].model_copy(update={"tasks": tuple(members[name])}) for name in sorted(suites)
        }

    def faults(self) -> Iterator[tuple[str, str]]:
        """Read every file, and yield the place of each bad one with what is wrong."""
        folders: list[SpecFolder[Any]] = [self.tasks, self.models, self.suite_files]
        for folder in folders:
            for name in folder:
                try:
                    self._check_references(folder[name])
                except EarmarkError as error:
                    yield folder.place(name), str(error)

    def _check_references(self, spec: Spec) -> None:
        folders: dict[str, SpecFolder[Any]] = {"models": self.models, "tasks": self.tasks}
        if isinstance(spec, SuiteSpec):
            folders["subsets"] = self.tasks
        for key, folder in folders.items():
            for name in vars(spec).get(key, ()):
                if name not in folder:
                    message = f"there is no {folder.kind} {name!r}.{suggest(name, folder)}"
                    raise Document(spec.file).fault([key], message)

    def suite(self, name: str) -> SuiteSpec:
        if name not in self.suites:
            choices = ", ".join(self.suites)
            raise EarmarkError(
                f"There is no suite {name!r}.{suggest(name, self.suites)} Choose from: {choices}."
            )
        return self.suites[name]
