"""The JSON API: each query at /api/v1/NAME, with the fields of its gRPC request and response."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from idiomary.errors import InvalidRequest, NotFound
from idiomary.rpc.convert import message_type, service_named, snake_case, to_json, to_request
from idiomary.rpc.v1.status_pb2 import StatusRequest
from idiomary.serving.paging import status_page
from idiomary_portal.access import Access
from idiomary_portal.statuses import json_failure


def routes(access: Access) -> list[Route]:
    services = map(service_named, ["SearcherService", "StatusService"])
    methods = [method for service in services for method in service.methods]
    queries = {snake_case(method.name): message_type(method.input_type.name) for method in methods}
    unknown = NotFound(f"there is no such query; under /api/v1/ are {', '.join(queries)}")
    return [
        *(_route(access, query, request_type) for query, request_type in queries.items()),
        Route("/api/{rest:path}", lambda _: json_failure(unknown), methods=["GET", "POST"]),
    ]


def _route(access: Access, query: str, request_type: type[Message]) -> Route:
    def answer(request: Request, body: bytes) -> Response:
        try:
            engine, message = access.engine(request), request_type()
            with _reading(message):
                json_format.ParseDict(_fields(request.query_params, message), message)
                json_format.Parse(body or "{}", message)
            if isinstance(message, StatusRequest):
                found = status_page(engine, message)
            else:
                found = engine.answer(to_request(message))
            return Response(to_json(found), media_type="application/json")
        except Exception as error:
            return json_failure(error)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, request, await request.body())

    return Route(f"/api/v1/{query}", endpoint, methods=["GET", "POST"])


def _fields(parameters: QueryParams, message: Message) -> dict[str, Any]:
    """A query string as proto3 JSON, which already takes numbers as strings."""
    fields: dict[str, Any] = dict(parameters)
    for field in message.DESCRIPTOR.fields:
        if field.name in fields and field.is_repeated:
            fields[field.name] = parameters.getlist(field.name)
        elif field.name in fields and field.type == field.TYPE_BOOL:
            fields[field.name] = {"true": True, "false": False}.get(fields[field.name], fields[field.name])
    return fields


@contextmanager
def _reading(message: Message) -> Iterator[None]:
    try:
        yield
    except (json_format.ParseError, UnicodeDecodeError) as error:
        raise InvalidRequest(f"this is not a valid {message.DESCRIPTOR.name}: {error}") from error
