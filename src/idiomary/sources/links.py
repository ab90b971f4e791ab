"""The web pages that show a repository's files at a commit."""

import os
import re
import shlex
import subprocess
from urllib.parse import quote, unquote

from idiomary.sources.urls import Remote

# Over ssh these are also reached as ssh.github.com, or through an alias such as work.github.com.
_PUBLIC_HOST = re.compile(r"(?:[\w-]+\.)?(github\.com|gitlab\.com|bitbucket\.org)")
# No top-level domain looks like the end of github.com-work.
_ALIAS_ENDING = re.compile(r"(\.(?!xn--)[a-z]+)[-_][\w-]*$")
_SSH_SECONDS = 5
_BLOB_ROUTES = {"github": "blob", "gitlab": "-/blob", "bitbucket.org": "src"}


def web_link(url: str, commit: str, folder: str = "") -> str:
    """Return the address of `folder` (empty, or ending in a slash) at a commit, or "" on unknown hosts."""
    remote = Remote.parse(url)
    if remote is None or remote.scheme == "file":
        return ""
    host = (
        remote.host if remote.is_web else _ALIAS_ENDING.sub(r"\1", _unaliased(remote.host.partition(":")[0]))
    )
    if public := _PUBLIC_HOST.fullmatch(host):
        host = public[1]
    route = next((route for word, route in _BLOB_ROUTES.items() if word in host), None)
    if route is None or not re.fullmatch(r"[\w-]+(\.[\w-]+)+(:\d+)?", host):
        return ""
    project = _quote(unquote(remote.path.strip("/").removesuffix(".git")))
    return (
        f"{remote.scheme if remote.is_web else 'https'}://{host}/{project}/{route}/{commit}/{_quote(folder)}"
    )


def _unaliased(host: str) -> str:
    """Return the host name that the user's ssh settings give an alias. No connection is made."""
    if not re.fullmatch(r"\w[\w.-]*", host):
        return host
    try:
        ssh = shlex.split(os.environ.get("GIT_SSH_COMMAND") or "ssh")
        settings = subprocess.check_output(
            [*map(os.path.expanduser, ssh), "-G", "-o", "CanonicalizeHostname=no", host],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
            timeout=_SSH_SECONDS,
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return host
    # A numeric address, or a name under the host's own, is only the way in for ssh.
    named = re.search(r"^hostname ([\w.-]*[a-z][\w-]*)$", settings, re.MULTILINE)
    return named[1] if named and not named[1].endswith(f".{host}") else host


def permalink(link: str, path: str, line: int, cell: int = 0) -> str:
    """Return the address of a line, given its source's `link`, or "" if that has none."""
    if not link:
        return ""
    if cell:  # Hosts render a file of cells, and give it no lines to point at.
        return link + _quote(path)
    anchor = "lines-" if link.startswith("https://bitbucket.org/") else "L"
    return f"{link}{_quote(path)}#{anchor}{line}"


def _quote(path: str) -> str:
    return quote(path, errors="surrogateescape")
