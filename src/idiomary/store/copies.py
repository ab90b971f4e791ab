"""Servers map private copies of segments, since writing over a mapped file kills the process that reads it.

A copy has no name, so its space is freed with the segment, even if the process is killed. Other processes can
map the same copy through its descriptor.
"""

import os
import shutil
import weakref
from pathlib import Path
from tempfile import NamedTemporaryFile

from idiomary.errors import Unavailable
from idiomary.store.segment import Segment
from idiomary.store.storage.folder import stamp

# An indexer and a searcher in one process open the index separately, and share these.
_copies = weakref.WeakValueDictionary[tuple[Path, str], Segment]()
_descriptors: dict[int, int] = {}  # by the `id` of the segment


def read_copy(path: Path, when_whole: str) -> Segment:
    """`when_whole` is the stamp that the file had when it was checked."""
    if segment := _copies.get((path, when_whole)):
        return segment
    with NamedTemporaryFile(prefix="idiomary-") as copy:
        shutil.copyfile(path, copy.name)
        if stamp(path.stat()) != when_whole:
            raise Unavailable(f"{path} is being written over; try again")
        segment = _copies[path, when_whole] = Segment.read(Path(copy.name), when_whole)
        _descriptors[id(segment)] = os.open(copy.name, os.O_RDONLY)
    weakref.finalize(segment, _close, id(segment))
    return segment


def descriptor_of(copy: Segment) -> int:
    """It stays open for as long as the segment lives."""
    return _descriptors[id(copy)]


def read_descriptor(descriptor: int, when_whole: str) -> Segment:
    """Map another process's copy, and close the descriptor."""
    try:
        return Segment.read(Path(f"/dev/fd/{descriptor}"), when_whole)
    finally:
        os.close(descriptor)


def _close(identity: int) -> None:
    os.close(_descriptors.pop(identity))
