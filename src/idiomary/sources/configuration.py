"""Reads the files, such as go.mod and package.json, that say what a project's modules are called."""

import contextlib
import os
from collections.abc import Callable, Iterator

from idiomary.errors import UnreadableFile
from idiomary.sources import limits
from idiomary.sources.document import decode_utf8
from idiomary.sources.listing import Listing
from idiomary.sources.project import Root
from idiomary.sources.reading import read_file


def read_configuration(listing: Listing, root: Root, reader: Callable[[str, int], bytes]) -> dict[str, str]:
    """Return the text of those that the listed languages want. An unreadable one is listed as skipped."""
    languages = set(listing.paths.values())

    def is_wanted(name: str) -> bool:
        return any(rules.is_configuration(name) for rules in languages)

    texts = {}
    for path, file in _beyond(root, is_wanted):
        with contextlib.suppress(UnreadableFile):
            texts[path] = decode_utf8(read_file(file, limits.MAX_CONFIGURATION_BYTES)).text
    for path in listing.configuration:
        if is_wanted(path.rpartition("/")[2]):
            try:
                texts[path] = decode_utf8(reader(path, limits.MAX_CONFIGURATION_BYTES)).text
            except UnreadableFile as error:
                listing.skip(path, str(error))
    return texts


def _beyond(root: Root, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Those that govern a part of a project from outside it, up to the top of its work tree."""
    if root.folder is None or root.stands_alone:
        return
    for height, folder in enumerate((root.folder, *root.folder.parents)):
        names: list[str] = []
        with contextlib.suppress(OSError):
            names = os.listdir(folder)  # noqa: PTH208 (only names are wanted)
        if height or not root.entries:
            yield from (("../" * height + name, f"{folder}/{name}") for name in filter(is_wanted, names))
        if ".git" in names:
            return
