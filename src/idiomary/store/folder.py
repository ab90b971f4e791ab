"""Storage in a folder, on a local disk or a shared volume. Files are mapped where they lie."""

import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from idiomary.errors import IndexBusy, InvalidRequest
from idiomary.store.storage import MANIFEST, SEGMENTS

CATALOG = "catalog.sqlite"
_OWN_FILES = {".gitignore", "lock", SEGMENTS, "manifest.draft"}


@dataclass(unsafe_hash=True)
class Folder:
    root: Path

    def __post_init__(self) -> None:
        self.location = str(self.root)
        self._segments = self.root / SEGMENTS

    def version(self) -> str | None:
        try:
            # Opening a file, unlike `stat`, makes NFS ask its server.
            with (self.root / MANIFEST).open("rb", buffering=0) as file:
                return stamp(os.fstat(file.fileno()))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read_manifest(self) -> tuple[bytes, str]:
        with (self.root / MANIFEST).open("rb") as file:
            return file.read(), stamp(os.fstat(file.fileno()))

    def write_manifest(self, data: bytes, replacing: str | None) -> None:
        draft = self.root / "manifest.draft"
        draft.write_bytes(data)
        self.install(draft, MANIFEST)  # the lock has kept every other writer out

    def local(self, key: str, *, anew: bool = False) -> AbstractContextManager[Path]:
        return nullcontext(self.root / key)

    def trim(self, in_use: Collection[str]) -> None:
        """A folder makes no copies."""

    def sizes(self, folder: str = "") -> dict[str, int]:
        sizes = {}
        for path in (self.root / folder).rglob("*"):
            with suppress(FileNotFoundError):  # a writer may delete it meanwhile
                sizes[path.relative_to(self.root).as_posix()] = path.stat().st_size
        return sizes

    @contextmanager
    def writing(self, wait: float) -> Iterator[None]:
        self._prepare()
        try:
            with FileLock(self.root / "lock", timeout=wait):
                yield
        except Timeout:
            raise IndexBusy(
                f"another process is writing to the index at {self.root}; try again when it ends"
            ) from None

    def draft(self) -> AbstractContextManager[Path]:
        return nullcontext(self._segments / "draft")

    def install(self, draft: Path, key: str) -> Path:
        path = self.root / key
        install(draft, path)
        return path

    def sweep(self, kept: Collection[str], version: str) -> None:
        """Readers on this machine that have a deleted segment mapped go on reading it."""
        for path in [*self._segments.glob("*.arrow"), *self._segments.glob("draft")]:
            if f"{SEGMENTS}/{path.name}" not in kept:
                path.unlink()

    def _prepare(self) -> None:
        if self.version() or (self._segments.is_dir() and (self.root / CATALOG).exists()):
            self._segments.mkdir(exist_ok=True)  # a copy may have left out the empty folder
            return
        self.root.mkdir(parents=True, exist_ok=True)
        others = {entry.name for entry in self.root.iterdir()} - _OWN_FILES
        if others or any(path.suffix != ".arrow" for path in self._segments.glob("*")):
            raise InvalidRequest(f"{self.root} holds other files; give the index a folder of its own")
        self._segments.mkdir(exist_ok=True)
        with suppress(FileExistsError), (self.root / ".gitignore").open("x") as ignore:
            ignore.write("*\n")  # the index holds copies of source code, which no one means to commit


def stamp(status: os.stat_result) -> str:
    """Changes whenever the file is touched."""
    return f"{status.st_ino}-{status.st_size}-{status.st_ctime_ns}"


def install(draft: Path, path: Path) -> None:
    """Give a file its name only once it is on the disk, and return only once the name is too."""
    path.parent.mkdir(exist_ok=True)
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
