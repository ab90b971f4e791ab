"""The APIs that are called but not defined, as a glossary.

Their names and words are slow to read, and few are new after an update. So all that were ever read are kept,
and a scope sees only its own.
"""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.ask.components import key_of
from idiomary.ask.indexing import GlossaryBuilder, called_only
from idiomary.ask.usage import Usage
from idiomary.languages import Language
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array
from idiomary.store.arrays import positions
from idiomary.store.glossary import Glossary
from idiomary.store.memory import Cache

_NAME_BYTES, _ENTRY_BYTES = 50, 100
_NO_TEXTS = pa.array([], pa.string())


class ScopedGlossary(NamedTuple):
    """One segment's glossary, and which of its files the query may see."""

    glossary: Glossary
    owners: Array  # each file's repository, or -1 if it is hidden
    modules: pa.Array  # each file's module

    @classmethod
    def empty(cls) -> "ScopedGlossary":
        return cls(GlossaryBuilder().build(), np.zeros(0, np.int32), _NO_TEXTS)


class _Names(NamedTuple):
    keys: Array  # sorted
    libraries: pa.Array
    words: pa.Array

    def take(self, rows: Array) -> "_Names":
        return _Names(self.keys[rows], self.libraries.take(rows), self.words.take(rows))


def undefined(
    usage: Usage, defined: Array, advised: Array, packages: Collection[str], language: Language, kept: Cache
) -> ScopedGlossary:
    """`defined` has the sorted keys of the components, and `advised` those of the precedents.

    A call is keyed by the library in which its chain began, which need not own it: the `save` of
    `getattr(a, b).save()` is no builtin. So a call on a result counts only if the library is known to
    declare that name, or if the library is neither known nor indexed.
    """
    conventions, (keys, is_direct) = language.conventions, usage.undefined(defined)
    names = _names(keys, usage, conventions, kept)
    libraries = names.libraries.dictionary_encode()
    kinds = [
        (bool(name), conventions.is_known_library(name), name in packages)
        for name in map(conventions.library_of, libraries.dictionary.to_pylist())
    ]
    is_named, is_known, is_held = np.array(kinds, bool).reshape(-1, 3)[libraries.indices.to_numpy()].T
    is_declared = positions(np.sort(np.append(_declared(language), advised)), keys) >= 0
    is_own = is_direct | np.where(is_known, is_declared, ~is_held)
    return _glossary(names.take(np.flatnonzero(is_own & is_named)), conventions, kept)


def _names(keys: Array, usage: Usage, conventions: Conventions, kept: Cache) -> _Names:
    known: _Names = kept.get((_names, conventions)) or _Names(keys[:0], _NO_TEXTS, _NO_TEXTS)
    if len(new := keys[positions(known.keys, keys) < 0]):
        halves = pc.split_pattern(usage.names(new), ".", max_splits=1, reverse=True)
        texts = (pa.concat_arrays([old, pc.list_element(halves, half)]) for half, old in enumerate(known[1:]))
        known = _Names(np.append(known.keys, new), *texts)
        known = known.take(np.argsort(known.keys, kind="stable"))
        kept.put((_names, conventions), known, _NAME_BYTES * len(known.keys))
    return known.take(positions(known.keys, keys))


def _glossary(wanted: _Names, conventions: Conventions, kept: Cache) -> ScopedGlossary:
    """Each entry has a file of its own. In what is kept, only the private ones are hidden."""
    known: ScopedGlossary = kept.get((_glossary, conventions)) or ScopedGlossary.empty()
    is_new = positions(np.sort(known.glossary.components.records["key"]), wanted.keys) < 0
    if is_new.any():
        new, first = wanted.take(np.flatnonzero(is_new)), len(known.owners)
        words = new.words.to_pylist()
        glossary = called_only(new.libraries.to_pylist(), words, new.keys, conventions)
        files = np.split(np.arange(first + len(words)), [first])
        known = ScopedGlossary(
            Glossary.joined([known.glossary, glossary], files) if first else glossary,
            np.append(known.owners, -np.fromiter(map(conventions.is_private, words), np.int32)),
            pa.concat_arrays([known.modules, new.libraries]),
        )
        kept.put((_glossary, conventions), known, _ENTRY_BYTES * len(known.owners))
    is_wanted = positions(wanted.keys, known.glossary.components.records["key"]) >= 0
    return known._replace(owners=np.where(is_wanted, known.owners, -1))


@cache
def _declared(language: Language) -> Array:
    names = language.conventions.library_types()
    return np.array([key_of(name.removesuffix("()"), language.conventions) for name in names], np.uint64)
