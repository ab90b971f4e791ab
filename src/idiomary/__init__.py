"""Idiomary shows how an API is really used in your organisation's code."""

import os
from typing import TYPE_CHECKING

from idiomary.errors import IdiomaryError

if TYPE_CHECKING:
    from idiomary.engine.embedded import Engine
    from idiomary.rpc.client import Client

__all__ = ["IdiomaryError", "connect", "open"]
__version__ = "0.1.0"


def open(location: str | os.PathLike[str], *, device: str = "cpu") -> "Engine":
    """The index in a folder or at an `s3://` URL. It is made when something is first indexed."""
    from idiomary.engine.embedded import Engine  # importing the package itself stays free
    from idiomary.store.opening import open_index

    return Engine(open_index(location), device=device)


def connect(
    address: str,
    *,
    token: str | None = None,
    indexer: str | None = None,
    timeout: float | None = None,
    tls: bool = False,
    tls_ca: str | os.PathLike[str] | None = None,
    tls_cert: str | os.PathLike[str] | None = None,
    tls_key: str | os.PathLike[str] | None = None,
) -> "Client":
    """The index behind a server, at HOST:PORT or any gRPC target. Nothing is sent until the first call.

    Changes go to `indexer`, if that has an address of its own. `timeout` limits each query, in seconds.
    TLS is on with `tls`, which trusts the public authorities, or with any of the three files.
    """
    from idiomary.rpc.channels import Peer
    from idiomary.rpc.client import Client
    from idiomary.rpc.tls import Tls

    secured = Tls.load(tls_ca, tls_key, tls_cert) if tls or tls_ca or tls_key or tls_cert else None
    return Client(*(Peer(each, token or "", secured, timeout) for each in (address, indexer or address)))
