"""Reads mteb's result files: `<org>__<model>/<revision>/<Task>.json`."""

import json
import logging
import math
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from earmark.errors import EarmarkError, some
from earmark.results.record import Cell, Cost, Result
from earmark.specs.catalogue import Catalogue
from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.specs.task import EmbeddingSpec

META = "model_meta.json"
NO_REVISION = "no_revision_available"
# Where the folders of revisions lie below the folder that a user names. That may be mteb's cache (its own
# runs, and its clone of the public results), a folder of models, or one model's folder.
LAYOUTS = ("results/*/*/", "remote/results/*/*/", "*/*/", "*/")

log = logging.getLogger(__name__)


def find(folder: Path) -> list[Path]:
    """Find mteb's JSON files below `folder`."""
    revisions = {folder, *(found for layout in LAYOUTS for found in folder.glob(layout))}
    return sorted(
        file
        for revision in revisions
        if (revision / META).exists() or ("__" in revision.parent.name and not _holds_ours(revision))
        for file in revision.glob("[!.]*.json")
    )


def _holds_ours(folder: Path) -> bool:
    first = next(folder.glob("[!.]*.json"), None)
    return first is not None and "format" in read_json(first)


def mteb_name(spec: ModelSpec) -> str | None:
    checkpoints = spec.checkpoints if isinstance(spec, EncoderSpec) else ()
    on_the_hub = len(checkpoints) == 1 and isinstance(checkpoints[0].location, str)
    return spec.mteb_name or (str(checkpoints[0].location) if on_the_hub else None)


def read(files: Iterable[Path], catalogue: Catalogue) -> list[Result]:
    """Read one result for each model and task. Of several revisions, take the one that mteb would."""
    files = [file for file in files if file.name != META]
    specs = {mteb_name(spec): spec for spec in catalogue.models.values()} if files else {}
    meta_of = cache(_meta)
    best: dict[tuple[str, str], tuple[tuple[object, ...], Result]] = {}
    unknown: set[str] = set()
    unscored = []
    for file in files:
        task = catalogue.tasks.get(file.stem)
        if not isinstance(task, EmbeddingSpec) or task.conventions != "mteb":
            unknown.add(file.stem)
            continue
        meta = meta_of(file.parent)
        spec = specs.get(meta["name"])
        try:
            result = _result(read_json(file), task, meta, spec)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise EarmarkError(f"{file} is not a result in mteb's format ({error!r}).") from None
        if result is None:
            unscored.append(file)
            continue
        key, priority = (result.model, result.task), _priority(result, spec)
        if key not in best or priority > best[key][0]:
            best[key] = priority, result
    if unknown:
        log.warning(
            "Left out, as no task here has that name and mteb's conventions: %s.", some(sorted(unknown))
        )
    if unscored:
        log.warning("Left out, as no subset has all its scores: %s.", some(unscored, 3))
    return [result for _, result in best.values()]


def read_json(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise EarmarkError(f"{file} cannot be read: {error}.") from None
    if not isinstance(content, dict):
        raise EarmarkError(f"{file} is not a result: it holds no JSON object.")
    return content


def _meta(folder: Path) -> dict[str, Any]:
    stated = read_json(folder / META) if (folder / META).exists() else {}
    return {
        "name": str(stated.get("name") or folder.parent.name.replace("__", "/")),
        "revision": str(stated.get("revision") or folder.name),
        "parameters": stated.get("n_parameters"),
    }


def _priority(result: Result, spec: ModelSpec | None) -> tuple[object, ...]:
    revision = result.provenance["revision"]
    pinned = [checkpoint.revision for checkpoint in spec.checkpoints] if isinstance(spec, EncoderSpec) else []
    version = re.match(r"\d+(\.\d+)*", str(result.provenance["mteb_version"]))  # Of a range, the start.
    numbers = tuple(map(int, version[0].split("."))) if version else ()
    return revision in pinned, bool(numbers), revision not in (NO_REVISION, "external"), numbers


def _result(
    stored: dict[str, Any], task: EmbeddingSpec, meta: dict[str, Any], spec: ModelSpec | None
) -> Result | None:
    metric = task.main_metric
    entries = {(subset, split): entry for subset, split, entry in _entries(stored, metric)}
    subsets = list(task.subsets or dict.fromkeys(subset for subset, _ in entries))
    splits = list(task.splits or dict.fromkeys(split for _, split in entries))
    scores = {key: score for key, entry in entries.items() if (score := _score(entry, metric)) is not None}
    whole = [subset for subset in subsets if all((subset, split) in scores for split in splits)]
    cells = tuple(
        Cell(
            subset=subset,
            split=split,
            languages=task.subsets.get(subset) or task.languages,
            score=scores[subset, split],
        )
        for subset in whole
        for split in splits
    )
    if not cells:
        return None
    seconds = _number(stored.get("evaluation_time"))
    return Result(
        task=task.name,
        model=meta["name"],
        type=task.type,
        metric=metric,
        score=fmean(cell.score for cell in cells),
        origin="published",
        audio_only=task.needs == {"audio"},
        domain=task.domain,
        only=() if whole == subsets else tuple(whole),
        cells=cells,
        cost=Cost(seconds=seconds, co2_kg=_number(stored.get("kg_co2_emissions"))) if seconds else None,
        provenance={
            "mteb_name": meta["name"],
            "revision": meta["revision"],
            "parameters": meta["parameters"] or (spec.parameters if spec else None),
            "dataset_revision": stored.get("dataset_revision"),
            "mteb_version": stored.get("mteb_version"),
        },
    )


def _entries(stored: dict[str, Any], metric: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    if "mteb_dataset_name" not in stored:
        for split, entries in stored["scores"].items():
            yield from ((entry["hf_subset"], split, entry) for entry in entries)
        return
    # Before mteb 1.11, splits were top-level keys that held either the metrics or a mapping of subsets.
    for split, held in stored.items():
        if isinstance(held, dict):
            by_subset = {"default": held} if {"main_score", metric} & held.keys() else held
            yield from ((name, split, entry) for name, entry in by_subset.items() if isinstance(entry, dict))


def _score(entry: dict[str, Any], metric: str) -> float | None:
    """Read `metric`, or `main_score` if the file lacks it. Some tasks have changed their main metric."""
    scores = [_number(entry[key]) for key in (metric, "main_score") if key in entry]
    return scores[0] if scores and None not in scores else None


def _number(value: Any) -> float | None:
    return float(value) if value is not None and math.isfinite(float(value)) else None
