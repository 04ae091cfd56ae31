"""Imports a user's modules, and tells them from installed libraries."""

import importlib
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

_EARMARK = Path(__file__).parents[3]


@cache
def _library_folders() -> tuple[Path, ...]:
    standard = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders = [*standard, *site.getsitepackages(), site.getusersitepackages(), str(_EARMARK)]
    return tuple(Path(folder).resolve() for folder in folders)


@cache
def is_library(file: Path) -> bool:
    return "site-packages" in file.parts or any(map(file.is_relative_to, _library_folders()))


def is_own(module: object) -> bool:
    """Whether a module is the user's, and not part of an installed library."""
    return (file := file_of(module)) is not None and not is_library(file)


def file_of(module: object) -> Path | None:
    name = getattr(module, "__dict__", {}).get("__file__")
    return _real_file(name) if isinstance(name, str) else None


def package_sources(module: str) -> list[Path]:
    """Find the folders or the file of a module's top-level package, wherever it is installed."""
    package = sys.modules.get(module.partition(".")[0])
    return [*map(Path, getattr(package, "__path__", ()))] or [*filter(None, [file_of(package)])]


@cache
def _real_file(name: str) -> Path | None:
    return Path(name).resolve() if Path(name).is_absolute() else None


class _Installed(MetaPathFinder):
    """Finds some modules where they would be without the project's folders on the path."""

    def __init__(self, names: Iterable[str], project: Path) -> None:
        def is_outside(path: str) -> bool:
            return is_library(real := Path(path).resolve()) or not real.is_relative_to(project)

        outside = list(filter(is_outside, sys.path))
        names = (name for name in names if name.isidentifier() and name not in sys.modules)
        specs = (PathFinder.find_spec(name, outside) or find_spec(name) for name in names)
        self.specs = {spec.name: spec for spec in specs if spec and spec.origin and is_outside(spec.origin)}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return self.specs.get(fullname)


@contextmanager
def importable(folders: Sequence[Path], project: Path, wrappers: Iterable[Path]) -> Iterator[None]:
    """Put `folders` on the path. Afterwards forget their modules: the next model may have its own `utils`.

    `wrappers` are files that may be named after the library which they import, and so never hide it.
    """
    added = [str(folder.resolve()) for folder in folders]
    before = set(sys.modules)
    importlib.invalidate_caches()
    installed = _Installed((file.stem for file in wrappers), project)
    # Python trusts bytecode whose source has the same size and second, and would run an old edit.
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.meta_path.insert(0, installed)
    sys.path[:0] = added
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes
        with suppress(ValueError):
            sys.meta_path.remove(installed)
        for folder in added:
            with suppress(ValueError):
                sys.path.remove(folder)
        for name in sys.modules.keys() - before:
            file = file_of(sys.modules[name])
            if file and str(file).startswith(tuple(added)) and not is_library(file):
                del sys.modules[name]


def import_file(file: Path) -> ModuleType:
    """Import a file under its own name, which its neighbours use, unless another module has that name."""
    name = file.stem
    if loaded := sys.modules.get(name):
        if file_of(loaded) == file:
            return loaded
        name = f"earmark_own_{name}"
    elif name.isidentifier() and (found := find_spec(name)) and Path(found.origin or file).resolve() != file:
        name = f"earmark_own_{name}"
    loader = SourceFileLoader(name, str(file))
    spec = spec_from_loader(name, loader)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    exec(loader.source_to_code(file.read_bytes(), str(file)), vars(module))
    return module
