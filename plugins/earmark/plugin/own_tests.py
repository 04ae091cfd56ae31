"""Gives earmark's fixtures to a project's ordinary tests."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import pytest

from earmark.errors import EarmarkError
from earmark.specs.catalogue import Catalogue, SpecFolder
from earmark.specs.model import EncoderSpec, ModelSpec
from earmark.specs.task import TaskSpec

MARKER = "earmark(task=NAMES, model=NAMES): what earmark's fixtures give this test (default: your own)"


@dataclass(frozen=True)
class Choice:
    """The task and the model of an ordinary test. Each is None unless the test uses its fixture."""

    task: TaskSpec | None
    model: ModelSpec | None


def parametrize(metafunc: pytest.Metafunc, catalogue: Catalogue) -> None:
    """Run a test for each task and model that its marker names, or else for each of the project's own."""
    marker = metafunc.definition.get_closest_marker("earmark")
    asked = dict(marker.kwargs) if marker else {}

    def specs(folder: SpecFolder[Any]) -> list[Any]:
        names = asked.pop(folder.kind, None) or list(folder.own)
        if f"earmark_{folder.kind}" not in metafunc.fixturenames:
            return [None]
        if not names:
            raise EarmarkError(
                f"The project has no {folder.kind} of its own. Name one with "
                f'@pytest.mark.earmark({folder.kind}="NAME").'
            )
        return [folder.named(name) for name in ([names] if isinstance(names, str) else names)]

    try:
        pairs = list(product(specs(catalogue.tasks), specs(catalogue.models)))
        if asked or (marker and marker.args):
            raise EarmarkError("The marker `earmark` takes only task= and model=.")
    except EarmarkError as error:
        raise pytest.Collector.CollectError(f"{metafunc.definition.name}: {error}") from None
    pairs = [(task, model) for task, model in pairs if not (task and model) or task.needs <= model.abilities]
    if "earmark_encoder" in metafunc.fixturenames:
        pairs = [(task, model) for task, model in pairs if isinstance(model, EncoderSpec)]
    ids = ["-".join(spec.name for spec in pair if spec) for pair in pairs]
    metafunc.parametrize("earmark_case", [Choice(*pair) for pair in pairs], ids=ids)
