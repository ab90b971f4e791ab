"""The little that the indexer remembers besides the index: a folder of files, each replaced atomically."""

import os
from pathlib import Path

from idiomary.errors import StorageError


class Journal:
    """The folder is made by the first write, so an index that is only read may lie on a read-only disk."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def names(self, suffix: str) -> list[str]:
        return sorted(path.name for path in self._folder.glob(f"*{suffix}"))

    def read(self, name: str) -> bytes:
        """Empty if there is no such file."""
        path = self._folder / name
        return path.read_bytes() if path.exists() else b""

    def write(self, name: str, data: bytes) -> None:
        draft = self._folder / f"{name}.draft"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.touch(0o600)  # a request may hold a URL with a password
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._folder / name)
        except OSError as error:
            raise StorageError(f"cannot write the indexer's state in {self._folder}: {error}") from error

    def delete(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)
