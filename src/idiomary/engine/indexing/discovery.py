"""Turns organisations into sources, and finds which of their indexed repositories are to go.

A repository is removed only on evidence. Missing from a listing is not enough, since pages shift while they
are read: the listing must have ended well, and the host must then say of that repository that it is gone.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from idiomary.engine.indexing.specs import Discovered
from idiomary.engine.indexing.updating import Progress
from idiomary.errors import IdiomaryError, NameConflict, NotFound, SourceError
from idiomary.sources.hosts import Listed, Organisation, locations_meant
from idiomary.sources.tokens import VARIABLE
from idiomary.store.manifest import Repository

if TYPE_CHECKING:
    from idiomary.sources.hosts.api import HostApi

_FEW = 5  # So many repositories may vanish at once from an organisation of any size.


@dataclass
class Discovery:
    """What some organisations hold, set against the repositories that are `known` to the index."""

    known: Mapping[str, Repository]
    progress: Progress | None = None
    specs: dict[str, Discovered] = field(default_factory=dict)  # by name
    positions: dict[str, int] = field(default_factory=dict)  # for each name, that of its organisation
    failures: list[IdiomaryError] = field(default_factory=list)
    _unwanted: set[str] = field(default_factory=set)

    @property
    def gone(self) -> list[str]:
        """A group may leave out what its subgroup, named too, still wants."""
        return sorted(self._unwanted - self.specs.keys())

    @property
    def held_already(self) -> set[str]:
        """The wanted repositories that the index has, from the same address."""
        return {name for name, spec in self.specs.items() if self._holds(name, str(spec.location))}

    def run(self, organisations: Sequence[Organisation], only: Collection[str] | None = None) -> "Discovery":
        """`only` names the repositories to look up, in place of a listing. Then none is found to be gone."""
        for position, organisation in enumerate(organisations):
            from idiomary.sources.hosts.api import HostApi  # Its HTTP client is slow to import.

            try:
                with HostApi(organisation, self._waiting) as api:
                    if only is None:
                        self._list(organisation, api, position)
                    for path in filter(None, (path_in(organisation, name) for name in only or ())):
                        self._offer(organisation, api, position, api.repository(path))
            except SourceError as error:
                self.failures.append(SourceError(f"cannot list all of {organisation.location}: {error}"))
        return self

    def _list(self, organisation: Organisation, api: "HostApi", position: int) -> None:
        listed, wanted = set(), set()
        for each in api.repositories():
            listed.add(each.path)
            wanted.add(self._offer(organisation, api, position, each))
        if not listed:
            advice = "" if api.has_token else f"; a token in {VARIABLE} would show private ones"
            raise SourceError(f"the host shows no repository in it{advice}")
        held = {name: each for name, each in self.known.items() if each.organisation == organisation.location}
        unwanted, vanished = set(), set()
        for name in sorted(held.keys() - wanted):
            path = held[name].location.removeprefix(f"{organisation.site}/")
            if path in listed or not organisation.admits(path):
                unwanted.add(name)
            elif not (found := api.repository(path)):
                vanished.add(name)
            elif self._offer(organisation, api, position, found) != name:
                unwanted.add(name)
        # A host answers alike for what is deleted and for what the caller may no longer see.
        if not api.has_token and any(held[name].listed_with_token for name in vanished):
            raise SourceError(f"it was listed with a token before, and {VARIABLE} now has none for its host")
        if len(vanished) > max(_FEW, len(held) // 2):
            raise SourceError(
                f"{len(vanished):,} of its {len(held):,} repositories have vanished, so the token may have "
                "lost its access. None was removed; if they are really gone, exclude them"
            )
        if not any(wanted) and not held:
            self.failures.append(
                SourceError(
                    f"all {len(listed):,} repositories of {organisation.location} are left out, "
                    "by the globs or as forks or archived"
                )
            )
        self._unwanted |= unwanted | vanished

    def _offer(self, organisation: Organisation, api: "HostApi", position: int, listed: Listed | None) -> str:
        """Take a repository if it is wanted, and then return its name."""
        if not listed or not organisation.wants(listed):
            return ""
        name, url = organisation.prefix + listed.path, organisation.clone_url(listed)
        if name in self.specs and self.specs[name].location != url:
            clash = f"{url} and {self.specs[name].location} would both be named {name!r}"
            self.failures.append(NameConflict(f"{clash}; give one of the organisations a prefix"))
        # One that was indexed at a ref of its own stays on that.
        elif name not in self.specs and not (self._holds(name, url) and self.known[name].is_pinned):
            self.positions[name] = position
            self.specs[name] = Discovered(
                url,
                name,
                organisation=organisation.location,
                files_url=organisation.files_url(listed),
                listed_with_token=api.has_token,
            )
        return name

    def _holds(self, name: str, url: str) -> bool:
        return name in self.known and self.known[name].location == url.removesuffix(".git")

    def _waiting(self, reason: str) -> None:
        if self.progress:
            self.progress(reason, 0, 1)


def path_in(organisation: Organisation, name: str) -> str:
    """The path that a repository of this name would have in the organisation, or "" if it can have none."""
    path = name.removeprefix(organisation.prefix)
    return path if name.startswith(organisation.prefix) and organisation.admits(path) else ""


def repositories_named(name: str, known: Mapping[str, Repository]) -> list[str]:
    """A repository's name stands for itself, and an organisation's address for all that were found in it."""
    if name in known:
        return [name]
    locations = locations_meant(name)
    if found := [each for each in known if known[each].organisation in locations]:
        return found
    raise NotFound(f"no repository is named {name!r}; `idiomary status` lists them")
