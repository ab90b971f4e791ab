"""Where each repository is read from: by the declared list, by the request that added it, or by the index."""

import json
import logging
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from idiomary.engine.embedded import Engine
from idiomary.engine.indexing.discovery import path_in, repositories_named
from idiomary.engine.indexing.specs import SourceSpec, rediscovered
from idiomary.errors import InvalidRequest, NotFound, PermissionDenied, Unavailable
from idiomary.serving.logs import log
from idiomary.sources.hosts import Organisation, locations_meant
from idiomary.sources.urls import Remote
from idiomary.store.manifest import Repository
from idiomary_indexer.declaration import Declaration, read_declaration
from idiomary_indexer.journal import Journal
from idiomary_indexer.reach import Reach

_ADDED, _ORGANISATIONS, _DECLARED = "added.json", "organisations.json", "declared.json"


class Registry:
    def __init__(self, engine: Engine, reach: Reach, journal: Journal, declaration: Path | None) -> None:
        self._engine, self._reach, self._journal, self._declaration = engine, reach, journal, declaration

    def declared(self) -> Declaration:
        """The file is read each time, so an edit needs no restart. Its entries need no root or git host."""
        return read_declaration(self._declaration)

    def known(self) -> set[str]:
        """Safe for any caller: what is wrong with a bad list may name any repository, and is not told."""
        try:
            return self.declared().sources.keys() | self.indexed().keys()
        except InvalidRequest as error:
            log("bad repository list", logging.ERROR, reason=str(error))
            raise Unavailable("the indexer cannot use its repository list; its log says why") from error

    def indexed(self) -> Mapping[str, Repository]:
        return self._engine.corpus().snapshot.manifest.repositories

    def organisations(self) -> dict[str, Organisation]:
        """By location: those that are declared, and those that were added and are still within reach."""
        found = self.declared().organisations
        for location, fields in self._recalled(_ORGANISATIONS).items():
            if location not in found and self._is_in_reach(location, location):
                found[location] = Organisation(**fields)
        return found

    def sources(self, names: Collection[str]) -> list[SourceSpec]:
        """Those of some repositories, or of all that are within reach and that no listing will give."""
        declared, indexed, added = self.declared().sources, self.indexed(), self._recalled(_ADDED)
        organisations, found = self.organisations(), []
        for name in names or sorted(declared.keys() | indexed.keys()):
            if name in declared:
                found.append(declared[name])
            elif not (known := indexed.get(name)):
                raise NotFound(f"no repository is named {name!r}; `idiomary status` lists them")
            elif known.organisation in organisations:
                found += [rediscovered(name, known)] if names else []
            else:
                # The command line may have indexed something else under that name since.
                location, ref = added.get(name, {}).get(known.location, (known.location, None))
                if names:
                    self._reach.check(location)
                if names or self._is_in_reach(name, location):
                    found.append(
                        rediscovered(name, known) if known.organisation else SourceSpec(location, name, ref)
                    )
        return found

    def pushed_to(self, path: str, *, is_default_branch: bool) -> set[str]:
        """The repositories that a push to this path, on any host, may have changed or made."""
        declared, indexed = self.declared().sources, self.indexed()
        locations = {name: each.location for name, each in indexed.items()}
        locations |= {name: str(each.location) for name, each in declared.items()}
        names = set()
        for name in (name for name, location in locations.items() if _ends_in(location, path)):
            try:
                (source,) = self.sources([name])
            except PermissionDenied:
                continue
            if is_default_branch or source.ref:
                names.add(name)
        for organisation in self.organisations().values() if is_default_branch else ():
            if (name := organisation.prefix + path) not in locations and path_in(organisation, name):
                names.add(name)
        return names

    def check_removable(self, name: str) -> None:
        """Refuse what the next sync would bring back."""
        declared, indexed = self.declared(), self.indexed()
        if name in declared.sources or locations_meant(name) & declared.organisations.keys():
            raise InvalidRequest(f"{name!r} is on the indexer's declared list; take it off that list")
        if name in indexed and (location := indexed[name].organisation) in self.organisations():
            raise InvalidRequest(f"{name!r} would be discovered again in {location}; exclude it there")
        if not locations_meant(name) & self._recalled(_ORGANISATIONS).keys():
            repositories_named(name, indexed)

    def remember(self, name: str, location: str, source: SourceSpec) -> None:
        """The index keeps neither a source's ref nor its ssh user."""
        if source.reuse and location in self._recalled(_ADDED).get(name, {}):
            return
        self._record(_ADDED, self._recalled(_ADDED) | {name: {location: [source.location, source.ref]}})

    def follow(self, organisation: Organisation) -> None:
        """List it again at each sync, with these choices in place of any earlier ones."""
        self._record(
            _ORGANISATIONS, self._recalled(_ORGANISATIONS) | {organisation.location: vars(organisation)}
        )

    def withdrawn(self) -> set[str]:
        """Indexed repositories that the declared list gave and no longer does. Call this at every sync."""
        # An empty list is more likely to be half written than intended.
        if not (declared := self.declared().names):
            return set()
        earlier = self._recalled(_DECLARED).keys() - declared - self.organisations().keys()
        entries = {name: each.organisation or name for name, each in self.indexed().items()}
        gone = {name for name, entry in entries.items() if entry in earlier and name not in declared}
        self._record(_DECLARED, dict.fromkeys([*declared, *(entries[name] for name in gone)]))
        return gone

    def forget(self, names: Collection[str]) -> None:
        unwanted = set(names).union(*map(locations_meant, names))
        for file in (_ADDED, _DECLARED, _ORGANISATIONS):
            self._record(
                file, {key: each for key, each in self._recalled(file).items() if key not in unwanted}
            )

    def _is_in_reach(self, name: str, location: str) -> bool:
        try:
            self._reach.check(location)
        except PermissionDenied as refusal:
            log("repository not synced", logging.WARNING, repository=name, reason=str(refusal))
            return False
        return True

    def _recalled(self, file: str) -> dict[str, Any]:
        return dict(json.loads(self._journal.read(file) or "{}"))

    def _record(self, file: str, content: dict[str, Any]) -> None:
        self._journal.write(file, json.dumps(content).encode())


def _ends_in(location: str, path: str) -> bool:
    """Whether a git URL could be that of this path, on a host that may be served under a folder."""
    ending = "/" + path.lower()
    remote = Remote.parse(location.lower()) if path.lower() in location.lower() else None
    return remote is not None and f"/{remote.path}".rstrip("/").removesuffix(".git").endswith(ending)
