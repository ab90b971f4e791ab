"""An index's files: `manifest.json`, `segments/NAME[.links].arrow` and `models/NAME.safetensors`."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

MANIFEST = "manifest.json"
SEGMENTS = "segments"
MODELS = "models"


class Storage(Protocol):
    """A missing file raises `FileNotFoundError`. A storage pickles as its address, without credentials."""

    location: str
    root: Path  # under which `local` puts each key

    def __hash__(self) -> int:
        """Two storages of one address are equal."""

    def version(self) -> str | None:
        """A cheap mark that changes with the manifest, or None if there is no manifest."""

    def read_manifest(self) -> tuple[bytes, str]:
        """The manifest and its version."""

    def write_manifest(self, data: bytes, replacing: str | None) -> None:
        """Replace that version atomically, or raise `IndexBusy`."""

    def local(self, key: str, *, anew: bool = False) -> AbstractContextManager[Path]:
        """The file on this machine. `anew` does not trust an earlier copy."""

    def trim(self, in_use: Collection[str]) -> None:
        """Bound the space that local copies of other keys take."""

    def sizes(self, folder: str = "") -> dict[str, int]:
        """The bytes under each key, or each key in a folder."""

    def writing(self, wait: float) -> AbstractContextManager[None]:
        """Get ready for changes, and keep other writers out if that is possible.

        It waits so many seconds for them, or without end if `wait` is negative.
        """

    def restrict(self) -> None:
        """Take away other users' access, where the storage has no policy of its own for that."""

    def draft(self) -> AbstractContextManager[Path]:
        """A local file to write and then `install`."""

    def install(self, draft: Path, key: str) -> Path:
        """Store a draft for good, and return its local copy."""

    def sweep(self, kept: Collection[str], version: str) -> None:
        """Delete the segments, other than these keys, that no successor of that manifest can name."""
