"""Everything that a question may be answered with: the components of one scope, and how they are used."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from idiomary.ask.components import Component, Trait, callee, key, library_of
from idiomary.ask.indexing import GlossaryBuilder, lot, stored_component
from idiomary.ask.lookup import Lookup
from idiomary.ask.usage import Usage
from idiomary.sast.graph import Array
from idiomary.sast.python.library import is_library, library_types
from idiomary.sast.python.references import last_word
from idiomary.store.corpus import Corpus
from idiomary.store.glossary import Glossary


class Part(NamedTuple):
    glossary: Glossary
    owners: Array  # each file's repository, or -1 if it is hidden
    modules: pa.Array  # each file's

    @classmethod
    def of(cls, components: Sequence[Component]) -> "Part":
        builder = GlossaryBuilder()
        for file, component in enumerate(components):
            builder.add_component(file, component)
        modules = pa.array([component.module for component in components], pa.string())
        return cls(builder.build(), np.zeros(len(components), np.int32), modules)


class Inventory:
    def __init__(self, parts: Sequence[Part], packages: Iterable[str] = ()) -> None:
        """What the parts call but do not define is added. `packages` are those that they hold in full."""
        self.usage = Usage([part.glossary.callees for part in parts], [part.owners for part in parts])
        self._parts = [*parts, Part.of(self._undefined(parts, set(packages)))]
        glossaries, owners, _ = zip(*self._parts, strict=True)
        self.components = Lookup([each.components for each in glossaries], owners)
        self.remarks = Lookup([each.remarks for each in glossaries], owners)
        self.keys, self.groups = np.unique(self.components.records["key"], return_inverse=True)
        self.traits = self.components.records["traits"].copy()
        self.breadth = np.log1p(self.usage.breadth[self.keys])  # for each of `keys`
        self.size = int(self.components.records["lengths"].sum())  # in words
        self.component = lru_cache(10_000)(self._component)

    @classmethod
    def of(cls, corpus: Corpus) -> "Inventory":
        parts = [
            Part(segment.glossary, owners, segment.texts.field("module"))
            for segment, owners in zip(corpus.segments, corpus.owners, strict=True)
        ]
        return cls(parts or [Part.of([])], corpus.packages)

    def in_libraries(self, libraries: Iterable[str]) -> Array:
        """Which components belong to any of these top-level packages."""
        wanted = library_of(np.array([key(library, "") for library in libraries], np.uint64))
        return np.asarray(np.isin(library_of(self.keys), wanted)[self.groups])

    def defining(self, api: str) -> list[int]:
        """The components that are defined under this name. Repositories may hold several."""
        numbers = np.flatnonzero(self.components.lots == lot(api)).tolist()
        defined = (number for number in numbers if not self.traits[number] & Trait.UNDEFINED)
        return [number for number in defined if self.component(number).api == api]

    def _component(self, number: int) -> Component:
        record = self.components.records[number]
        module = self._parts[self.components.part(number)].modules[record["file"]].as_py()
        return stored_component(module, self.components.content(number), int(record["traits"]))

    def _undefined(self, parts: Sequence[Part], packages: set[str]) -> list[Component]:
        """`getattr(a, b).save()` is keyed by where its chain began, but is no method of that library."""
        records = [(part.glossary.components.records, part.owners) for part in parts]
        defined = np.sort(
            np.concatenate([each["key"][owners[each["file"]] >= 0] for each, owners in records])
        )
        declared = {callee(name, last_word(name).removesuffix("()")) for name in library_types()}
        found = set()
        for name, direct in self.usage.undefined(defined):
            library, _, word = name.partition(".")
            is_own = direct or (name in declared if is_library(library) else library not in packages)
            if is_own and library and not word.startswith("_"):
                found.add((library, word))
        return [Component(library, "", word, traits=Trait.UNDEFINED) for library, word in sorted(found)]
