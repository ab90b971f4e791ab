"""Asks a host where a repository's HEAD stands, with one request of version 2 of git's protocol.

`git ls-remote` costs half as much as fetching a small repository: it starts three processes, connects afresh,
makes two requests, and is sent every ref that the host has, with one for each pull request.
"""

import re
from contextlib import suppress

import httpx2

from idiomary.sources.tokens import git_credentials, token_for
from idiomary.sources.urls import Remote

_HEADERS = {
    "Content-Type": "application/x-git-upload-pack-request",
    "Git-Protocol": "version=2",
    "User-Agent": "git/idiomary",  # Some hosts speak the protocol only to an agent with such a name.
}
_ANSWER = re.compile(rb"[0-9a-f]{4}([0-9a-f]{40}|[0-9a-f]{64}) HEAD\n?0000")
_TIMEOUT_SECONDS = 10


class Heads:
    """It keeps its connections until it is closed, and may serve many threads."""

    def __init__(self) -> None:
        self._client = httpx2.Client(headers=_HEADERS, timeout=_TIMEOUT_SECONDS)
        self._closed_hosts: set[str] = set()

    def close(self) -> None:
        self._client.close()

    def commit(self, remote: Remote, *, like: str) -> str:
        """`like` is an earlier commit, which shows the kind of hash. Returns "" if git must be asked."""
        if remote.host in self._closed_hosts:
            return ""
        capabilities = _packet("object-format=sha256") if len(like) == 64 else ""
        request = f"{_packet('command=ls-refs')}{capabilities}0001{_packet('ref-prefix HEAD')}0000"
        token = token_for(remote)
        headers = {"Authorization": f"Basic {git_credentials(token)}"} if token else {}
        with suppress(httpx2.HTTPError):
            response = self._client.post(f"{remote.url}/git-upload-pack", content=request, headers=headers)
            if response.is_success and (answer := _ANSWER.fullmatch(response.content)):
                return answer[1].decode()
            if response.is_success or response.status_code == httpx2.codes.NOT_FOUND:
                return ""
        # Git may have credentials or a way there that we lack, and hosts ban callers that keep failing.
        self._closed_hosts.add(remote.host)
        return ""


def _packet(line: str) -> str:
    """Its length comes first, and counts itself and the newline."""
    return f"{len(line) + 5:04x}{line}\n"
