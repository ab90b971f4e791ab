"""Open an index by its location."""

import os
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from idiomary.errors import InvalidRequest, StorageError, needs_extra
from idiomary.store.catalog import Catalog
from idiomary.store.index import StoredIndex
from idiomary.store.storage.cache import Cache
from idiomary.store.storage.folder import Folder

CACHE_BYTES = 8 * 2**30
GRACE_SECONDS = 600  # longer than any query, so that a reader of the previous snapshot can finish


def open_index(
    location: str | os.PathLike[str],
    *,
    cache: str | os.PathLike[str] | None = None,
    catalog: Catalog | None = None,
    shared: bool = False,
    cache_bytes: int = CACHE_BYTES,
    grace: float = GRACE_SECONDS,
    detached: bool = False,
) -> StoredIndex:
    """The index in a folder, or at `s3://BUCKET/PREFIX?endpoint=URL&region=NAME`.

    A folder counts as a shared volume if it is `shared` or has a `catalog` elsewhere. Shared volumes and
    buckets keep retired segments for `grace` seconds.
    A bucket's files are copied to `cache`, and its credentials are the usual `AWS_*` variables.
    A `detached` folder's segments are mapped from temporary copies, which no restore can overwrite.
    """
    location = os.fspath(location)
    if location.startswith("s3://"):
        with needs_extra("cluster"):
            from idiomary.store.storage.bucket import Bucket
        folder = _absolute(cache) if cache else _default_cache(location)
        return StoredIndex(Bucket(location, Cache(folder, cache_bytes)), catalog, grace=grace)
    if "://" in location:
        raise InvalidRequest("an index lies in a folder or at an s3:// URL")
    if shared or catalog:
        return StoredIndex(Folder(_absolute(location)), catalog, grace=grace, detached=detached)
    return StoredIndex(_absolute(location), detached=detached)


def copy_folders(location: str) -> list[Path]:
    """The folders that hold this user's upgraded copies of an index."""
    name = xxh3_64_hexdigest(location.encode(errors="surrogateescape"))
    return [place / name for place in _places_for_copies() if _is_private(place)]


def copy_folder(location: str) -> Path:
    """The one of them that a new copy goes in."""
    for place in _places_for_copies():
        with suppress(OSError):
            place.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _is_private(place):
            return copy_folders(location)[0]
    raise StorageError(
        f"the index at {location} needs upgrading, and neither it nor a cache can be written; "
        "set XDG_CACHE_HOME to a writable folder"
    )


def _places_for_copies() -> list[Path]:
    temporary = Path(os.environ.get("TMPDIR") or "/tmp", f"idiomary-upgraded-{os.geteuid()}")
    return [place for place in (_caches() / "upgraded", temporary) if place.is_absolute()]


def _is_private(place: Path) -> bool:
    with suppress(OSError):
        status = place.lstat()
        return status.st_uid == os.geteuid() and not status.st_mode & 0o077 and os.access(place, os.W_OK)
    return False


def _default_cache(location: str) -> Path:
    return _absolute(_caches()) / "buckets" / xxh3_64_hexdigest(location.encode())


def _caches() -> Path:
    # Unlike `Path.expanduser`, this does not raise for a user who has no home.
    return Path(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache"), "idiomary")  # noqa: PTH111


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().absolute()
