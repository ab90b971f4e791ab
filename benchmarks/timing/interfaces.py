"""Times one request through each way of reaching an index.

Every interface has a process of its own, so none warms another's caches. The clock is the caller's, and stops
once the answer is decoded.
"""

import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, NamedTuple

import idiomary
from benchmarks.timing.files import LANGUAGE_OF
from benchmarks.timing.processes import IDIOMARY, run
from idiomary.engine.requests import ReviewedFile
from tests.services.launching import Service


class Call(NamedTuple):
    argument: str = ""
    results: str = ""  # The field of its answer that may be empty.
    tool: str = ""  # Its name in MCP.
    is_command: bool = True


QUERIES = {
    "search": Call("apis", "idioms", "get_examples"),
    "uses": Call("apis", "uses", "list_uses"),
    "show": Call("api", "definitions", "get_definition"),
    "profile": Call("apis", "repositories", is_command=False),
    "source": Call(results="text", tool="read_source", is_command=False),
    "like": Call("code", "places"),
    "review": Call("files", "files", "review_code"),  # Its subject is a path, and it need find nothing.
    "mine": Call(results="idioms"),
    "ask": Call("question", "matches", "find_apis"),
    "context": Call("task", "text", "get_context"),
    "complete": Call("prefix", "apis", is_command=False),
    "status": Call(results="repositories"),
}
CALLS = QUERIES | {"index": Call("sources"), "remove": Call("name"), "compact": Call()}
FLAGS = {"repositories": "repo", "paths": "path", "kinds": "kind", "no_tests": "no-tests"}
KEEP_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}  # An installed package has it.
CITATION = re.compile(rf"({'|'.join(map(re.escape, LANGUAGE_OF))})\b")


class Request(NamedTuple):
    call: str
    subject: tuple[str, ...] | str = ()
    options: tuple[tuple[str, Any], ...] = ()  # Further arguments, by their names in Python.

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(self.options) | ({CALLS[self.call].argument: self.subject} if self.subject else {})

    @property
    def file(self) -> dict[str, str]:
        return {"path": self.words[0], "text": Path(self.words[0]).read_text(errors="replace")}

    @property
    def words(self) -> tuple[str, ...]:
        return (self.subject,) if isinstance(self.subject, str) else self.subject

    @property
    def flags(self) -> Iterator[str]:
        for name, value in self.options:
            flag = f"--{FLAGS.get(name, name)}"
            for each in value if isinstance(value, tuple) else [value]:
                yield flag if each is True else f"{flag}={each}"


def request(call: str, subject: tuple[str, ...] | str = (), **options: Any) -> Request:
    return Request(call, subject, tuple((name, value) for name, value in options.items() if value))


class Timing(NamedTuple):
    request: Request
    seconds: float
    empty: bool


Timer = Callable[[Request], Timing]


@contextmanager
def _command(index: Path) -> Iterator[Timer]:
    def timer(request: Request) -> Timing:
        text, words = (request.subject, ["-"]) if request.call == "like" else ("", request.words)
        command = IDIOMARY, request.call, *words, "--index", index, *request.flags
        ran = run(*command, text=text, accept=(0, 1), env=KEEP_BYTECODE)
        return Timing(request, ran.seconds, empty=ran.status == 1 and request.call != "review")

    yield timer


@contextmanager
def _python(index: Path) -> Iterator[Timer]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        yield lambda request: process.submit(_time_embedded, index, request).result()


@contextmanager
def _grpc(index: Path) -> Iterator[Timer]:
    with _server(index) as server:
        yield partial(_time, partial(_call, idiomary.connect(server.address)))


@contextmanager
def _json(index: Path) -> Iterator[Timer]:
    import httpx2

    def post(request: Request) -> bool:
        body = {"files": [request.file]} if request.call == "review" else request.arguments
        response = client.post(f"/api/v1/{request.call}", json=body)
        return bool(response.raise_for_status().json().get(CALLS[request.call].results))

    with (
        _server(index, http="127.0.0.1:0") as server,
        httpx2.Client(base_url=server.logged("portal")["url"], timeout=None, trust_env=False) as client,
    ):
        server.logged("ready")
        yield partial(_time, post)


@contextmanager
def _mcp(index: Path) -> Iterator[Timer]:
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    def call_tool(request: Request) -> bool:
        is_review = request.call == "review"
        arguments = (
            {"path": request.subject, "code": request.file["text"]} if is_review else request.arguments
        )
        result = loop.call(client.call_tool, CALLS[request.call].tool, arguments)
        if result.is_error:
            raise RuntimeError(f"{request} failed over MCP: {result.content}")
        return is_review or bool(CITATION.search(result.content[0].text))  # Every result cites a file.

    server = StdioServerParameters(
        command=str(IDIOMARY), args=["mcp", f"--index={index}"], env={**os.environ}
    )
    with start_blocking_portal() as loop, loop.wrap_async_context_manager(Client(server)) as client:
        yield partial(_time, call_tool)


@contextmanager
def _server(index: Path, **flags: str) -> Iterator[Service]:
    """It may index scratch folders. By default it would keep its state in the index."""
    with (
        TemporaryDirectory() as state,
        Service(index=index, state=state, root=gettempdir(), **flags) as server,
    ):
        yield server


_open_once = cache(idiomary.open)


def _time_embedded(index: Path, request: Request) -> Timing:
    return _time(partial(_call, _open_once(index)), request)


def _call(engine: Any, request: Request) -> bool:
    arguments = {"files": [ReviewedFile(**request.file)]} if request.call == "review" else request.arguments
    answer = getattr(engine, request.call)(**arguments)
    return request.call not in QUERIES or bool(getattr(answer, QUERIES[request.call].results))


def _time(finds: Callable[[Request], bool], request: Request) -> Timing:
    start = time.perf_counter()
    found = finds(request)
    return Timing(request, time.perf_counter() - start, empty=not found)


class Interface(NamedTuple):
    open: Callable[[Path], AbstractContextManager[Timer]]
    takes: Callable[[Request], bool]
    is_warm: bool = True


INTERFACES = {
    "CLI": Interface(_command, lambda request: CALLS[request.call].is_command, is_warm=False),
    "Python": Interface(_python, lambda request: True),
    "gRPC": Interface(_grpc, lambda request: True),
    "JSON": Interface(_json, lambda request: request.call in QUERIES),
    "MCP": Interface(
        _mcp, lambda request: bool(CALLS[request.call].tool) and "method" not in request.arguments
    ),
}
