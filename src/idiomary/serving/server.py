"""The serving side of every service.

A handler is a plain method, named like its RPC in snake case. It takes the request and the caller's
permissions, and returns a message or one of the engine's answers; for a stream, it yields them.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from idiomary import deadlines
from idiomary.errors import InvalidRequest, Overloaded
from idiomary.rpc import calls, failures
from idiomary.rpc.channels import MAX_REQUEST_BYTES
from idiomary.rpc.convert import message_type, service_named, snake_case, to_message
from idiomary.rpc.tls import Tls
from idiomary.serving import metrics
from idiomary.serving.access import MAX_TOKEN_LENGTH, Permissions, Tokens, bearer
from idiomary.serving.bugs import public_error
from idiomary.serving.logs import log

LIVENESS = "liveness"
_INTERNAL = ("EmbedderService", "MatcherService")
_SPARE_THREADS = 32  # for health checks and refusals, when every other thread is taken
_OPTIONS = {
    "grpc.so_reuseport": 0,  # or a second server would silently share the port
    "grpc.max_receive_message_length": MAX_REQUEST_BYTES,
    "grpc.max_metadata_size": 2 * MAX_TOKEN_LENGTH,  # a token that lists many groups outgrows the usual 8 KB
    # A client looks for new replicas only when a connection ends. Calls under way are not affected.
    "grpc.max_connection_age_ms": 4000,
    "grpc.http2.min_ping_interval_without_data_ms": 5000,
}


class Server:
    def __init__(self, capacity: int, timeout: float) -> None:
        """Calls beyond `capacity` are refused at once, and none but a stream lasts longer than `timeout`."""
        threads = capacity + _SPARE_THREADS
        self._server = grpc.server(
            ThreadPoolExecutor(threads), options=list(_OPTIONS.items()), maximum_concurrent_rpcs=threads
        )
        self._room = threading.Semaphore(capacity)
        self._timeout = timeout
        self._health = health.HealthServicer()
        self._services: list[str] = []

    def add(self, service: str, handlers: object, tokens: Tokens) -> None:
        """Adding a service again changes nothing."""
        descriptor = service_named(service)
        if descriptor.full_name in self._services:
            return
        methods = {
            method.name: self._handler(method, getattr(handlers, snake_case(method.name)), tokens)
            for method in descriptor.methods
        }
        generic = grpc.method_handlers_generic_handler(descriptor.full_name, methods)
        self._server.add_generic_rpc_handlers([generic])
        self._services.append(descriptor.full_name)

    def start(self, address: str, tls: Tls | None) -> int:
        """Returns the port."""
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [*self._services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)
        self._health.set(LIVENESS, health_pb2.HealthCheckResponse.SERVING)
        try:
            if tls:
                port = self._server.add_secure_port(address, tls.for_server())
            else:
                port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise InvalidRequest(f"cannot listen on {address}; is it in use?") from None
        self._server.start()
        return port

    def set_ready(self, ready: bool) -> None:
        states = health_pb2.HealthCheckResponse
        for name in ("", *self._services):
            self._health.set(name, states.SERVING if ready else states.NOT_SERVING)

    def stop(self, grace: float) -> None:
        """Take no more calls, and give those under way `grace` seconds."""
        self._server.stop(grace).wait()

    def _handler(self, method: MethodDescriptor, handle: Callable[..., Any], tokens: Tokens) -> Any:
        def unary(data: bytes, context: grpc.ServicerContext) -> bytes:
            with self._admitted(method, context, tokens) as permissions:
                return _encoded(handle(_decoded(method, data), permissions))

        def stream(data: bytes, context: grpc.ServicerContext) -> Iterator[bytes]:
            with self._admitted(method, context, tokens) as permissions:
                yield from map(_encoded, handle(_decoded(method, data), permissions))

        if method.server_streaming:
            return grpc.unary_stream_rpc_method_handler(stream)
        return grpc.unary_unary_rpc_method_handler(unary)

    @contextmanager
    def _admitted(
        self, method: MethodDescriptor, context: grpc.ServicerContext, tokens: Tokens
    ) -> Iterator[Permissions]:
        """Authenticate, bound, time and log one call, and turn its failure into a status."""
        headers = {key: str(value) for key, value in context.invocation_metadata()}
        seconds = None if method.server_streaming else min(context.time_remaining(), self._timeout)
        call = calls.Call(headers.get(calls.REQUEST_ID, ""), seconds)
        if not context.add_callback(call.cancel):
            call.cancel()
        trailer = ((calls.REQUEST_ID, call.id),)
        context.set_trailing_metadata(trailer)
        start, caller, code, problem = time.monotonic(), "", grpc.StatusCode.OK, {}
        with deadlines.within(call):
            try:
                permissions = tokens.check(bearer(headers.get("authorization")))
                caller = permissions.name
                if not self._room.acquire(blocking=False):
                    raise Overloaded("the server has too many calls under way; try again shortly")
                try:
                    yield permissions
                finally:
                    self._room.release()
            except Exception as error:
                status = failures.to_status(public_error(error))
                code, problem = status.code, {"reason": status.details}
                context.set_trailing_metadata((*status.trailing_metadata, *trailer))
                context.abort(code, status.details)
            finally:
                took = time.monotonic() - start
                metrics.RPC_SECONDS.labels(method.name, code.name).observe(took)
                # One query makes many calls between services, so only failed ones are logged by default.
                routine = not problem and method.containing_service.name in _INTERNAL
                fields = {"method": method.name, "code": code.name, "seconds": round(took, 4), **problem}
                log("call", logging.DEBUG if routine else logging.INFO, error=None, caller=caller, **fields)


def _decoded(method: MethodDescriptor, data: bytes) -> Any:
    try:
        return message_type(method.input_type.name).FromString(data)
    except DecodeError:
        raise InvalidRequest(f"the request is not a valid {method.input_type.name}") from None


def _encoded(answer: Any) -> bytes:
    return (answer if isinstance(answer, Message) else to_message(answer)).SerializeToString()
