"""Everything that a question may be answered with: the components of one scope, and how they are used."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from idiomary.ask.components import Component, Trait, key, key_of, library_keys, word_keys
from idiomary.ask.indexing import stored_component, tiebreak
from idiomary.ask.lookup import Lookup
from idiomary.ask.membership import Membership
from idiomary.ask.precedents import Precedents, shipped_precedents
from idiomary.ask.scores import best
from idiomary.ask.undefined import ScopedGlossary, undefined
from idiomary.ask.usage import Usage
from idiomary.languages import DEFAULT, Language
from idiomary.sast.graph import Array
from idiomary.store.arrays import few_distinct, positions, rows
from idiomary.store.corpus import Corpus
from idiomary.store.memory import Cache

_MAX_NAMED = 100  # each is read from the index, so this bounds a question's time


class Inventory:
    def __init__(
        self,
        parts: Sequence[ScopedGlossary],
        packages: Collection[str] = (),
        language: Language = DEFAULT,
        repositories: Sequence[str] = (),
        precedents: Precedents | None = None,
        stamps: Sequence[int] = (),
        kept: Cache | None = None,
    ) -> None:
        """APIs that are called but not defined are added too.

        `packages` are those indexed in full, and `repositories` has the names of the parts' owners.
        Given `stamps` for those too, it takes from `kept` what earlier inventories have worked out.
        """
        self.language, self.conventions = language, language.conventions
        self.precedents = precedents or Precedents([], self.conventions)
        kept, callees = kept or Cache(0), [part.glossary.callees for part in parts]
        self.usage = Usage(callees, [part.owners for part in parts], stamps, kept, language.name)
        records = [
            (part.glossary.components.records, part.owners) for part in parts if (part.owners >= 0).any()
        ]
        own_keys = (each["key"][(owners >= 0)[each["file"]]] for each, owners in records)
        defined = np.sort(np.concatenate([np.empty(0, np.uint64), *own_keys]))
        self._parts = [*parts, undefined(self.usage, defined, self.precedents.keys, packages, language, kept)]
        glossaries, owners, _ = zip(*self._parts, strict=True)
        self.components = Lookup([each.components for each in glossaries], owners)
        self.remarks = Lookup([each.remarks for each in glossaries], owners)
        keys = self.components.records["key"].copy()
        self._by_key = np.argsort(keys)
        is_first = np.diff(in_order := keys[self._by_key], prepend=np.uint64(0)) > 0
        self.keys, self._starts = in_order[is_first], np.append(np.flatnonzero(is_first), len(keys))
        self.groups = np.empty(len(keys), np.int32)  # each component's position in `keys`
        self.groups[self._by_key] = np.cumsum(is_first) - 1
        self.traits = self.components.records["traits"].copy()
        self.breadth = np.log1p(self.usage.breadth[self.keys])  # for each of `keys`
        self.libraries, self.library_numbers = few_distinct(library_keys(self.keys))
        self.size = int(self.components.lengths.sum(dtype=float))  # in words
        self._repositories = repositories
        self.defined = len(keys) - self.components.sizes[-1]  # how many are; the others follow them

    @classmethod
    def of(cls, corpus: Corpus) -> "Inventory":
        parts = [
            ScopedGlossary(segment.glossary, owners, segment.texts.field("module"))
            for segment, owners in zip(corpus.segments, corpus.owners, strict=True)
        ]
        packages = corpus.modules.packages
        if corpus is not corpus.unfiltered:  # a package that is filtered out is known only by its callers
            modules = (name for part in parts for name in part.modules.filter(part.owners >= 0).to_pylist())
            packages = packages & set(map(corpus.language.conventions.library_of, modules))
        parts, language = parts or [ScopedGlossary.empty()], corpus.language
        names, stamps = corpus.snapshot.repositories, corpus.stamps.of_repositories.tolist()
        return cls(
            parts, packages, language, names, shipped_precedents(language), stamps, corpus.memory.tables
        )

    @cached_property
    def projects(self) -> Membership:
        modules = pa.concat_arrays([part.modules for part in self._parts]).dictionary_encode()
        owners = np.concatenate([part.owners for part in self._parts])[self.files]
        owners[self.defined if self._repositories else 0 :] = -1
        return Membership(modules.take(self.files), owners, self._repositories, self.conventions)

    @cached_property
    def files(self) -> Array:
        """Each component's, numbered through all the parts."""
        firsts = np.cumsum([0, *(len(part.owners) for part in self._parts[:-1])])
        return np.asarray(self.components.records["file"] + np.repeat(firsts, self.components.sizes))

    def keyed(self, keys: Array) -> tuple[Array, Array]:
        """The components that have any of these keys, and which key each has."""
        found, causes = rows(self._starts, positions(self.keys, keys))
        return self._by_key[found], causes

    def named(self, word: str) -> Array:
        """The most used components of this name, in any library."""
        lowest = word_keys(np.array([key("", word)], np.uint64))
        start, stop = self.keys.searchsorted(np.append(lowest, lowest | np.uint64(0xFFFFFFFF)), "right")
        found = self._by_key[self._starts[start] : self._starts[stop]]
        return np.asarray(
            found[best(self.breadth[self.groups[found]], self.components.tiebreaks[found], _MAX_NAMED)]
        )

    def defining(self, api: str) -> list[int]:
        """The components that are defined under this name. Repositories may hold several."""
        namesakes, _ = self.keyed(np.array([key_of(api, self.conventions)], np.uint64))
        numbers = np.sort(namesakes[self.components.tiebreaks[namesakes] == tiebreak(api)]).tolist()
        defined = (number for number in numbers if not self.traits[number] & Trait.UNDEFINED)
        return [number for number in defined if self.component(number).api == api]

    def component(self, number: int) -> Component:
        record = self.components.records[number]
        module = self._parts[self.components.glossary_number(number)].modules[record["file"]].as_py()
        return stored_component(module, self.components.content(number), int(record["traits"]))
