"""One repository's files, wherever they come from."""

import contextlib
import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from idiomary.errors import UnreadableFile
from idiomary.sources.listing import Listing, printable
from idiomary.sources.modules import ModuleNames


class Revision(NamedTuple):
    """The commit that a source's files come from."""

    commit: str = ""
    link: str = ""
    blobs: Mapping[str, str] | None = None
    """The commit's object id for each path, where files may have been edited since."""


class Source:
    """Valid only inside the `open_source` block that made it."""

    def __init__(
        self,
        name: str,
        location: str,
        listing: Listing,
        reader: Callable[[str], bytes],
        *,
        package: Sequence[str] = (),
        revision: Revision | None = None,
    ) -> None:
        self.name = printable(name)
        self.location = printable(location)
        self.commit, self.link, self._blobs = revision or Revision()
        self.paths = sorted(listing.paths)
        self.skipped = sorted(listing.skipped)
        self.unlisted, self.withheld = tuple(listing.unlisted), sorted(listing.withheld)
        self._listed = frozenset(self.paths)
        self._reader = reader
        self._modules = ModuleNames(listing, package or ((name,) if "__init__.py" in self._listed else ()))
        self._committed: dict[str, bool] = {}

    def read(self, path: str) -> bytes:
        """Return the bytes of one of `paths`, or raise UnreadableFile."""
        if path not in self._listed:
            raise UnreadableFile("is not a file of this source")
        self._committed[path] = False
        data = self._reader(path)
        if self._blobs and (blob := self._blobs.get(path)):
            self._committed[path] = _object_id(data, like=blob) == blob
        return data

    def module(self, path: str) -> str:
        """Return the dotted name of one of `paths`."""
        return self._modules(path)

    @property
    def modified(self) -> frozenset[str]:
        """The paths whose bytes are not those of `commit`. Ask after reading, or files are read twice."""
        if self._blobs is None:
            return frozenset()
        for path in (self._listed & self._blobs.keys()) - self._committed.keys():
            with contextlib.suppress(UnreadableFile):
                self.read(path)
        return frozenset(path for path in self.paths if not self._committed.get(path))


def _object_id(data: bytes, *, like: str) -> str:
    """Hash as git does. Asking git itself would run the repository's own filters."""
    digest = hashlib.new("sha1" if len(like) == 40 else "sha256", usedforsecurity=False)
    digest.update(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()
