"""Computes results ahead of their use, on threads that each get a share of the cores."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")


def map_ahead(
    function: Callable[[T], R], items: Iterable[T], *, threads: int, ahead: int, cores_each: int = 1
) -> Generator[R]:
    """Like `map`, with up to `ahead` results under way."""
    cores = torch.get_num_threads()
    pool = ThreadPoolExecutor(threads, "earmark", initializer=_use_cores, initargs=(cores_each,))
    under_way: deque[Future[R]] = deque()
    try:
        for item in items:
            under_way.append(pool.submit(function, item))
            while under_way and (len(under_way) >= ahead or under_way[0].done()):
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


def _use_cores(cores: int) -> None:
    torch.get_num_threads()  # A thread's first call resets its limit to the global one, so make it now.
    torch.set_num_threads(cores)
