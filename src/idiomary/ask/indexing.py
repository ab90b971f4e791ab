"""Gather components, callers' words and callees into a glossary."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from xxhash import xxh32_intdigest

from idiomary.ask.components import Component, Field, Remark, Trait, key_of
from idiomary.ask.extraction import Extraction
from idiomary.ask.words import bags
from idiomary.sast.graph import Array
from idiomary.sast.references import last_word, root
from idiomary.store.glossary import CALLEE, COMPONENT, ENTRY, FIELDS, Entries, Glossary
from idiomary.store.postings import Postings

_MAX_LENGTH = 255


class GlossaryBuilder:
    def __init__(self) -> None:
        self._components = _EntriesBuilder(COMPONENT, pa.string())
        self._remarks = _EntriesBuilder(ENTRY, pa.list_(pa.uint64()))
        self._callee_names: list[str] = []
        self._callees: list[tuple[int, int, bool]] = []

    def add(self, file: int, extraction: Extraction, *, is_test: bool) -> None:
        """A test shows how things are used, but offers nothing to use."""
        for defined in [] if is_test else extraction.components():
            self.add_component(file, *defined)
        for remark in extraction.remarks():
            self._add_remark(file, remark)
        callees = extraction.callees()
        self._callee_names += callees
        self._callees += [(file, key_of(name), direct and not is_test) for name, direct in callees.items()]

    def add_component(self, file: int, component: Component, start: int = 0, header: int = 0) -> None:
        module = component.module
        context = f"{root(module)} {last_word(module)} {component.owner} {component.parameters}"
        texts = (component.name, context, component.summary, component.details)
        content = "\n".join([component.owner, component.name, component.parameters, component.summary])
        columns = (component.key, start, header, component.traits)
        self._components.add(file, component.api, texts, content, *columns)

    def _add_remark(self, file: int, remark: Remark) -> None:
        identity = " ".join([remark.text, *remark.callees])
        self._remarks.add(file, identity, (remark.text, "", "", ""), list(map(key_of, remark.callees)))

    def build(self) -> Glossary:
        names, rows = pa.array(self._callee_names, pa.string()), np.array(self._callees, CALLEE)
        callees = Postings.of(names, np.arange(len(rows)), rows)
        return Glossary(self._components.build(), self._remarks.build(), callees)


def called_only(libraries: list[str], words: list[str], keys: Array) -> Glossary:
    """What `add_component` makes of names that nothing defines, each in a file of its own, but at once."""
    records, texts = np.zeros(len(keys), COMPONENT), [""] * (FIELDS * len(keys))
    records["file"], records["key"], records["traits"] = np.arange(len(keys)), keys, Trait.UNDEFINED
    records["lot"] = list(map(lot, map(".".join, zip(libraries, words, strict=True))))
    texts[Field.NAME :: FIELDS], texts[Field.CONTEXT :: FIELDS] = words, libraries
    contents = pa.array([f"\n{word}\n\n" for word in words], pa.string())
    return replace(GlossaryBuilder().build(), components=_entries(records, contents, texts))


def lot(identity: str) -> int:
    return xxh32_intdigest(identity.encode())


def stored_component(module: str, content: str, traits: int) -> Component:
    """Of the details, a glossary keeps only which words they have."""
    owner, name, parameters, summary = content.split("\n", 3)
    return Component(module, owner, name, parameters, summary, traits=traits)


class _EntriesBuilder:
    def __init__(self, record: np.dtype[np.void], content: pa.DataType) -> None:
        self._types = record, content
        self._records: list[tuple[Any, ...]] = []
        self._contents: list[object] = []
        self._texts: list[str] = []

    def add(self, file: int, identity: str, texts: Sequence[str], content: object, *columns: int) -> None:
        self._records.append((file, lot(identity), 0, *columns))
        self._contents.append(content)
        self._texts += texts

    def build(self) -> Entries:
        record, content = self._types
        return _entries(np.array(self._records, record), pa.array(self._contents, content), self._texts)


def _entries(records: Array, contents: pa.Array, texts: list[str]) -> Entries:
    """`texts` has each record's fields in turn."""
    terms, holders = bags(texts)
    records["lengths"] = np.minimum(np.bincount(holders, minlength=len(texts)), _MAX_LENGTH).reshape(
        -1, FIELDS
    )
    rows, fields = np.divmod(holders.astype("<u4"), FIELDS)
    return Entries(
        records, contents, Postings.of(pa.array(terms | fields), np.arange(len(terms)), rows.astype("<i4"))
    )
