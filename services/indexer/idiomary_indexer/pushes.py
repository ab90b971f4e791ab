"""Reads the webhooks of GitHub, GitLab and Gitea: whether one is genuine, and what was pushed."""

import hmac
import json
import time
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.message import Message
from typing import NamedTuple
from urllib.parse import parse_qs

from idiomary.errors import InvalidRequest

_EVENT_HEADERS = ("X-Gitlab-Event", "X-Gitea-Event", "X-GitHub-Event")
# GitLab's system hooks name their event only in the body.
_PUSH_EVENTS = ("push", "Push Hook", "Tag Push Hook", "System Hook")
_SIGNING_PREFIX = "whsec_"
_MAX_AGE_SECONDS = 300


class Push(NamedTuple):
    path: str
    """The repository's full path on its host."""
    is_default_branch: bool


def is_genuine(headers: Message, body: bytes, secrets: Iterable[str]) -> bool:
    return any(
        hmac.compare_digest(given.encode(errors="replace"), expected.encode())
        for secret in secrets
        for given, expected in _proofs(headers, body, secret)
    )


def _proofs(headers: Message, body: bytes, secret: str) -> Iterator[tuple[str, str]]:
    """For each way of showing that one knows the secret: what was sent, and what should have been."""

    def header(name: str) -> str:
        return str(headers.get(name, ""))

    signature = hmac.digest(secret.encode(), body, "sha256").hex()
    yield header("X-Hub-Signature-256"), f"sha256={signature}"
    yield header("X-Gitea-Signature"), signature
    yield header("X-Gitlab-Token"), secret
    # GitLab's signing tokens follow the Standard Webhooks specification.
    with suppress(ValueError, OverflowError):
        sent_at = header("Webhook-Timestamp")
        if secret.startswith(_SIGNING_PREFIX) and abs(time.time() - int(sent_at)) < _MAX_AGE_SECONDS:
            key = b64decode(secret.removeprefix(_SIGNING_PREFIX), validate=True)
            digest = hmac.digest(key, f"{header('Webhook-Id')}.{sent_at}.".encode() + body, "sha256")
            for given in header("Webhook-Signature").split():
                yield given, f"v1,{b64encode(digest).decode()}"


def read_push(headers: Message, body: bytes) -> Push | None:
    """Return None for another event, such as a ping."""
    if next(filter(None, map(headers.get, _EVENT_HEADERS)), "") not in _PUSH_EVENTS:
        return None
    try:
        is_form = body.startswith(b"payload=")  # GitHub's default
        event = json.loads(parse_qs(body.decode())["payload"][0] if is_form else body)
    except (ValueError, KeyError, RecursionError):
        raise InvalidRequest("the body is not JSON") from None
    match event:
        case {"ref": str(ref), "project": {"path_with_namespace": str(path), **repository}}:
            pass
        case {"ref": str(ref), "repository": {"full_name": str(path), **repository}}:
            pass
        case _ if headers.get("X-Gitlab-Event") == "System Hook":
            return None
        case _:
            raise InvalidRequest("the push names no ref or no repository")
    default = repository.get("default_branch")
    return Push(path, not default or ref == f"refs/heads/{default}")
