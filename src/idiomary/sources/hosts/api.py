"""Asks a host's API about repositories. Every request goes to that API, wherever an answer may point."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from itertools import count
from typing import Any

import httpx2

from idiomary.errors import SourceError
from idiomary.sources.hosts.dialects import Listed
from idiomary.sources.hosts.organisation import Organisation
from idiomary.sources.tokens import VARIABLE, token_for, without_token
from idiomary.sources.waiting import pause

_TIMEOUT_SECONDS = 60
_PAUSES = (0.5, 2, 6)  # in seconds, before each further attempt after a fault that may pass
_MAX_WAIT_SECONDS = 300  # The indexer's other work waits too, so a longer limit is left to a later sync.
_USUAL_WAIT_SECONDS = 60  # what GitHub asks for when it names no time
_MAX_PAGES, _MAX_REDIRECTS = 2000, 3

_limited_until: dict[str, float] = {}  # for each API. A limit outlasts the listing that met it.


class HostApi(AbstractContextManager["HostApi"]):
    """Its methods raise SourceError. `waiting` is told what is waited for, and ends that by raising."""

    def __init__(self, organisation: Organisation, waiting: Callable[[str], object]) -> None:
        self._organisation, self._dialect, self._waiting = organisation, organisation.dialect, waiting
        self._root = self._dialect.api(organisation.site)
        self._token = token_for(organisation.remote)
        self.has_token = bool(self._token)
        headers = {"Accept": "application/json", "User-Agent": "idiomary"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        self._client = httpx2.Client(headers=headers, timeout=_TIMEOUT_SECONDS)

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def repositories(self) -> Iterator[Listed]:
        """All of the organisation's, including those that are not wanted."""
        url = httpx2.URL(self._root + self._dialect.listing(self._organisation.path))
        for _ in range(_MAX_PAGES):
            response = self._get(url)
            yield from self._read(response, list)
            if not (following := response.links.get("next", {}).get("url")):
                return
            url = url.copy_merge_params(httpx2.QueryParams(following.partition("?")[2]))
        raise SourceError(f"its listing does not end within {_MAX_PAGES:,} pages")

    def repository(self, path: str) -> Listed | None:
        """Return None if the host knows none. One that was renamed comes with its new path."""
        response = self._get(httpx2.URL(self._root + self._dialect.repository(path)))
        if response.status_code == HTTPStatus.NOT_FOUND:
            return None
        return self._read(response, lambda entry: [entry])[0]

    def _read(self, response: httpx2.Response, entries: Callable[[Any], list[Any]]) -> list[Listed]:
        if not response.is_success:
            raise SourceError(self._refusal(response))
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            found = list(map(self._dialect.read, entries(response.json())))
            if all(isinstance(each.path, str) and isinstance(each.page, str) for each in found):
                return found
        raise SourceError(f"{self._root} does not answer as the API of {self._organisation.kind} does")

    def _refusal(self, response: httpx2.Response) -> str:
        """The body is left out, since it could quote the token."""
        status = response.status_code
        refusal = f"{self._root} answered {status} {httpx2.codes.get_reason_phrase(status)}".strip()
        if response.is_redirect:
            return f"{refusal}, which is not followed; give the address that the host itself uses"
        if status not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
            return refusal
        if self._token:
            return f"{refusal}; check the address, and that the token is valid and may read the organisation"
        remote = self._organisation.remote
        host = remote.host if remote.scheme == "https" else f"http://{remote.host}"
        return f"{refusal}; check the address, or give a token as {VARIABLE}={host}=TOKEN"

    def _get(self, url: httpx2.URL) -> httpx2.Response:
        response = self._persist(url)
        for _ in range(_MAX_REDIRECTS):
            target = response.next_request.url if response.next_request else None
            if not target or not str(target).startswith(f"{httpx2.URL(self._root)}/"):
                break
            response = self._persist(target)
        return response

    def _persist(self, url: httpx2.URL) -> httpx2.Response:
        """Keep within the rate limit, and try again after a fault that may pass."""
        for attempt in count():
            self._wait_for_limit()
            is_last = attempt == len(_PAUSES)
            try:
                response = self._client.get(url)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                if is_last:
                    reason = without_token(str(error) or type(error).__name__, self._token)
                    raise SourceError(f"cannot reach {self._root}: {reason}") from None
            else:
                seconds = _seconds_to_hold_off(response)
                _limited_until[self._root] = time.monotonic() + (seconds or 0)
                is_limited = seconds is not None and response.is_client_error
                if is_last or not (response.is_server_error or is_limited):
                    break
            pause(_PAUSES[attempt], lambda: self._waiting("Trying the host again"))
        return response

    def _wait_for_limit(self) -> None:
        self._waiting(f"Listing {self._organisation.path}")
        seconds = _limited_until.get(self._root, 0) - time.monotonic()
        if seconds > _MAX_WAIT_SECONDS:
            raise SourceError(f"the host's rate limit is used up for another {seconds / 60:.0f} minutes")
        pause(seconds, lambda: self._waiting("Waiting for the host's rate limit"))


def _seconds_to_hold_off(response: httpx2.Response) -> float | None:
    """How long the host asks to be left alone. GitHub's headers begin with "x-", and GitLab's do not."""
    headers = {name.removeprefix("x-"): value for name, value in response.headers.items()}
    with suppress(KeyError, ValueError):
        # By the host's own clock, if it gives that.
        now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        if after := headers.get("retry-after"):
            return int(after) if after.isdigit() else parsedate_to_datetime(after).timestamp() - now
        if headers["ratelimit-remaining"] == "0":
            return int(headers["ratelimit-reset"]) - now
    is_limited = response.status_code == HTTPStatus.TOO_MANY_REQUESTS or (
        response.status_code == HTTPStatus.FORBIDDEN and "rate limit" in response.text
    )
    return _USUAL_WAIT_SECONDS if is_limited else None
