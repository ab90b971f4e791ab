"""Keep a long-lived process near the size of what it really holds. Only glibc needs the help."""

import ctypes
import gc
import os
import platform

_M_ARENA_MAX = -8  # from malloc.h


def use_one_heap() -> None:
    """Call this before Arrow is imported. With a large index, a heap for each thread wastes 700 MB."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)


def freeze() -> None:
    """Modules and kernels are never freed. Scanning them would stop all calls for 0.2 s at a time."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 10, 50)  # queries make few cycles, and a scan of their tables takes a second


def give_back() -> None:
    """Or the process would stay as large as its busiest moment made it."""
    gc.collect()  # a cycle, such as a failed query's traceback, may hold an old segment
    _tell_glibc("malloc_trim", 0)


def _tell_glibc(function: str, *arguments: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None)[function](*arguments)
