"""The web pages that show a repository's files at a commit."""

import re
from urllib.parse import quote, unquote

from idiomary.sources.listing import is_notebook
from idiomary.sources.urls import Remote

# Also reached through a host for ssh on port 443, or an alias such as github.com-work.
_PUBLIC_HOST = re.compile(r"(?:(?:alt)?ssh\.|www\.)?(github\.com|gitlab\.com|bitbucket\.org)(?:-[\w-]+)?")
_BLOB_ROUTES = {"github": "blob", "gitlab": "-/blob", "bitbucket.org": "src"}


def web_link(url: str, commit: str, folder: str = "") -> str:
    """Return the address of `folder` (empty, or ending in a slash) at a commit, or "" on unknown hosts."""
    remote = Remote.parse(url)
    if remote is None or remote.scheme == "file":
        return ""
    host = remote.host if remote.is_web else remote.host.partition(":")[0]
    if public := _PUBLIC_HOST.fullmatch(host):
        host = public[1]
    route = next((route for word, route in _BLOB_ROUTES.items() if word in host), None)
    if route is None or not re.fullmatch(r"[\w-]+(\.[\w-]+)+(:\d+)?", host):
        return ""
    project = _quote(unquote(remote.path.strip("/").removesuffix(".git")))
    return (
        f"{remote.scheme if remote.is_web else 'https'}://{host}/{project}/{route}/{commit}/{_quote(folder)}"
    )


def permalink(link: str, path: str, line: int) -> str:
    """Return the address of a line, given its source's `link`, or "" if that has none."""
    if not link:
        return ""
    if is_notebook(path):  # Hosts render notebooks, with no lines to point at.
        return link + _quote(path)
    anchor = "lines-" if link.startswith("https://bitbucket.org/") else "L"
    return f"{link}{_quote(path)}#{anchor}{line}"


def _quote(path: str) -> str:
    return quote(path, errors="surrogateescape")
