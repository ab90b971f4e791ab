"""The things that a name can mean: one API, a member of any class, or a member of variables of one name."""

import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial

import numpy as np
import pyarrow.compute as pc

from idiomary.engine.names.parsing import EXACTLY
from idiomary.sast.graph import Array, UseKind
from idiomary.sast.references import BUILTINS, last_word
from idiomary.store.arrays import distinct, marks
from idiomary.store.corpus import Corpus
from idiomary.store.known import Known
from idiomary.store.links import Reach
from idiomary.store.words import Sites, WordUses

_MAX_COMPARED = 12
_MAX_CLASSES = 5
_MAX_VOTERS = 40  # ancestries, each of which is looked up in its outlines
# What a use counts for its class's parent: a base class wins only if many subclasses share the uses.
_ANCESTOR_SHARE = 0.75


@dataclass(frozen=True)
class Meaning:
    name: str  # as people write it, which may mean something else as well
    key: str  # a spelling that means nothing else
    terms: Mapping[WordUses, Array]  # of several words, if imports rename it
    member_of: WordUses | None = None  # if it is a member, the word whose unknown receivers may be more uses

    @cached_property
    def count(self) -> int:
        return sum(word.count(terms) for word, terms in self.terms.items())

    @cached_property
    def calls(self) -> int:
        return sum(word.count(terms[word.kinds[terms] == UseKind.CALL]) for word, terms in self.terms.items())

    @cached_property
    def possible(self) -> Array:
        """Terms of `member_of`."""
        if not self.member_of:
            return np.empty(0, int)
        return np.setdiff1d(self.member_of.reached(Reach.UNKNOWN), self.terms[self.member_of], True)

    @cached_property
    def sites(self) -> list[Sites]:
        """Those of each word."""
        return [word.select(terms) for word, terms in self.terms.items()]


class Meanings:
    """It remembers every word that it has read, so it lasts for one query."""

    def __init__(self, corpus: Corpus) -> None:
        """The corpus is all that the caller may see."""
        self._corpus, self._resolver = corpus, corpus.resolver
        self.known = Known(corpus.resolver, corpus.language.conventions)
        self.word, self.aliases = cache(corpus.word), corpus.derived(_aliases_reader)
        self._terms: dict[tuple[WordUses, str], Array] = {}  # an API is reached by several spellings

    def sites(self, meaning: Meaning) -> Sites:
        return self._corpus.union(meaning.sites)

    def named(self, name: str) -> Meaning:
        """What a full name stands for. A member that is reached through a variable goes by its class."""
        target = next(iter(self._resolver.apis(name)), name)
        if "()" in name or (self.known.is_member(target) and not self.known.is_member(name)):
            return self.api(target)
        return self.api(target, name)

    def api(self, target: str, name: str = "") -> Meaning:
        """Every use that resolves to `target`, under whatever name it was made."""
        word, is_member = self.word(last_word(target)), self.known.is_member(target)
        words = {word, self.word(last_word(name or target))}
        if not is_member:
            renamed = list(self.aliases(last_word(target), "as"))
            # A default export goes by its module's name, which a barrel file may rename once more.
            renamed += [again for each in renamed if "/" in each for again in self.aliases(each, "as")]
            words.update(map(self.word, renamed))
        terms = {each: self._of(each, target) for each in words}
        if not is_member:  # a call's result can only lead to a member
            terms = {each: each.reached(Reach.DIRECT, found) for each, found in terms.items()}
        if not name and not is_member:
            name = next(iter(most(_spellings(terms))), "")
        name = self._resolver.preferred(name, target) if name else self._resolver.public(target)
        name = name.removeprefix(BUILTINS)
        return Meaning(name, EXACTLY + target, terms, word if is_member else None)

    def _of(self, word: WordUses, target: str) -> Array:
        if (word, target) not in self._terms:
            self._terms[word, target] = word.of(target)
        return self._terms[word, target]

    def on_any(self, word: str) -> Meaning:
        uses = self.word(word)
        return Meaning("." + word, "." + word, {uses: uses.reached(Reach.MEMBER)})

    def on_variable(self, variable: str, word: str) -> list[Meaning]:
        """`df.groupby`, then the classes that `df` is known to be, then `.groupby`.

        The first goes by a class's name only if all its uses are certain to be that class's.
        """
        uses = self.word(word)
        written = uses.on_variable(variable)
        classes = [self.api(target) for target in self._classes(uses, written)[:_MAX_CLASSES]]
        usual = self._corpus.language.conventions.usual_aliases.get(variable)
        if usual:
            classes.insert(0, self.named(f"{usual}.{word}"))
        certain = classes[0].terms.get(uses, written[:0]) if classes else written[:0]
        if usual or 2 * uses.count(np.intersect1d(certain, written, True)) > uses.count(written):
            chosen = distinct(np.append(certain, uses.unresolved(written)))
        else:
            chosen = written
        if not np.array_equal(chosen, certain):
            classes.insert(0, Meaning(f"{variable}.{word}", f".{variable}.{word}", {uses: chosen}, uses))
        found = used(classes)
        return [*found, every] if found and (every := self.on_any(word)).count > found[0].count else found

    def _classes(self, uses: WordUses, written: Array) -> list[str]:
        """The members that some terms are uses of, each under a class that defines it."""
        ancestries: Counter[tuple[str, ...]] = Counter()
        for apis, count in zip(uses.apis(written), uses.counts[written].tolist(), strict=True):
            ancestries[apis] += count
        votes: Counter[str] = Counter()
        for apis in sorted(ancestries, key=lambda each: (-ancestries[each], each))[:_MAX_VOTERS]:
            for height, api in enumerate(dict.fromkeys(map(self._resolver.definer, apis))):
                votes[api] += round(100 * _ANCESTOR_SHARE**height) * ancestries[apis]
        return most(votes)

    def ending_in(self, query: str) -> list[Meaning]:
        uses, ending = self.word(last_word(query)), "." + query
        counts = uses.by_api(uses.every, ending)
        written = np.flatnonzero(marks(pc.ends_with(uses.references(uses.every), ending)))
        for apis, count in zip(uses.apis(written), uses.counts[written].tolist(), strict=True):
            if apis and not apis[0].endswith(ending):
                counts[apis[0]] += count
        return list(map(self.api, most(counts)))

    def is_module(self, meaning: Meaning) -> bool:
        """A module is stored as used wherever a name is reached through it, but it is no API."""
        target = meaning.key.removeprefix(EXACTLY)
        return not meaning.calls and self.known.is_module(target) and not self.known.is_member(target)

    def may_be_used(self, meaning: Meaning) -> bool:
        """Whether a member that surely exists has uses that could be its own."""
        target = meaning.key.removeprefix(EXACTLY)
        return self.known.exists(self._resolver.definer(target)) and bool(len(meaning.possible))


def most(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:_MAX_COMPARED]


def used(meanings: Iterable[Meaning]) -> list[Meaning]:
    """Those that have uses, each once."""
    found: dict[str, Meaning] = {}
    for meaning in meanings:
        if meaning.count:
            found.setdefault(meaning.key, meaning)
    return list(found.values())


def _aliases_reader(corpus: Corpus) -> Callable[[str, str], Counter[str]]:
    """The corpus keeps this, and must be freed as soon as nothing else holds it."""
    return lru_cache(maxsize=4096)(partial(Corpus.aliases, weakref.proxy(corpus)))


def _spellings(terms: Mapping[WordUses, Array]) -> Counter[str]:
    return sum((word.tally(word.references(each), each) for word, each in terms.items()), Counter())
