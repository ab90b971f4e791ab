"""Storage in a folder, on a local disk or a shared volume. Files are mapped where they lie."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from idiomary.errors import IndexBusy, InvalidRequest
from idiomary.store.storage.interface import MANIFEST, MODELS, SEGMENTS
from idiomary.store.storage.permissions import copy_access, restrict

JOURNAL = "indexer"  # where an indexer keeps its state, unless it is given another place
# What a folder without an index may hold: the remains of a first run that was killed, and what an indexer
# writes after its index was deleted.
_OWN_FILES = re.compile(
    rf"\.gitignore|lock|manifest\.draft|{SEGMENTS}(/(draft|[0-9a-f]+(\.links)?\.arrow))?"
    rf"|{MODELS}(/[0-9a-f]+\.safetensors)?"
    rf"|{JOURNAL}(/(added\.json|declared\.json|[\w-]+\.(operation|request))(\.draft)?)?"
)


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
        if self.version() != replacing:  # the lock keeps other writers out, but not a restore or a deletion
            raise IndexBusy(f"the index at {self.root} was replaced meanwhile; try again")
        with self.draft() as draft:
            draft.write_bytes(data)
            self.install(draft, MANIFEST)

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
                copy_access(self._segments, self.root / "lock")
                yield
        except Timeout:
            raise IndexBusy(
                f"another process is writing to the index at {self.root}; try again when it ends"
            ) from None

    def restrict(self) -> None:
        restrict(self.root)

    def draft(self) -> AbstractContextManager[Path]:
        (self._segments / "draft").unlink(missing_ok=True)  # a killed writer's may be another user's
        return nullcontext(self._segments / "draft")

    def install(self, draft: Path, key: str) -> Path:
        path = self.root / key
        if not path.parent.exists():
            path.parent.mkdir(mode=0o700)
            copy_access(self._segments, path.parent)
        copy_access(self._segments, draft)
        install(draft, path)
        return path

    def sweep(self, kept: Collection[str], version: str) -> None:
        """Readers on this machine that have a deleted segment mapped go on reading it."""
        for path in [*self._segments.glob("*.arrow"), *self._segments.glob("draft")]:
            if f"{SEGMENTS}/{path.name}" not in kept:
                path.unlink()
        (self.root / "catalog.sqlite").unlink(missing_ok=True)  # formats 1 to 3 listed names there

    def _prepare(self) -> None:
        is_new = not self.version() and not any(self._segments.glob(32 * "[0-9a-f]" + ".arrow"))
        if is_new:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            names = (path.relative_to(self.root).as_posix() for path in self.root.rglob("*"))
            if not all(map(_OWN_FILES.fullmatch, names)):
                raise InvalidRequest(f"{self.root} holds other files; give the index a folder of its own")
        with suppress(FileExistsError):  # a copy, too, may have left out the empty folder
            self._segments.mkdir(mode=0o700)
            copy_access(self.root, self._segments)
        if is_new:
            with suppress(FileExistsError), (self.root / ".gitignore").open("x") as ignore:
                ignore.write("*\n")  # the index holds copies of source code, which no one means to commit
            self.restrict()


def stamp(status: os.stat_result) -> str:
    """Changes whenever the file is touched."""
    return f"{status.st_ino}-{status.st_size}-{status.st_ctime_ns}"


def size_in(stamp: str) -> int:
    """The bytes of the file that had this stamp."""
    return int(stamp.split("-")[1])


def install(draft: Path, path: Path) -> None:
    """Give a file its name only once it is on the disk, and return only once the name is too."""
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
