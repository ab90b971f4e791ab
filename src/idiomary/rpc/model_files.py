"""A model crosses the wire as the bytes of its file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def model_file(data: bytes = b"") -> Iterator[Path]:
    """A file with these bytes, for the length of the block."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.safetensors")
        path.write_bytes(data)
        yield path
