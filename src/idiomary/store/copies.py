"""Servers map private copies of segments and links, since writing over a mapped file kills its reader.

A copy has no name, so its space is freed with the segment, even if the process is killed. Other processes can
map the same copy through its descriptor.
"""

import os
import shutil
import weakref
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar

from idiomary.errors import Unavailable
from idiomary.store.links import Links
from idiomary.store.segment import Segment
from idiomary.store.storage.folder import stamp

Mapped = TypeVar("Mapped", Segment, Links)

# An indexer and a searcher in one process open the index separately, and share these.
_copies = weakref.WeakValueDictionary[tuple[Path, str], Any]()
_descriptors: dict[int, int] = {}  # by the `id` of the copy


def read_copy(kind: type[Mapped], path: Path, when_whole: str) -> Mapped:
    """`when_whole` is the stamp that the file had when it was checked."""
    copy: Mapped | None = _copies.get((path, when_whole))
    if copy:
        return copy
    with NamedTemporaryFile(prefix="idiomary-") as file:
        shutil.copyfile(path, file.name)
        if stamp(path.stat()) != when_whole:
            raise Unavailable(f"{path} is being written over; try again")
        copy = _copies[path, when_whole] = kind.read(Path(file.name), when_whole)
        _descriptors[id(copy)] = os.open(file.name, os.O_RDONLY)
    weakref.finalize(copy, _close, id(copy))
    return copy


def descriptor_of(copy: Segment | Links) -> int:
    """It stays open for as long as the copy lives."""
    return _descriptors[id(copy)]


def read_descriptor(kind: type[Mapped], descriptor: int, when_whole: str) -> Mapped:
    """Map another process's copy, and close the descriptor."""
    try:
        return kind.read(Path(f"/dev/fd/{descriptor}"), when_whole)
    finally:
        os.close(descriptor)


def _close(identity: int) -> None:
    os.close(_descriptors.pop(identity))
