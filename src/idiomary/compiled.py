"""How kernels are compiled: once for each installation, and free of the interpreter's lock."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import config
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable

from idiomary.kernel_cache import kernel_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a function anew for each narrow or constant integer that it is passed.
wide = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    dispatcher: Any = numba.njit(function, nogil=True, error_model="numpy")
    if folder := kernel_folder():
        dispatcher._cache = _KernelCache(function, folder)
    return cast(Function, dispatcher)


class _KernelEntries(CompileResultCacheImpl):  # type: ignore[misc]
    def reduce(self, cres: Any) -> Any:
        """An entry lists the Python objects of each function that it calls, and imports its module to load.

        Numba's own functions have none, and the module of its array functions would import SciPy.
        """
        *code, environments = super().reduce(cres)
        return *code, tuple(each for each in environments if each.consts)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Loads a kernel without the compiler's library, whose import takes a quarter of a second."""

    _impl_class = _KernelEntries

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        # Numba reads this setting as it makes a cache. Other libraries' functions keep their own place.
        theirs, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            config.CACHE_DIR = theirs

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Machine code needs only the runtime. If the kernel is not there, the compiler imports the rest."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def subroutine(function: Function) -> Function:
    """For small functions that kernels call in their inner loops. These allocate nothing.

    Called from Python, one stays plain Python, which spares compiling a wrapper for it.
    """
    return cast(Function, register_jitable(error_model="numpy", _nrt=False)(function))


def inlined(function: Function) -> Function:
    """A `subroutine` whose calls would cost more than its work, since each array is passed as seven words.

    This makes matching four times as quick.
    """
    return cast(Function, register_jitable(error_model="numpy", _nrt=False, forceinline=True)(function))


@intrinsic  # type: ignore[untyped-decorator]
def is_set(_: Any, flag: Any) -> Any:
    """Whether another thread has set an array's first byte. A plain read could be moved out of its loop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(
            context.make_array(flag)(context, builder, arguments[0]).data, "monotonic", 1
        )

    return numba.uint8(flag), generate
