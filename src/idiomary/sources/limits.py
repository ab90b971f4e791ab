"""What a source may cost. docs/sources.md states the same figures."""

from idiomary.errors import UnreadableFile

MIB = 1 << 20

# Generated modules reach several MiB. A language may set another limit for some of its files.
MAX_FILE_BYTES = 10 * MIB
MAX_CONFIGURATION_BYTES = MIB

MAX_ARCHIVE_MEMBERS = 250_000
MAX_ARCHIVE_BYTES = 4096 * MIB
# Code packs about 5 to 1, so a far higher ratio exposes a bomb early. Small archives are not held to it.
MAX_EXPANSION_RATIO = 100
FREE_EXPANSION_BYTES = 256 * MIB
MAX_PATH_LENGTH = 4096

FETCH_SECONDS = 600
LOCAL_GIT_SECONDS = 60
# This is room for a listing of two million files. A tiny repository can nest its trees into billions.
MAX_GIT_OUTPUT_BYTES = 256 * MIB


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableFile(f"too large: {size:,} bytes, and the limit is {limit // MIB} MiB")


def expansion_limit(packed_bytes: int) -> int:
    return min(MAX_ARCHIVE_BYTES, max(FREE_EXPANSION_BYTES, MAX_EXPANSION_RATIO * packed_bytes))
