"""Writes results in the layout that mteb's `ResultCache` loads, for local use."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from earmark.errors import EarmarkError
from earmark.files import write_atomically
from earmark.leaderboard.entries import Unranked
from earmark.leaderboard.profiles import run_seconds
from earmark.leaderboard.published import META, NO_REVISION, read_json
from earmark.results.record import Result
from earmark.specs.catalogue import BUILTIN, Catalogue
from earmark.specs.task import EmbeddingSpec

SIGNATURE = "written_by"


def export(results: Iterable[Result], cache: Path, catalogue: Catalogue) -> tuple[list[Path], list[Unranked]]:
    """Write results below `cache`. Return the files, and the results that were left out with the reason."""
    builtin = Catalogue(BUILTIN)
    files: dict[Path, Result] = {}
    left_out = []
    for result in sorted(results, key=lambda result: -len(result.cells)):
        if reason := _obstacle(result, builtin):
            left_out.append(Unranked(result, reason))
            continue
        name, revision = _name(result, catalogue), _revision(result)
        folder = cache / "results" / _path(name.replace("/", "__").replace(" ", "_")) / _path(revision)
        other = files.setdefault(folder / f"{result.task}.json", result)
        if other.model != result.model:
            raise EarmarkError(
                f"{other.model} and {result.model} are both {name} to mteb. Change one's `mteb_name`."
            )
        if other is not result:
            left_out.append(Unranked(result, "a run of more subsets is exported"))

    for file in files:
        if file.exists() and SIGNATURE not in read_json(file):
            raise EarmarkError(f"{file} is a result of mteb's own. Remove it, or export to another folder.")
    for file, result in files.items():
        if not file.with_name(META).exists():
            meta = {
                "name": _name(result, catalogue),
                "revision": _revision(result),
                "n_parameters": result.provenance.get("parameters"),
            }
            write_atomically(file.with_name(META), json.dumps(meta, indent=2))
        write_atomically(file, json.dumps(_task_result(result), indent=2))
    return sorted(files), left_out


def _obstacle(result: Result, builtin: Catalogue) -> str | None:
    if result.origin == "published":
        return "already mteb's"
    if result.condition:
        return f"degraded by {result.condition.name}"
    if result.setup.protocol.get("conventions") != "mteb":
        return "not scored by mteb's conventions"
    task = builtin.tasks.get(result.task)
    if isinstance(task, EmbeddingSpec):  # A project's own task can shadow one of mteb's.
        if result.provenance.get("dataset_revision") != task.data.revision:
            return "not mteb's data for this task"
        settings = task.protocol.model_dump(mode="json")
        if any(result.setup.protocol.get(key, value) != value for key, value in settings.items()):
            return "not mteb's protocol for this task"
    return None


def _name(result: Result, catalogue: Catalogue) -> str:
    """The model's name in mteb. A sweep's row or a renamed variant does not get its checkpoint's name."""
    spec = catalogue.models.get(result.model)
    if spec and spec.mteb_name:
        return spec.mteb_name
    hub_name = str(result.provenance.get("mteb_name"))
    return hub_name if hub_name.lower().endswith(f"/{result.model.lower()}") else f"earmark/{result.model}"


def _revision(result: Result) -> str:
    return str(result.provenance.get("revision") or NO_REVISION)


def _path(name: str) -> str:
    """Escape a name so that it is a single folder. A revision can be `refs/pr/1`."""
    return quote(name, safe="").lstrip(".") or "_"


def _task_result(result: Result) -> dict[str, Any]:
    scores: dict[str, list[dict[str, Any]]] = {}
    for cell in result.cells:
        entry = {"main_score": cell.score, "hf_subset": cell.subset, "languages": cell.languages}
        scores.setdefault(cell.split, []).append(cell.metrics | {result.metric: cell.score} | entry)
    return {
        "dataset_revision": result.provenance.get("dataset_revision") or NO_REVISION,
        "task_name": result.task,
        "mteb_version": None,  # No version of mteb made these scores, and its loader requires the key.
        "scores": scores,
        "evaluation_time": run_seconds(result),
        "kg_co2_emissions": result.cost.co2_kg if result.cost and not result.cost.cached else None,
        SIGNATURE: "earmark",
    }
