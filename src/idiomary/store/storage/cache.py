"""Local copies of an index's files, within a size limit. Any number of processes may share the folder."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from idiomary.store.storage.interface import MODELS, SEGMENTS


@dataclass(frozen=True)
class Cache:
    folder: Path
    limit: int  # in bytes; exceeded only by what a process has open

    @contextmanager
    def locked(self) -> Iterator[Path]:
        """While no one else adds or evicts a file, a draft to write to."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in (SEGMENTS, MODELS):  # they hold source code, and a given folder may be open to all
            (self.folder / name).mkdir(mode=0o700, exist_ok=True)
            (self.folder / name).chmod(0o700)
        draft = self.folder / SEGMENTS / "draft"
        with FileLock(self.folder / "lock", mode=0o600):
            try:
                draft.touch(0o600)
                yield draft
            finally:
                draft.unlink(missing_ok=True)

    def trim(self, in_use: Collection[str]) -> None:
        """Evict the oldest copies first: a file is fetched when it is published, and never comes back."""
        with self.locked():
            paths = [*self.folder.glob(f"{SEGMENTS}/*.arrow"), *self.folder.glob(f"{MODELS}/*.safetensors")]
            statuses = {path: path.stat() for path in paths}
            excess = sum(status.st_size for status in statuses.values()) - self.limit
            for path in sorted(paths, key=lambda path: statuses[path].st_mtime_ns):
                if excess > 0 and path.relative_to(self.folder).as_posix() not in in_use:
                    path.unlink()
                    excess -= statuses[path].st_size
