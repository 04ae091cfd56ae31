"""Checks, without importing them, that the packages which a model needs are installed."""

import shlex

from packaging.requirements import Requirement

from earmark.encoders.cache.identity import version
from earmark.errors import MissingExtraError
from earmark.specs.model import ModelSpec


def require(model: ModelSpec) -> None:
    if message := unmet_requirements(model):
        raise MissingExtraError(message)


def unmet_requirements(model: ModelSpec) -> str | None:
    """Return a message with the command that installs what the model lacks, or None if it lacks nothing."""
    if all(_met(Requirement(line)) for line in model.requires):
        return None
    extra = f" the extra `{model.extra}`" if model.extra else ""
    # Installing an older transformers here would take it from every other model.
    conflicts = any(line.startswith(("transformers<", "msclap")) for line in model.requires)
    where = ", in a second environment (see docs/extras.md)" if conflicts else ""
    return f"{model.name} needs{extra}{where}: {shlex.join(['pip', 'install', *model.requires])}"


def _met(requirement: Requirement) -> bool:
    installed = version(requirement.name)
    return installed is not None and requirement.specifier.contains(installed, prereleases=True)
