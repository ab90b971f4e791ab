"""What a source must be told about languages, since it knows none itself."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from enum import IntEnum

from idiomary.errors import UnreadableFile
from idiomary.sources import limits
from idiomary.sources.document import Document
from idiomary.sources.project import Project, Root

# Other programs' private copies of files. Nobody expects these in an index, so they are not reported.
_BOOKKEEPING = (".git", ".hg", ".svn", ".bzr", ".jj", "__MACOSX")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
# As much of a file as is read to tell its language. Linux reads no more of a shebang line.
HEAD_BYTES = 256


class Role(IntEnum):
    MODULE = 0
    SCRIPT = 1  # is run, and no ordinary import reaches it
    STUB = 2  # declares what a module offers, and uses nothing
    RESTATEMENT = 3  # a stub for a module whose source is there too


class FileRules(ABC):
    """One language's rules for its files. Paths are relative to the source's root."""

    language: str
    """The language's name, as the index stores it."""
    description: str
    """What messages call one of its files."""
    suffixes: tuple[str, ...]
    bookkeeping: tuple[str, ...] = ()
    """The names of folders that its tools keep for themselves, which are skipped silently."""
    zip_suffixes: tuple[str, ...] = ()
    """The suffixes of its own kinds of zip archive."""
    has_import_roots: bool = False
    """Whether one name may mean different modules in different folders. If not, namesakes are one module."""

    @abstractmethod
    def project(self, name: str, root: Root, paths: Collection[str]) -> Project:
        """Return the project that this language's `paths` make up, in the source called `name`."""

    @abstractmethod
    def document(self, path: str, data: bytes) -> Document:
        """Decode a file as the language's own tools would, or raise UnreadableFile."""

    def decode(self, path: str, data: bytes) -> Document:
        """Return a file's `document`, unless its content is kept elsewhere."""
        if data.startswith(_LFS_POINTER):
            raise UnreadableFile("is a Git LFS pointer; index a work tree in which `git lfs pull` has run")
        return self.document(path, data)

    def is_configuration(self, name: str) -> bool:
        """Whether files of this name are to be read into `Root.configuration`."""
        return False

    def declared_module(self, text: str, module: str) -> str:
        """Return a file's module, if its text has a say in that. The result must stand if asked again."""
        return module

    def is_script(self, head: bytes) -> bool:
        """Whether a file with no suffix is in this language, going by its first bytes."""
        return False

    def role(self, path: str) -> Role:
        return Role.MODULE

    def described_file(self, path: str) -> str:
        """Return the path of the source that a stub stands for. Any other file stands for itself."""
        return path

    def import_root(self, path: str, module: str) -> str:
        """Return the folder from which a file's module name is counted."""
        return ""

    def size_limit(self, path: str) -> int:
        return limits.MAX_FILE_BYTES

    def why_foreign(self, folder: str, entries: Collection[str], root_entries: Collection[str]) -> str:
        """Say why a folder is not the source's own code, or return "". On disk, its path is absolute."""
        return ""

    def keeps_top_folder(self, archive: str, folder: str, paths: Collection[str]) -> bool:
        """Whether the only folder at the top of an archive with this suffix is more than a wrapper."""
        return False

    def project_name(self, stem: str) -> str:
        """Return the project in the name of an archive that has one of `zip_suffixes`."""
        return stem


class Languages:
    """The rules of all the languages to read. The first takes a named file that none of them claims."""

    def __init__(self, rules: Sequence[FileRules]) -> None:
        self.rules = tuple(rules)
        self.bookkeeping = frozenset(_BOOKKEEPING).union(*(each.bookkeeping for each in rules))
        self.zips = {suffix: each for each in rules for suffix in each.zip_suffixes}
        self.description = " or ".join(each.description for each in rules)

    def claimant(self, path: str) -> FileRules | None:
        """Return the rules of the language that claims a file, if one does."""
        for rules in self.rules:
            if path.endswith(rules.suffixes):
                return rules
        return None

    def is_configuration(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return any(rules.is_configuration(name) for rules in self.rules)

    def may_be_code(self, path: str) -> bool:
        """Whether a link that is not followed could be code or a folder, and so should be reported."""
        return self.claimant(path.lower()) is not None or lacks_suffix(path)

    def script_claimant(self, head: bytes) -> FileRules | None:
        """Return the rules of the language that claims a file with no suffix, given its first bytes."""
        head = head.removeprefix(codecs.BOM_UTF8)
        return next((rules for rules in self.rules if rules.is_script(head)), None)

    def why_foreign(self, folder: str, entries: Collection[str], root_entries: Collection[str]) -> str:
        for rules in self.rules:
            if reason := rules.why_foreign(folder, entries, root_entries):
                return reason
        return ""


def lacks_suffix(path: str) -> bool:
    return "." not in path.rpartition("/")[2]
