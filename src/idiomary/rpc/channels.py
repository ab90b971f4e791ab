"""The calling side of every service: balancing, retries, tokens, and the served call's deadline."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import grpc
from google.protobuf.message import Message

from idiomary.errors import InvalidRequest
from idiomary.rpc import calls, failures
from idiomary.rpc.convert import message_type, service_named
from idiomary.rpc.tls import Tls

MAX_REQUEST_BYTES = 16 << 20
_RENEWAL_SECONDS = 1  # the time that a new channel has to reach a replica, and the pause before another try


def _retrying(services: list[str], codes: list[str]) -> dict[str, object]:
    backoff = {"initialBackoff": "0.05s", "maxBackoff": "1s", "backoffMultiplier": 2}
    return {
        "name": [{"service": f"idiomary.v1.{service}"} for service in services],
        "retryPolicy": {"maxAttempts": 4, "retryableStatusCodes": codes, **backoff},
    }


# A server that stops answers CANCELLED to the calls that it has received but not begun.
_GONE = ["UNAVAILABLE", "CANCELLED"]
# The indexer is left out: a second attempt could start a second operation.
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        _retrying(["SearcherService", "StatusService"], _GONE),
        _retrying(["EmbedderService", "MatcherService"], [*_GONE, "RESOURCE_EXHAUSTED"]),
    ],
}
_OPTIONS = {
    "grpc.service_config": json.dumps(_SERVICE_CONFIG),
    "grpc.per_rpc_retry_buffer_size": MAX_REQUEST_BYTES,  # a larger request would not be retried
    "grpc.max_receive_message_length": -1,
    # Servers renew connections every few seconds, and each renewal looks for new replicas.
    "grpc.dns_min_time_between_resolutions_ms": 1000,
    "grpc.initial_reconnect_backoff_ms": 200,
    "grpc.max_reconnect_backoff_ms": 2000,
    # These two notice a host that vanished without closing its connections.
    "grpc.min_reconnect_backoff_ms": 5000,  # despite its name, the time that connecting may take
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 10_000,
    "grpc.http2.ping_timeout_ms": 10_000,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.enable_http_proxy": 0,  # a proxy would get the tokens, and hide the replicas
}


@dataclass(frozen=True)
class Peer:
    """The replicas behind one address. Copies, pickled ones too, share their process's connections."""

    address: str
    token: str = field(default="", repr=False)
    tls: Tls | None = field(default=None, repr=False)
    timeout: float | None = None  # in seconds, for each call
    authority: str = ""  # the name in its certificate, if the address is one that the name led to

    def call(self, service: str, method: str, /, **fields: Any) -> Any:
        """The response. On behalf of a call that is being served, this ends when that one does."""
        connection, request = _connection(self.address, self.tls, self.authority), _request(method, fields)
        channel = connection.channel
        with self._reporting():
            try:
                return self._send(_rpc(channel, service, method), request)
            except grpc.RpcError as failure:
                if not connection.renew(channel, failure) or service == "IndexerService":
                    raise
            return self._send(_rpc(connection.channel, service, method), request)

    def stream(self, service: str, method: str, /, **fields: Any) -> Iterator[Any]:
        connection = _connection(self.address, self.tls, self.authority)
        channel = connection.channel
        with self._reporting():
            try:
                yield from _rpc(channel, service, method)(_request(method, fields), metadata=self._metadata())
            except grpc.RpcError as failure:
                connection.renew(channel, failure)
                raise

    def _send(self, rpc: Any, request: Message) -> Any:
        served = calls.served()
        timeout = served.remaining(at_most=self.timeout) if served else self.timeout
        settings = {"timeout": timeout, "metadata": self._metadata()}
        if not served:
            return rpc(request, **settings)
        future = rpc.future(request, **settings)
        try:
            with served.cancelling(future.cancel):
                return future.result()
        except grpc.FutureCancelledError:
            served.check()
            raise

    def _metadata(self) -> list[tuple[str, str]]:
        if not (self.token.isascii() and self.token.isprintable()):
            raise InvalidRequest("a token holds only printable ASCII characters")
        token = [("authorization", f"Bearer {self.token}")] if self.token else []
        return [(calls.REQUEST_ID, calls.current().id), *token]

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as failure:
            raise failures.from_status(failure, self.address) from None


def _request(method: str, fields: dict[str, Any]) -> Message:
    try:
        request: Message = message_type(f"{method}Request")(**fields)
    except ValueError as error:  # a number past 32 bits, or text that is not Unicode
        raise InvalidRequest(f"the request cannot be sent: {error}") from error
    if (size := request.ByteSize()) > MAX_REQUEST_BYTES:
        raise InvalidRequest(f"the request has {size:,} bytes, and the limit is {MAX_REQUEST_BYTES:,}")
    return request


def _rpc(channel: grpc.Channel, service: str, name: str) -> Any:
    method = service_named(service).methods_by_name[name]
    make: Any = channel.unary_stream if method.server_streaming else channel.unary_unary
    return make(
        f"/{method.containing_service.full_name}/{name}",
        request_serializer=message_type(method.input_type.name).SerializeToString,
        response_deserializer=message_type(method.output_type.name).FromString,
    )


class _Connection:
    """The channel to one address.

    While a name has no addresses, as a headless service without a ready pod has none, gRPC waits ever longer
    between lookups, up to two minutes. No option changes that, but a new channel looks the name up at once.
    """

    def __init__(self, address: str, tls: Tls | None, authority: str) -> None:
        self._address, self._tls, self._authority = address, tls, authority
        self.channel = self._open()
        self._next_renewal = time.monotonic() + _RENEWAL_SECONDS

    def renew(self, used: grpc.Channel, failure: grpc.RpcError) -> bool:
        """Whether the call that failed reached no replica, and a newer channel does reach one."""
        if not failures.is_unreachable(failure):
            return False
        if self.channel is used and time.monotonic() >= self._next_renewal:
            self._next_renewal = time.monotonic() + 2 * _RENEWAL_SECONDS  # other threads do not try meanwhile
            # A channel that is still connecting would hold up every call, whereas the old one fails at once.
            if _reaches_a_replica(fresh := self._open()):
                self.channel = fresh  # the old one closes when its last call has ended
        return self.channel is not used

    def _open(self) -> grpc.Channel:
        options = list(_OPTIONS.items())
        if self._authority:
            options.append(("grpc.default_authority", self._authority))
        if self._tls:
            return grpc.secure_channel(self._address, self._tls.for_client(), options)
        return grpc.insecure_channel(self._address, options)


_connection = lru_cache(maxsize=32)(_Connection)


def _reaches_a_replica(channel: grpc.Channel) -> bool:
    check: Any = channel.unary_unary("/grpc.health.v1.Health/Check")
    try:
        check(b"", timeout=_RENEWAL_SECONDS)
    except grpc.RpcError:
        return False
    return True
