"""Keeps code that ends the process in the middle of a run from ending it with status 0."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

import pytest

_EXIT_HANDLER = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


@contextmanager
def failing_on_exit(explain: Callable[[], None]) -> Iterator[None]:
    """Within the block, make `os._exit` and glibc's `exit` call `explain` and give a failing status.

    Both skip `atexit` and `finally`, and Python has no hook for either. Only a second process could do
    without replacing the one and registering a C handler for the other.
    """
    pid, leave = os.getpid(), os._exit

    def fail(status: int = 0) -> NoReturn:
        if os.getpid() != pid:  # A forked child, such as a data loader's, ends as it likes.
            leave(status)
        try:
            explain()
        finally:
            leave(status % 256 or pytest.ExitCode.INTERNAL_ERROR)

    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setattr(os, "_exit", fail)
        if platform.libc_ver()[0] == "glibc":
            stack.enter_context(_at_native_exit(lambda: fail() if os.getpid() == pid else None))
        yield


@contextmanager
def _at_native_exit(action: Callable[[], None]) -> Iterator[None]:
    """Call `action` if C's `exit` is called within the block.

    This uses `__cxa_atexit`, whose handlers can be removed. One that outlived Python would crash the process.
    """
    libc, is_armed = ctypes.CDLL(None), True
    handler = _EXIT_HANDLER(lambda _: action() if is_armed else None)
    owner = ctypes.cast(handler, ctypes.c_void_p)
    libc["__cxa_atexit"](handler, None, owner)
    try:
        yield
    finally:
        is_armed = False
        libc["__cxa_finalize"](owner)  # Calls it once, and forgets it.
