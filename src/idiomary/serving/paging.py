"""Pages of a sorted list. A token is the last key on the page before, so it survives changes to the list."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from operator import attrgetter
from typing import Any, TypeVar

from idiomary.engine.answers import StatusResponse
from idiomary.engine.interface import Queries
from idiomary.engine.names.parsing import check_range
from idiomary.engine.requests import Filters
from idiomary.rpc.convert import to_arguments
from idiomary.rpc.v1.status_pb2 import StatusRequest

MAX_PAGE_SIZE = 1000

Item = TypeVar("Item")


def page_of(items: Iterable[Item], key: Callable[[Item], str], request: Any) -> tuple[list[Item], str]:
    """The page that a request's `page_size` and `page_token` ask for, and the token of the next."""
    size = request.page_size if request.HasField("page_size") else MAX_PAGE_SIZE
    check_range("page_size", size, MAX_PAGE_SIZE)
    rest = [item for item in items if key(item) > request.page_token]
    return rest[:size], key(rest[size - 1]) if len(rest) > size else ""


def status_page(engine: Queries, request: StatusRequest) -> StatusResponse:
    arguments = to_arguments(request)
    whole = engine.status(**{name: arguments[name] for name in ("verify", *Filters.__annotations__)})
    page, token = page_of(whole.repositories, attrgetter("name"), request)
    return replace(whole, repositories=page, next_page_token=token)
