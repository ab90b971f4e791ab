"""What the clients ask, and what they get back."""

import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import httpx2

from benchmarks.timing.workload import draw_workload
from idiomary.errors import IdiomaryError
from idiomary.rpc.client import Client
from idiomary.rpc.failures import error_for, reason_of

SHARES = {
    "search exact": 33,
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
    def __init__(self, corpus: Path, repositories: list[str], seed: int) -> None:
        self._workload = workload = draw_workload(corpus, _QUERIES, seed)
        self._apis = workload.single + workload.multi
        self._repositories = repositories

    def draw(self, feature: str, rng: random.Random) -> tuple[str, dict[str, Any]]:
        """A query's name and its arguments."""
        query, _, method = feature.partition(" ")
        apis = rng.choice(self._apis)
        arguments: dict[str, Any] = {
            "search": {"apis": apis, "method": method},
            "uses": {"apis": apis},
            "like": {"code": rng.choice(self._workload.snippets)},
            "ask": {"question": rng.choice(self._workload.questions)},
            "complete": {"prefix": rng.choice(self._workload.prefixes)},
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
        return attempt(feature, "gRPC", lambda: getattr(self.grpc, query)(**arguments))

    def _post(self, query: str, arguments: dict[str, Any]) -> None:
        response = self.http.post(f"/api/v1/{query}", json=arguments)
        if response.headers.get("content-type") == "application/json" and "error" in (
            body := response.json()
        ):
            raise error_for(**body["error"])
        response.raise_for_status()
