"""Arrays cross the wire as packed bytes."""

import numpy as np

from idiomary.errors import InvalidRequest
from idiomary.sast.graph import Array


def packed(array: Array, dtype: str) -> bytes:
    return array.astype(dtype, copy=False).tobytes()


def unpacked(data: bytes, dtype: str, width: int | None = None) -> Array:
    """With a `width`, a matrix. It is a copy, since Numba compiles a kernel anew for read-only arrays."""
    if len(data) % (size := np.dtype(dtype).itemsize * (width or 1)):
        raise InvalidRequest(f"a packed array has {len(data):,} bytes, which is not a multiple of {size}")
    array = np.frombuffer(data, dtype).copy()
    return array.reshape(-1, width) if width else array
