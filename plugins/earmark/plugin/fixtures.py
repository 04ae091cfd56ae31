"""The fixtures that each item uses. A project's `conftest.py` or a plugin can override any of these."""

import inspect
from collections.abc import Iterator
from contextlib import closing
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

from earmark.encoders import devices
from earmark.plugin.collection import TaskFile
from earmark.plugin.item import context
from earmark.plugin.settings import SETTINGS
from earmark.plugin.workers import from_controller
from earmark.specs.case import Case
from earmark.specs.model import ModelSpec
from earmark.specs.task import TaskSpec

if TYPE_CHECKING:
    from earmark.run.loaded import LoadedModel, LoadedTasks


@pytest.fixture
def earmark_task(earmark_case: Case) -> TaskSpec:
    """The task's YAML file, as a frozen record."""
    return earmark_case.task


@pytest.fixture
def earmark_model(earmark_case: Case) -> ModelSpec:
    """The model's YAML file, as a frozen record."""
    return earmark_case.model


@pytest.fixture(scope="session")
def earmark_device(pytestconfig: pytest.Config) -> str:
    """The device of this process, such as "cpu" or "cuda:1"."""
    return devices.choose(pytestconfig.stash[SETTINGS].device, from_controller(pytestconfig, "slot") or 0)


@pytest.fixture
def earmark_data(
    earmark_task: TaskSpec, request: pytest.FixtureRequest, _earmark_tasks: "LoadedTasks"
) -> Any:
    """The task's rows, checked. Their audio is decoded when a vector is missing."""
    node = request.node.parent
    subsets = node.task.subsets if isinstance(node, TaskFile) else ()
    return _earmark_tasks.get(earmark_task, subsets, context(request.config))


@pytest.fixture
def earmark_encoder(
    earmark_model: ModelSpec, earmark_device: str, pytestconfig: pytest.Config, _earmark_model: "LoadedModel"
) -> Any:
    """The model behind its vector cache. An override may return any object with `embed_audio`."""
    return _earmark_model.get(earmark_model, context(pytestconfig, earmark_model, earmark_device))


@pytest.fixture(scope="session")
def _earmark_tasks() -> "LoadedTasks":
    from earmark.run.loaded import LoadedTasks

    return LoadedTasks(watch=False)


@pytest.fixture(scope="session")
def _earmark_model() -> Iterator["LoadedModel"]:
    from earmark.run.loaded import LoadedModel

    with closing(LoadedModel()) as loaded:
        yield loaded


def overrides(config: pytest.Config) -> ModuleType:
    """Collect other plugins' `earmark_` fixtures, to register them after ours: the last one wins."""
    holder = ModuleType("earmark_overrides")
    for plugin_name, plugin in config.pluginmanager.list_name_plugin():
        if plugin is not None and not plugin_name.endswith("conftest.py"):
            for name, member in inspect.getmembers_static(plugin):
                if type(member) is type(earmark_task) and member.name.startswith("earmark_"):
                    setattr(holder, member.name, getattr(plugin, name))
    return holder
