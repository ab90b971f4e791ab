"""What visitors are told of a failure.

They have no command line, and the servers' addresses and paths are not theirs to see. Those go to the log.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import cast

from idiomary import errors
from idiomary.engine.answers import SearchResponse
from idiomary.engine.interface import Queries
from idiomary.engine.requests import Answer, Request
from idiomary.errors import IdiomaryError
from idiomary.rpc import calls, failures
from idiomary.serving.logs import log

_COMMAND = re.compile(r";[^;]*`idiomary [^;]*")  # a clause that advises one
_ABOUT_THE_SERVERS = ("there is no index at ", "the server at ", "the call to ")
_UNREADABLE = "the index cannot be read"
_PLAIN: dict[type[IdiomaryError], str] = {
    errors.Overloaded: "too many searches are under way; try again shortly",
    errors.DeadlineExceeded: "this took too long; try again, or narrow it with a filter",
    errors.ModelUnavailable: "the model that compares code does not answer; try again shortly",
    errors.Unavailable: "the search service does not answer; try again shortly",
    errors.StorageError: _UNREADABLE,
    errors.IndexDamaged: _UNREADABLE,
    errors.IndexTooNew: _UNREADABLE,
    errors.ModelError: "the model that compares code cannot be loaded",
    errors.MissingExtra: "the search service is not fully installed",
}


@dataclass(frozen=True)
class ForVisitors(Queries):
    engine: Queries

    def answer(self, request: Request[Answer]) -> Answer:
        with plainly():
            answer = self.engine.answer(request)
        if isinstance(answer, SearchResponse) and answer.notice:
            plain = "Searched with the exact method, since the model does not answer."
            notice = plain if answer.degraded else _COMMAND.sub(".", answer.notice)
            return cast(Answer, replace(answer, notice=notice))
        return answer


@contextmanager
def plainly() -> Iterator[None]:
    try:
        yield
    except errors.ProviderUnavailable:
        raise
    except IdiomaryError as error:
        message = failures.message_of(error)
        plain = next((text for kind, text in _PLAIN.items() if isinstance(error, kind)), "")
        if plain or message.startswith(_ABOUT_THE_SERVERS):
            log("query failed", logging.WARNING, reason=message)
            message = f"{plain or _UNREADABLE} (request `{calls.current().id}`)"
        raise failures.error_for(failures.reason_of(error), _COMMAND.sub("", message)) from error
