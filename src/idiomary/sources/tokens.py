"""The tokens of code hosts. Each is bound to one scheme, host and port, whoever names a source."""

import os
import re
from base64 import b64encode

from idiomary.errors import SourceError
from idiomary.sources.urls import Remote

VARIABLE = "IDIOMARY_HOST_TOKENS"

_ENTRY = re.compile(r"(?:(https?)://)?([\w.:\[\]-]+)/?\s*=\s*([!-~]+)", re.ASCII)


def host_tokens() -> dict[str, str]:
    """The tokens by origin. A host with no scheme is an https one, so none goes in the clear by accident."""
    tokens = {}
    for entry in filter(None, map(str.strip, re.split(r"[,\n]", os.environ.get(VARIABLE, "")))):
        if not (match := _ENTRY.fullmatch(entry)):  # It is not repeated, since it may be a bare token.
            raise SourceError(f"{VARIABLE} must have the form HOST[:PORT]=TOKEN, with commas between hosts")
        tokens[_origin(match[1] or "https", match[2])] = match[3]
    return tokens


def token_for(remote: Remote) -> str:
    """Return "" if there is none. Credentials in the URL itself come first."""
    if not remote.is_web or remote.user or remote.query:
        return ""
    return host_tokens().get(_origin(remote.scheme, remote.host), "")


def git_credentials(token: str) -> str:
    """For basic authentication. A GitHub App's token needs this user name, and other tokens take any."""
    return b64encode(f"x-access-token:{token}".encode()).decode()


def without_token(text: str, token: str) -> str:
    """A server's reply may quote what it was sent."""
    return text.replace(git_credentials(token), "***").replace(token, "***") if token else text


def _origin(scheme: str, host: str) -> str:
    return f"{scheme}://{host.lower().removesuffix(':443' if scheme == 'https' else ':80')}"
