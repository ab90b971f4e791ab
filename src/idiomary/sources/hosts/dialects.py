"""Where the hosts' addresses and APIs differ."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote


class Listed(NamedTuple):
    """A repository, as its host describes it. Its clone URL is left out, since that could be anywhere."""

    path: str
    page: str
    is_fork: bool
    is_archived: bool
    has_code: bool  # A project may be only an issue tracker, or be blocked by its host.


class Gitea:
    """Forgejo has the same API."""

    blob_route = "src/commit"

    def split(self, path: str) -> tuple[str, str]:
        """From the path of an organisation's address: where the site begins, and the organisation."""
        site, _, organisation = path.rpartition("/")
        return site, organisation

    def api(self, site: str) -> str:
        return f"{site}/api/v1"

    def listing(self, organisation: str) -> str:
        return f"/orgs/{organisation}/repos?limit=100"

    def repository(self, path: str) -> str:
        return f"/repos/{path}"

    def read(self, entry: dict[str, Any]) -> Listed:
        has_code = entry.get("has_code", True) and not entry.get("disabled")
        return Listed(entry["full_name"], entry["html_url"], entry["fork"], entry["archived"], has_code)


class GitHub(Gitea):
    """Gitea's API follows GitHub's."""

    blob_route = "blob"

    def split(self, path: str) -> tuple[str, str]:
        return super().split(re.sub(r"^/orgs(/[^/]+).*", r"\1", path))

    def api(self, site: str) -> str:
        """GitHub's own sites have a host for the API, and Enterprise Server has a path."""
        if own := re.fullmatch(r"https://(github\.com|[\w-]+\.ghe\.com)", site):
            return f"https://api.{own[1]}"
        return f"{site}/api/v3"

    def listing(self, organisation: str) -> str:
        # Oldest first, so that a new repository shifts no page.
        return f"/orgs/{organisation}/repos?type=all&sort=created&direction=asc&per_page=100"


class GitLab:
    blob_route = "-/blob"

    def split(self, path: str) -> tuple[str, str]:
        """Groups nest, so only the `/groups/` in a group's own address shows where a site begins."""
        site, marker, group = path.partition("/groups/")
        return (site, group) if marker else ("", path.removeprefix("/"))

    def api(self, site: str) -> str:
        return f"{site}/api/v4"

    def listing(self, organisation: str) -> str:
        query = "include_subgroups=true&with_shared=false&order_by=id&sort=asc&per_page=100"
        return f"/groups/{quote(organisation, safe='')}/projects?{query}"

    def repository(self, path: str) -> str:
        return f"/projects/{quote(path, safe='')}"

    def read(self, entry: dict[str, Any]) -> Listed:
        """An anonymous caller may get a short entry, which says nothing of forks or archives."""
        is_fork, is_archived = bool(entry.get("forked_from_project")), bool(entry.get("archived"))
        has_code = entry.get("repository_access_level") != "disabled"
        return Listed(entry["path_with_namespace"], entry["web_url"], is_fork, is_archived, has_code)


DIALECTS: dict[str, Gitea | GitLab] = {"github": GitHub(), "gitlab": GitLab(), "gitea": Gitea()}
