"""Says where a result came from."""

import platform
from collections.abc import Mapping
from datetime import UTC, datetime

from pydantic import JsonValue

from earmark.encoders.cache.identity import version
from earmark.specs.case import Case

LIBRARIES = ("pytest-earmark", "numpy", "scikit-learn", "torch", "torchaudio", "transformers")
RECIPE = ("adapter", "checkpoint", "revision", "parameters", "max_seconds", "long_audio", "output")


def provenance(case: Case, of_type: Mapping[str, JsonValue], device: str) -> dict[str, JsonValue]:
    keys = case.model.model_dump(mode="json", include={*RECIPE})
    published_as = case.model.mteb_name or (keys.get("revision") and keys.get("checkpoint"))
    found: dict[str, JsonValue] = {
        **{key: keys.get(key) for key in RECIPE},
        "mteb_name": None if case.readout else published_as,
        **{key: value for key, value in of_type.items() if value is not None},
        "suites": list(case.suites),
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "device": device,
        "versions": {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}},
    }
    return {key: value for key, value in found.items() if value is not None}
