"""Digests everything that a model's vectors depend on, to name their folder in the cache."""

import ast
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import to_jsonable_python

from earmark.encoders.adapters.own.specs import OwnCode
from earmark.encoders.cache.folders import Caching
from earmark.errors import WriteError
from earmark.files import digest_json, write_atomically
from earmark.specs.model import EncoderSpec
from earmark.weights.revisions import Weights

if TYPE_CHECKING:
    from earmark.encoders.contract import Adapter

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = ("av", "numpy", "torch", "torchaudio")
# Keys that change no vector. The precision that counts is the run's, which may not be the YAML's.
_DESCRIPTIVE = {"name", "file", "description", "licence", "parameters", "mteb_name", "similarity"}
_DESCRIPTIVE |= {"precision", "cache"}
# Keys of the built-in adapters that say where files are. The files' content is digested instead.
_LOCATIONS = {"checkpoint", "revision", "watch", "weights"}


def runs_own_code(spec: EncoderSpec) -> bool:
    """Whether the vectors come from a user's or a third party's code, which can read anything."""
    is_local = any(isinstance(location, Path) for location, _ in spec.checkpoints)
    return _needs_fingerprint(spec) or (is_local and getattr(spec, "trust_remote_code", False))


def _needs_fingerprint(spec: EncoderSpec) -> bool:
    return isinstance(spec, OwnCode) or spec.is_third_party


def model_folder(
    caching: Caching,
    spec: EncoderSpec,
    precision: str,
    device: str,
    weights: Weights,
    load: Callable[[], "Adapter"],
) -> Path:
    """Return the folder of a model's vectors. `load` is called only for code from outside earmark."""
    content = list(weights.digests)
    if not spec.cache or (caching.exact_only and runs_own_code(spec)):
        return caching.temporary / identity(spec, precision, device, [*content, repr(spec)])
    content.append(earmark_source(caching.folder / "source"))
    if runs_own_code(spec):  # Two such models can differ in nothing that a digest sees.
        content.append(spec.name)
    if _needs_fingerprint(spec):
        from earmark.encoders.adapters.own.fingerprint import fingerprint

        content.append(fingerprint(spec, load()))
    return caching.lasting / identity(spec, precision, device, content)


def identity(spec: EncoderSpec, precision: str, device: str, content: Sequence[str]) -> str:
    """`content` holds the digests of the weights and the code, earmark's own included."""
    left_out = _DESCRIPTIVE if spec.is_third_party else _DESCRIPTIVE | _LOCATIONS
    settings = to_jsonable_python({key: value for key, value in spec if key not in left_out}, fallback=repr)
    versions = [version(package) for package in (*_LIBRARIES, *spec.packages)]
    return digest_json([settings, precision, device.partition(":")[0], content, versions])


@cache
def version(package: str) -> str | None:
    """The installed version of a distribution, without importing it."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def earmark_source(known: Path, package: Path = _PACKAGE) -> str:
    """Digest the code that decodes and encodes, without its comments, docstrings and formatting.

    Parsing is slow, so the folder `known` keeps the result under a digest of the files' bytes.
    """
    sources = _read_sources(package)
    file = known / digest_json(sources)
    with suppress(OSError, ValueError):
        if re.fullmatch(r"[0-9a-f]{32}", digest := file.read_text("ascii")):
            return digest
    digest = digest_json([(name, _syntax(source)) for name, source in sources])
    with suppress(WriteError):  # Storing the vectors will report it.
        write_atomically(file, digest, durable=False)
    return digest


@cache
def _read_sources(package: Path) -> list[tuple[str, str]]:
    files = (file for part in ("audio", "encoders", "weights") for file in (package / part).rglob("*.py"))
    return sorted((file.relative_to(package).as_posix(), file.read_text("utf-8")) for file in files)


@cache
def _syntax(source: str) -> str:
    """The syntax tree as text, without the statements that are only a string."""
    tree = ast.parse(source)
    blocks: list[list[ast.stmt]] = [tree.body]
    for block in blocks:
        block[:] = [it for it in block if not (isinstance(it, ast.Expr) and type(it.value) is ast.Constant)]
        blocks += [statement.body for statement in block if hasattr(statement, "body")]
    return ast.dump(tree, annotate_fields=False)
