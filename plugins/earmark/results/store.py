"""A folder of results: `<model>/<task>.json`."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from pydantic import ValidationError

from earmark.errors import EarmarkError
from earmark.files import digest_json, write_atomically
from earmark.results.migrations import migrate
from earmark.results.record import FORMAT, Result
from earmark.specs.task import TASK_TYPES, EmbeddingSpec

MAX_NAME = 150
PREDICTIONS, REPLIES = ".parquet", ".jsonl"


def read_result(file: Path) -> Result:
    try:
        stored = json.loads(file.read_bytes())
        version = stored.get("format") if isinstance(stored, dict) else None
        if version is None:
            raise EarmarkError(f"{file} is not a result that earmark measured.")
        if (stored := migrate(stored))["format"] != FORMAT:
            raise EarmarkError(
                f"{file} has format {version}; this earmark reads up to {FORMAT}. Upgrade earmark."
            )
        return _with_defaults(Result.model_validate(stored))
    except ValidationError as error:
        fault = error.errors()[0]
        raise EarmarkError(
            f"{file} is damaged: {'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        ) from None
    except (OSError, ValueError) as error:
        raise EarmarkError(f"{file} cannot be read: {error}.") from None


def _with_defaults(result: Result) -> Result:
    """A protocol setting that earmark gained after a result was stored counts as its default."""
    cls = TASK_TYPES.get(result.type) if "type" in result.setup.protocol else None
    if cls is None or not issubclass(cls, EmbeddingSpec) or cls.model_fields["protocol"].is_required():
        return result
    protocol = (
        cls.model_fields["protocol"].get_default(call_default_factory=True).model_dump(mode="json")
        | result.setup.protocol
    )
    return result.model_copy(update={"setup": result.setup.model_copy(update={"protocol": protocol})})


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, model: str, label: str) -> Path:
        task, plus, variant = label.partition("+")
        variant = quote(variant, safe="+,")  # Subset names come from data.
        if len(variant) > MAX_NAME:
            variant = digest_json(variant)
        return self.folder / model / f"{task}{plus}{variant}.json"

    def save(self, result: Result, beside: Mapping[str, bytes] | None = None) -> None:
        """Writes a result, after the files that go `beside` it, which are given by their suffix."""
        path = self.path(result.model, result.label)
        for suffix, content in (beside := beside or {}).items():
            write_atomically(path.with_suffix(suffix), content)
        text = json.dumps(result.model_dump(mode="json", exclude_none=True), indent=1, ensure_ascii=False)
        write_atomically(path, text + "\n")
        for suffix in {".json.stale", f"{PREDICTIONS}.stale", PREDICTIONS} - beside.keys():
            path.with_suffix(suffix).unlink(missing_ok=True)  # It went with an older result.

    def get(self, model: str, label: str) -> Result | None:
        path = self.path(model, label)
        return read_result(path) if path.exists() and not is_stale(path) else None

    def mark_stale(self, model: str, label: str) -> bool:
        """Hide a result until `save` or `unmark`, by a file beside it. Returns whether there was one."""
        path = self.path(model, label)
        if not path.exists() or is_stale(path):
            return False
        with suppress(OSError):  # Saving will say what is wrong with the disk.
            _stale(path).touch()
        return True

    def unmark(self, model: str, label: str) -> None:
        with suppress(OSError):
            _stale(self.path(model, label)).unlink()

    def retire(self, model: str, label: str) -> None:
        """Rename a result, whole, so that it cannot pass for that of an item that has just failed."""
        path = self.path(model, label)
        with suppress(OSError):
            path.replace(_stale(path))
            path.with_suffix(PREDICTIONS).replace(path.with_suffix(f"{PREDICTIONS}.stale"))

    def files(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("[!.]*/[!.]*.json") if not is_stale(path))

    def stale_note(self) -> str:
        """A sentence on the results that are hidden, or nothing if there are none."""
        hidden = len(list(self.folder.glob("[!.]*/[!.]*.json.stale")))
        return f" Marked stale, since their items failed or did not finish: {hidden}." if hidden else ""

    def load(self) -> list[Result]:
        return [read_result(file) for file in self.files()]


def is_stale(path: Path) -> bool:
    return _stale(path).exists()


def _stale(path: Path) -> Path:
    return path.with_suffix(".json.stale")
