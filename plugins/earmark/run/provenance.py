"""Adds to a result what says where it came from."""

import platform
from datetime import UTC, datetime

from earmark.audio import conditions
from earmark.encoders.cache.identity import version
from earmark.results.record import Degradation, Result
from earmark.specs.case import Case

LIBRARIES = ("pytest-earmark", "numpy", "scikit-learn", "torch", "torchaudio", "transformers")


def stamp(result: Result, case: Case, device: str) -> Result:
    model, condition = case.model, case.condition
    settings = model.model_dump(mode="json")
    checkpoint = settings.get("checkpoint")
    recipe = ("adapter", "checkpoint", "revision", "parameters", "max_seconds", "long_audio", "output")
    provenance = {
        **{key: settings.get(key) for key in recipe},
        "mteb_name": None
        if case.readout
        else model.mteb_name or (checkpoint if settings.get("revision") else None),
        **result.provenance,
        "suites": list(case.suites),
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "device": device,
        "versions": {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}},
    }
    update: dict[str, object] = {
        "model": case.key.model,
        "domain": case.task.domain,
        "provenance": {key: value for key, value in provenance.items() if value is not None},
    }
    if condition:
        update["condition"] = Degradation(**condition.model_dump(include=set(Degradation.model_fields)))
        data = {**result.setup.data, "condition": conditions.digest(condition)}
        update["setup"] = result.setup.model_copy(update={"data": data})
    return result.model_copy(update=update)
