"""Digests what defines a problem, so that the gate compares only scores of the same problem."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from pydantic_core import to_jsonable_python

from earmark.audio.clips import Input
from earmark.files import digest_json, digest_tree
from earmark.results.record import USUAL_SECONDS, Setup
from earmark.task_types.embedding.parts import Part
from earmark.task_types.embedding.protocol import Plan


def aspect(name: str) -> dict[str, str]:
    """Makes the `metadata` of a problem's field that messages call `name`, instead of by its own."""
    return {"aspect": name}


def setup(
    parts: Sequence[Part], plans: Sequence[Plan], settings: object, precision: str, seconds_read: float | None
) -> Setup:
    """Digests the inputs in use and every field of each problem, except those with `compare=False`."""
    hashes: dict[str, xxhash.xxh3_64] = {}

    def add(name: str, value: object) -> None:
        hashes.setdefault(name, xxhash.xxh3_64()).update(digest_json(value).encode())

    limit = seconds_read and max(seconds_read, USUAL_SECONDS)
    for part, plan in zip(parts, plans, strict=True):
        add("subsets", [part.subset, part.split])
        for each in fields(part.problem):
            if each.compare:
                add(each.metadata.get("aspect", each.name), _field(getattr(part.problem, each.name)))
        used = [part.inputs[row] for row in np.unique(np.concatenate(list(plan.needs.values())))]
        for name, seconds in [("audio", USUAL_SECONDS), *[("#beyond", limit)] * (limit != USUAL_SECONDS)]:
            add(name, [source.audio.digest(seconds) for source in used if source.audio])
        if texts := [source.text for source in used if source.text is not None]:
            add("texts", texts)
    data = {name: hashes[name].hexdigest() for name in sorted(hashes)}
    beyond = data.pop("#beyond", None)
    return Setup(
        data=data,
        beyond=None if beyond == data["audio"] else beyond,
        protocol=_plain(settings),
        precision=precision,
    )


def content(inputs: Sequence[Input]) -> object:
    """What identifies a unit, whatever its name or place."""
    return [[source.audio and source.audio.digest(USUAL_SECONDS), source.text] for source in inputs]


def _field(value: object) -> object:
    if isinstance(value, Mapping):  # The queries of a class share one list of judgements.
        distinct = {id(item): item for item in value.values()}
        digests = {address: digest_json(_plain(item)) for address, item in distinct.items()}
        return {str(key): digests[id(item)] for key, item in value.items()}
    return _plain(value)


def _plain(value: Any) -> Any:
    """Converts a value to JSON's types. A path stands for its content, which is the same on any machine."""
    match value:
        case str() | int() | float() | None:
            return value
        case np.ndarray() | np.generic():
            return value.tolist()
        case list() | tuple():
            return list(map(_plain, value))
        case set() | frozenset():
            return sorted(map(_plain, value), key=repr)
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case Path():
            return digest_tree(value)
    if is_dataclass(value):
        return [_plain(getattr(value, each.name)) for each in fields(value) if each.compare]
    return to_jsonable_python(value)
