"""Read the definitions that are near a task: their text, their members, and the APIs that they use."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

import numpy as np

from idiomary import deadlines
from idiomary.ask.words import distinct_terms
from idiomary.engine.context.collection import Collection
from idiomary.engine.queries.files import StoredFile
from idiomary.sast import kinds, slots
from idiomary.sast.graph import UseKind
from idiomary.sast.references import BUILTINS, last_word
from idiomary.sast.resolution import Resolver
from idiomary.store.corpus import Corpus
from idiomary.store.roots import plain

_MAX_USES = 800  # of one definition; generated code has millions
_MAX_TEXT = 20_000  # bytes


class Mention(NamedTuple):
    node: int  # within the file
    kind: int
    word: str
    reference: str

    @property
    def is_distinctive(self) -> bool:
        """Any code uses builtins, and every member of a subclass is stored as an override."""
        return self.kind != UseKind.OVERRIDE and not self.reference.startswith(BUILTINS)


@dataclass(eq=False)
class Neighbour:
    corpus: Corpus
    number: int  # in the collection
    file: StoredFile
    unit: int  # its root, within the file
    detached: list[int]  # the roots of the methods that are written outside it
    mentions: list[Mention]

    @cached_property
    def module(self) -> str:
        return str(self.file.segment.text("module", self.file.file))

    @cached_property
    def name(self) -> str:
        return f"{self.module}.{self.file.name_of(self.unit)}"

    @cached_property
    def is_class(self) -> bool:
        return self.file.header(self.unit).is_class

    @cached_property
    def members(self) -> dict[int, str]:
        """The names of a class's methods, inner classes and fields, by their statements."""
        file, graph = self.file, self.file.graph
        if not self.is_class:
            return {}
        fields = {
            file.statement_of(node): graph.text(node) for node in file.nodes_in(self.unit, kinds.BINDING)
        }
        return fields | {
            unit: file.header(unit).name for unit in (*file.inner_units(self.unit), *self.detached)
        }

    @cached_property
    def words(self) -> set[str]:
        """The last names of what it uses."""
        return {each.word for each in self.mentions if each.is_distinctive}

    @cached_property
    def terms(self) -> set[int]:
        spans = map(self.file.graph.span, [self.unit, *self.detached])
        return set().union(*starmap(self.terms_in, spans))

    def terms_in(self, start: int, end: int) -> set[int]:
        text = self.file.graph.source[start : min(end, start + _MAX_TEXT)].decode(errors="ignore")
        return distinct_terms(text, self.file.language.conventions.stop_words)

    @cached_property
    def made_with(self) -> list[str]:
        """Its decorators and bases."""
        graph = self.file.graph
        header = {
            node for node in graph.children(self.unit, in_header=True) if graph.slot(node) == slots.BASE
        }
        uses = (each for each in self.mentions if each.node in header and each.kind != UseKind.REFERENCE)
        return list(filter(None, map(self.api, uses)))

    def api(self, mention: Mention) -> str:
        """What a mention is of, under the name that defines it, or "" if that is unknown."""
        corpus = self.corpus.unfiltered
        meant = corpus.imports.roots.reach(mention.reference, self.file.segment, self.file.file)
        apis = (corpus.derived(_qualifying) if corpus.imports.roots.contested else corpus.resolver).apis(
            meant
        )
        return corpus.resolver.definer(plain(apis[0])) if apis else ""

    def owns(self, api: str) -> bool:
        return f"{api}.".startswith(f"{self.name}.")

    def overrides(self) -> set[str]:
        """The last names of the members that an ancestor surely has."""
        found = (self.api(mention) for mention in self.mentions if mention.kind == UseKind.OVERRIDE)
        return {last_word(api) for api in found if api and self.corpus.resolver.defines(api)}


class Neighbours:
    """Reads each definition, and each file, once for a query."""

    def __init__(self, corpus: Corpus, collection: Collection) -> None:
        self._corpus, self._collection = corpus, collection
        self._files: dict[tuple[int, int], StoredFile] = {}
        self._read: dict[int, Neighbour] = {}

    def read(self, numbers: Iterable[int]) -> list[Neighbour]:
        wanted, by_segment = list(map(int, numbers)), defaultdict(list)
        for number in set(wanted) - set(self._read):
            by_segment[int(self._collection.positions[number])].append(number)
        for position, group in by_segment.items():
            self._read_from(position, group)
        return [self._read[number] for number in wanted]

    def _read_from(self, position: int, numbers: list[int]) -> None:
        segment, units = self._corpus.segments[position], self._collection.units[numbers]
        is_wanted = np.zeros(len(segment.files), bool)
        is_wanted[segment.units["file"][units]] = True
        rows = np.flatnonzero(is_wanted.take(segment.site_files))
        rows = rows[np.argsort(segment.sites["node"][rows], kind="stable")]
        inner = segment.sites["unit"][rows]
        outermost = inner - segment.units["outermost"][inner]
        for number, unit in zip(numbers, units.tolist(), strict=True):
            deadlines.check()
            key = position, int(segment.units["file"][unit])
            file = self._files[key] = self._files.get(key) or StoredFile(self._corpus, *key)
            parts, first = (
                [unit, *self._collection.detached_units(number)],
                int(segment.first_nodes[file.file]),
            )
            own = rows[np.isin(outermost, parts)][:_MAX_USES]
            terms = segment.uses.terms.take(segment.uses.starts.searchsorted(own.astype("<i4"), "right") - 1)
            fields = (term.split(" ") for term in terms.to_pylist())
            mentions = [
                Mention(node - first, int(kind), word, reference)
                for node, (kind, word, reference, _) in zip(
                    segment.sites["node"][own].tolist(), fields, strict=True
                )
            ]
            root, *detached = (segment.units["root"][parts] - first).tolist()
            self._read[number] = Neighbour(self._corpus, number, file, root, detached, mentions)


def _qualifying(corpus: Corpus) -> Resolver:
    """It tells apart the packages of one name in several import roots."""
    modules, language = corpus.imports.modules(qualifies=True), corpus.language
    return language.resolver(modules.outline, modules.script, language.conventions)
