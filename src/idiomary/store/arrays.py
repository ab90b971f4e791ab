"""Views between Arrow and NumPy, and the few operations that sparse tables need."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from idiomary.sast.graph import Array

_WORTH_SORTING = 10_000  # keys; searches in order stay in the cache, and are several times as quick


def numbers(array: pa.Array, dtype: np.typing.DTypeLike) -> Array:
    """View a fixed-width Arrow array without copying it."""
    size = np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array), array.offset * size)


def marks(booleans: pa.Array) -> Array:
    """Arrow's booleans, which are bits, as NumPy's."""
    return np.asarray(booleans.to_numpy(zero_copy_only=False))


def opaque(array: Array) -> pa.Array:
    """View records as an Arrow array, which `numbers` turns back."""
    data = pa.py_buffer(np.ascontiguousarray(array).view(np.uint8))
    return pa.Array.from_buffers(pa.binary(array.itemsize), len(array), [None, data])


def indices(values: Array) -> pa.Array:
    """Whole numbers as an Arrow array. `pa.array` takes many times as long over a few."""
    data = pa.py_buffer(np.ascontiguousarray(values, np.int32))
    return pa.Array.from_buffers(pa.int32(), values.size, [None, data])


def narrowed(values: Array) -> Array:
    """Numbers from 0 up, in the smallest type that holds them. They are fit to index with, not to add to."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def concatenate(records: Sequence[Array]) -> Array:
    """Join records as bytes: NumPy would copy them field by field, many times slower."""
    return np.concatenate([np.ascontiguousarray(part).view(np.uint8) for part in records]).view(
        records[0].dtype
    )


def take(records: Array, rows: Array) -> Array:
    """Copy some records as bytes, for the same reason."""
    return records.view(f"V{records.itemsize}").take(rows).view(records.dtype)


def run_starts(values: Array) -> Array:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.append(True, values[1:] != values[:-1])[: len(values)])


def distinct(values: Array) -> Array:
    """As `np.unique`, which hashes, and takes ten times as long if most values differ."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def few_distinct(values: Array) -> tuple[Array, Array]:
    """As `np.unique` with `return_inverse`, by hashing: quicker if most values are repeats."""
    encoded = pa.array(values).dictionary_encode()
    found, ranks = np.unique(encoded.dictionary.to_numpy(), return_inverse=True)
    return found, ranks[encoded.indices.to_numpy()]


def positions(sorted_keys: Array, keys: Array) -> Array:
    """Where each key lies, or -1. A table with one spare row at its end can be indexed by the result."""
    if not len(sorted_keys):
        return np.full(keys.shape, -1)
    if keys.ndim == 1 and len(keys) > _WORTH_SORTING and (keys[1:] < keys[:-1]).any():
        order, found = np.argsort(keys), np.empty(len(keys), int)
        found[order] = positions(sorted_keys, keys[order])
        return found
    found = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[found] == keys, found, -1)


def spans(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Every position in some ranges, and which range each is in."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners], owners


def rows(starts: Array, chosen: Array) -> tuple[Array, Array]:
    """`spans` for some rows of a table whose row `n` begins at `starts[n]`. Row -1 is empty."""
    return spans(starts[chosen], np.where(chosen < 0, 0, starts[chosen + 1] - starts[chosen]))
