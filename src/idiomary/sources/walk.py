"""Lists and reads files on disk. Links are never followed, so nothing outside is read and nothing twice.

Paths are plain strings here: `pathlib` would double the time that a listing takes.
"""

import os
import stat
from collections.abc import Collection
from pathlib import Path

from idiomary.errors import SourceError, UnreadableFile
from idiomary.sources import limits
from idiomary.sources.ignore import IgnoreFile, is_ignored
from idiomary.sources.listing import (
    BOOKKEEPING,
    SUFFIXES,
    Listing,
    holds_distributions,
    is_environment,
    why_foreign,
)

_Rules = tuple[IgnoreFile, ...]


def read_file(path: str) -> bytes:
    try:
        # Without O_NONBLOCK, opening a FIFO waits for a writer.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableFile("is not a regular file")
            limits.check_size(path, status.st_size)
            data = b""
            while chunk := os.read(descriptor, max(status.st_size, 1 << 16)):
                data += chunk
                limits.check_size(path, len(data))
            return data
        finally:
            os.close(descriptor)
    except OSError as error:
        raise UnreadableFile(f"cannot be read: {error.strerror}") from None


def list_folder(root: Path, top: Path, tracked: Collection[str]) -> Listing:
    """List `root`, under the ignore files from `top` down. `tracked` paths are exempt from those."""
    prefix = "".join(f"{part}/" for part in root.relative_to(top).parts)
    inherited = _inherited_rules(top, prefix)
    listing = _Walk(root, prefix, tracked).run(inherited)
    # A folder that ignores all its content, as environments do, was still asked for by name.
    own = _rules_in(f"{root}/.gitignore", prefix)
    if not listing.paths and is_ignored(inherited + own, f"{prefix}\x01", is_folder=False):
        return _Walk(root, prefix, tracked).run(None)
    return listing


def _rules_in(file: str, folder: str) -> _Rules:
    try:
        return (IgnoreFile(folder, read_file(file)),)
    except UnreadableFile:
        return ()


def _inherited_rules(top: Path, prefix: str) -> _Rules:
    """Collect the rules above the root. If they ignore the root itself, naming it overrules them."""
    rules = _rules_in(f"{top}/.git/info/exclude", "")
    folder = ""
    for name in prefix.split("/")[:-1]:
        rules += _rules_in(f"{top}/{folder}.gitignore", folder)
        if is_ignored(rules, folder + name, is_folder=True):
            return ()
        folder += f"{name}/"
    return rules


class _Walk:
    def __init__(self, root: Path, prefix: str, tracked: Collection[str]) -> None:
        self._root = root
        self._prefix = prefix
        self._listing = Listing()
        self._in_environment = False
        self._tracked: set[str] = set()  # With their folders, which must be entered even if ignored.
        for path in tracked:
            while path and path not in self._tracked:
                self._tracked.add(path)
                path = path.rpartition("/")[0]

    def run(self, inherited: _Rules | None) -> Listing:
        """Walk the tree. With no `inherited` rules at all, no ignore file is read."""
        pending = [("", inherited or (), False)]
        while pending:
            folder, rules, all_ignored = pending.pop()
            entries = self._enter(folder)
            if folder and ".git" in entries:  # A nested repository has only its own rules.
                rules = ()
            if inherited is not None and ".gitignore" in entries:
                rules += _rules_in(entries[".gitignore"].path, self._prefix + folder)
            for name, entry in entries.items():
                is_folder = entry.is_dir(follow_symlinks=False)
                if name in BOOKKEEPING or not (is_folder or name.endswith(SUFFIXES) or entry.is_symlink()):
                    continue
                path = folder + name
                ignored = all_ignored or is_ignored(rules, self._prefix + path, is_folder=is_folder)
                if ignored and path not in self._tracked:
                    continue
                if is_folder:
                    pending.append((f"{path}/", rules, ignored))
                elif entry.is_symlink():
                    self._report_link(path, entry.path)
                elif entry.is_file(follow_symlinks=False):
                    self._listing.add(path)
                else:
                    self._listing.skip(path, "not a regular file")
        return self._listing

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
            return {}
        if not folder:
            self._listing.installed = holds_distributions(entries)
            self._in_environment = is_environment(entries)
        elif reason := why_foreign(absolute[:-1], entries, in_environment=self._in_environment):
            self._listing.skip(folder[:-1], reason)
            return {}
        return entries

    def _report_link(self, path: str, absolute: str) -> None:
        target = Path(os.path.realpath(absolute))
        if not (path.endswith(SUFFIXES) or os.path.isdir(target)):  # noqa: PTH112 (Path.is_dir can raise)
            return
        if target.is_relative_to(self._root):
            self._listing.skip(path, f"link to {target.relative_to(self._root)}, not followed")
        else:
            self._listing.skip(path, "link that leads outside the source")
