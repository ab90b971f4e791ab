"""Calls to the services that run the model."""

from typing import Any

from idiomary.errors import ModelUnavailable, Unauthenticated, Unavailable
from idiomary.rpc.channels import Peer
from idiomary.serving import metrics


def call_model(peer: Peer, service: str, method: str, /, **fields: Any) -> Any:
    """Call an embedder or a matcher."""
    try:
        with metrics.timing(service):
            return peer.call(f"{service.title()}Service", method, **fields)
    except (Unavailable, Unauthenticated) as error:  # a wrong service token is no fault of the user's token
        raise ModelUnavailable(f"no {service} answers: {error}") from error
