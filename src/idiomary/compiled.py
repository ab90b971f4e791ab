"""How kernels are compiled: once for each installation, and free of the interpreter's lock."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a function anew for each narrow or constant integer that it is passed.
wide = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))


def step(function: Function) -> Function:
    """For small functions that kernels call in their inner loops. These allocate nothing."""
    return cast(Function, numba.njit(function, nogil=True, error_model="numpy", _nrt=False))
