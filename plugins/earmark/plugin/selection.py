"""Narrows, shards and orders the collected items, after pytest has applied `-k`, `-m` and `--lf`."""

from collections.abc import Generator

import pytest

from earmark.plugin.collection import Collection, case_of, key_of


class Selection:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None]:
        yield
        if (matrix := self.collection.matrix) is None:
            return

        def runs(item: pytest.Item) -> bool:
            if (key := key_of(item.nodeid)) is None:
                return True
            marks = {*(mark.name for mark in item.iter_markers()), *item.listextrakeywords()}
            return matrix.includes(key, marks, item.nodeid)

        kept = list(filter(runs, items))
        if shard := self.collection.settings.shard:
            kept = _shard(kept, *shard)
        if dropped := set(items) - set(kept):
            config.hook.pytest_deselected(items=[item for item in items if item in dropped])
        # Benchmark items are sorted by model, so that each is loaded once. Other tests keep their places.
        by_model = iter(sorted(filter(case_of, kept), key=lambda item: _job(item)[0]))
        items[:] = [next(by_model) if case_of(item) else item for item in kept]


def _shard(items: list[pytest.Item], number: int, count: int) -> list[pytest.Item]:
    """Return one shard's items. Jobs go out by falling cost, each to the shard with the least load."""
    costs = {_job(item): _cost(item) for item in items if key_of(item.nodeid)}
    loads = [0.0] * count
    for_others = set()
    for job in sorted(costs, key=lambda job: (-costs[job], job)):
        shard = loads.index(min(loads))
        loads[shard] += costs[job]
        if shard != number - 1:
            for_others.add(job)
    return [item for item in items if _job(item) not in for_others]


def _job(item: pytest.Item) -> tuple[str, str]:
    """Return an item's model and task. Its layers and conditions share these, and so stay in one shard."""
    case = case_of(item)
    return (case.model.name, case.task.name) if case else (item.nodeid, "")


def _cost(item: pytest.Item) -> float:
    case = case_of(item)
    return (case.task.size.hours or 1) * (case.model.parameters or 1e7) if case else 1
