"""Narrows and orders the collected items, after pytest's own `-k`, `-m` and `--lf` have had their say."""

from collections.abc import Generator

import pytest

from earmark.plugin.collection import Collection, case_of, key_of
from earmark.plugin.settings import Settings
from earmark.specs.case import Case


class Selection:
    def __init__(self, collection: Collection, settings: Settings) -> None:
        self.collection = collection
        self.shard = settings.shard

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        yield
        if (matrix := self.collection.matrix) is None:
            return

        def is_covered(item: pytest.Item) -> bool:
            if (key := key_of(item.nodeid)) is None:
                return True
            marks = {*(mark.name for mark in item.iter_markers()), *item.listextrakeywords()}
            return matrix.covers(key, matrix.naming.of(key, marks, item.nodeid))

        chosen = list(filter(is_covered, items))
        self._keep(session, items, self._own_share(chosen) if self.shard else chosen)
        _order_by_model(items)

    def _keep(self, session: pytest.Session, items: list[pytest.Item], kept: list[pytest.Item]) -> None:
        if dropped := set(items) - set(kept):
            session.config.hook.pytest_deselected(items=[item for item in items if item in dropped])
            items[:] = kept

    def _own_share(self, items: list[pytest.Item]) -> list[pytest.Item]:
        """Deal the costliest work first, to the shard with the least. Variants of an item stay together."""
        assert self.shard
        number, count = self.shard
        costs = {_work(item): _cost(case_of(item)) for item in items if key_of(item.nodeid)}
        loads = [0.0] * count
        mine = set()
        for work in sorted(costs, key=lambda work: (-costs[work], work)):
            shard = loads.index(min(loads))
            loads[shard] += costs[work]
            if shard == number - 1:
                mine.add(work)
        return [item for item in items if _work(item) in mine or _work(item) not in costs]


def _work(item: pytest.Item) -> tuple[str, str]:
    case = case_of(item)
    return (case.model.name, case.task.name) if case else (item.nodeid, "")


def _cost(case: Case | None) -> float:
    return (case.task.size.hours or 1) * (case.model.parameters or 1e7) if case else 1


def _order_by_model(items: list[pytest.Item]) -> None:
    """Sort the benchmark's items among themselves, so that each model is loaded once."""
    places = [index for index, item in enumerate(items) if case_of(item)]
    ordered = sorted((items[index] for index in places), key=lambda it: _work(it)[0])
    for index, item in zip(places, ordered, strict=True):
        items[index] = item
