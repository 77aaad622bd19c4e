"""Tuning the garbage collector and the allocator for particular work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


@contextmanager
def few_garbage_collections() -> Iterator[None]:
    """Facts hold no cycles, yet searching them for cycles takes a sixth of the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def lasting_imports() -> Iterator[None]:
    """For a command's own process. Searching its modules for cycles takes a quarter of a second."""
    with few_garbage_collections():
        yield
        if not gc.get_freeze_count():
            gc.freeze()


@contextmanager
def giving_memory_back() -> Iterator[None]:
    """For a command's own process. glibc keeps the large blocks that each ended thread freed."""
    import ctypes
    import platform

    if platform.libc_ver()[0] != "glibc":
        yield
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_MMAP_THRESHOLD, 128 << 10)
    try:
        yield
    finally:
        # They cannot be made to rise by themselves again, so they go to where they would end.
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)
