"""Gather components, callers' words and callees into a glossary."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from xxhash import xxh32_intdigest

from idiomary.ask.components import Component, Field, Remark, Trait, callee_key, key_of
from idiomary.ask.extraction import Extraction
from idiomary.ask.words import bags
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array
from idiomary.sast.references import last_word
from idiomary.store.glossary import CALLEE, COMPONENT, ENTRY, FIELDS, Callee, Entries, Glossary
from idiomary.store.postings import Postings

_MAX_LENGTH = 255  # a field's length is stored in one byte


class GlossaryBuilder:
    """Its files may be in several languages."""

    def __init__(self) -> None:
        self._components = _EntriesBuilder(COMPONENT, pa.string())
        self._remarks = _EntriesBuilder(ENTRY, pa.list_(pa.uint64()))
        self._callee_names: list[str] = []
        self._callees: list[tuple[int, int, int]] = []

    def add(self, file: int, extraction: Extraction, *, is_test: bool) -> None:
        """A test's remarks and calls are added, but not its definitions, which nobody would call."""
        for defined in [] if is_test else extraction.components():
            self.add_component(file, defined.component, extraction.conventions, defined.start, defined.header)
        for remark in extraction.remarks():
            self._add_remark(file, remark, extraction.conventions)
        callees = extraction.callees()
        self._callee_names += callees
        kept = int(Callee.REFERRED if is_test else Callee.REFERRED | Callee.DIRECT)
        self._callees += [(file, callee_key(name), flags & kept) for name, flags in callees.items()]

    def add_component(
        self, file: int, component: Component, conventions: Conventions, start: int = 0, header: int = 0
    ) -> None:
        module = component.module
        library = conventions.library_of(module)
        context = f"{library} {last_word(module)} {component.owner} {component.parameters}"
        texts = (component.name, context, component.summary, component.details)
        content = "\n".join([component.owner, component.name, component.parameters, component.summary])
        columns = (key_of(component.api, conventions), start, header, component.traits)
        self._components.add(file, component.api, texts, conventions.stop_words, content, *columns)

    def _add_remark(self, file: int, remark: Remark, conventions: Conventions) -> None:
        identity = " ".join([remark.text, *remark.callees])
        keys = list(map(callee_key, remark.callees))
        self._remarks.add(file, identity, (remark.text, "", "", ""), conventions.stop_words, keys)

    def build(self) -> Glossary:
        names, rows = pa.array(self._callee_names, pa.string()), np.array(self._callees, CALLEE)
        callees = Postings.of(names, np.arange(len(rows)), rows)
        return Glossary(self._components.build(), self._remarks.build(), callees)


def called_only(libraries: list[str], words: list[str], keys: Array, conventions: Conventions) -> Glossary:
    """A glossary of APIs that are only called. It equals what `add_component` makes, but is faster."""
    records, texts = np.zeros(len(keys), COMPONENT), [""] * (FIELDS * len(keys))
    records["file"], records["key"], records["traits"] = np.arange(len(keys)), keys, Trait.UNDEFINED
    records["tiebreak"] = list(map(tiebreak, map(".".join, zip(libraries, words, strict=True))))
    texts[Field.NAME :: FIELDS], texts[Field.CONTEXT :: FIELDS] = words, libraries
    contents = pa.array([f"\n{word}\n\n" for word in words], pa.string())
    stop_words = [conventions.stop_words] * len(keys)
    return replace(GlossaryBuilder().build(), components=_entries(records, contents, texts, stop_words))


def tiebreak(identity: str) -> int:
    """A hash that orders equal scores the same way however the index is stored."""
    return xxh32_intdigest(identity.encode())


def stored_component(module: str, content: str, traits: int) -> Component:
    """The component without its details, of which a glossary keeps only the words."""
    owner, name, parameters, summary = content.split("\n", 3)
    return Component(module, owner, name, parameters, summary, traits=traits)


class _EntriesBuilder:
    def __init__(self, record: np.dtype[np.void], content: pa.DataType) -> None:
        self._types = record, content
        self._records: list[tuple[Any, ...]] = []
        self._contents: list[object] = []
        self._texts: list[str] = []
        self._stop_words: list[frozenset[str]] = []

    def add(
        self,
        file: int,
        identity: str,
        texts: Sequence[str],
        stop_words: frozenset[str],
        content: object,
        *columns: int,
    ) -> None:
        self._records.append((file, tiebreak(identity), 0, *columns))
        self._contents.append(content)
        self._texts += texts
        self._stop_words.append(stop_words)

    def build(self) -> Entries:
        record, content = self._types
        return _entries(
            np.array(self._records, record), pa.array(self._contents, content), self._texts, self._stop_words
        )


def _entries(
    records: Array, contents: pa.Array, texts: list[str], stop_words: list[frozenset[str]]
) -> Entries:
    """`texts` has each record's fields in turn, and `stop_words` those of each record's language."""
    found = [bags([], frozenset())]
    for stopped in dict.fromkeys(stop_words):
        is_in_language = np.repeat([each == stopped for each in stop_words], FIELDS)
        terms, holders = bags(list(compress(texts, is_in_language.tolist())), stopped)
        found.append((terms, np.flatnonzero(is_in_language)[holders]))
    terms, holders = map(np.concatenate, zip(*found, strict=True))
    records["lengths"] = np.minimum(np.bincount(holders, minlength=len(texts)), _MAX_LENGTH).reshape(
        -1, FIELDS
    )
    rows, fields = np.divmod(holders.astype("<u4"), FIELDS)
    return Entries(
        records, contents, Postings.of(pa.array(terms | fields), np.arange(len(terms)), rows.astype("<i4"))
    )
