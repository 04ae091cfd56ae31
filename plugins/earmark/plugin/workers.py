"""Shares out each host's GPUs and cores among xdist's workers, and keeps a worker on one model."""

import os
from itertools import count
from typing import Any

import psutil
import pytest


class Workers:
    """Runs in the controller, and gives each worker a slot: its number among the workers of its host."""

    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self.hosts: list[str] = []
        self.places: dict[str, tuple[str, int]] = {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: list[Any]) -> None:
        self.hosts = [_host(spec) for spec in specs]

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        host = _host(node.gateway.spec)
        slot = next(slot for slot in count() if (host, slot) not in self.places.values())
        self.places[node.gateway.id] = (host, slot)
        node.workerinput["earmark"] = {
            "slot": slot,
            "neighbours": self.hosts.count(host),
            "host": host,
            "run_id": self.run_id,
        }

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.places.pop(node.gateway.id, None)  # Its replacement takes over its GPU.

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        """Use work stealing, which hands out neighbouring items together and never retries a crash."""
        from xdist.scheduler import WorkStealingScheduling

        return WorkStealingScheduling(config, log) if config.getoption("dist") == "load" else None


def _host(spec: Any) -> str:
    return str(spec.ssh or (spec.socket or "").rpartition(":")[0] or spec.via or "")


def from_controller(config: pytest.Config, name: str) -> Any:
    """Return a value that `pytest_configure_node` sent to this worker, or None outside a worker."""
    return getattr(config, "workerinput", {}).get("earmark", {}).get(name)


def take_share_of_cores(config: pytest.Config) -> None:
    """Limit a worker's threads. This must run before torch or NumPy is imported and sizes its pool."""
    neighbours = from_controller(config, "neighbours") or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min(allowed, psutil.cpu_count(logical=False) or allowed)
    os.environ.setdefault("OMP_NUM_THREADS", str(max(cores // neighbours, 1)))
