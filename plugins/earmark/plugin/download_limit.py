"""Stops a run that would download far more than its user is likely to expect."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from earmark.encoders.requirements import unmet_requirements
from earmark.errors import EarmarkError
from earmark.hub.folders import RepositoryType, converted_folder, hub_folder
from earmark.report.text import terminal_table, terminal_width
from earmark.specs.case import Case
from earmark.specs.model import EncoderSpec
from earmark.specs.task import EmbeddingSpec

LIMIT_GB = 20
GB_AN_HOUR = 0.15  # Between speech as FLAC and music as WAV.
GB_IF_UNKNOWN = 1.0
SHOWN = 10


class Download(NamedTuple):
    name: str
    """The task or the model that needs it."""
    kind: RepositoryType
    repository: str
    gigabytes: float


def refuse_large_download(cases: Iterable[tuple[Case, tuple[str, ...]]]) -> None:
    """Raise if the cases would download more than `LIMIT_GB`. Each comes with its chosen subsets, if any."""
    wanted = {(it.kind, it.repository): it for it in sorted(_downloads(cases), key=lambda it: it.gigabytes)}
    if sum(it.gigabytes for it in wanted.values()) <= LIMIT_GB:
        return
    missing = sorted((it for it in wanted.values() if not _is_downloaded(it)), key=lambda it: -it.gigabytes)
    if (total := sum(it.gigabytes for it in missing)) <= LIMIT_GB:
        return
    rows = [[it.name, it.kind, f"{it.gigabytes:,.1f}"] for it in missing[:SHOWN]]
    if rest := missing[SHOWN:]:
        rows.append([f"{len(rest)} more", "", f"{sum(it.gigabytes for it in rest):,.1f}"])
    lines = [
        f"This run would download about {total:,.0f} GB, so it has not started.",
        "",
        *terminal_table(["For", "What", "GB"], rows, terminal_width()),
        "",
        'Name tasks and models, as in -k "ESC50 and clap", or a suite with --earmark-suite.',
        "To download all of it, add --earmark-allow-download.",
    ]
    raise EarmarkError("\n".join(lines))


def _downloads(cases: Iterable[tuple[Case, tuple[str, ...]]]) -> Iterator[Download]:
    cases = list(cases)
    models = {case.model.name: case.model for case, _ in cases}
    models = {name: model for name, model in models.items() if not unmet_requirements(model)}
    for model in models.values():
        for location, _ in model.checkpoints[:1] if isinstance(model, EncoderSpec) else ():
            if isinstance(location, str):
                size = (model.parameters or 0) * (2 if model.precision == "bfloat16" else 4) / 1e9
                yield Download(model.name, "model", location, size or GB_IF_UNKNOWN)
    tasks = {case.task.name: (case.task, subsets) for case, subsets in cases if case.model.name in models}
    for task, subsets in tasks.values():
        if isinstance(task, EmbeddingSpec) and task.data.hub:
            share = len(subsets) / len(task.subsets) if subsets and task.subsets else 1
            size = (task.size.hours or 0) * GB_AN_HOUR or GB_IF_UNKNOWN
            yield Download(task.name, "dataset", task.data.hub, size * share)


def _is_downloaded(download: Download) -> bool:
    """Whether Hugging Face's cache holds a tenth of the expected size, which is only an estimate."""
    folders = [hub_folder(download.kind, download.repository) / "snapshots"]
    if download.kind == "dataset":
        folders.append(converted_folder(download.repository))
    size = sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file())
    return size >= download.gigabytes * 1e9 / 10
