"""Where each repository is read from: by the declared list, by the request that added it, or by the index."""

import json
import logging
import tomllib
from pathlib import Path
from typing import Any

from idiomary.engine.embedded import Engine
from idiomary.engine.indexing.updating import SourceSpec
from idiomary.errors import InvalidRequest, NotFound, PermissionDenied, Unavailable
from idiomary.serving.logs import log
from idiomary_indexer.journal import Journal
from idiomary_indexer.reach import Reach

_ADDED, _DECLARED = "added.json", "declared.json"


class Registry:
    def __init__(self, engine: Engine, reach: Reach, journal: Journal, declaration: Path | None) -> None:
        self._engine, self._reach, self._journal, self._declaration = engine, reach, journal, declaration

    def declared(self) -> dict[str, SourceSpec]:
        """The file is read each time, so an edit needs no restart. Its entries need no root or git host."""
        if not self._declaration:
            return {}
        try:
            entries = tomllib.loads(self._declaration.read_text("utf-8"))
            return {name: _declared_source(name, entry) for name, entry in entries.items()}
        except (OSError, ValueError) as error:
            raise InvalidRequest(f"cannot use the repository list {self._declaration}: {error}") from error

    def known(self) -> set[str]:
        """Safe for any caller: what is wrong with a bad list may name any repository, and is not told."""
        try:
            return self.declared().keys() | self.indexed().keys()
        except InvalidRequest as error:
            log("bad repository list", logging.ERROR, reason=str(error))
            raise Unavailable("the indexer cannot use its repository list; its log says why") from error

    def indexed(self) -> dict[str, str]:
        """Each repository's location."""
        repositories = self._engine.corpus().snapshot.manifest.repositories
        return {name: repository.location for name, repository in repositories.items()}

    def sources(self, names: list[str]) -> list[SourceSpec]:
        """Those of some repositories, or of all that are within reach."""
        declared, indexed, added = self.declared(), self.indexed(), self._recalled(_ADDED)
        found = []
        for name in names or sorted(declared.keys() | indexed.keys()):
            if name in declared:
                found.append(declared[name])
            elif name not in indexed:
                raise NotFound(f"no repository is named {name!r}; `idiomary status` lists them")
            else:
                known = added.get(name, {})
                # The command line may have indexed something else under that name since.
                location, ref = known.get(indexed[name], (indexed[name], None))
                try:
                    self._reach.check(location)
                    found.append(SourceSpec(location, name, ref))
                except PermissionDenied as refusal:
                    if names:
                        raise
                    log("repository not synced", logging.WARNING, repository=name, reason=str(refusal))
        return found

    def remember(self, name: str, location: str, source: SourceSpec) -> None:
        """The index keeps neither a source's ref nor its ssh user."""
        if source.reuse and location in self._recalled(_ADDED).get(name, {}):
            return
        self._record(_ADDED, self._recalled(_ADDED) | {name: {location: [source.location, source.ref]}})

    def withdrawn(self) -> list[str]:
        """Indexed repositories that were on the declared list and are no longer. Call this at every sync."""
        # An empty list is more likely to be half written than intended.
        if not (declared := self.declared()):
            return []
        gone = sorted(self._recalled(_DECLARED).keys() & self.indexed().keys() - declared.keys())
        self._record(_DECLARED, dict.fromkeys([*declared, *gone]))
        return gone

    def forget(self, name: str) -> None:
        for file in (_ADDED, _DECLARED):
            self._record(file, {key: value for key, value in self._recalled(file).items() if key != name})

    def _recalled(self, file: str) -> dict[str, Any]:
        return dict(json.loads(self._journal.read(file) or "{}"))

    def _record(self, file: str, content: dict[str, Any]) -> None:
        self._journal.write(file, json.dumps(content).encode())


def _declared_source(name: str, entry: object) -> SourceSpec:
    match entry:
        case {"location": str(location), **rest} if not rest:
            return SourceSpec(location, name)
        case {"location": str(location), "ref": str(ref), **rest} if not rest:
            return SourceSpec(location, name, ref)
    raise ValueError(f"[{name}] needs a location, and may have only a ref besides")
