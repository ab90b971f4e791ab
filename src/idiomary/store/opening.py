"""Open an index by its location."""

import os
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from idiomary.errors import InvalidRequest, needs_extra
from idiomary.store.cache import Cache
from idiomary.store.catalog import Catalog
from idiomary.store.directory import IndexDirectory
from idiomary.store.folder import Folder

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
) -> IndexDirectory:
    """The index in a folder, or at `s3://BUCKET/PREFIX?endpoint=URL&region=NAME`.

    A folder counts as a shared volume if it is `shared` or has a `catalog` elsewhere. Shared volumes and
    buckets keep retired segments for `grace` seconds, and without a catalog look names up in the segments.
    A bucket's files are copied to `cache`, and its credentials are the usual `AWS_*` variables.
    """
    location = os.fspath(location)
    if location.startswith("s3://"):
        with needs_extra("cluster"):
            from idiomary.store.bucket import Bucket
        folder = _absolute(cache) if cache else _default_cache(location)
        return IndexDirectory(Bucket(location, Cache(folder, cache_bytes)), catalog, grace=grace)
    if "://" in location:
        raise InvalidRequest("an index lies in a folder or at an s3:// URL")
    if shared or catalog:
        return IndexDirectory(Folder(_absolute(location)), catalog, grace=grace)
    return IndexDirectory(_absolute(location))


def _default_cache(location: str) -> Path:
    caches = _absolute(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return caches / "idiomary" / "buckets" / xxh3_64_hexdigest(location.encode())


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().absolute()
