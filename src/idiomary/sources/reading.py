"""Reads one file on disk, without following a link and within its size limit."""

import os
import stat

from idiomary.errors import UnreadableFile
from idiomary.sources import limits


class ReadFailed(UnreadableFile):
    """A file's content could not be got this time, so an earlier version of it is still the best one."""


def read_file(path: str, limit: int = limits.MAX_FILE_BYTES) -> bytes:
    try:
        # Without O_NONBLOCK, opening a FIFO waits for a writer.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableFile("is not a regular file")
            limits.check_size(status.st_size, limit)
            data = b""
            while chunk := os.read(descriptor, max(status.st_size, 1 << 16)):
                data += chunk
                limits.check_size(len(data), limit)
            return data
        finally:
            os.close(descriptor)
    except OSError as error:
        raise ReadFailed(f"cannot be read: {error.strerror}") from None
