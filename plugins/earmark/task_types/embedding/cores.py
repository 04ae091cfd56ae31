"""Parallel work whose results do not depend on the number of cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

MAX_THREADS = 4
"""Each job holds a block of memory, so this also bounds the peak."""


class Cores:
    """The numeric libraries that are loaded now. Finding them is slow, so a module does it once."""

    def __init__(self) -> None:
        self._libraries = ThreadpoolController()

    def one_thread(self) -> AbstractContextManager[object]:
        """A library that splits a sum among threads also changes its rounding."""
        limit: AbstractContextManager[object] = self._libraries.limit(limits=1)
        return limit

    def map(self, work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> list[Outcome]:
        """Run jobs side by side, each on one thread. The limit on BLAS threads is this process's share."""
        limits = [library["num_threads"] for library in self._libraries.select(user_api="blas").info()]
        openmp = self._libraries.select(user_api="openmp")
        # OpenMP's limit belongs to a thread, so each new one sets its own.
        pool = ThreadPoolExecutor(min([MAX_THREADS, *limits]), initializer=lambda: openmp.limit(limits=1))
        with self.one_thread(), pool:
            return list(pool.map(work, jobs))
