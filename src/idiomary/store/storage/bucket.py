"""Storage in an S3 bucket, read through a local cache.

There is no lock for a killed writer to leave behind. The manifest is replaced only if it is still the one
that the writer began from, so of two writers the slower one loses, and what it uploaded is swept up later.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from obstore import exceptions
from obstore.store import S3Store

from idiomary.errors import IndexBusy, InvalidRequest, StorageError, Unavailable
from idiomary.store.storage.cache import Cache
from idiomary.store.storage.folder import install
from idiomary.store.storage.interface import MANIFEST, SEGMENTS

if TYPE_CHECKING:
    from obstore import PutMode
    from obstore.store import ClientConfig, RetryConfig, S3Config

# With none of these the client would go and ask the cloud's metadata address.
_CREDENTIALS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
)
_FORM = "s3://BUCKET/PREFIX?endpoint=URL&region=NAME"

# A stalled read is given up soon, and tried once more. Queries wait for reads, so their retries are brief.
_READING: "tuple[ClientConfig, RetryConfig]" = (
    {"read_timeout": "10s", "timeout": "1h"},
    {
        "max_retries": 20,
        "retry_timeout": timedelta(seconds=12),
        "backoff": {"init_backoff": timedelta(seconds=0.2), "max_backoff": timedelta(seconds=2), "base": 3},
    },
)
# `read_timeout` runs from a request's start to the first byte of its answer, so uploads cannot have one.
# Four parts of 5 MiB in four minutes need 0.7 Mbit/s. A signed request expires after five minutes.
_PARTS_AT_ONCE = 4
_UPLOADING: "tuple[ClientConfig, RetryConfig]" = (
    {"timeout": "4m"},
    {
        "max_retries": 15,
        "retry_timeout": timedelta(seconds=270),
        "backoff": {"init_backoff": timedelta(seconds=0.5), "max_backoff": timedelta(seconds=10), "base": 3},
    },
)


@dataclass(unsafe_hash=True)
class Bucket:
    location: str
    cache: Cache

    def __post_init__(self) -> None:
        self.root = self.cache.folder
        self._client = _connect(self.location, *_READING)
        self._uploader = _connect(self.location, *_UPLOADING)

    def __reduce__(self) -> tuple[type, tuple[str, Cache]]:
        return Bucket, (self.location, self.cache)

    def version(self) -> str | None:
        try:
            with self._asking() as client:
                return client.head(MANIFEST)["e_tag"]
        except FileNotFoundError:
            return None

    def read_manifest(self) -> tuple[bytes, str]:
        with self._asking() as client:
            response = client.get(MANIFEST)
            version = response.meta["e_tag"] or ""
            return response.bytes().to_bytes(), version

    def write_manifest(self, data: bytes, replacing: str | None) -> None:
        try:
            self._put_manifest(data, {"e_tag": replacing} if replacing else "create")
        except IndexBusy:
            # HTTP quotes an ETag, and obstore sends it as it came. Ceph's gateway then finds no match, even
            # with its own. The bare form is a condition too, so a writer that has lost still loses.
            if not replacing or (bare := replacing.strip('"')) == replacing or self.version() != replacing:
                raise
            self._put_manifest(data, {"e_tag": bare})

    def _put_manifest(self, data: bytes, mode: "PutMode") -> None:
        with self._asking():
            self._uploader.put(MANIFEST, data, mode=mode)

    @contextmanager
    def local(self, key: str, *, anew: bool = False) -> Iterator[Path]:
        path = self.root / key
        with self.cache.locked() as draft:
            if anew or not path.exists():
                with self._asking() as client, draft.open("wb") as file:
                    file.writelines(client.get(key).stream())
                install(draft, path)
            yield path

    def trim(self, in_use: Collection[str]) -> None:
        self.cache.trim(in_use)

    def sizes(self, folder: str = "") -> dict[str, int]:
        with self._asking() as client:
            return {each["path"]: each["size"] for each in client.list(folder or None).collect()}

    def writing(self, wait: float) -> AbstractContextManager[None]:
        return nullcontext()

    def restrict(self) -> None:
        """The bucket's own policy says who may read it."""

    def draft(self) -> AbstractContextManager[Path]:
        return self.cache.locked()

    def install(self, draft: Path, key: str) -> Path:
        with self._asking():
            self._uploader.put(key, draft, max_concurrency=_PARTS_AT_ONCE)
        install(draft, self.root / key)
        return self.root / key

    def sweep(self, kept: Collection[str], version: str) -> None:
        """A writer that can still win began after the manifest was written, so its uploads are no older."""
        with self._asking() as client:
            manifest = client.head(MANIFEST)
            for each in client.list(SEGMENTS).collect() if manifest["e_tag"] == version else []:
                key, is_older = each["path"], each["last_modified"] < manifest["last_modified"]
                if is_older and key.endswith(".arrow") and key not in kept:
                    client.delete(key)

    @contextmanager
    def _asking(self) -> Iterator[S3Store]:
        try:
            yield self._client
        except (exceptions.PreconditionError, exceptions.AlreadyExistsError):
            raise IndexBusy(
                f"another process changed the index at {self.location} meanwhile; try again"
            ) from None
        except (exceptions.PermissionDeniedError, exceptions.UnauthenticatedError) as error:
            raise StorageError(f"{self.location} refuses these credentials") from error
        except exceptions.BaseError as error:
            reason = str(error).partition("\n")[0]
            if "NoSuchBucket" in str(error):
                raise StorageError(f"the bucket of {self.location} does not exist; make it first") from error
            raise Unavailable(f"cannot reach the index at {self.location}: {reason}") from error


def _connect(location: str, timeouts: "ClientConfig", retries: "RetryConfig") -> S3Store:
    url = urlsplit(location)
    options = dict(parse_qsl(url.query))
    if not url.netloc or "@" in url.netloc or set(options) - {"endpoint", "region"}:
        raise InvalidRequest(
            f"an S3 location has the form {_FORM}; the credentials come from the environment"
        )
    if not any(map(os.environ.get, _CREDENTIALS)):
        raise InvalidRequest(f"{location} needs credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
    config: S3Config = {}
    if "endpoint" in options:
        config["endpoint"] = options["endpoint"]
    if "region" in options:
        config["region"] = options["region"]
    try:
        return S3Store(
            url.netloc,
            prefix=url.path.strip("/") or None,
            config=config,
            client_options={"allow_http": True, "connect_timeout": "3s", **timeouts},
            retry_config=retries,
        )
    except (exceptions.BaseError, ValueError) as error:
        raise InvalidRequest(f"cannot use {location}: {str(error).splitlines()[0]}") from error
