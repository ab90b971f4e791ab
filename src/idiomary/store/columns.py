"""Arrays of any lengths in one Arrow IPC file, as the list columns of a single row."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa


def write_columns(arrays: Mapping[str, pa.Array], sink: pa.NativeFile) -> None:
    row = pa.record_batch({name: pa.ListArray.from_arrays([0, len(a)], a) for name, a in arrays.items()})
    with pa.ipc.new_file(sink, row.schema) as writer:
        writer.write(row)


def read_columns(path: Path) -> dict[str, pa.Array]:
    """The file is mapped, and nothing is copied."""
    row = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0)
    return {name: column.values for name, column in zip(row.schema.names, row.columns, strict=True)}
