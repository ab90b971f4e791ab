"""Everything that a question may be answered with: the components of one scope, and how they are used."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.ask.components import Component, Trait, key, key_of, library_keys, word_keys
from idiomary.ask.indexing import GlossaryBuilder, called_only, stored_component, tiebreak
from idiomary.ask.lookup import Lookup
from idiomary.ask.membership import Membership
from idiomary.ask.precedents import Precedents, shipped_precedents
from idiomary.ask.scores import best
from idiomary.ask.usage import Usage
from idiomary.languages import DEFAULT, Language
from idiomary.sast.graph import Array
from idiomary.store.arrays import positions, rows
from idiomary.store.corpus import Corpus
from idiomary.store.glossary import Glossary

_MAX_NAMED = 100  # each is read from the index, so this bounds a question's time


class ScopedGlossary(NamedTuple):
    """One segment's glossary, and which of its files the query may see."""

    glossary: Glossary
    owners: Array  # each file's repository, or -1 if it is hidden
    modules: pa.Array  # each file's module

    @classmethod
    def empty(cls) -> "ScopedGlossary":
        return cls(GlossaryBuilder().build(), np.zeros(0, np.int32), pa.array([], pa.string()))


class Inventory:
    def __init__(
        self,
        parts: Sequence[ScopedGlossary],
        packages: Collection[str] = (),
        language: Language = DEFAULT,
        repositories: Sequence[str] = (),
        precedents: Precedents | None = None,
    ) -> None:
        """APIs that are called but not defined are added too.

        `packages` are those indexed in full, and `repositories` has the names of the parts' owners.
        """
        self.language, self.conventions = language, language.conventions
        self.precedents = precedents or Precedents([], self.conventions)
        self.usage = Usage([part.glossary.callees for part in parts], [part.owners for part in parts])
        self._parts = [*parts, self._undefined(parts, set(packages))]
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
        self.libraries, self.library_numbers = np.unique(library_keys(self.keys), return_inverse=True)
        self.size = int(self.components.records["lengths"].sum())  # in words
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
        return cls(parts, packages, language, corpus.snapshot.repositories, shipped_precedents(language))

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

    def _undefined(self, parts: Sequence[ScopedGlossary], packages: set[str]) -> ScopedGlossary:
        """The APIs that are called but not defined.

        A call is keyed by the library in which its chain began, which need not own it: the `save` of
        `getattr(a, b).save()` is no builtin. So a call on a result counts only if the library is known to
        declare that name, or if the library is neither known nor indexed.
        """
        records = [(part.glossary.components.records, part.owners) for part in parts]
        defined = np.concatenate([each["key"][owners[each["file"]] >= 0] for each, owners in records])
        names, keys, is_direct = self.usage.undefined(np.sort(defined))
        halves = pc.split_pattern(names, ".", max_splits=1, reverse=True)
        libraries, words = pc.list_element(halves, 0).dictionary_encode(), pc.list_element(halves, 1)
        kinds = [
            (bool(name), self.conventions.is_known_library(name), name in packages)
            for name in map(self.conventions.library_of, libraries.dictionary.to_pylist())
        ]
        is_named, is_known, is_held = np.array(kinds, bool).reshape(-1, 3)[libraries.indices.to_numpy()].T
        is_declared = np.isin(keys, np.append(_declared(self.language), self.precedents.keys))
        is_own = is_direct | np.where(is_known, is_declared, ~is_held)
        is_private = np.fromiter(map(self.conventions.is_private, words.to_pylist()), bool)
        kept = is_own & is_named & ~is_private
        modules = libraries.filter(kept).dictionary_decode()
        glossary = called_only(
            modules.to_pylist(), words.filter(kept).to_pylist(), keys[kept], self.conventions
        )
        return ScopedGlossary(glossary, np.zeros(len(modules), np.int32), modules)


@cache
def _declared(language: Language) -> Array:
    return np.array(
        [
            key_of(name.removesuffix("()"), language.conventions)
            for name in language.conventions.library_types()
        ],
        np.uint64,
    )
