"""How kernels are compiled: once for each installation, and free of the interpreter's lock."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import config
from numba.extending import intrinsic, register_jitable

from idiomary.kernel_cache import kernel_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a function anew for each narrow or constant integer that it is passed.
wide = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    # Numba reads this setting as it wraps a function. Other libraries' functions keep their own place.
    folder, theirs = kernel_folder(), config.CACHE_DIR
    config.CACHE_DIR = str(folder or "")
    try:
        return cast(Function, numba.njit(function, cache=bool(folder), nogil=True, error_model="numpy"))
    finally:
        config.CACHE_DIR = theirs


def subroutine(function: Function) -> Function:
    """For small functions that kernels call in their inner loops. These allocate nothing.

    Called from Python, one stays plain Python, which spares compiling a wrapper for it.
    """
    return cast(Function, register_jitable(error_model="numpy", _nrt=False)(function))


@intrinsic  # type: ignore[untyped-decorator]
def is_set(_: Any, flag: Any) -> Any:
    """Whether another thread has set an array's first byte. A plain read could be moved out of its loop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(
            context.make_array(flag)(context, builder, arguments[0]).data, "monotonic", 1
        )

    return numba.uint8(flag), generate
