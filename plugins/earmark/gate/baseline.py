"""A folder of results that a run is held to."""

from pathlib import Path

from earmark.files import write_atomically
from earmark.results.record import Result
from earmark.results.store import Store

MARKER = ".earmark-baseline"
# What differs from run to run stays out, so that recording again shows only real changes in a diff.
CIRCUMSTANCES = ("date", "device", "versions")


class Baseline(Store):
    def record(self, result: Result) -> None:
        provenance = {key: value for key, value in result.provenance.items() if key not in CIRCUMSTANCES}
        lean = result.model_copy(update={"cost": None, "provenance": provenance})
        write_atomically(self.folder / MARKER, "Only `pytest --earmark-record` writes to this folder.\n")
        self.save(Result.model_validate(_rounded(lean.model_dump(exclude={"setup"})) | {"setup": lean.setup}))


def is_baseline(folder: Path) -> bool:
    return (folder / MARKER).exists()


def _rounded(fields: dict[str, object]) -> dict[str, object]:
    def visit(value: object) -> object:
        match value:
            case dict():
                return {key: visit(value[key]) for key in sorted(value)}
            case list() | tuple():
                return [visit(item) for item in value]
        return round(value, 6) if isinstance(value, float) else value

    return {key: visit(value) for key, value in fields.items()}
