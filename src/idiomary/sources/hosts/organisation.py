"""An organisation on a code host, and which of its repositories are wanted."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from fnmatch import fnmatchcase

from idiomary.errors import InvalidRequest, SourceError
from idiomary.sources.hosts.dialects import DIALECTS, Gitea, GitLab, Listed
from idiomary.sources.tokens import VARIABLE
from idiomary.sources.urls import Remote

# No part of a path can lead out of the organisation, or end the path of a URL.
_PATH = re.compile(r"(?:/(?!\.\.?(?:/|$))[\w.+~-]+)+", re.ASCII)


@dataclass(frozen=True)
class Organisation:
    """As a source, it stands for its repositories, each named `prefix` and its full path on the host."""

    kind: str
    """"github", "gitlab" or "gitea"."""
    url: str
    _: KW_ONLY
    include: Sequence[str] = ()
    """Globs of paths, with or without the organisation's own. With none, all are included."""
    exclude: Sequence[str] = ()
    forks: bool = False
    archived: bool = False
    prefix: str = ""

    def __post_init__(self) -> None:
        if self.kind not in DIALECTS:
            raise InvalidRequest(f"the kind of host must be one of {', '.join(DIALECTS)}")
        for name in ("include", "exclude"):  # One glob may be given on its own.
            globs = getattr(self, name)
            object.__setattr__(self, name, (globs,) if isinstance(globs, str) else tuple(globs))
        if self.remote.user or self.remote.query:
            raise InvalidRequest(f"an organisation's address takes no credentials or query; set {VARIABLE}")

    @property
    def dialect(self) -> Gitea | GitLab:
        return DIALECTS[self.kind]

    @property
    def remote(self) -> Remote:
        remote = Remote.parse(self.url)
        if not (remote and remote.is_web and _PATH.fullmatch(remote.path.rstrip("/"))):
            raise InvalidRequest("name an organisation by its web address, such as https://HOST/payments")
        try:
            remote.check()
        except SourceError as error:
            raise InvalidRequest(str(error)) from None
        return replace(remote, path=remote.path.rstrip("/"))

    @property
    def site(self) -> str:
        remote = self.remote
        return f"{remote.scheme}://{remote.host}{self.dialect.split(remote.path)[0]}"

    @property
    def path(self) -> str:
        return self.dialect.split(self.remote.path)[1]

    @property
    def location(self) -> str:
        """One spelling for the organisation. Hosts ignore case."""
        return f"{self.site}/{self.path.lower()}"

    def holds(self, path: str) -> bool:
        return path.lower().startswith(f"{self.path.lower()}/") and bool(_PATH.fullmatch(f"/{path}"))

    def admits(self, path: str) -> bool:
        """Whether a repository's path is in the organisation and passes the globs."""
        spellings = path.lower(), path[len(self.path) + 1 :].lower()

        def fits(globs: Sequence[str]) -> bool:
            return any(fnmatchcase(each, glob.lower()) for glob in globs for each in spellings)

        return self.holds(path) and fits(self.include or ["*"]) and not fits(self.exclude)

    def wants(self, listed: Listed) -> bool:
        is_left_out = (listed.is_fork and not self.forks) or (listed.is_archived and not self.archived)
        return self.admits(listed.path) and listed.has_code and not is_left_out

    def clone_url(self, listed: Listed) -> str:
        return f"{self.site}/{listed.path}.git"

    def files_url(self, listed: Listed) -> str:
        """What a commit follows in a link. Browsers may know the host by another address than we do."""
        page = Remote.parse(listed.page)
        is_usable = page and page.is_web and listed.page.endswith(f"/{listed.path}")
        start = page.location if page and is_usable else f"{self.site}/{listed.path}"
        return f"{start}/{self.dialect.blob_route}/"


def locations_meant(address: str) -> set[str]:
    """The `location` of an organisation with this address, on each kind of host. A name has none."""
    with suppress(InvalidRequest):
        return {Organisation(kind, address).location for kind in DIALECTS}
    return set()
