"""Decides which files of a source are indexed, by the same rules for folders, commits and archives."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from idiomary.errors import UnreadableFile
from idiomary.sources.omissions import language_of
from idiomary.sources.rules import FileRules, Languages, lacks_suffix


class Skipped(NamedTuple):
    """A file or a whole folder that is not indexed, and why."""

    path: str
    reason: str


@dataclass
class Listing:
    paths: dict[str, FileRules] = field(default_factory=dict)
    """Each file to index, with the rules of the language that claimed it."""
    skipped: list[Skipped] = field(default_factory=list)
    root_entries: Collection[str] = ()
    configuration: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """The files and folders that an ignore file left out. A folder ends in a slash."""
    unlisted: list[str] = field(default_factory=list)
    """Folders (empty, or ending in a slash) that may hold more than `paths` says."""
    withheld: list[str] = field(default_factory=list)
    """A message for each of those whose ignore rules are unknown."""
    unread: set[str] = field(default_factory=set)
    """Files with no suffix whose language is unknown, since they could not be read."""
    unsupported: Counter[str] = field(default_factory=Counter)
    """How many files there are in each language that is not indexed."""

    def offer(self, path: str, languages: Languages, head: Callable[[str], bytes]) -> None:
        """Add a regular file if a language claims it. `head` gives a file's first bytes."""
        if languages.is_configuration(path):
            self.configuration.append(path)
        rules = languages.claimant(path)
        if not rules and lacks_suffix(path):
            try:
                rules = languages.script_claimant(head(path))
            except UnreadableFile:
                self.unread.add(path)
        if rules:
            self.add(path, rules)
        elif languages.claimant(path.lower()):
            self.skip(path, "its suffix is not in lower case; rename it")
        elif language := language_of(path):
            self.unsupported[language] += 1

    def add(self, path: str, rules: FileRules) -> None:
        if printable(path) == path:
            self.paths[path] = rules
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


def list_members(
    files: Collection[str], refused: Mapping[str, str], languages: Languages, head: Callable[[str], bytes]
) -> Listing:
    """List a source that gives all its paths at once. `refused` has the reason for each unusable one."""
    entries: defaultdict[str, set[str]] = defaultdict(set)
    for path in (*files, *refused):
        while path:
            folder, _, name = path.rpartition("/")
            known = folder in entries
            entries[folder].add(name)
            path = "" if known else folder

    listing = Listing(root_entries=entries[""])
    hidden: set[str] = set()
    for folder in sorted(entries.keys() - {""}):  # Parents sort before their children.
        parent, _, name = folder.rpartition("/")
        if parent in hidden or name in languages.bookkeeping:
            hidden.add(folder)
        elif reason := languages.why_foreign(folder, entries[folder], listing.root_entries):
            hidden.add(folder)
            listing.skip(folder, reason)

    for path in files:
        if path.rpartition("/")[0] not in hidden:
            listing.offer(path, languages, head)
    for path, reason in refused.items():
        if path.rpartition("/")[0] not in hidden:
            listing.skip(path, reason)
    return listing
