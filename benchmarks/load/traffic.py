"""What the clients ask, and what they get back."""

import ast
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import httpx2

from benchmarks.timing.workload import draw_workload
from benchmarks.usage.corpus import parse, source_files
from idiomary.errors import IdiomaryError
from idiomary.rpc.client import Client
from idiomary.rpc.failures import error_for, reason_of

SHARES = {
    "search hybrid": 25,
    "search exact": 8,
    "search neural": 2,
    "uses": 15,
    "like": 5,
    "ask": 10,
    "complete": 30,
    "status": 5,
}
JSON_SHARE = 0.3
FILTERED_SHARE = 0.1  # limited to one repository
_QUERIES = 3000
_QUESTIONS = Path(__file__).parents[1] / "data/questions.tsv"
_SNIPPET_FILES = 200
_SNIPPET_LINES = 8


class Outcome(NamedTuple):
    feature: str
    transport: str
    seconds: float
    error: str  # its kind; empty for none
    message: str


def attempt(feature: str, transport: str, call: Callable[[], object]) -> Outcome:
    start, kind, message = time.perf_counter(), "", ""
    try:
        call()
    except (IdiomaryError, httpx2.HTTPError) as error:
        kind = reason_of(error) if isinstance(error, IdiomaryError) else type(error).__name__
        message = str(error)
    return Outcome(feature, transport, time.perf_counter() - start, kind, message)


class Mix:
    """Names and snippets come from the corpus, and questions from `ask`'s development set."""

    def __init__(self, corpus: Path, repositories: list[str], seed: int) -> None:
        workload = draw_workload(corpus, _QUERIES, seed)
        self._apis = workload.single + workload.multi
        self._snippets = _snippets(corpus, random.Random(seed))
        self._questions = [line.partition("\t")[0] for line in _QUESTIONS.read_text("utf-8").splitlines()[1:]]
        self._repositories = repositories

    def draw(self, feature: str, rng: random.Random) -> tuple[str, dict[str, Any]]:
        """A query's name and its arguments."""
        query, _, method = feature.partition(" ")
        apis = rng.choice(self._apis)
        arguments: dict[str, Any] = {
            "search": {"apis": apis, "method": method},
            "uses": {"apis": apis},
            "like": {"code": rng.choice(self._snippets)},
            "ask": {"question": rng.choice(self._questions)},
            "complete": {"prefix": apis[0][: rng.randint(1, len(apis[0])) + 1]},
            "status": {},
        }[query]
        if rng.random() < FILTERED_SHARE:
            arguments["repositories"] = [rng.choice(self._repositories)]
        return query, arguments


@dataclass(frozen=True)
class Clients:
    mix: Mix
    grpc: Client
    http: httpx2.Client

    def keep_asking(self, rng: random.Random, done: threading.Event) -> list[Outcome]:
        """One client, which sends its next request as soon as it has an answer."""
        outcomes = []
        while not done.is_set():
            outcomes.append(self.ask(rng.choices(list(SHARES), list(SHARES.values()))[0], rng))
        return outcomes

    def ask(self, feature: str, rng: random.Random) -> Outcome:
        query, arguments = self.mix.draw(feature, rng)
        if rng.random() < JSON_SHARE:
            return attempt(feature, "JSON", lambda: self._post(query, arguments))
        return attempt(feature, "gRPC", lambda: self.grpc.relay(query, arguments))

    def _post(self, query: str, arguments: dict[str, Any]) -> None:
        response = self.http.post(f"/api/v1/{query}", json=arguments)
        if response.headers.get("content-type") == "application/json" and "error" in (
            body := response.json()
        ):
            raise error_for(**body["error"])
        response.raise_for_status()


def _snippets(corpus: Path, rng: random.Random) -> list[str]:
    """Short statements that call a method or a module's function."""
    files = source_files(corpus)
    return [
        ast.unparse(node)
        for file in rng.sample(files, min(_SNIPPET_FILES, len(files)))
        for node in ast.walk(parse(file.read_bytes()))
        if isinstance(node, ast.Assign | ast.With | ast.For)
        and node.end_lineno - node.lineno < _SNIPPET_LINES
        and any(
            isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute) for each in ast.walk(node)
        )
    ]
