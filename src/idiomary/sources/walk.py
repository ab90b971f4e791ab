"""Lists files on disk. Links to code are never followed, so nothing outside is read and nothing twice.

An ignore file that cannot be read could hide anything, so below it only tracked files are listed.
Paths are plain strings here: `pathlib` would double the time that a listing takes.
"""

import os
import stat
from collections.abc import Collection
from pathlib import Path

from idiomary.errors import SourceError, UnreadableFile
from idiomary.sources.gitdir import common_folder
from idiomary.sources.ignore import IgnoreFile, is_ignored
from idiomary.sources.listing import Listing
from idiomary.sources.omissions import language_of
from idiomary.sources.reading import read_file, read_head
from idiomary.sources.rules import Languages

_Rules = tuple[IgnoreFile, ...]


class _UnknownRules(Exception):
    def __init__(self, file: Path, reason: str) -> None:
        super().__init__(f"{file} {reason}, so untracked files that it could ignore were not read")


def list_folder(root: Path, top: Path, tracked: Collection[str], languages: Languages) -> Listing:
    """List `root`, under the ignore files from `top` down. `tracked` paths are exempt from those."""
    prefix = "".join(f"{part}/" for part in root.relative_to(top).parts)
    try:
        rules = _inherited_rules(top, prefix) + _rules_in(root / ".gitignore", prefix, top)
    except _UnknownRules as error:
        listing = _Walk(root, top, prefix, tracked, languages).run((), all_ignored=True)
        listing.withhold("", str(error))
        return listing
    listing = _Walk(root, top, prefix, tracked, languages).run(rules)
    # A folder that ignores all its content, as environments do, was still asked for by name.
    if not (listing.paths or listing.unlisted) and is_ignored(rules, f"{prefix}\x01", is_folder=False):
        return _Walk(root, top, prefix, tracked, languages).run(None)
    return listing


def _rules_in(file: Path, folder: str, within: Path, *, listed: bool = False) -> _Rules:
    """Read an ignore file, which may be a link to a file `within`. One that was `listed` must exist."""
    try:
        target = Path(os.path.realpath(file)) if file.is_symlink() else file
        if target != file and not target.is_relative_to(within):
            raise _UnknownRules(file, "is a link that leads outside the source")
        if not stat.S_ISREG(target.stat().st_mode):
            return ()
        return (IgnoreFile(folder, read_file(str(target))),)
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) and not (
            listed or os.path.lexists(file)
        ):
            return ()
        raise _UnknownRules(file, f"cannot be read: {error.strerror}") from None
    except UnreadableFile as error:
        raise _UnknownRules(file, str(error)) from None


def _excluded(top: Path, folder: str, within: Path) -> _Rules:
    """Read the `info/exclude` of a work tree, whose top is `folder`."""
    try:
        return _rules_in(common_folder(top) / "info/exclude", folder, within)
    except UnreadableFile as error:
        raise _UnknownRules(top / ".git", str(error)) from None


def _inherited_rules(top: Path, prefix: str) -> _Rules:
    """Collect the rules above the root. If they ignore the root itself, naming it overrules them."""
    rules = _excluded(top, "", Path("/"))
    folder = ""
    for name in prefix.split("/")[:-1]:
        rules += _rules_in(top / folder / ".gitignore", folder, top)
        if is_ignored(rules, folder + name, is_folder=True):
            return ()
        folder += f"{name}/"
    return rules


class _Walk:
    def __init__(
        self, root: Path, top: Path, prefix: str, tracked: Collection[str], languages: Languages
    ) -> None:
        self._root = root
        self._top = top
        self._prefix = prefix
        self._listing = Listing()
        self._languages = languages
        self._tracked: set[str] = set()  # It holds their folders too, which are entered even if ignored.
        for path in tracked:
            while path and path not in self._tracked:
                self._tracked.add(path)
                path = path.rpartition("/")[0]

    def run(self, root_rules: _Rules | None, *, all_ignored: bool = False) -> Listing:
        """Walk the tree. With no `root_rules` at all, no ignore file is read."""
        pending = [("", root_rules or (), all_ignored)]
        while pending:
            folder, rules, all_ignored = pending.pop()
            entries = self._enter(folder)
            if folder and root_rules is not None and not all_ignored:
                try:
                    rules = self._rules_below(folder, entries, rules)
                except _UnknownRules as error:
                    self._listing.withhold(folder, str(error))
                    all_ignored = True
            for name, entry in entries.items():
                is_folder = entry.is_dir(follow_symlinks=False)
                path = folder + name
                is_code = self._languages.may_be_code(path) or language_of(path)
                is_read = is_code or self._languages.is_configuration(name)
                if name in self._languages.bookkeeping or not (is_folder or is_read or entry.is_symlink()):
                    continue
                ignored = all_ignored or is_ignored(rules, self._prefix + path, is_folder=is_folder)
                if ignored and path not in self._tracked:
                    self._listing.ignored.append(f"{path}/" if is_folder else path)
                    continue
                if is_folder:
                    pending.append((f"{path}/", rules, ignored))
                elif entry.is_symlink():
                    self._report_link(path, entry.path)
                elif entry.is_file(follow_symlinks=False):
                    self._listing.offer(path, self._languages, self._head)
                elif self._languages.claimant(path):
                    self._listing.skip(path, "not a regular file")
        return self._listing

    def _head(self, path: str) -> bytes:
        return read_head(f"{self._root}/{path}")

    def _rules_below(self, folder: str, names: Collection[str], rules: _Rules) -> _Rules:
        if ".git" in names:  # A nested repository has only its own rules.
            rules = _excluded(self._root / folder, self._prefix + folder, self._top)
        if ".gitignore" in names:
            file = self._root / folder / ".gitignore"
            rules += _rules_in(file, self._prefix + folder, self._top, listed=True)
        return rules

    def _enter(self, folder: str) -> dict[str, os.DirEntry[str]]:
        """Return a folder's entries, or none after recording why it is skipped."""
        absolute = f"{self._root}/{folder}"
        try:
            with os.scandir(absolute) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            if not folder:
                raise SourceError(f"cannot list {self._root}: {error.strerror}") from None
            self._listing.skip(folder[:-1], f"cannot be listed: {error.strerror}")
            self._listing.unlisted.append(folder)
            return {}
        if not folder:
            self._listing.root_entries = set(entries)
        elif reason := self._languages.why_foreign(absolute[:-1], entries, self._listing.root_entries):
            self._listing.skip(folder[:-1], reason)
            return {}
        return entries

    def _report_link(self, path: str, absolute: str) -> None:
        target = Path(os.path.realpath(absolute))
        if not (self._languages.claimant(path) or os.path.isdir(target)):  # noqa: PTH112 (Path.is_dir can raise)
            return
        if target.is_relative_to(self._root):
            self._listing.skip(path, f"link to {target.relative_to(self._root)}, not followed")
        else:
            self._listing.skip(path, "link that leads outside the source")
