"""Models at a distance: their files as bytes, and calls to the services that run them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from idiomary.errors import ModelUnavailable, Unauthenticated, Unavailable
from idiomary.rpc.channels import Peer
from idiomary.serving import metrics


def call_model(peer: Peer, service: str, method: str, /, **fields: Any) -> Any:
    """Call an embedder or a matcher."""
    try:
        with metrics.STAGE_SECONDS.labels(service).time():
            return peer.call(f"{service.title()}Service", method, **fields)
    except (Unavailable, Unauthenticated) as error:  # a wrong service token is no fault of the user's token
        raise ModelUnavailable(f"no {service} answers: {error}") from error


@contextmanager
def model_file(data: bytes = b"") -> Iterator[Path]:
    """A file with these bytes, for the length of the block."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.safetensors")
        path.write_bytes(data)
        yield path
