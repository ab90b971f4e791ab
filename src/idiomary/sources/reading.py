"""Reads one file on disk, without following a link and within its size limit."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager

from idiomary.errors import UnreadableFile
from idiomary.sources import limits
from idiomary.sources.rules import HEAD_BYTES


class ReadFailed(UnreadableFile):
    """A file's content could not be got this time, so an earlier version of it is still the best one."""


def read_file(path: str, limit: int = limits.MAX_FILE_BYTES) -> bytes:
    with _opened(path) as (descriptor, size):
        limits.check_size(size, limit)
        data = b""
        while chunk := os.read(descriptor, max(size, 1 << 16)):
            data += chunk
            limits.check_size(len(data), limit)
        return data


def read_head(path: str) -> bytes:
    with _opened(path) as (descriptor, _):
        return os.read(descriptor, HEAD_BYTES)


@contextmanager
def _opened(path: str) -> Iterator[tuple[int, int]]:
    """Yield a regular file's descriptor and size."""
    try:
        # Without O_NONBLOCK, opening a FIFO waits for a writer.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableFile("is not a regular file")
            yield descriptor, status.st_size
        finally:
            os.close(descriptor)
    except OSError as error:
        raise ReadFailed(f"cannot be read: {error.strerror}") from None
