"""Decides which files of a source are indexed, by the same rules for folders, commits and archives."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

SUFFIXES = (".py", ".pyw", ".ipynb")
SITE_PACKAGES = ("site-packages", "dist-packages")
# Other programs' private copies of files. Nobody expects these in an index, so they are not reported.
BOOKKEEPING = frozenset({".git", ".hg", ".svn", ".bzr", ".jj", ".ipynb_checkpoints", "__MACOSX"})

_INTERPRETER = re.compile(r"(python|pypy)[\d.]*t?|Lib")


class Skipped(NamedTuple):
    """A file or a whole folder that is not indexed, and why."""

    path: str
    reason: str


@dataclass
class Listing:
    paths: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    installed: bool = False
    """Whether the root holds installed distributions, as a wheel does."""
    unlisted: list[str] = field(default_factory=list)
    """Folders (empty, or ending in a slash) that may hold more than `paths` says."""
    withheld: list[str] = field(default_factory=list)
    """A message for each of those whose ignore rules are unknown."""

    def add(self, path: str) -> None:
        if printable(path) == path:
            self.paths.append(path)
        else:
            self.skip(path, "its name is not valid UTF-8")

    def skip(self, path: str, reason: str) -> None:
        self.skipped.append(Skipped(printable(path), printable(reason)))

    def withhold(self, folder: str, message: str) -> None:
        self.skip(folder[:-1] or ".", message)
        self.unlisted.append(folder)
        self.withheld.append(printable(message))


def printable(text: str) -> str:
    """Spell out the bytes of a file name that are not UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def holds_distributions(names: Iterable[str]) -> bool:
    return any(name.endswith(".dist-info") for name in names)


def is_environment(names: Collection[str]) -> bool:
    return "pyvenv.cfg" in names or "conda-meta" in names


def is_site_packages(folder: str, names: Collection[str]) -> bool:
    parent, _, name = folder.rpartition("/")
    return name in SITE_PACKAGES and (
        "README.txt" in names  # All that a fresh interpreter's has.
        or holds_distributions(names)
        or _INTERPRETER.fullmatch(parent.rpartition("/")[2]) is not None
    )


def why_foreign(folder: str, names: Collection[str], *, in_environment: bool) -> str:
    """Say why a folder with these entries is not the source's own code, or return "".

    Whoever names an environment as the source wants its packages: that is `in_environment`.
    """
    if is_environment(names):
        return "virtual environment"
    if not in_environment and is_site_packages(folder, names):
        return "an interpreter's installed packages"
    return ""


def list_members(files: Collection[str], refused: Mapping[str, str]) -> Listing:
    """List a source that gives all its paths at once. `refused` has the reason for each unusable one."""
    entries: defaultdict[str, set[str]] = defaultdict(set)
    for path in (*files, *refused):
        while path:
            folder, _, name = path.rpartition("/")
            known = folder in entries
            entries[folder].add(name)
            path = "" if known else folder

    listing = Listing(installed=holds_distributions(entries[""]))
    in_environment = is_environment(entries[""])
    hidden: set[str] = set()
    for folder in sorted(entries.keys() - {""}):  # Parents sort before their children.
        parent, _, name = folder.rpartition("/")
        if parent in hidden or name in BOOKKEEPING:
            hidden.add(folder)
        elif reason := why_foreign(folder, entries[folder], in_environment=in_environment):
            hidden.add(folder)
            listing.skip(folder, reason)

    for path in files:
        if path.endswith(SUFFIXES) and path.rpartition("/")[0] not in hidden:
            listing.add(path)
    for path, reason in refused.items():
        if path.rpartition("/")[0] not in hidden:
            listing.skip(path, reason)
    return listing


def may_be_code(path: str) -> bool:
    """Whether a link that is not followed could be Python or a folder, and so is worth reporting."""
    return path.endswith(SUFFIXES) or "." not in path.rpartition("/")[2]
