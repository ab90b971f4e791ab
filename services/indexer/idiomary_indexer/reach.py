"""What the indexer may read on a caller's word: files under its roots, and repositories on its git hosts."""

import os
from collections.abc import Iterable
from pathlib import Path

from idiomary.errors import IdiomaryError, InvalidRequest, PermissionDenied
from idiomary.sources.gitdir import places_read
from idiomary.sources.tokens import VARIABLE
from idiomary.sources.urls import Remote


def forbid_redirects() -> None:
    """For every git that this process runs, or a listed host could send it on to any other."""
    inherited = os.environ.get("GIT_CONFIG_PARAMETERS", "")
    os.environ["GIT_CONFIG_PARAMETERS"] = f"{inherited} 'http.followRedirects=false'".strip()


class Reach:
    def __init__(self, roots: Iterable[Path], hosts: Iterable[str]) -> None:
        self._roots = [root.resolve() for root in roots]
        self._hosts = {host.lower() for host in hosts}

    def check(self, location: str) -> None:
        """A location is told apart as `open_source` does it."""
        if not location or "\0" in location:
            raise InvalidRequest("a source needs a location: a folder, a file or a git URL")
        if os.path.lexists(location) or not (remote := Remote.parse(location)):
            self.check_path(location)
            return self._check_repository(location)
        remote.check()
        if remote.scheme == "file" or remote.host not in self._hosts:
            raise PermissionDenied(f"{remote.location} is not on a host given to the indexer with --git-host")
        if remote.query or (remote.user and remote.scheme in ("http", "https")):
            raise InvalidRequest(
                "the indexer would have to store the credentials in this URL; "
                f"give it a token in {VARIABLE}, a git credential helper or an ssh key instead"
            )
        return None

    def check_path(self, location: str) -> None:
        """Links are followed first, and the answer is the same whether or not the path exists."""
        if "\0" in location or not self._holds(Path(os.path.realpath(location))):
            raise PermissionDenied(f"{location} is not in a folder given to the indexer with --root")

    def _check_repository(self, location: str) -> None:
        """A `.git` can lead git to any repository on this machine, and a ref would then read its files."""
        path = Path(os.path.realpath(location))
        folder = path if os.path.isdir(path) else path.parent  # noqa: PTH112 (Path.is_dir can raise)
        try:
            is_within = all(map(self._holds, places_read(folder)))
        except (OSError, IdiomaryError) as error:
            raise PermissionDenied(
                f"cannot tell where the git repository of {location} lies: {error}"
            ) from None
        if not is_within:
            raise PermissionDenied(
                f"the git repository of {location} is not wholly in folders given to the indexer with --root"
            )

    def _holds(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self._roots))
