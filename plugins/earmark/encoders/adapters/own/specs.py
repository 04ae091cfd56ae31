"""The YAML keys of the adapters that run a user's own code."""

import glob
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from earmark.specs.base import LocalPath, OneOrMore, Value
from earmark.specs.model import EncoderSpec


class OwnCode(EncoderSpec):
    batching: Literal["single", "equal", "any"] = "single"
    """Which clips may share a call: none, those of one length, or any. `earmark check` says what is safe."""
    watch: Annotated[tuple[LocalPath, ...], OneOrMore] = ()
    """Files or folders that the code reads. Cached vectors are reused only while these are unchanged."""


class PythonModel(OwnCode):
    implementation = "earmark.encoders.adapters.own.python:build"

    factory: str = Field(pattern=r"^.+:\w+$")
    """`my_encoder.py:build` or `package.module:build`."""
    args: dict[str, Value] = {}
    """Keyword arguments for the factory. Paths among them start at this file's folder."""

    @property
    def located_args(self) -> dict[str, Any]:
        """`args`, with each relative path made absolute."""
        return {name: _located(value, self.file.parent) for name, value in self.args.items()}


class HearModel(OwnCode):
    implementation = "earmark.encoders.adapters.own.hear:build"

    module: str
    """A module that follows the HEAR API: `my_hear.py` or `package.module`."""
    weights: LocalPath | None = None
    """Passed to `load_model`."""


def _located(value: Any, folder: Path) -> Any:
    """Make paths absolute: texts that start with `../`, or that look like a path and exist in `folder`."""
    match value:
        case dict():
            return {key: _located(item, folder) for key, item in value.items()}
        case list():
            return [_located(item, folder) for item in value]
        case str() if value.isprintable() and re.search(r".[/\\.]", value) and not Path(value).anchor:
            path = value.replace("\\", "/")
            found = (glob.iglob(it, root_dir=folder, recursive=True) for it in (glob.escape(path), path))  # noqa: PTH207
            if f"{path}/".startswith("../") or any(map(any, found)):
                return f"{folder}/{path}"
    return value
