"""One repository's files, wherever they come from."""

import contextlib
import hashlib
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from typing import NamedTuple

from idiomary.errors import UnreadableFile
from idiomary.sources.configuration import read_configuration
from idiomary.sources.listing import Listing, printable
from idiomary.sources.omissions import omissions
from idiomary.sources.project import Project, Root
from idiomary.sources.rules import FileRules, Role


class Revision(NamedTuple):
    """The commit that a source's files come from."""

    commit: str = ""
    link: str = ""
    blobs: Mapping[str, str] | None = None
    """The commit's object id for each path, where files may have been edited since."""
    git_failed: bool = False
    """Whether git could not say which files the work tree tracks."""


class Source:
    """Valid only inside the `open_source` block that made it."""

    def __init__(
        self,
        name: str,
        location: str,
        listing: Listing,
        root: Root,
        reader: Callable[[str, int], bytes],
        revision: Revision | None = None,
    ) -> None:
        """`reader` takes a path and the most bytes that the file may have."""
        self.name = printable(name)
        self.location = printable(location)
        self.commit, self.link, self._blobs, git_failed = revision or Revision()
        self._maybe_tracked = frozenset(path.rstrip("/") for path in listing.ignored if git_failed)
        root = root._replace(configuration=read_configuration(listing, root, reader))
        self._projects = {
            rules: _project(rules, name, root, listing) for rules in set(listing.paths.values())
        }
        self.paths = sorted(listing.paths)
        self.skipped = sorted(set(listing.skipped))
        self.unlisted, self.withheld = tuple(listing.unlisted), sorted(listing.withheld)
        self.unread = frozenset(listing.unread)
        self.omissions = omissions(listing.ignored, listing.unsupported, set(listing.paths.values()))
        self._listed = listing.paths
        self._reader = reader
        self._committed: dict[str, bool] = {}

    def read(self, path: str) -> bytes:
        """Return the bytes of one of `paths`, or raise UnreadableFile."""
        if path not in self._listed:
            raise UnreadableFile("is not a file of this source")
        self._committed[path] = False
        data = self._reader(path, self._listed[path].size_limit(path))
        if self._blobs and (blob := self._blobs.get(path)):
            self._committed[path] = _object_id(data, like=blob) == blob
        return data

    def language(self, path: str) -> str:
        """Return the name of the language that claimed one of `paths`."""
        return self._listed[path].language

    def module(self, path: str) -> str:
        """Return the name that one of `paths` is imported by."""
        return self._projects[self._listed[path]].module(path)

    def import_targets(self, path: str, data: bytes) -> Mapping[str, str]:
        return self._projects[self._listed[path]].import_targets(path, data)

    def role(self, path: str) -> Role:
        role = self._listed[path].role(path)
        is_restated = role == Role.STUB and (self.language(path), self.module(path)) in self._implemented
        return Role.RESTATEMENT if is_restated else role

    @cached_property
    def _implemented(self) -> set[tuple[str, str]]:
        sources = (path for path, rules in self._listed.items() if rules.role(path) == Role.MODULE)
        return {(self.language(path), self.module(path)) for path in sources}

    def may_be_tracked(self, path: str) -> bool:
        """Whether a path was left out as ignored, when git could not say if it is tracked."""
        return any(str(each) in self._maybe_tracked for each in (path, *PurePosixPath(path).parents))

    @property
    def modified(self) -> frozenset[str]:
        """The paths whose bytes are not those of `commit`. Ask after reading, or files are read twice."""
        if self._blobs is None:
            return frozenset()
        for path in (self._listed.keys() & self._blobs.keys()) - self._committed.keys():
            with contextlib.suppress(UnreadableFile):
                self.read(path)
        return frozenset(path for path in self.paths if not self._committed.get(path))


def _project(rules: FileRules, name: str, root: Root, listing: Listing) -> Project:
    """Make one language's project, and take what it skips out of the listing."""
    paths = sorted(path for path, claimant in listing.paths.items() if claimant is rules)
    project = rules.project(name.rpartition("/")[2], root, paths)  # `payments/api` is checked out as `api`
    if root.entries and (skipped := project.skipped()):  # A file that is named as the source is wanted.
        used = skipped.keys() & listing.configuration
        for path in paths:
            if places := skipped.keys() & accumulate(path.split("/"), "{}/{}".format):
                used.add(min(places))
                del listing.paths[path]
        for place in used:
            listing.skip(place, skipped[place])
    return project


def _object_id(data: bytes, *, like: str) -> str:
    """Hash as git does. Asking git itself would run the repository's own filters."""
    digest = hashlib.new("sha1" if len(like) == 40 else "sha256", usedforsecurity=False)
    digest.update(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()
