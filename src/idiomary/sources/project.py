"""What a language makes of one source's layout and configuration.

This is the only place where a file's analysis may depend on other files. What a `Project` says of a file is
part of that file's digest and is stored with it. So a change of configuration has exactly the files that it
affects analysed again, and an upgrade needs no access to the source.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

NO_TARGETS: Mapping[str, str] = MappingProxyType({})


class Root(NamedTuple):
    """The folder that a source's paths start from."""

    entries: Collection[str]
    """The names of all that it holds. A source that is one file has none."""
    folder: Path | None = None
    """Where it is on disk, unless it is in an archive."""
    stands_alone: bool = False
    """Whether the folders above it are no part of the project, as at the top of a commit."""
    archive: str = ""
    """The suffix of the archive that it is in."""
    configuration: Mapping[str, str] = MappingProxyType({})
    """The text of each configuration file. The paths of those above the root start with `../`."""

    def nearest(self, name: str, path: str) -> tuple[str, str] | None:
        """The closest configuration file of a name above a path, and that path as seen from its folder."""
        steps = path.split("/")
        for depth in reversed(range(len(steps))):
            if (found := "/".join([*steps[:depth], name])) in self.configuration:
                return found, "/".join(steps[depth:])
        above = self.folder.parts if self.folder else ()
        for height in range(1, len(above)):
            if (found := "../" * height + name) in self.configuration:
                return found, "/".join([*above[-height:], path])
        return None


class Project(ABC):
    """One language's files in one source."""

    @abstractmethod
    def module(self, path: str) -> str:
        """Return the name that a file is imported by. Several files may share one."""

    def import_targets(self, path: str, data: bytes) -> Mapping[str, str]:
        """Return the module that each import of a file leads to, where the file alone does not say."""
        return NO_TARGETS

    def skipped(self) -> Mapping[str, str]:
        """Return the files and folders that are not the project's own code, each with the reason.

        Other languages' files in those folders are still read. A configuration file may be named too.
        """
        return {}
