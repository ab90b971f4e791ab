"""What a source may cost. docs/sources.md states the same figures."""

from idiomary.errors import UnreadableFile
from idiomary.sources.listing import is_notebook

MIB = 1 << 20

# Generated modules reach several MiB. A notebook is mostly outputs, which are thrown away.
MAX_FILE_BYTES = 10 * MIB
MAX_NOTEBOOK_BYTES = 128 * MIB

MAX_ARCHIVE_MEMBERS = 250_000
MAX_ARCHIVE_BYTES = 4096 * MIB
# Code packs about 5 to 1. The ratio exposes a bomb early; small archives are not held to it.
MAX_EXPANSION_RATIO = 100
FREE_EXPANSION_BYTES = 256 * MIB
MAX_PATH_LENGTH = 4096

FETCH_SECONDS = 600
LOCAL_GIT_SECONDS = 60
# Room for a listing of two million files. A tiny repository can nest its trees into billions.
MAX_GIT_OUTPUT_BYTES = 256 * MIB


def size_limit(path: str) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_FILE_BYTES


def check_size(path: str, size: int) -> None:
    limit = size_limit(path)
    if size > limit:
        raise UnreadableFile(f"too large: {size:,} bytes, and the limit is {limit // MIB} MiB")


def expansion_limit(packed_bytes: int) -> int:
    return min(MAX_ARCHIVE_BYTES, max(FREE_EXPANSION_BYTES, MAX_EXPANSION_RATIO * packed_bytes))
